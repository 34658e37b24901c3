"""What a web page offers, through yt-dlp: its video, its subtitles, or its live stream."""

import logging
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from scrubjay.addresses import shown
from scrubjay.errors import MediaError
from scrubjay.extras import require
from scrubjay.media.sidecar import belongs_to

logger = logging.getLogger("scrubjay")

Info = dict[str, Any]  # yt-dlp's description of a video, or of one of its formats

TIMEOUT_S = 30
MAX_MANIFEST_BYTES = 20_000_000
MAX_SUBTITLE_FAILURES = 3  # a site that refuses this many will refuse the rest
_NOT_SPEECH = re.compile(r"chat|danmaku|comments", re.IGNORECASE)
_SUBTITLE_MARKS = {"vtt": b"WEBVTT", "ass": b"[Script Info]", "srt": b"-->"}
_SUBTITLE_FORMS = (
    "vtt",
    "srt",
    "ass",
    "ssa",
    "unknown_video",
)  # the last: no suffix in its address
_DEFAULT_SOUND = re.compile(
    r'#EXT-X-MEDIA:(?=.*TYPE=AUDIO)(?=.*DEFAULT=YES).*?(?<!-)LANGUAGE="([^"]+)"'
    r'|<AdaptationSet(?=[^>]*"audio)[^>]* lang="([^"]+)"'
    r'(?:(?!</AdaptationSet)[\s\S])*?<Role[^>]*"main"'
)
_SILENT = logging.Logger("yt-dlp")  # it would print whole addresses
_SILENT.disabled = True


def download(address: str, folder: Path, max_bytes: int) -> Path:
    """The best picture up to 1080p with its sound, in one file, and its subtitles beside it."""
    from scrubjay.media.joining import has_sound, join

    parts: list[Path] = []

    def within_limit(progress: Info) -> None:
        size = max(progress.get(key) or 0 for key in ("downloaded_bytes", "total_bytes"))
        if size + sum(part.stat().st_size for part in parts) > max_bytes:
            raise MediaError(f"{shown(address)} is over the limit of {max_bytes // 10**9} GB.")

    with _client(address, "bv*+ba/b", progress_hooks=[within_limit]) as client:
        if len(videos := _videos(client, address)) != 1:
            raise MediaError(f"{shown(address)} is a playlist. Give one video's address.")
        if _is_live(client, video := videos[0]):
            raise MediaError(f"{shown(address)} is live. Use `scrubjay watch`.")
        path, language = folder / Path(client.prepare_filename(video)).name.lstrip("."), None
        for form in video.get("requested_formats") or [video]:
            if not (parts and has_sound(parts[0])):
                parts.append(_fetch(client, video | form, folder / f".part{len(parts)}"))
                language = form.get("language") or video.get("language")
        made = video.get("timestamp") or parts[0].stat().st_mtime
        path = join(parts[0], parts[1], path) if parts[1:] else parts[0].replace(path)
        _keep_chapters(video, path, address)
        os.utime(path, (made, made))
        for part in parts:
            part.unlink(missing_ok=True)
        parts.clear()
        _fetch_subtitles(client, video, language, path, address)
    return path


def live_stream(address: str) -> tuple[str, dict[str, str]] | None:
    """The media address and HTTP headers of a live page, or None for any other address."""
    errors = require("yt_dlp", "url").utils
    with _client(address, "b/bv*+ba/bv*") as client:
        try:
            videos = _videos(client, address)
        except errors.DownloadError as error:
            if "[generic]" in str(error) or "Unsupported URL" in str(error):
                return None
            raise  # a site that yt-dlp knows says why, such as that the channel is off the air
        if len(videos) != 1 or not _is_live(client, videos[0]):
            return None
        form, *apart = videos[0].get("requested_formats") or videos
        media = (apart and form.get("manifest_url")) or form["url"]  # only a manifest has both
        headers = dict(form.get("http_headers") or {})
        if cookies := client.cookiejar.get_cookie_header(media):
            headers["Cookie"] = cookies
        return media, headers


@contextmanager
def _client(address: str, wanted: str, **more: Any) -> Iterator[Any]:
    """A failure inside the block names the address, without its secrets."""
    yt_dlp = require("yt_dlp", "url")

    class Client(yt_dlp.YoutubeDL):  # type: ignore[misc, name-defined]
        def sort_formats(self, video: Info) -> None:
            _prefer_original_sound(self, video.get("formats") or [])
            super().sort_formats(video)

    options = {
        "outtmpl": "%(title).150B.%(ext)s", "logger": _SILENT, "noprogress": True,
        "noplaylist": True, "extract_flat": "in_playlist", "cachedir": False, "updatetime": True,
        "format": wanted, "format_sort": ["res:1080"], "allow_multiple_audio_streams": True,
        "writesubtitles": True, "hls_prefer_native": True, "skip_unavailable_fragments": False,
        "socket_timeout": TIMEOUT_S, "retries": 3, "fragment_retries": 3,
    }  # fmt: skip
    try:
        with Client(options | more) as client:
            yield client
    except yt_dlp.utils.YoutubeDLError as error:
        raise MediaError(f"Cannot fetch {shown(address)}: {_cause(error)}") from None


def _cause(error: Exception) -> str:
    cause = re.sub(r"\w+://\S+", lambda match: shown(match[0]), str(error))
    return re.sub(r"^\S*ERROR:\S* (\[\w+\] .*?: )?| \(caused by .*", "", cause).strip()


def _videos(client: Any, address: str) -> list[Info]:
    found = client.extract_info(address, download=False)
    videos = list(found["entries"]) if "entries" in found else [found]
    if len(videos) == 1 and videos[0].get("_type", "video") != "video":
        return [client.process_ie_result(videos[0], download=False)]
    return videos


def _is_live(client: Any, video: Info) -> bool:
    """yt-dlp does not check a playlist that it finds in a <video> element."""
    form = (video.get("requested_formats") or [video])[0]
    if video.get("live_status") or video.get("duration") or "m3u8" not in form.get("protocol", ""):
        return bool(video.get("is_live"))
    playlist = _manifest(client, form["url"], form)
    return "#EXT-X-ENDLIST" not in playlist and "PLAYLIST-TYPE:VOD" not in playlist


def _prefer_original_sound(client: Any, forms: list[Info]) -> None:
    """The manifest's default language, or else its first. yt-dlp would rank dubs by their names."""
    sounds = [form for form in forms if form.get("vcodec") == "none" and form.get("language")]
    ranked = any(form.get("language_preference") is not None for form in sounds)
    if ranked or len({form["language"] for form in sounds}) < 2:
        return
    manifest = sounds[0].get("manifest_url")
    marked = manifest and _DEFAULT_SOUND.search(_manifest(client, manifest, sounds[0]))
    original = (marked[1] or marked[2]) if marked else sounds[0]["language"]
    for form in sounds:
        form["language_preference"] = int(form["language"] == original)


def _manifest(client: Any, address: str, form: Info) -> str:
    from yt_dlp.networking import Request

    with client.urlopen(Request(address, headers=form.get("http_headers"))) as response:
        return response.read(MAX_MANIFEST_BYTES).decode(errors="replace")


def _fetch(client: Any, form: Info, path: Path, *, subtitle: bool = False) -> Path:
    from yt_dlp.utils import DownloadError

    form = {key: value for key, value in form.items() if key != "requested_formats"}
    if form.get("data") is not None:
        path.write_text(form["data"], encoding="utf-8")
    elif not client.dl(str(path), form, subtitle=subtitle)[0]:
        raise DownloadError("the download did not finish")
    return path


def _keep_chapters(video: Info, path: Path, address: str) -> None:
    """A page lists its chapters apart from the video, and indexing reads them from the file."""
    from scrubjay.media.chapters import add_chapters

    listed = video.get("chapters") or []
    marks = [(float(own.get("start_time") or 0), own.get("title") or "") for own in listed]
    try:
        if marks:
            add_chapters(path, marks)
    except MediaError as error:
        logger.warning("The chapters of %s could not be kept: %s", shown(address), error)


def _fetch_subtitles(
    client: Any, video: Info, spoken: str | None, path: Path, address: str
) -> None:
    """Those in the spoken language. If the page does not state it, all, for indexing to judge."""
    from yt_dlp.utils import YoutubeDLError

    failures: list[str] = []
    for language, forms in (video.get("subtitles") or {}).items():
        tag = re.sub(r"[^\w-]+", "-", language or "und")[:30]
        readable = [form for kind in _SUBTITLE_FORMS for form in forms if form.get("ext") == kind]
        foreign = _code(spoken) and _code(tag) and _code(spoken) != _code(tag)
        usable = readable and belongs_to(path, f"{path.stem}.{tag}.vtt")
        if foreign or not usable or _NOT_SPEECH.search(tag):
            continue
        form = {"http_headers": video.get("http_headers")} | readable[0]
        try:
            file = _fetch(client, form, path.with_name(f".{tag}"), subtitle=True)
            with file.open("rb") as opened:
                head = opened.read(4096).replace(b"\0", b"")  # UTF-16 pads ASCII with zeros
            if kind := next((k for k, mark in _SUBTITLE_MARKS.items() if mark in head), None):
                file.replace(path.with_suffix(f".{tag}.{kind}" if language else f".{kind}"))
            else:
                failures.append(f"{tag}: it is not a subtitle file")
        except YoutubeDLError as error:
            failures.append(f"{tag}: {_cause(error)}")
        if len(failures) == MAX_SUBTITLE_FAILURES:
            break
    if failures:
        logger.warning(
            "Some subtitles of %s could not be fetched (%s). Without them, it is transcribed.",
            shown(address),
            "; ".join(failures),
        )


def _code(language: str | None) -> str | None:
    """Two letters for "en-GB" or "eng", and None for a label that is not a language's code."""
    from yt_dlp.utils import ISO639Utils

    first = re.split("[-_]", (language or "").lower())[0]
    return first if len(first) == 2 else ISO639Utils.long2short(first)
