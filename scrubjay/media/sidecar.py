"""Finding the subtitle file that belongs to a video."""

import os
import re
from pathlib import Path, PurePath

MAX_SUBTITLE_BYTES = 20_000_000
SUFFIXES = (".srt", ".vtt", ".ass", ".ssa")
_LANGUAGE_TAGS = re.compile(
    r"(\.([a-z]{2,3}([-_]\w+)*|english|french|german|spanish|chinese|default))*", re.IGNORECASE
)


def find_sidecar(video: Path, language: str | None = None) -> Path | None:
    """`talk.srt` or `talk.en.vtt` for `talk.mp4`: the wanted language, else the plainest name."""

    def rank(name: str) -> tuple[bool, bool, bool, str]:
        tags = _tags(video, name)
        wanted = language is not None and tags.startswith(f".{language}")
        return not wanted, bool(tags), not tags.startswith(".en"), name

    # Names and not paths, as every video of a large folder looks through all of it.
    names = [name for name in os.listdir(video.parent) if belongs_to(video, name)]  # noqa: PTH208
    return video.with_name(min(names, key=rank)) if names else None


def belongs_to(video: PurePath, name: str) -> bool:
    return (
        name.lower().endswith(SUFFIXES)
        and name.casefold().startswith(video.stem.casefold())
        and bool(_LANGUAGE_TAGS.fullmatch(_tags(video, name)))
    )


def _tags(video: PurePath, name: str) -> str:
    return name.casefold().rpartition(".")[0][len(video.stem.casefold()) :]
