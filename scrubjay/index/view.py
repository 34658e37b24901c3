"""An index as it stood at one moment. This is all that a tool sees of a video."""

import io
import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import compress
from typing import Any, NamedTuple

import numpy as np
from PIL import Image

from scrubjay.index.cache import Cache
from scrubjay.index.store import Embed, Store
from scrubjay.index.text_search import Texts, overlap, query_words
from scrubjay.letterbox import trim_bars
from scrubjay.records import EVERYTHING, Floats, Frame, Record, Span
from scrubjay.text import terms

FRAMES = "frames"


class Hit(NamedTuple):
    record: Record
    similarity: float  # cosine between the query and the record's text
    overlap: float  # the share of the query's terms that it has, rare terms counting more

    @property
    def score(self) -> float:
        return (self.similarity + self.overlap) / 2


class View:
    """Nothing that became known after `now_s` shows, and spans still open end there.

    Nor does anything that was over by `from_s`, whatever span is asked for.
    """

    def __init__(
        self, store: Store, now_s: float, embed: Embed, cache: Cache, from_s: float = 0.0
    ) -> None:
        self.from_s = from_s
        self.now_s = now_s
        self._store = store
        self._embed = embed
        self._cache = cache

    def records(self, track: str, span: Span = EVERYTHING) -> list[Record]:
        """The records that overlap a span, in time order."""
        clipped = map(self._clip, self._store.records(track, self._bounded(span), self.now_s))
        return [record for record in clipped if record is not None]

    def record_at(self, track: str, time_s: float) -> Record | None:
        """The record that covers a moment, on a track whose records do not overlap."""
        record = self.latest(track, time_s)
        return record if record and record.end_s >= min(time_s, self.now_s) else None

    def latest(self, track: str, time_s: float = math.inf) -> Record | None:
        """The last record known by a moment, though it may have ended."""
        record = self._store.latest(track, min(time_s, self.now_s))
        return record and self._clip(record)

    def frame(self, time_s: float) -> Frame:
        """What was on screen at a moment."""
        time_s = min(time_s, self.now_s)
        return Frame(time_s, Image.open(io.BytesIO(self.jpeg(time_s))).convert("RGB"))

    def picture(self, time_s: float) -> Image.Image:
        """The frame as models are shown it, without black bars."""
        return trim_bars(self.frame(time_s).image)

    def jpeg(self, time_s: float) -> bytes:
        jpeg = self._store.jpeg_at(FRAMES, min(time_s, self.now_s))
        if jpeg is None:
            raise LookupError(f"There is no frame at {time_s:.2f} s.")
        return jpeg

    def link(self, time_s: float) -> str:
        """A URI that opens the frame."""
        return self._cache.link(time_s, self.jpeg(time_s))

    def remember(self, time_s: float, key: Any, compute: Callable[[], Any]) -> Any:
        """Caches costly work on a frame. The key names the model and query; both are JSON."""
        return self._cache.remember(time_s, self.jpeg(time_s), key, compute)

    def remember_text(self, time_s: float, key: Any, compute: Callable[[], Any]) -> Any:
        """The same for work on words from a time on. The key must hold the words."""
        return self._cache.remember(time_s, b"", key, compute)

    def text_vectors(self, records: Sequence[Record], track: str) -> Floats:
        """The stored vectors of some records' texts. One that `now_s` cut short is made afresh."""
        span = Span(min(r.start_s for r in records), max(r.end_s for r in records))
        stored = self._store.vectors_by_text(track, span)
        rows = [stored[r.text] if r.text in stored else self._embed([r.text])[0] for r in records]
        return np.array(rows, np.float16).astype(np.float32)

    def search(
        self,
        track: str,
        query: str,
        span: Span = EVERYTHING,
        limit: int | None = 8,
        *,
        by_words: bool = True,
        containing: str = "",
    ) -> list[Hit]:
        """The records closest to a query by meaning and by words together, best first.

        With `containing`, only those that have all of its keywords.
        """
        ids, ends_s, texts, vectors = self._store.texts(track, self._bounded(span), self.now_s)
        # A sentence that runs past now is searched by the words said so far.
        begun = np.ones(len(ids), bool)
        for row, end_s in enumerate(ends_s):
            if end_s > self.now_s and (whole := self._store.by_id(ids[row])).words:
                begun[row] = (said := self._clip(whole)) is not None
                if said:
                    texts[row] = " ".join(terms(said.text))
                    vectors[row] = self._embed([said.text])[0].astype(np.float16)
        if not (ids := list(compress(ids, begun))):
            return []
        searched = [Texts(list(compress(texts, begun)))]
        similarity = vectors[begun] @ self._embed([query])[0]
        shares = overlap(query_words(query) if by_words else [], searched)
        allowed = overlap(query_words(containing), searched) > 0.999 if containing else begun[begun]
        hits = []
        for row in np.argsort(-(similarity + shares), kind="stable"):
            if allowed[row] and (record := self._clip(self._store.by_id(ids[row]))):
                hits.append(Hit(record, float(similarity[row]), float(shares[row])))
            if len(hits) == limit:
                break
        return hits

    def _bounded(self, span: Span) -> Span:
        return Span(max(span.start_s, self.from_s), span.end_s) if self.from_s else span

    def _clip(self, record: Record) -> Record | None:
        if self.from_s and record.start_s < self.from_s:
            if record.end_s <= self.from_s:
                return None
            record = replace(record, start_s=self.from_s)
        if record.end_s <= self.now_s:
            return record
        if not record.words:
            return replace(record, end_s=self.now_s) if record.start_s <= self.now_s else None
        said = tuple(word for word in record.words if word.end_s <= self.now_s)
        if not said:
            return None
        text = "".join(word.text for word in said).strip()
        return replace(record, end_s=said[-1].end_s, text=text, words=said)
