"""Lists of names, codes and other short things. Embeddings shortlist, and the text model checks."""

import re
from collections.abc import Sequence
from typing import get_args

import numpy as np

from scrubjay.evidence import Evidence
from scrubjay.models.registry import Models
from scrubjay.prompts import render
from scrubjay.records import Floats
from scrubjay.strategies.small.lists.candidates import Candidate, Form, candidates, key_of
from scrubjay.strategies.small.lists.lines import Item, Lines, Listed

EMBEDDED: dict[Form, int] = {"name": 100, "noun": 160, "word": 80}  # the most, of each form
EMBEDDED_OTHERWISE = 25
BATCH, MAX_CHECKS = 6, 72
# A form is given up after so many batches in a row without an item: one fewer once a list has
# begun, and one more for names, which their embeddings rank poorly.
IDLE_BATCHES = 2
# The text model's probability: for an item, for a plain word, in a series, and at a prompt.
SURE, SURE_OF_A_WORD, IN_SERIES, LIKELY = 0.65, 0.8, 0.45, 0.15
NUMBERS = ("numbers", "prices", "dates", "years", "amounts", "percentages", "times of day")
IS_NUMBERS = 0.65  # the likeness of a kind to one of those
NAMES_THE_KIND = 0.3  # added to the likeness of a line that has the kind's noun
REPEATED = 0.1  # added to the likeness of a candidate that is in several lines
AROUND_WORDS = 9
_IRREGULAR = {"people": "person", "children": "child", "men": "man", "women": "woman"}


def short_items(kind: str, lines: Lines, models: Models) -> Listed:
    """Each form has its own queue, and the checks go to the one that has yielded most."""
    search = _Search(kind, lines, models)
    queues = search.queues()
    found: dict[Form, list[int]] = {form: [] for form in queues}  # the items in each batch
    while len(search.chances) < MAX_CHECKS:
        patience = 1 if sum(map(sum, found.values())) >= BATCH / 2 else IDLE_BATCHES
        hopeful = [
            form
            for form, queue in queues.items()
            if queue and found[form][-(idle := patience + (form == "name")) :] != [0] * idle
        ]
        if not hopeful:
            return Listed(search.items())
        form = max(hopeful, key=lambda own: np.mean(found[own][-IDLE_BATCHES:] or [BATCH]))
        queue = search.by_promise(queues[form])
        found[form].append(search.check(queue[:BATCH]))
        queues[form] = queue[BATCH:]
    return Listed(search.items(), any(queues[form] and any(found[form][-1:]) for form in queues))


class _Search:
    def __init__(self, kind: str, lines: Lines, models: Models) -> None:
        self._kind, self._noun = singular(kind)
        self._lines, self._models = lines.evidence, models
        self._wanted = models.embed_text([kind])[0]
        has_noun = np.array([self._noun in key_of(line.context) for line in lines.evidence])
        self._bearing = lines.meanings @ self._wanted + NAMES_THE_KIND * has_noun
        self._meanings: dict[Candidate, Floats] = {}
        self.chances: dict[Candidate, float] = {}

    def queues(self) -> dict[Form, list[Candidate]]:
        queues: dict[Form, list[Candidate]] = {form: [] for form in get_args(Form)}
        for own in sorted(candidates(self._lines, self._noun), key=lambda c: -self._bears(c)):
            if len(queues[own.form]) < EMBEDDED.get(own.form, EMBEDDED_OTHERWISE):
                queues[own.form].append(own)
        likeness = self._models.embed_text(NUMBERS) @ self._wanted
        if self._models.scale("text_likeness").apply(likeness).max() < IS_NUMBERS:
            del queues["number"]
        if every := [candidate for queue in queues.values() for candidate in queue]:
            meanings = self._models.embed_text([candidate.text for candidate in every])
            self._meanings = dict(zip(every, meanings, strict=True))
        return queues

    def by_promise(self, queue: Sequence[Candidate]) -> list[Candidate]:
        """Items resemble each other more than they do the name of their kind."""
        sure = self._sure()
        target = np.mean([self._wanted, *(self._meanings[item] for item in sure)], axis=0)
        target /= np.linalg.norm(target)

        def promise(own: Candidate) -> float:
            in_series = any(item.key in own.beside for item in sure)
            repeated = REPEATED * (len(set(own.lines)) > 1)
            return float(self._meanings[own] @ target) + self._bears(own) / 4 + repeated + in_series

        return sorted(queue, key=promise, reverse=True)

    def check(self, batch: Sequence[Candidate]) -> int:
        """Returns how many of them are items."""
        prompts = [
            render("is_a", passage=self._around(c), item=c.text, kind=self._kind, named=c.form != "number")
            for c in batch
        ]  # fmt: skip
        self.chances |= zip(batch, self._chances(prompts, "ABC", "B"), strict=True)
        # In "the most popular shell", the model takes "popular" for a name.
        doubted = [c for c in batch if self.chances[c] > SURE and self._may_describe(c)]
        prompts = [render("is_adjective", word=candidate.text.lower()) for candidate in doubted]
        for candidate, chance in zip(
            doubted, self._chances(prompts, ["yes", "no"], "yes"), strict=True
        ):
            self.chances[candidate] *= chance < 0.5
        return len(set(batch) & set(self._sure()))

    def items(self) -> list[Item]:
        """Of "wood" and "stained wood", only the likelier."""
        kept: list[Candidate] = []
        for own in sorted(self._sure(), key=lambda candidate: -self.chances[candidate]):
            words = set(own.key)
            if not any(words <= set(other.key) or words >= set(other.key) for other in kept):
                kept.append(own)
        return [Item(own.text, self._source(own)) for own in kept]

    def _sure(self) -> list[Candidate]:
        """A candidate is judged with its company: its series, or what else is typed at a prompt."""
        by_key = {own.key: chance for own, chance in self.chances.items()}
        typed = {own.key: p for own, p in self.chances.items() if own.form == "typed"}
        are_typed = sum(chance > SURE for chance in typed.values()) > 1

        def is_item(own: Candidate, chance: float) -> bool:
            if are_typed:  # then one that is only heard was probably misheard
                return chance > LIKELY and (
                    own.key in typed or 2 * len(own.beside & typed.keys()) > len(own.beside)
                )
            series = [by_key[key] for key in own.beside if key in by_key]
            if len(series) > 1 and min(chance, float(np.mean(series))) > IN_SERIES:
                return True
            is_plain = own.forms <= {"series", "noun", "word"}
            return chance > (SURE_OF_A_WORD if is_plain else SURE)

        return [own for own, chance in self.chances.items() if is_item(own, chance)]

    def _chances(self, prompts: Sequence[str], labels: Sequence[str], label: str) -> list[float]:
        if not prompts:
            return []
        return self._models.text.choose([""], prompts, list(labels))[
            :, labels.index(label)
        ].tolist()

    def _may_describe(self, own: Candidate) -> bool:
        is_plain = own.forms - {"word", "name"} == {"labelled"} and len(own.text) > 1
        return is_plain and any(own.text.lower() in self._lines[n].context for n in own.lines)

    def _bears(self, own: Candidate) -> float:
        return float(self._bearing[own.lines].max())

    def _source(self, own: Candidate) -> Evidence:
        """The first of the lines that bear most on the kind. Elsewhere it may mean something else."""
        least = self._bears(own) - NAMES_THE_KIND / 2
        best = (self._lines[n] for n in own.lines if self._bearing[n] >= least)
        return min(best, key=lambda line: line.start_s)

    def _around(self, own: Candidate) -> str:
        passage = self._lines[max(own.lines, key=lambda n: self._bearing[n])].context
        found = re.search(rf"(?i)(?<!\w){re.escape(own.text)}(?!\w)", passage)
        place = len(passage[: found.start()].split()) if found else 0
        return " ".join(passage.split()[max(place - AROUND_WORDS, 0) : place + AROUND_WORDS + 1])


def singular(kind: str) -> tuple[str, str]:
    """The kind as one thing, and the stem of its noun: "cities in Spain" gives "city in Spain"."""
    head, *rest = re.split(r"(?= (?:of|on|in|at|for|from|with|that|who) )", kind.strip())
    *before, noun = head.split() or ["things"]
    noun = _IRREGULAR.get(noun.lower()) or re.sub(
        r"(?<=[sx]s|[cs]h|[a-z]x)es$|(?<![su])s$", "", re.sub(r"(?<=\w\w)ies$", "y", noun)
    )
    return " ".join([*before, noun]) + "".join(rest), "".join(key_of(noun)[-1:])
