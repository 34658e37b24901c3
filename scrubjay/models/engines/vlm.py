"""A local vision-language model, driven step by step so that its cache can be shared and cut."""

import copy
import threading
import time
from abc import ABC, abstractmethod
from collections import OrderedDict
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, Self, TypeVar

import torch
import transformers
from PIL.Image import Image
from transformers.cache_utils import DynamicCache

from scrubjay.errors import OutOfMemory
from scrubjay.extras import require
from scrubjay.models import meter
from scrubjay.models.cards import LOCAL_QWEN
from scrubjay.models.engines.fast_paths import FastPath
from scrubjay.models.engines.static_steps import STATIC_LENGTH, WARM_UP_STEPS, StaticSteps
from scrubjay.models.roles import Limits, Prompt, Revision
from scrubjay.models.runtime import Runtime, Tokenizer, image_key, read_model
from scrubjay.records import Floats

REMEMBERED_IMAGES = 64
REMEMBERED_PREFIXES = 2
LEAST_CONTEXT = 2048
PREFIX_TOKENS = 400  # a shorter prefix is not worth a pass of its own
GUESSES_PER_MATCH = 2  # tokens of a draft that one step tries, for each that matched
RIVALS = 16  # tokens, among which a word is looked for in another letter case


@dataclass(eq=False)
class Seen:
    """An image after the encoder."""

    ids: list[int]  # its place in a prompt
    tokens: torch.Tensor
    extra: dict[str, Any] = field(default_factory=dict)


@dataclass
class _Turn:
    cache: Any
    position: int  # of the next token; with images it can differ from the cache's length

    def drop(self, count: int) -> None:
        self.cache.crop(-count)
        self.position -= count

    def fork(self) -> "_Turn":
        """The layers replace their tensors and never change them, so forks can share these."""
        cache = copy.copy(self.cache)
        cache.layers = [copy.copy(layer) for layer in self.cache.layers]
        return _Turn(cache, self.position)


Part = Seen | tuple[int, ...]
T = TypeVar("T")


class LocalVlm(ABC):
    """Fills the vision and text roles. Each call has its own cache, so threads need no lock."""

    opening: str
    closing: str
    end_of_turn: str
    # Where the model keeps its tower's blocks, its projector and its language model.
    blocks: str
    projector: str
    language: str

    def __init__(self, folder: Path, runtime: Runtime) -> None:
        self.runtime, self._folder = runtime, folder
        self.model = runtime.load(transformers.AutoModelForImageTextToText, folder, runtime.half)
        self.eyes = self.model.model  # what encodes images
        self.tokenizer = Tokenizer(folder)
        self._end = self.tokenizer.ids(self.end_of_turn, control=True)[0]
        self._seen: OrderedDict[bytes, Seen] = OrderedDict()
        self._prefixes: OrderedDict[tuple[Any, ...], _Turn] = OrderedDict()
        self._memory_lock = threading.Lock()
        self._static, self.limits = StaticSteps(self.model, runtime.device), Limits()
        on_card = runtime.device.type == "cuda"
        self.static_path = FastPath("Decoding by a CUDA graph", is_on=on_card)
        self.batch_path = FastPath("Ranking frames in batches", is_on=on_card)

    @abstractmethod
    def encode(self, images: list[Image]) -> list[Seen]: ...

    @abstractmethod
    def image_inputs(self, ids: torch.Tensor, images: list[Seen]) -> dict[str, Any]:
        """The arguments of `forward` that place the images in a prompt."""

    @abstractmethod
    def label_ids(self, labels: Sequence[str]) -> tuple[list[int], list[int]]:
        """What a reply starts with before its label, and each label's token."""

    def generate(self, prompt: Prompt, max_tokens: int) -> str:
        return self.stream(prompt, max_tokens, lambda _: True)

    def stream(self, prompt: Prompt, max_tokens: int, hear: Callable[[str], bool]) -> str:
        reply: list[int] = []
        with self._running(), closing(self._tokens(prompt, max_tokens)) as tokens:
            for token, _ in tokens:
                reply.append(token)
                if not hear(self.tokenizer.decode(reply)):
                    break
        return self.tokenizer.decode(reply)

    def weigh(self, prompt: Prompt, max_tokens: int) -> tuple[str, list[float]]:
        reply, chances = [], []
        with self._running():
            for token, logits in self._tokens(prompt, max_tokens):
                top = logits.softmax(-1).topk(RIVALS)
                texts = [self.tokenizer.decode([i]).casefold() for i in top.indices.tolist()]
                reply.append(token)
                chances.append(float(top.values[[text == texts[0] for text in texts]].sum()))
        return self.tokenizer.decode(reply), chances

    def _tokens(self, prompt: Prompt, most: int) -> Generator[tuple[int, torch.Tensor]]:
        """The likeliest reply, with the logits that each token was chosen from."""
        ending = self.tokenizer.ids(self.closing, control=True)
        turn, logits = self._prefill(parts := self._parts(prompt), ending, keep=1)
        meter.spend(length := len(_ids(parts)) + len(ending), 0)

        def plain(token: int) -> torch.Tensor:
            return self._step(turn, [[token]], keep=1)[0]

        with ExitStack() as held:
            step: Callable[[int], torch.Tensor] = plain
            fits = length + max(most, WARM_UP_STEPS) < STATIC_LENGTH
            if self.static_path.is_on and fits and self._static.lock.acquire(blocking=False):
                held.callback(self._static.lock.release)
                step = self.static_path.run(
                    lambda: self._static.begin(turn.cache, turn.position).step, lambda: plain
                )
            for left in reversed(range(most)):
                if (token := int(logits[0].argmax())) == self._end:
                    break
                meter.reading().usage.output_tokens += 1
                yield token, logits[0]
                logits = step(token) if left else logits

    @contextmanager
    def _running(self) -> Iterator[None]:
        """Out of memory, it lets go of what it remembers, and asks for prompts of half the size."""
        try:
            with self.runtime.running():
                yield
        except OutOfMemory:
            self.forget()
            known = self.limits.context_tokens or LOCAL_QWEN.context_tokens
            self.limits = Limits(context_tokens=max(known // 2, LEAST_CONTEXT))
            raise

    def choose(self, prompt: Prompt, endings: Sequence[str], labels: Sequence[str]) -> Floats:
        with self._running():
            return self.label_logits(prompt, endings, labels).softmax(-1).cpu().numpy()

    def choose_each(
        self, images: Sequence[Image], endings: Sequence[str], labels: Sequence[str]
    ) -> list[Floats]:
        """As `choose` for each image alone. A card takes those of one size in one pass."""

        def together() -> list[Floats]:
            chances: dict[int, Floats] = {}
            for size in {image.size for image in images}:
                places = [i for i, image in enumerate(images) if image.size == size]
                seen = self._see_all([images[i] for i in places])
                turn = self._prefill_rows([self._parts([one]) for one in seen], [], keep=1)[0]
                rows = self._ending_logits(turn, len(seen), endings, labels).softmax(-1).cpu()
                chances |= zip(
                    places, rows.numpy().reshape(len(seen), len(endings), -1), strict=True
                )
            return [chances[i] for i in range(len(images))]

        with self._running():
            return self.batch_path.run(
                together, lambda: [self.choose([image], endings, labels) for image in images]
            )

    def label_logits(
        self, prompt: Sequence[str | Image | Seen], endings: Sequence[str], labels: Sequence[str]
    ) -> torch.Tensor:
        if len(endings) == 1:
            [tail], label_ids = self._tails(endings, labels)
            return self._prefill(self._parts(prompt), tail, keep=1)[1][:, label_ids]
        turn, _ = self._prefill(self._parts(prompt), [], keep=1)
        return self._ending_logits(turn, 1, endings, labels)

    def _tails(
        self, endings: Sequence[str], labels: Sequence[str]
    ) -> tuple[list[list[int]], list[int]]:
        lead, label_ids = self.label_ids(labels)
        closed = self.tokenizer.ids(self.closing, control=True) + lead
        return [self.tokenizer.ids(ending) + closed for ending in endings], label_ids

    def _ending_logits(
        self, turn: _Turn, prompts: int, endings: Sequence[str], labels: Sequence[str]
    ) -> torch.Tensor:
        """A row for each ending of each of a turn's prompts."""
        tails, label_ids = self._tails(endings, labels)
        turn.cache.batch_repeat_interleave(len(tails))
        width, shortest, tails = max(map(len, tails)), min(map(len, tails)), tails * prompts
        padded = [tail + [self._end] * (width - len(tail)) for tail in tails]
        rows = self._step(turn, padded, keep=width - shortest + 1)
        return rows[range(len(tails)), [len(tail) - shortest for tail in tails]][:, label_ids]

    def adapted(self, adapter: Path) -> Self:
        """A twin that sees through a tower with an adapter merged in, and shares all the rest."""
        peft = require("peft", "train")
        fresh = read_model(transformers.AutoModelForImageTextToText, self._folder, self.model.dtype)
        merged = peft.PeftModel.from_pretrained(fresh, adapter).merge_and_unload().model
        merged.set_submodule(self.language, torch.nn.Identity())
        twin = copy.copy(self)
        twin.eyes = self.runtime.place(merged, self.model.dtype)
        twin._seen, twin._prefixes = OrderedDict(), OrderedDict()
        return twin

    def revise(
        self,
        prompt: Prompt,
        draft: Sequence[int],
        keep: Callable[[Floats, Floats], int],
        max_tokens: int,
        proceed: Callable[[], bool],
    ) -> Revision:
        draft, proceed = list(draft[:max_tokens]), partial(self.runtime.aside, proceed)
        with self._running():
            began = time.perf_counter()
            parts = self._parts(prompt, proceed)
            encoded = time.perf_counter()
            ending = self.tokenizer.ids(self.closing, control=True)
            turn, logits = self._prefill(parts, ending + draft, keep=len(draft) + 1)
            log_probs = logits[:-1].log_softmax(-1).cpu()
            reused = keep(log_probs[range(len(draft)), draft].numpy(), log_probs.amax(-1).numpy())
            turn.drop(len(draft) - reused)
            reply = [*draft[:reused], int(logits[reused].argmax())]
            while reply[-1] != self._end and len(reply) < max_tokens and proceed():
                # Where the reply rejoins the draft, what followed there is checked in one step.
                guess = continuation(reply, draft)
                chosen = self._step(turn, [[reply[-1], *guess]], len(guess) + 1)[0].argmax(-1)
                right = next((i for i, t in enumerate(guess) if t != chosen[i]), len(guess))
                turn.drop(len(guess) - right)
                reply += [*guess[:right], int(chosen[right])]
                reused += right
        reply = [token for token in reply if token != self._end][:max_tokens]
        return Revision(
            self.tokenizer.decode(reply),
            reply,
            min(reused, len(reply)),
            encode_s=encoded - began,
            generate_s=time.perf_counter() - encoded,
        )

    def visual_features(self, image: Image) -> Floats:
        with self.runtime.running():
            return self._see(image).tokens.float().mean(dim=0).cpu().numpy()

    def forget(self) -> None:
        with self._memory_lock:
            self._seen.clear()
            self._prefixes.clear()

    def _parts(
        self, prompt: Sequence[str | Image | Seen], proceed: Callable[[], bool] = lambda: True
    ) -> list[Part]:
        parts: list[Part] = [tuple(self.tokenizer.ids(self.opening, control=True))]
        for part in prompt:
            if isinstance(part, str):
                parts.append(tuple(self.tokenizer.ids(part)))
            elif isinstance(part, Seen):
                parts.append(part)
            elif proceed():
                parts.append(self._see(part))
        return parts

    def _see(self, image: Image) -> Seen:
        return self._see_all([image])[0]

    def _see_all(self, images: Sequence[Image]) -> list[Seen]:
        """The ranker, the captioner and the answer share a frame's visual tokens."""
        keys = list(map(image_key, images))
        known = {key: seen for key in keys if (seen := self._seen.get(key))}
        new = {key: image for key, image in zip(keys, images, strict=True) if key not in known}
        known |= zip(new, self.encode(list(new.values())) if new else (), strict=True)
        return [
            self._recall(self._seen, REMEMBERED_IMAGES, key, partial(known.__getitem__, key))
            for key in keys
        ]

    def _recall(
        self, memory: OrderedDict[Any, T], size: int, key: Any, compute: Callable[[], T]
    ) -> T:
        value = memory.get(key) or compute()
        with self._memory_lock:
            memory[key] = value
            memory.move_to_end(key)
            while len(memory) > size:
                memory.popitem(last=False)
        return value

    def _prefill(self, parts: list[Part], tail: list[int], keep: int) -> tuple[_Turn, torch.Tensor]:
        """Runs a prompt. Long frames or text before its last part are kept for the next prompt.

        The split depends on the prompt alone, so the result does not depend on what came before.
        """
        pictured = max((i + 1 for i, part in enumerate(parts) if isinstance(part, Seen)), default=1)
        for split in (len(parts) - 1, pictured):
            start = pictured if split > pictured else 0
            if pictured <= split < len(parts) and len(_ids(parts[start:split])) > PREFIX_TOKENS:
                prefix = parts[:split]
                turn = self._recall(
                    self._prefixes, REMEMBERED_PREFIXES, tuple(prefix),
                    lambda: self._prefill(prefix, [], keep=1)[0],  # noqa: B023
                ).fork()  # fmt: skip
                return turn, self._step(turn, [_ids(parts[split:]) + tail], keep)[0]
        turn, logits = self._prefill_rows([parts], tail, keep)
        return turn, logits[0]

    def _prefill_rows(
        self, rows: list[list[Part]], tail: list[int], keep: int
    ) -> tuple[_Turn, torch.Tensor]:
        """Prompts of one length, with images of one size in the same places."""
        images = [part for parts in rows for part in parts if isinstance(part, Seen)]
        tensor = torch.tensor([_ids(parts) + tail for parts in rows], device=self.runtime.device)
        positions = torch.arange(tensor.shape[1], device=tensor.device).expand_as(tensor)
        inputs = {"position_ids": positions} | (self.image_inputs(tensor, images) if images else {})
        turn = _Turn(DynamicCache(config=self.model.config), int(inputs["position_ids"].max()) + 1)
        output = self.model(tensor, cache=turn.cache, use_cache=True, logits_to_keep=keep, **inputs)
        return turn, output.logits.float()

    def _step(self, turn: _Turn, rows: list[list[int]], keep: int) -> torch.Tensor:
        tensor = torch.tensor(rows, device=self.runtime.device)
        positions = turn.position + torch.arange(tensor.shape[1], device=tensor.device)
        turn.position += tensor.shape[1]
        return self.model(
            tensor, position_ids=positions.expand_as(tensor), cache=turn.cache, use_cache=True,
            logits_to_keep=keep,
        ).logits.float()  # fmt: skip


def _ids(parts: list[Part]) -> list[int]:
    return [token for part in parts for token in (part.ids if isinstance(part, Seen) else part)]


def continuation(reply: Sequence[int], draft: Sequence[int]) -> list[int]:
    """What follows the reply's last tokens where they also stand in the draft."""
    for length in (4, 3, 2, 1):
        tail = list(reply[-length:])
        for end in range(len(tail), len(draft)):
            if list(draft[end - len(tail) : end]) == tail:
                return list(draft[end : end + GUESSES_PER_MATCH * len(tail)])
    return []
