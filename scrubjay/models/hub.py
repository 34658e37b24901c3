"""Getting a model's files: from a folder, the local cache, or once from the Hugging Face Hub."""

from pathlib import Path

from scrubjay.errors import ModelError

# Safetensors only: the other weight formats are pickles, and no Python file is ever fetched.
_FILES = ["*.json", "*.txt", "*.model", "*.jinja", "model*.safetensors"]
_CONVERTED_WHISPER = ["model.bin"]  # CTranslate2's own format, not a pickle
_SKIPPED = ["*fp32*", "onnx/*", "openvino/*"]


def fetch(name: str, role: str) -> Path:
    """The model's folder. A model that is already here costs no connection."""
    folder = Path(name).expanduser()
    if folder.is_dir():
        return folder
    fix = f"Check the name and the network, or set {role}_model to a folder that holds the model."
    if name.startswith((".", "/", "~")) or folder.is_absolute():
        raise ModelError(f"The {role} model's folder {name} does not exist. {fix}")

    from huggingface_hub import snapshot_download
    from huggingface_hub.errors import HFValidationError

    def snapshot(*, local: bool) -> Path:
        files = _FILES + _CONVERTED_WHISPER * (role == "speech")
        found = snapshot_download(
            name, allow_patterns=files, ignore_patterns=_SKIPPED, local_files_only=local
        )
        return Path(str(found))

    try:
        cached = snapshot(local=True)
        if any(cached.glob("model*")):
            return cached
    except (OSError, HFValidationError):
        pass
    try:
        return snapshot(local=False)
    except Exception as error:  # the hub's errors and its HTTP client's share no base
        cause = str(error).strip().splitlines()[0] if str(error).strip() else type(error).__name__
        raise ModelError(f"Cannot download the {role} model {name}: {cause} {fix}") from error


def revision(name: str) -> str | None:
    """The commit of a model in the local cache. None for a folder, or one never fetched."""
    from huggingface_hub import try_to_load_from_cache

    try:
        config = try_to_load_from_cache(name, "config.json")
    except ValueError:
        return None
    return Path(config).parent.name if isinstance(config, str) else None
