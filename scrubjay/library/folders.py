"""Which files under a folder are videos, on a disk or in an object store."""

import logging
import os
import re
from collections.abc import Callable
from pathlib import Path, PurePath

from scrubjay.errors import InputError

logger = logging.getLogger("scrubjay")


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


MEDIA_SUFFIXES = _words(
    ".mp4 .m4v .mov .qt .mkv .mk3d .webm .avi .divx .ts .mts .m2ts .m2t .tod .mod .mpg .mpeg .mpe "
    ".m1v .m2v .mpv .vob .vro .flv .f4v .wmv .asf .wtv .dvr-ms .3gp .3g2 .3gpp .ogv .ogm .mxf .dv "
    ".rm .rmvb .nut .dav .ivf .obu .y4m .h264 .264 .h265 .265 .hevc .mjpeg .mjpg .insv .gif .apng "
    ".mp3 .mp2 .m4a .m4b .mka .weba .wav .w64 .flac .ogg .oga .opus .spx .aac .ac3 .eac3 .wma "
    ".aif .aiff .aifc .caf .amr .3ga .au .wv"
)
HEAD_BYTES = 1024
_ALSO_SOURCE_CODE = _words(".ts .mts .au")
_ALSO_ANYTHING = _words(".mod .nut .rm .dv .asf .mpv .dav")
# Cameras' proxies and unfinished downloads play, but repeat another file. The rest are common
# enough that opening each would be slow.
_NEVER = _words(
    ".lrv .lrf .thm .part .partial .crdownload .download .tmp .m4s "
    ".jpg .jpeg .png .heic .heif .avif .webp .tif .tiff .cr2 .cr3 .nef .arw .dng .svg .pdf .txt "
    ".md .json .xml .xmp .csv .html .css .js .py .srt .vtt .ass .ssa .zip .gz .parquet .npy"
)
_SIGNATURE = re.compile(
    rb"....(ftyp(?!hei|hev|mif|msf|avi[fs]|crx )|moov|mdat)"  # MP4, but not a photograph in it
    rb"|\x1a\x45\xdf\xa3|\x30\x26\xb2\x75|\x06\x0e\x2b\x34"  # Matroska, ASF, MXF
    rb"|\0\0\x01[\xba\xb3]|(....)?\x47[\0-\x1f\x40-\x5f].{186}(....)?\x47.{187}(....)?\x47"  # MPEG
    rb"|RIFF....(AVI |WAVE|CDXA)|FORM....AIF|\x1f\x07\0|\0\0\0\x01[\x09\x27\x40\x46\x67]"
    rb"|OggS\0|FLV\x01|fLaC|ID3[\2-\4]|DHAV|DAHUA|\.RMF|nut/multimedia|#!AMR|caff\0",
    re.DOTALL,
)
# The bins, snapshots and previews of Synology, QNAP, Asustor, Buffalo, NetApp, Windows, macOS,
# Linux and Sony. A person may well call a folder "Recycled", so there the capitals count.
_SYSTEM_FOLDER = re.compile(
    r"\..*|[#@$]recycle(\.bin)?|[#@~](recently-)?snapshots?|@(eadir|_*thumb|transcode|tmp|sharebin)"
    r"|@sharesnap|(network )?recycle bin( \d+)?|trashbox|(?-i:RECYCLE[RD])|found\.\d{3}"
    r"|system volume information|lost\+found|__macosx|network trash folder|temporary items|thmbnl",
    re.IGNORECASE,
)
_PROXY_FOLDERS = _words("proxy proxies sub")
_PROXY_MARK = re.compile(r"([-_ ]proxy|s\d\d)$")


def videos_under(folder: Path) -> list[str]:
    """Warns of each folder inside that is left out because it is a link or cannot be read."""

    def unreadable(error: OSError) -> None:
        if Path(error.filename) == folder:
            raise InputError(f"Cannot read the folder {folder}: {error.strerror}.")
        logger.warning("The folder %s is left out: %s.", error.filename, error.strerror)

    found = []
    for parent, folders, names in os.walk(folder, onerror=unreadable):
        folders[:] = [name for name in folders if not is_system_folder(name)]
        for link in filter(os.path.islink, (Path(parent, name) for name in folders)):
            if not link.resolve().is_relative_to(folder.resolve()):
                logger.warning("The folder %s is a link, and is left out unless named.", link)
        paths = (str(Path(parent, name)) for name in names)
        found += [path for path in paths if is_video(path, _head)]
    return without_proxies(found)


def is_system_folder(name: str) -> bool:
    return bool(_SYSTEM_FOLDER.fullmatch(name))


def is_video(path: str, read_head: Callable[[str], bytes]) -> bool:
    """By its suffix, and where that does not tell, by its first bytes."""
    name, suffix = PurePath(path).name, PurePath(path).suffix.lower()
    if name.startswith((".", "LRV_", "SYNOPHOTO_")) or suffix in _NEVER:
        return False
    if suffix in MEDIA_SUFFIXES and not (suffix in _ALSO_SOURCE_CODE or suffix in _ALSO_ANYTHING):
        return True
    try:
        head = read_head(path)
    except OSError:
        return suffix in MEDIA_SUFFIXES  # indexing will say what is wrong with it
    if head.startswith((b"\xff\xfe", b"\xfe\xff")) or b"\0" not in head:  # text
        return False
    return suffix in _ALSO_SOURCE_CODE or bool(_SIGNATURE.match(head))  # a .ts may lack its start


def without_proxies(videos: list[str]) -> list[str]:
    """Sorted, less each small copy in a folder such as Proxy whose original is also there."""
    paths = {video: PurePath(video.lower()) for video in videos}
    originals = {(path.parent, path.stem) for path in paths.values()}

    def is_proxy(path: PurePath) -> bool:
        above, stems = path.parent.parent, (path.stem, _PROXY_MARK.sub("", path.stem))
        if path.parent.name == "sub":  # Sony keeps CLIP/C0001.MP4 and SUB/C0001S03.MP4
            return (above / "clip", stems[1]) in originals
        return any((above, stem) in originals for stem in stems)

    return sorted(
        video
        for video, path in paths.items()
        if not (path.parent.name in _PROXY_FOLDERS and is_proxy(path))
    )


def _head(path: str) -> bytes:
    if not Path(path).is_file():  # reading a pipe would never end
        return b""
    with Path(path).open("rb") as file:
        return file.read(HEAD_BYTES)
