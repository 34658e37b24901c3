"""The words and phrases that speech dwells on."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

from scrubjay.index.text_search import stem
from scrubjay.text import STOPWORDS, terms

# Speech is full of these whatever its subject.
SMALL_TALK = STOPWORDS | frozenset(
    """actually ah almost already alright always another anybody anyone anything anyway around
    aren back bad basically because best better big bit called came cannot case cause certain
    certainly come comes coming couldn couple course cuz d definitely didn different doesn don done
    either else enough even ever every everybody everyone everything exactly example fact far feel
    few find fine first get gets getting give given go goes going gonna good got gotta great guess
    guy guys happen hasn haven hmm idea instead interesting isn keep kind kinda kinds know last
    least less let like little ll look looking looks lot lots m made make makes making maybe mean
    means mm more most must need needs never next no not nothing now obviously oh ok okay ones only
    other others own part people perhaps please point possible pretty probably put question quite
    rather re really right said same say saying says second see seem seems sense shall shouldn since
    somebody someone something sometimes somewhere sorry sort sorts start still stuff suppose sure
    take talk talked talking tell thank thanks thing things think thinking though thought three time
    today true try trying two uh um use used using ve very wanna want wanted wasn way ways well went
    whatever whether whole without won work wouldn yeah yep yes yet able end four five hour hours
    hundred itself minute minutes number seven six eight nine ten twelve twenty thirty percent""".split()  # noqa: SIM905
)
_ARTICLES = frozenset(["a", "an", "the"])
_BEFORE_A_NOUN = _ARTICLES | frozenset(["our", "your", "their", "its", "of", "about", "with"])
_TOKEN = re.compile(r"[^\W_]+(?:['’_.-][^\W_]+)*_?|[^\w\s]")
LONGEST_WORDS = 3
FAR_BEHIND = 0.35  # of the best phrase's merit
UNSURE_NOUN = 0.25  # the weight of a phrase that never follows an article or the like

Key = tuple[str, ...]  # a phrase's stems


@dataclass
class Phrase:
    text: str
    count: int = 0
    as_noun: int = 0
    after_article: int = 0

    @property
    def with_article(self) -> str:
        return f"the {self.text}" if 3 * self.after_article > self.count else self.text


@lru_cache(maxsize=20_000)
def subject_words(text: str) -> tuple[str, ...]:
    """The stems of the words that say what a text is about, once each."""
    words = (term for term in terms(text) if term not in SMALL_TALK and len(term) > 1)
    return tuple(dict.fromkeys(map(stem, words)))


def phrases(sentences: Iterable[str], speakers: Iterable[str] = ()) -> dict[Key, Phrase]:
    """Every run of a few subject words, in its commonest spelling. A speaker is no subject."""
    names = [set(map(stem, terms(speaker))) for speaker in speakers]
    found: dict[Key, Phrase] = {}
    spellings: defaultdict[Key, Counter[str]] = defaultdict(Counter)
    for sentence in sentences:
        for words, before, ends_run in _runs(sentence):
            key = tuple(stem(word.casefold()) for word in words)
            phrase = found.setdefault(key, Phrase(""))
            phrase.count += 1
            phrase.as_noun += ends_run and before in _BEFORE_A_NOUN
            phrase.after_article += before in _ARTICLES
            spellings[key][" ".join(words)] += 1
    for key, phrase in found.items():
        phrase.text = spellings[key].most_common(1)[0][0]
    return {key: own for key, own in found.items() if not any(name >= set(key) for name in names)}


def telling(
    own: dict[Key, Phrase], others: Sequence[dict[Key, Phrase]], count: int, taken: set[Key]
) -> list[Key]:
    """The phrases that best tell one part from the others, best first. No two share a word."""

    def merit(key: Key) -> float:
        phrase, elsewhere = own[key], sum(other[key].count for other in others if key in other)
        repeated = (
            math.sqrt(phrase.count) if len(key) == 1 else len(key) * (phrase.count - 0.4) ** 0.7
        )
        noun = UNSURE_NOUN + math.sqrt(phrase.as_noun / phrase.count)
        return repeated * noun * math.sqrt(phrase.count / (phrase.count + elsewhere))

    chosen: list[Key] = []
    for key in sorted(own.keys() - taken, key=lambda key: (-merit(key), key)):
        if len(chosen) == count or (chosen and merit(key) < FAR_BEHIND * merit(chosen[0])):
            break
        if not any(set(key) & set(other) for other in chosen):
            chosen.append(key)
    return chosen


def _runs(sentence: str) -> Iterator[tuple[list[str], str, bool]]:
    """With the word before its run of subject words, and whether it ends that run."""
    run: list[str] = []
    before = ""
    for place, token in enumerate([*_TOKEN.findall(sentence), "."]):
        parts = terms(token)
        if len(token) > 1 and not token.isdigit() and not SMALL_TALK.issuperset(parts):
            run.append(token.lower() if place == 0 and token.istitle() else token)
            continue
        for first in range(len(run)):
            for last in range(first + 1, min(first + LONGEST_WORDS, len(run)) + 1):
                yield run[first:last], before, last == len(run)
        run, before = [], token.casefold()
