"""Which model fills each role by default, sized to the machine."""

from dataclasses import dataclass, replace

from scrubjay.models import cuda


@dataclass(frozen=True)
class Profile:
    name: str
    vision: str
    text: str
    image_embedding: str
    text_embedding: str
    relevance: str
    reader: str
    entailment: str
    vqa: str
    speech: str
    ocr: str
    detection: str
    tracking: str
    frames: int  # for one question; irrelevant frames hurt a small model
    batch: int = 1  # frames that the ranker and the detector take at once
    others_gb: float = 0.0  # of a card's memory, for the roles but vision and text


CPU = Profile(
    name="cpu",
    vision="HuggingFaceTB/SmolVLM2-500M-Video-Instruct",
    text="google/flan-t5-large",
    image_embedding="google/siglip-base-patch16-224",
    text_embedding="sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    relevance="cross-encoder/ms-marco-MiniLM-L6-v2",
    reader="deepset/roberta-base-squad2",
    entailment="MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli",
    vqa="Salesforce/blip-vqa-base",
    speech="openai/whisper-base",
    ocr="rapidocr",
    detection="google/owlvit-base-patch32",
    tracking="facebook/detr-resnet-50",
    frames=3,
)
SMALL_GPU = replace(CPU, name="gpu-small", frames=6, batch=4, others_gb=2.0)
GPU = replace(
    CPU,
    name="gpu",
    image_embedding="google/siglip-so400m-patch14-384",
    speech="openai/whisper-large-v3-turbo",
    detection="IDEA-Research/grounding-dino-base",
    frames=8,
    batch=16,
    others_gb=8.5,
)
PROFILES = {profile.name: profile for profile in (GPU, SMALL_GPU, CPU)}
LEAST_GB = {GPU: 15, SMALL_GPU: 7, CPU: 0}  # of the card's whole memory

# For the vision and text roles on a card, with the memory that each needs.
WRITERS_GB = {
    "Qwen/Qwen3-VL-8B-Instruct": 20.0,
    "Qwen/Qwen3-VL-4B-Instruct": 10.5,
    "Qwen/Qwen3-VL-2B-Instruct": 5.5,
}
UNMEASURED = "Qwen/Qwen3-VL-4B-Instruct"  # where a card's profile is named, and no card is seen

_WHISPERS = [
    f"openai/whisper-{size}"
    for size in ("tiny", "tiny.en", "base", "base.en", "small", "small.en", "medium", "medium.en")
] + [GPU.speech]  # from the least accurate


def hears_worse(model: str, other: str) -> bool:
    """Whether one speech model is known to be less accurate than another."""
    return {model, other} <= set(_WHISPERS) and _WHISPERS.index(model) < _WHISPERS.index(other)


def choose_profile(name: str, device: str) -> Profile:
    """By the card's whole memory, so that an index does not depend on what else was running."""
    if name != "auto":
        return PROFILES[name]
    total_gb = _total_gb(device)
    return next(profile for profile, least_gb in LEAST_GB.items() if total_gb >= least_gb)


def default_model(profile: Profile, role: str, device: str) -> str:
    """On a card, the vision and text roles share the largest model that its free memory holds."""
    if profile == CPU or role not in ("vision", "text"):
        return getattr(profile, role)
    if not _total_gb(device):
        return UNMEASURED
    room_gb = cuda.free_gb(cuda.ordinal_of(device)) - profile.others_gb
    return next((m for m, gb in WRITERS_GB.items() if gb <= room_gb), getattr(profile, role))


def _total_gb(device: str) -> float:
    return 0.0 if device in ("cpu", "mps") else cuda.usable_gb(cuda.ordinal_of(device))
