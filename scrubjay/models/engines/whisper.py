"""Speech to timed words with faster-whisper, on windows packed full of voice."""

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

import ctranslate2
import numpy as np
from faster_whisper import WhisperModel
from faster_whisper.tokenizer import Tokenizer
from faster_whisper.transcribe import get_compression_ratio, get_suppressed_tokens

from scrubjay.errors import InputError
from scrubjay.models.conversion import converted
from scrubjay.models.cuda import ordinal_of
from scrubjay.models.engines.ct2 import started
from scrubjay.models.engines.voice import find_voice, offsets_in, packed, unpacked
from scrubjay.models.loading import LOADING
from scrubjay.records import SAMPLE_RATE, Floats, Sound, Span, Word

WINDOW_FRAMES = 3000  # 30 s of spectrogram
FRAMES_PER_S = 100
STATES_PER_S = 50  # of the encoder's output
MAX_COMPRESSION = 2.4  # Whisper's own sign of a loop
SILENT_PROBABILITY, SILENT_LOG_PROB = 0.6, -1.0  # and of no speech, when both hold
UNHEARD_S = 1.5  # a stretch of voice this long with no words was skipped
SURE_OF_LANGUAGE = 0.8
LANGUAGE_NEEDS_S = 2.0
DOUBTFUL_LOG_PROB = -0.5
ACCENT_MARGIN = 0.2  # asked for English, Whisper translates fluently, so English must win clearly

Run = tuple[str, list[Word]]
Window = Sequence[Span]


class _Reading(NamedTuple):
    language: str
    tokens: list[int]
    log_prob: float  # the mean over its tokens


def _in_own_format(folder: Path, cache: Path) -> Path:
    def convert(draft: Path) -> None:
        with LOADING:
            import scrubjay.models.runtime  # noqa: F401  quiets transformers

            ctranslate2.converters.TransformersConverter(
                str(folder), copy_files=["tokenizer.json", "preprocessor_config.json"]
            ).convert(str(draft), quantization="float16")

    return (
        folder if (folder / "model.bin").exists() else converted(folder, cache, "whisper", convert)
    )


def has_avx512() -> bool:
    found = np.show_config("dicts").get("SIMD Extensions", {})
    usable = {*found.get("baseline", ()), *found.get("found", ())}
    return bool(usable & {"AVX512_SKX", "X86_V4"})  # its names before numpy 2.4, and since


class Whisper:
    def __init__(self, folder: Path, cache: Path, device: str, threads: int) -> None:
        self.folder = _in_own_format(folder, cache)
        # CTranslate2 leaves its AVX-512 kernels off unless asked.
        if has_avx512():
            os.environ.setdefault("CT2_FORCE_CPU_ISA", "AVX512")

        def load(kind: str) -> WhisperModel:
            self._workers = 1 if kind == "cuda" else min(threads, 2)
            return WhisperModel(
                str(self.folder),
                device=kind,
                device_index=ordinal_of(device) if kind == "cuda" else 0,
                compute_type="auto" if kind == "cuda" else "int8",
                cpu_threads=max(1, threads // self._workers),
                num_workers=self._workers,
            )

        def run(whisper: WhisperModel) -> None:
            silence = np.zeros((1, whisper.model.n_mels, WINDOW_FRAMES), np.float32)
            whisper.model.encode(_storage(silence))

        self._whisper = started("The speech model", device, load, run)
        self._model = self._whisper.model

    def find_voice(self, sound: Sound, longest_s: float) -> list[Span]:
        return find_voice(sound, longest_s)

    def transcribe(
        self, sound: Sound, windows: Sequence[Window], language: str | None, hints: str
    ) -> list[Run]:
        if language and language not in self._whisper.supported_languages:
            raise InputError(
                f"The speech model has no language {language!r}. Use a code such as 'en' or 'zh'."
            )
        size = -(-len(windows) // self._workers) or 1
        shares = [windows[i : i + size] for i in range(0, len(windows), size)]
        with ThreadPoolExecutor(self._workers) as pool:
            done = pool.map(lambda share: self._batch(sound, share, language, hints), shares)
            runs = [run for share in done for run in share if run[1]]
        return sorted(runs, key=lambda run: run[1][0].start_s)

    def translate(self, sound: Sound, language: str) -> str:
        if not (self._model.is_multilingual and language in self._whisper.supported_languages):
            return ""
        segments, _ = self._whisper.transcribe(
            sound.samples, language, "translate", beam_size=2, temperature=0.0,
            without_timestamps=True, condition_on_previous_text=False,
        )  # fmt: skip
        return " ".join(segment.text.strip() for segment in segments)

    def _batch(
        self,
        sound: Sound,
        windows: Sequence[Window],
        language: str | None,
        hints: str,
        guess: str | None = None,
    ) -> list[Run]:
        features = np.stack([self._features(sound, window) for window in windows])
        # On a processor the encoder gains nothing from a batch, and outgrows the cache.
        parts = [features] if self._model.device == "cuda" else features[:, None]
        states = np.concatenate([self._encoded(part) for part in parts])
        runs: list[Run] = []
        spoken: dict[str, list[int]] = {}
        for i, window in enumerate(windows):
            known = language or guess
            languages = [known] * len(window) if known else self._languages(states[i], window)
            if len(set(languages)) == 1:
                spoken.setdefault(languages[0], []).append(i)
                continue
            for code, same in groupby(zip(languages, window, strict=True), key=lambda p: p[0]):
                runs += self._batch(sound, [[span for _, span in same]], None, hints, guess=code)
        for code, rows in spoken.items():
            for i, reading in zip(rows, self._decode(states[rows], code, hints), strict=True):
                if not language and code != "en" and reading.log_prob < DOUBTFUL_LOG_PROB:
                    # An accent is often taken for the speaker's own language.
                    [english] = self._decode(states[i : i + 1], "en", hints)
                    if english.tokens and english.log_prob > reading.log_prob + ACCENT_MARGIN:
                        reading = english
                words = self._align(states[i : i + 1], windows[i], reading)
                runs += self._mend(sound, windows[i], (reading.language, words), language, hints)
        return runs

    def _encoded(self, features: Floats) -> Floats:
        """A card gives half precision, which numpy may not have and the processor cannot take."""
        states = self._model.encode(_storage(features), to_cpu=True)
        return np.array(states.to(ctranslate2.DataType.float32))

    def _mend(
        self, sound: Sound, window: Window, run: Run, language: str | None, hints: str
    ) -> list[Run]:
        """In a packed window Whisper may skip a speaker. Such stretches are heard again alone."""
        code, words = run
        runs: list[Run] = []
        for span in window:
            heard = [word for word in words if span.start_s <= word.start_s < span.end_s]
            if heard or len(window) == 1 or span.end_s - span.start_s < UNHEARD_S:
                runs.append((code, heard))
            else:
                runs += self._batch(sound, [[span]], language, hints)
        return runs

    def _features(self, sound: Sound, window: Window) -> Floats:
        samples = np.zeros(WINDOW_FRAMES * SAMPLE_RATE // FRAMES_PER_S, np.float32)
        voice = packed(sound, window)[: len(samples)]
        samples[: len(voice)] = voice
        return self._whisper.feature_extractor(samples)[:, :WINDOW_FRAMES]

    def _languages(self, states: Floats, window: Window) -> list[str]:
        """Each stretch's language, from its own part of the encoder's output."""
        if not self._model.is_multilingual:
            return ["en"] * len(window)

        def detect(part: Floats) -> tuple[str, float]:
            token, probability = self._model.detect_language(_storage(part[None]))[0][0]
            return token.strip("<|>"), probability

        overall, _ = detect(states)
        if len(window) == 1:
            return [overall]
        edges = (offsets_in(window) * STATES_PER_S).astype(int)
        sure: list[str | None] = []
        for start, end in zip(edges[:-1], edges[1:], strict=True):  # noqa: RUF007
            long = end - start >= LANGUAGE_NEEDS_S * STATES_PER_S
            code, probability = detect(states[start:end]) if long else (overall, 0.0)
            sure.append(code if probability >= SURE_OF_LANGUAGE else None)
        languages = []
        for i, own in enumerate(sure):
            near = [code for code in sure[max(0, i - 1) : i + 2] if code]
            languages.append(own or (near[0] if near and overall not in near else overall))
        return languages

    def _tokenizer(self, language: str) -> Any:
        multilingual = self._model.is_multilingual
        return Tokenizer(self._whisper.hf_tokenizer, multilingual, "transcribe", language)

    def _decode(self, states: Floats, language: str, hints: str) -> list[_Reading]:
        tokenizer = self._tokenizer(language)
        prompt = self._whisper.get_prompt(tokenizer, [], True, hotwords=hints or None)

        def generate(rows: Floats, **options: Any) -> list[Any]:
            return self._model.generate(
                _storage(rows), [prompt] * len(rows), beam_size=1, return_scores=True,
                return_no_speech_prob=True,
                suppress_tokens=list(get_suppressed_tokens(tokenizer, [-1])), **options,
            )  # fmt: skip

        readings = []
        for row, result in zip(states, generate(states), strict=True):
            if get_compression_ratio(tokenizer.decode(result.sequences_ids[0])) > MAX_COMPRESSION:
                [result] = generate(row[None], no_repeat_ngram_size=4, repetition_penalty=1.2)
            log_prob = result.scores[0]
            silent = result.no_speech_prob > SILENT_PROBABILITY and log_prob < SILENT_LOG_PROB
            tokens = [] if silent else [t for t in result.sequences_ids[0] if t < tokenizer.eot]
            readings.append(_Reading(language, tokens, log_prob))
        return readings

    def _align(self, states: Floats, window: Window, reading: _Reading) -> list[Word]:
        if not reading.tokens:
            return []
        frames = min(WINDOW_FRAMES, int(offsets_in(window)[-1] * FRAMES_PER_S))
        [aligned] = self._whisper.find_alignment(
            self._tokenizer(reading.language), [reading.tokens], _storage(states), frames
        )
        words: list[Word] = []
        for item in aligned:
            text = item["word"]
            if words and not text.startswith(" ") and not any(c.isalnum() for c in text):
                words[-1] = words[-1]._replace(text=words[-1].text + text)
            else:
                words.append(Word(float(item["start"]), float(item["end"]), text))
        return unpacked(words, window)


def _storage(array: Floats) -> Any:
    return ctranslate2.StorageView.from_array(np.ascontiguousarray(array))
