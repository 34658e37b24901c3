"""The models that fill the roles under some settings, each loaded on first use."""

import json
import os
import sys
import threading
from collections.abc import Callable, Sequence
from functools import cached_property
from importlib import import_module
from pathlib import Path
from typing import Any

from pydantic import SecretStr

from scrubjay.errors import ModelError
from scrubjay.models import roles
from scrubjay.models.calibration import DEFAULTS, TABLES, Scale, Score
from scrubjay.models.cards import Card, card_of
from scrubjay.models.fitting import composed, fit_of_named, fit_of_object
from scrubjay.models.hub import ADAPTER_WEIGHTS, fetch
from scrubjay.models.loading import LOADING, explained_load
from scrubjay.models.parse import ENCODER, Parser
from scrubjay.models.probes import PROBES
from scrubjay.models.profiles import Profile, choose_profile, default_model
from scrubjay.models.remote import connect, full_name, is_remote
from scrubjay.models.trials import TRIALS
from scrubjay.records import Floats
from scrubjay.settings import Settings

ROLES = (
    "vision", "text", "image_embedding", "text_embedding", "relevance", "reader", "entailment",
    "vqa", "speech", "ocr", "detection", "tracking",
)  # fmt: skip

WRITERS = ("vision", "text")  # the roles that a chat model can fill
OCR_THREADS = 2  # its small networks gain little from more, so frames are read side by side
OPENAI_WHISPER = "openai-whisper:"

_loaded: dict[tuple[object, ...], Any] = {}  # one copy of a model serves every graph
_OWN_LOCKS = {
    "ocr": threading.RLock(),
    "speech": threading.RLock(),
}  # these need not wait for torch


class Models:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count()
        self.threads = settings.threads or cores or 1
        self._scales: dict[Score, Scale] = {}

    @cached_property
    def profile(self) -> Profile:
        return choose_profile(self.settings.profile, self.settings.device)

    def name(self, role: str) -> str:
        """What identifies the role's model in a track's recipe and in the cache."""
        chosen = self._chosen(role)
        if role in WRITERS and is_remote(chosen):
            return full_name(chosen, self._key(role), self.settings.timeout_s)
        if isinstance(chosen, str | Path):
            folder = Path(chosen).expanduser()
            return str(folder.resolve() if folder.exists() else chosen)
        labels = (getattr(chosen, field, None) for field in ("model_name", "model", "name"))
        label = next((label for label in labels if isinstance(label, str)), "")
        return f"{type(chosen).__name__}:{label}"

    def card(self, role: str) -> Card:
        """Of the `vision` or the `text` role's model."""
        return card_of(self.name(role))

    @property
    def vision(self) -> roles.Generator:
        """In place of one that reads only text, the profile's own."""
        model = self._generator("vision")
        return self._eyes() if roles.limits_of(model).max_images == 0 else model

    @cached_property
    def leading_role(self) -> str:
        """Whose model leads the agent strategy. One that the user named comes before a default."""
        named = [role for role in WRITERS if self.given(role) is not None]
        return next((r for r in named if self.card(r).capable), next(iter(named), "vision"))

    @property
    def leader(self) -> roles.Generator:
        return self._generator(self.leading_role)

    def given(self, role: str) -> Any:
        """What the settings name for a role, if anything."""
        own = getattr(self.settings, f"{role}_model")
        return self.settings.model if own is None and role in WRITERS else own

    @property
    def grader(self) -> roles.Generator:
        """The vision model as the ranker uses it: with its adapter, if one is set."""
        if (adapter := self.settings.ranker_adapter) is None:
            return self.vision
        base: Any = self.vision
        if not hasattr(base, "adapted"):
            raise ModelError("ranker_adapter needs a vision model that runs in this process.")
        with LOADING, explained_load(str(adapter), "vision"):
            key = ("grader", self.grader_name, self.settings.device, self.threads)
            return _once(key, lambda: base.adapted(adapter))

    @cached_property
    def grader_name(self) -> str:
        """It changes when the adapter is trained again."""
        if (adapter := self.settings.ranker_adapter) is None:
            return self.name("vision")
        try:
            status = (adapter / ADAPTER_WEIGHTS).stat()
            base = json.loads((adapter / "adapter_config.json").read_bytes())[
                "base_model_name_or_path"
            ]
        except (OSError, ValueError, KeyError):
            raise ModelError(
                f"{adapter} holds no finished adapter. Make one with `scrubjay train-ranker`."
            ) from None
        if Path(base).name != Path(self.name("vision")).name:
            raise ModelError(f"The adapter in {adapter} is for {base}. Set vision_model to that.")
        return f"{base}+{adapter}@{status.st_mtime_ns}"

    @property
    def text(self) -> roles.Generator:
        return self._generator("text")

    @property
    def image_embedding(self) -> roles.ImageEmbedder:
        return self._torch("image_embedding", "embedders", "DualEncoder")

    @property
    def text_embedding(self) -> roles.TextEmbedder:
        return self._torch("text_embedding", "embedders", "SentenceEncoder")

    @property
    def parser(self) -> Parser:
        key = ("parser", self.settings.device, self.threads)
        if key not in _loaded:
            with LOADING:
                from scrubjay.models.engines.parser import QuestionParser

                _once(key, lambda: QuestionParser(self.parser_encoder))
        return _loaded[key]

    @property
    def parser_encoder(self) -> Any:
        """The parser's weights belong to this one encoder, whichever fills `text_embedding`."""
        own = self.settings.model_copy(update={"text_embedding_model": ENCODER})
        return Models(own).text_embedding

    @property
    def relevance(self) -> roles.RelevanceScorer:
        return self._torch("relevance", "readers", "CrossEncoder")

    @property
    def reader(self) -> roles.Reader:
        return self._torch("reader", "readers", "SpanReader")

    @property
    def entailment(self) -> roles.Checker:
        return self._torch("entailment", "entailment", "Entailment")

    @property
    def vqa(self) -> roles.VisualAnswerer:
        return self._torch("vqa", "blip", "Blip")

    @property
    def detection(self) -> roles.Detector:
        return self._torch("detection", "detector", "ZeroShotDetector")

    @property
    def tracking(self) -> roles.Finder:
        return self._torch("tracking", "detr", "Detr")

    @property
    def speech(self) -> roles.Transcriber:
        def load(name: str) -> Any:
            if name.startswith(OPENAI_WHISPER):
                from scrubjay.models.engines.openai_whisper import OpenAiWhisper

                with LOADING:
                    folder = fetch(name.removeprefix(OPENAI_WHISPER), "speech")
                    return OpenAiWhisper(folder, self.runtime())
            from scrubjay.models.engines.whisper import Whisper

            settings = self.settings
            return Whisper(
                fetch(name, "speech"), settings.model_cache, settings.device, self.threads
            )

        return self._get("speech", load)

    @property
    def ocr(self) -> roles.TextSpotter:
        def load(name: str) -> Any:
            engine, _, languages = name.partition(":")
            if engine == "easyocr":
                from scrubjay.models.engines.easy_ocr import EasySpotter

                with LOADING:
                    folder = self.settings.model_cache / engine
                    return EasySpotter((languages or "en").split(","), folder, self.runtime())
            from scrubjay.models.engines.rapid_ocr import RapidSpotter

            return RapidSpotter(name, self.settings.model_cache, min(self.threads, OCR_THREADS))

        return self._get("ocr", load)

    def embed_text(self, texts: Sequence[str]) -> Floats:
        return self.text_embedding.embed(texts)

    def scale(self, score: Score) -> Scale:
        """What a raw score means. A model with no table is first run on the bundled samples."""
        if score not in self._scales:
            self._scales[score] = self._find_scale(score)
        return self._scales[score]

    def match_odds(self, cosines: Floats, score: Score = "match") -> Floats:
        """The calibrated log-odds that texts describe pictures, from their embeddings' cosines."""
        return self.scale(score).apply(self.image_embedding.log_odds(cosines))

    def warm_up(self, role: str) -> None:
        """Loads a role and runs it once, since a model's first call is several times slower."""
        model = getattr(self, role)
        may_charge = role in WRITERS and not isinstance(model, roles.Reviser)
        if not may_charge and role not in _OWN_LOCKS:
            self.try_out(role)

    def try_out(self, role: str) -> bool:
        """Whether its model gets one easy sample right."""
        model = getattr(self, role)
        with explained_load(self.name(role), role):
            return bool(TRIALS[role](model))

    def forget(self) -> None:
        """Drops what the loaded models remember of earlier frames and texts."""
        for model in list(_loaded.values()):
            getattr(model, "forget", lambda: None)()

    def _find_scale(self, score: Score) -> Scale:
        probe, default = PROBES[score], DEFAULTS[score]
        chosen, role = self._chosen(probe.role), probe.role
        named = isinstance(chosen, str | Path) and not is_remote(chosen)
        if role == "vision" and not (named or isinstance(chosen, roles.Reviser)):
            return default  # it may charge for each call, so its word is taken as it stands
        name, cache = self.name(role), self.settings.model_cache
        if not named:
            return composed(fit_of_object(probe, name, chosen), default)
        if score in TABLES.get(name, ()):
            return TABLES[name][score]
        return composed(fit_of_named(probe, name, cache, lambda: getattr(self, role)), default)

    def _chosen(self, role: str) -> Any:
        given = self.given(role)
        return default_model(self.profile, role, self.settings.device) if given is None else given

    def _key(self, role: str) -> SecretStr | None:
        """`api_key` is for the server that `model` names, and goes to no other."""
        settings = self.settings
        is_shared = getattr(settings, f"{role}_model") is None
        return getattr(settings, f"{role}_api_key") or (settings.api_key if is_shared else None)

    def _eyes(self) -> roles.Generator:
        return Models(self.settings.model_copy(update={"model": None, "vision_model": None})).vision

    def _get(self, role: str, load: Callable[[str], Any], kind: str = "") -> Any:
        chosen = self._chosen(role)
        if not isinstance(chosen, str | Path):
            return chosen
        key = (kind or role, self.name(role), self.settings.device, self.threads)
        if key not in _loaded:
            with _OWN_LOCKS.get(role, LOADING), explained_load(str(chosen), role):
                if key not in _loaded:
                    _loaded[key] = load(str(chosen))
        return _loaded[key]

    def runtime(self) -> Any:
        from scrubjay.models.runtime import Runtime

        return Runtime.on(self.settings.device, self.threads, self.settings.model_cache)

    def _torch(self, role: str, module: str, kind: str) -> Any:
        def load(name: str) -> Any:
            folder = fetch(name, role)
            return getattr(import_module(f"scrubjay.models.engines.{module}"), kind)(
                folder, self.runtime()
            )

        return self._get(role, load)

    def _generator(self, role: str) -> Any:
        def load(name: str) -> Any:
            folder = fetch(name, role)
            config = json.loads((folder / "config.json").read_bytes())
            if role == "text" and config.get("is_encoder_decoder"):
                from scrubjay.models.engines.writers import Writer

                return Writer(folder, self.runtime())
            from scrubjay.models.engines.templated import Templated
            from scrubjay.models.engines.vlm_families import family_of

            return (family_of(folder) or Templated)(folder, self.runtime())

        chosen, settings = self._chosen(role), self.settings
        local = settings.profile, settings.device, self.threads, settings.tracing  # for its eyes
        if is_remote(chosen):
            name, key = self.name(role), self._key(role)
            reach = name, key, settings.timeout_s, settings.retries, settings.context_tokens, *local
            return _once(reach, lambda: connect(name, key, settings, self._eyes))
        if hasattr(chosen, "with_structured_output"):
            from scrubjay.models.engines.chat import Chat

            return _once(
                (id(chosen), *local),
                lambda: Chat(chosen, self.name(role), self._eyes, tracing=settings.tracing),
            )
        return self._get(role, load, kind="generator")


def _once(key: tuple[object, ...], make: Callable[[], Any]) -> Any:
    return _loaded.get(key) or _loaded.setdefault(key, make())
