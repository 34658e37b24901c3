"""Finding the subtitle files that belong to a video, by name. Every question runs this."""

import os
import re
from pathlib import Path, PurePath

from scrubjay.media.markup import tagged_lines
from scrubjay.media.telemetry import why_not_speech

MAX_SUBTITLE_BYTES = 20_000_000
HEAD_BYTES = 4096
SUFFIXES = (".srt", ".vtt", ".ass", ".ssa")
TURN_HEADING = re.compile(
    r"^(?:(\S[^\n:]{0,59}?)(?: {2,}|\t| (?=\())\(?)?((?:\d{1,2}:)?\d{1,2}:\d\d)\)?[ \t]*$",
    re.MULTILINE,
)
_UNREAD = (".txt", ".docx", ".sbv")
_LANGUAGES = {
    "arabic": "ar", "chinese": "zh", "czech": "cs", "danish": "da", "dutch": "nl", "english": "en",
    "finnish": "fi", "french": "fr", "german": "de", "greek": "el", "hebrew": "he", "hindi": "hi",
    "italian": "it", "japanese": "ja", "korean": "ko", "norwegian": "no", "polish": "pl",
    "portuguese": "pt", "russian": "ru", "spanish": "es", "swedish": "sv", "turkish": "tr",
    "ukrainian": "uk",
}  # fmt: skip
_TRANSCRIPT = r"(?:meeting[ _]|audio_)?transcript(?:ion)?|otter[._ ]ai"
_KIND = rf"{_TRANSCRIPT}|(?:closed[ _])?captions?|subtitles?|subs|cc|sdh|default|full"
_TAG = re.compile(
    rf"[ ._(\[-]+(?:{_KIND}|(?P<name>{'|'.join(_LANGUAGES)}))[)\]]?(?![^\W_])"
    r"|\.(?P<dotted>[a-z]{2,3})(?:[-_][^\W_]+)*(?![^\W_])"
    r"|[ _(\[-]+(?P<code>[a-z]{2}|eng)(?:-[a-z]{2,4})?[)\]]?(?![^\W_])"
)
_PARTIAL = re.compile(r"(?:(?<![a-z])|new)(forced|foreign|signs|songs|commentary|chat)(?![a-z])")
# What meeting tools add to the name of a recording, and not to that of its transcript: Zoom's
# view and size, and the word "Recording" of Teams and Meet.
_RECORDING = re.compile(
    r"(?:_(?:avo|gvo|as|gallery|speaker))?_\d{3,4}x\d{3,4}$|[ _-]+(?:meeting )?recording$"
)
_TEAMS = re.compile(r"(.+)-\d{8}_\d{6}(?:utc)?-[^-]+")  # its transcript may have only the title


def find_sidecars(video: Path, language: str | None = None) -> list[Path]:
    """`talk.srt` or `talk.en.vtt` for `talk.mp4`: the wanted language, then the plainest name."""

    def rank(name: str) -> tuple[bool, bool, bool, bool, bool, str]:
        tags, tagged = _rest(video, name), tagged_language(video, name)
        wanted = language is not None and tagged == language
        borrowed = not name.casefold().startswith(video.stem.casefold())
        unnamed = not re.search(_TRANSCRIPT, tags or "")  # Zoom's captions have no speakers
        return not wanted, borrowed, bool(tags), unnamed, tagged not in ("en", "eng"), name

    near = _near(video)
    names = [name for name in near if belongs_to(video, name) and not _is_taken(video, name, near)]
    return [video.with_name(name) for name in sorted(names, key=rank)]


def unusable_sidecars(video: Path) -> dict[str, str]:
    """The files that are this video's by name and yet cannot be its transcript, with the reason."""
    near, reasons = _near(video), {}
    for name in near:
        rest = _rest(video, name)
        if rest is None or not name.lower().endswith(SUFFIXES + _UNREAD):
            continue
        if belongs_to(video, name):
            if _is_taken(video, name, near):
                reasons[name] = "it may belong to another recording"
        elif partial := _PARTIAL.search(rest):
            reasons[name] = f"its name says {partial[1]!r}"
        elif re.search(_TRANSCRIPT, rest) and not _TAG.sub("", rest):
            reasons[name] = "its format is not read; export it as WebVTT or SRT"
    return reasons


def belongs_to(video: PurePath, name: str) -> bool:
    if not name.lower().endswith((*SUFFIXES, ".txt")) or (rest := _rest(video, name)) is None:
        return False
    if name.lower().endswith(".txt") and not re.search(_TRANSCRIPT, rest):
        return False
    return not _TAG.sub("", rest) and not _PARTIAL.search(rest)


def tagged_language(video: PurePath, name: str) -> str | None:
    for tag in _TAG.finditer(_rest(video, name) or ""):
        if code := tag["dotted"] or tag["code"] or _LANGUAGES.get(tag["name"]):
            return code
    return None


def plain_fault(name: str, content: bytes) -> str:
    """Why a file is no transcript, where its first few cues are enough to tell."""
    head = content[:HEAD_BYTES].replace(b"\0", b"").replace(b"\r", b"").decode(errors="ignore")
    if name.lower().endswith(".txt") and "-->" not in head and not TURN_HEADING.search(head):
        return "it does not say when each turn begins"
    bodies = (body.partition("\n\n")[0] for body in re.split(r"-->.*\n", head)[1:])
    texts = [" ".join(line.text for line in tagged_lines(body)) for body in bodies]
    return why_not_speech(texts)


def _stems(video: PurePath) -> list[str]:
    """What a sidecar's name may begin with, longest first."""
    stems = [video.stem.casefold()]
    while shorter := _RECORDING.search(stems[-1], 1):
        stems.append(stems[-1][: shorter.start()])
    return stems + ([teams[1]] if (teams := _TEAMS.fullmatch(stems[0])) else [])


def _near(video: Path) -> list[str]:
    # Names and not paths, as every video of a large folder looks through all of it.
    stem = _stems(video)[-1]
    return [name for name in os.listdir(video.parent) if name.casefold().startswith(stem)]  # noqa: PTH208


def _rest(video: PurePath, name: str) -> str | None:
    """What a name adds to the video's, without its suffix."""
    own = name.casefold().rpartition(".")[0]
    return next((own[len(stem) :] for stem in _stems(video) if own.startswith(stem)), None)


def _is_taken(video: PurePath, name: str, near: list[str]) -> bool:
    """As `talk-de.srt` is by `talk-de.mp4`, or `Weekly.vtt` by any of several weekly meetings."""
    own, stems = name.casefold().rpartition(".")[0], _stems(video)
    if own == stems[0]:
        return False
    others = [
        PurePath(other)
        for other in near
        if not other.lower().endswith((*SUFFIXES, *_UNREAD, ".json", ".pdf"))
        and PurePath(other).stem.casefold() != stems[0]
    ]
    if len(stems) > 1 and _TEAMS.fullmatch(stems[0]) and not own.startswith(stems[-2]):
        return any(_stems(other)[-1] == stems[-1] for other in others)
    return any(other.stem.casefold() == own and own not in stems for other in others)
