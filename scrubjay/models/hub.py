"""Getting a model's files: from a folder, the local cache, or once from the Hugging Face Hub."""

import logging
from contextlib import suppress
from pathlib import Path

from scrubjay.errors import ModelError

logger = logging.getLogger("scrubjay")

# Safetensors only: the other weight formats are pickles, and no Python file is ever fetched.
_FILES = ["*.json", "*.txt", "*.model", "*.jinja", "model*.safetensors"]
_CONVERTED_WHISPER = ["model.bin"]  # CTranslate2's own format, not a pickle
_SKIPPED = ["*fp32*", "onnx/*", "openvino/*"]
ADAPTER_WEIGHTS = "adapter_model.safetensors"

# The commits that the default models are fetched at, so that a change upstream changes no answer.
PINNED = {
    "HuggingFaceTB/SmolVLM2-500M-Video-Instruct": "4cde9d208e19519c36917aa170fffc7e381aa0ad",
    "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli": "6f5cf0a2b59cabb106aca4c287eed12e357e90eb",
    "Salesforce/blip-vqa-base": "787b3d35d57e49572baabd22884b3d5a05acf072",
    "cross-encoder/ms-marco-MiniLM-L6-v2": "233902d25c440f23af6f7d6e94d2946bac0bee0a",
    "deepset/roberta-base-squad2": "adc3b06f79f797d1c575d5479d6f5efe54a9e3b4",
    "facebook/detr-resnet-50": "1d5f47bd3bdd2c4bbfa585418ffe6da5028b4c0b",
    "google/flan-t5-large": "0613663d0d48ea86ba8cb3d7a44f0f65dc596a2a",
    "google/owlvit-base-patch32": "cbc355fb364588351c5d51c7f74465e8e7ec6f72",
    "google/siglip-base-patch16-224": "7fd15f0689c79d79e38b1c2e2e2370a7bf2761ed",
    "google/siglip-so400m-patch14-384": "9fdffc58afc957d1a03a25b10dba0329ab15c2a3",
    "openai/whisper-base": "e37978b90ca9030d5170a5c07aadb050351a65bb",
    "openai/whisper-large-v3-turbo": "41f01f3fe87f28c78e2fbf8b568835947dd65ed9",
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2": (
        "e8f8c211226b894fcb81acc59f3b34ba3efd5f42"
    ),
}


def fetch(name: str, role: str) -> Path:
    """The model's folder. A model that is already here costs no connection."""
    if folder := on_disk(name, role):
        return folder
    fix = f"Check the name and the network, or set {role}_model to a folder that holds the model."
    if _is_path(name):
        raise ModelError(f"The {role} model's folder {name} does not exist. {fix}")
    for commit in _revisions(name):
        try:
            return _snapshot(name, role, commit, local=False)
        except Exception as error:  # the hub's errors and its HTTP client's share no base
            cause = str(error).strip().partition("\n")[0] or type(error).__name__
            if commit and getattr(getattr(error, "response", None), "status_code", 0) in (403, 404):
                logger.warning(
                    "The hub does not serve %s at %s, so its newest is used.", name, commit
                )
                continue
            break
    raise ModelError(f"Cannot download the {role} model {name}: {cause} {fix}")


def on_disk(name: str, role: str) -> Path | None:
    if (folder := Path(name).expanduser()).is_dir():
        return folder
    for commit in _revisions(name):
        with suppress(OSError, ValueError):
            if any((cached := _snapshot(name, role, commit, local=True)).glob("model*")):
                return cached
    return None


def _revisions(name: str) -> list[str | None]:
    """A mirror may have only the newest, and a copy that is already here need not be fetched again."""
    return [PINNED[name], None] if name in PINNED else [None]


def _is_path(name: str) -> bool:
    return name.startswith((".", "/", "~")) or Path(name).is_absolute()


def _snapshot(name: str, role: str, commit: str | None, *, local: bool) -> Path:
    from huggingface_hub import snapshot_download

    files = _FILES + _CONVERTED_WHISPER * (role == "speech")
    found = snapshot_download(
        name,
        revision=commit,
        allow_patterns=files,
        ignore_patterns=_SKIPPED,
        local_files_only=local,
    )
    return Path(str(found))


def revision(name: str) -> str | None:
    """The commit of a model in the local cache. None for a folder, or one never fetched."""
    from huggingface_hub import try_to_load_from_cache

    for commit in _revisions(name):
        with suppress(ValueError):
            if isinstance(
                config := try_to_load_from_cache(name, "config.json", revision=commit), str
            ):
                return Path(config).parent.name
    return None
