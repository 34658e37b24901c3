"""What tools may ask of a model. Any object with a role's methods can fill it."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, Protocol, runtime_checkable

from PIL.Image import Image

from scrubjay.records import Box, Floats, Sound, Span, Word

Prompt = Sequence[str | Image]


class Generator(Protocol):
    """The text role, and with images in the prompt, the vision role."""

    def generate(self, prompt: Prompt, max_tokens: int) -> str: ...

    def choose(self, prompt: Prompt, endings: Sequence[str], labels: Sequence[str]) -> Floats:
        """For the prompt with each ending, the probability that each label is the reply."""


@runtime_checkable
class Streamer(Protocol):
    def stream(self, prompt: Prompt, max_tokens: int, hear: Callable[[str], bool]) -> str:
        """As `generate`. `hear` gets the reply so far, and returns False to stop it."""


@runtime_checkable
class Weigher(Protocol):
    def weigh(self, prompt: Prompt, max_tokens: int) -> tuple[str, list[float]]:
        """As `generate`, with the probability that it gave each token, in any letter case."""


class Limits(NamedTuple):
    """What a model, or its server, is known to take. A generator may have these as `limits`."""

    context_tokens: int | None = None
    max_images: int | None = None  # 0 if it reads only text
    calls_tools: bool = False
    thinks: bool = False  # at length, before it replies


def limits_of(model: object) -> Limits:
    return getattr(model, "limits", Limits())


class Called(NamedTuple):
    text: str
    calls: Sequence[tuple[str, Any]] = ()  # each tool's name and its arguments
    is_cut: bool = False  # it ran out of tokens


@runtime_checkable
class Caller(Protocol):
    def call(self, prompt: Prompt, tools: Sequence[dict[str, Any]], max_tokens: int) -> Called:
        """Each tool has a `name`, a `description` and a JSON schema of its `parameters`."""


class Revision(NamedTuple):
    text: str
    tokens: list[int]
    reused: int  # tokens taken from the draft
    encode_s: float  # time in the image encoder
    generate_s: float


@runtime_checkable
class Reviser(Protocol):
    """A vision model whose token probabilities and key-value cache are at hand."""

    def revise(
        self,
        prompt: Prompt,
        draft: Sequence[int],
        keep: Callable[[Floats, Floats], int],
        max_tokens: int,
        proceed: Callable[[], bool],
    ) -> Revision:
        """Scores a draft reply, keeps as many tokens as `keep` says, and continues from there.

        `keep` gets each draft token's log-probability, and that of the best token in its place.
        `proceed` is called between steps: it may wait, or return False to stop early.
        """


@runtime_checkable
class VisualTokens(Protocol):
    def visual_features(self, image: Image) -> Floats:
        """The mean of the image's visual tokens."""


@runtime_checkable
class BatchChooser(Protocol):
    def choose_each(
        self, images: Sequence[Image], endings: Sequence[str], labels: Sequence[str]
    ) -> list[Floats]:
        """As `choose`, with each image as a prompt of its own."""


class ShortAnswer(NamedTuple):
    text: str
    chance: float  # that it is right


class VisualAnswerer(Protocol):
    """The vqa role: visual question answering, in a word or two."""

    def answer(self, image: Image, question: str) -> ShortAnswer: ...

    def affirms(self, image: Image, question: str) -> float:
        """The probability of a yes."""


class ImageEmbedder(Protocol):
    batch_size: int

    def embed_images(self, images: Sequence[Image]) -> Floats: ...

    def embed_texts(self, texts: Sequence[str]) -> Floats: ...

    def log_odds(self, similarity: Floats) -> Floats:
        """That a text describes an image. Cosines mean something else for every encoder."""


class TextEmbedder(Protocol):
    def embed(self, texts: Sequence[str]) -> Floats:
        """Unit vectors."""


class RelevanceScorer(Protocol):
    def relevance(self, question: str, passages: Sequence[str]) -> Floats:
        """The log-odds that each passage answers the question."""


class Extract(NamedTuple):
    text: str
    start: int  # where in the passage
    log_odds: float  # against the passage having no answer


class Reader(Protocol):
    def extract(self, question: str, passages: Sequence[str]) -> list[Extract]:
        """The words of each passage that best answer the question."""


class Verdict(NamedTuple):
    """Probabilities. What is left over is that the passage does not settle the claim."""

    entailed: float
    contradicted: float


class Checker(Protocol):
    """The entailment role."""

    def judge(self, passages: Sequence[str], claims: Sequence[str]) -> list[Verdict]:
        """Each claim, against the passage in the same place."""


class Transcriber(Protocol):
    def find_voice(self, sound: Sound, longest_s: float) -> list[Span]: ...

    def transcribe(
        self, sound: Sound, windows: Sequence[Sequence[Span]], language: str | None, hints: str
    ) -> list[tuple[str, list[Word]]]:
        """Runs of words in time order, each with its language. A window holds up to 30 s."""


@runtime_checkable
class Translator(Protocol):
    """A speech model that can also give what it hears in English."""

    def translate(self, sound: Sound, language: str) -> str: ...


class TextSpotter(Protocol):
    """The OCR role. Finding and reading are apart so that unchanged lines are read once."""

    def find(self, image: Image, scale: float) -> list[Floats]:
        """The four corners of each line, in pixels, looking at the image scaled by `scale`."""

    def read(self, image: Image, lines: Sequence[Floats]) -> list[tuple[str, float]]: ...


class Detector(Protocol):
    def detect(self, image: Image, objects: Sequence[str]) -> list[Box]: ...


@runtime_checkable
class BatchDetector(Protocol):
    def detect_each(self, images: Sequence[Image], objects: Sequence[str]) -> list[list[Box]]: ...


class Finder(Protocol):
    """The tracking role: a quick detector of everyday things, labelled as in COCO."""

    def find(self, image: Image) -> list[Box]:
        """Each with its probability."""
