"""Finding the subtitle file that belongs to a video."""

import re
from pathlib import Path

MAX_SUBTITLE_BYTES = 20_000_000
SUFFIXES = (".srt", ".vtt", ".ass", ".ssa")
_LANGUAGE_TAGS = re.compile(
    r"(\.([a-z]{2,3}([-_]\w+)*|english|french|german|spanish|chinese|default))*", re.IGNORECASE
)


def find_sidecar(video: Path, language: str | None = None) -> Path | None:
    """`talk.srt` or `talk.en.vtt` for `talk.mp4`: the wanted language, else the plainest name."""
    stem = video.stem.casefold()
    found = {
        path: tags
        for path in video.parent.iterdir()
        if path.suffix.lower() in SUFFIXES
        and path.stem.casefold().startswith(stem)
        and _LANGUAGE_TAGS.fullmatch(tags := path.stem.casefold()[len(stem) :])
    }

    def rank(path: Path) -> tuple[bool, bool, bool, str]:
        tags = found[path]
        wanted = language is not None and tags.startswith(f".{language}")
        return not wanted, bool(tags), not tags.startswith(".en"), path.name

    return min(found, key=rank, default=None)
