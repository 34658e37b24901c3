"""Getting a model's files: from a folder, the local cache, or once from the Hugging Face Hub."""

from pathlib import Path

from scrubjay.errors import ModelError

# Safetensors only: the other weight formats are pickles, and no Python file is ever fetched.
_FILES = ["*.json", "*.txt", "*.model", "*.jinja", "model*.safetensors"]
_CONVERTED_WHISPER = ["model.bin"]  # CTranslate2's own format, not a pickle
_SKIPPED = ["*fp32*", "onnx/*", "openvino/*"]
ADAPTER_WEIGHTS = "adapter_model.safetensors"


def fetch(name: str, role: str) -> Path:
    """The model's folder. A model that is already here costs no connection."""
    if folder := on_disk(name, role):
        return folder
    fix = f"Check the name and the network, or set {role}_model to a folder that holds the model."
    if _is_path(name):
        raise ModelError(f"The {role} model's folder {name} does not exist. {fix}")
    try:
        return _snapshot(name, role, local=False)
    except Exception as error:  # the hub's errors and its HTTP client's share no base
        cause = str(error).strip().splitlines()[0] if str(error).strip() else type(error).__name__
        raise ModelError(f"Cannot download the {role} model {name}: {cause} {fix}") from error


def on_disk(name: str, role: str) -> Path | None:
    if (folder := Path(name).expanduser()).is_dir():
        return folder
    try:
        cached = _snapshot(name, role, local=True)
    except (OSError, ValueError):
        return None
    return cached if any(cached.glob("model*")) else None


def _is_path(name: str) -> bool:
    return name.startswith((".", "/", "~")) or Path(name).is_absolute()


def _snapshot(name: str, role: str, *, local: bool) -> Path:
    from huggingface_hub import snapshot_download

    files = _FILES + _CONVERTED_WHISPER * (role == "speech")
    found = snapshot_download(
        name, allow_patterns=files, ignore_patterns=_SKIPPED, local_files_only=local
    )
    return Path(str(found))


def revision(name: str) -> str | None:
    """The commit of a model in the local cache. None for a folder, or one never fetched."""
    from huggingface_hub import try_to_load_from_cache

    try:
        config = try_to_load_from_cache(name, "config.json")
    except ValueError:
        return None
    return Path(config).parent.name if isinstance(config, str) else None
