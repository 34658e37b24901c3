"""Which language is spoken."""

from collections import Counter

from scrubjay.models.languages import language_name
from scrubjay.strategies.case import Case, Reply
from scrubjay.tooling.transcript import Sentence, sentences_in

LEAST_SHARE = 0.05  # of the words; less than this may be a misjudged sentence


def language(case: Case) -> Reply:
    words, longest = Counter[str](), dict[str, Sentence]()
    for sentence in sorted(sentences_in(case.view, case.span), key=lambda s: s.length):
        code = sentence.record.data.get("language", "en")
        words[code] += sentence.length
        longest[code] = sentence
    spoken = [code for code, count in words.most_common() if count > LEAST_SHARE * words.total()]
    used = [longest[code].as_evidence(1.0) for code in spoken]
    return Reply(", ".join(map(language_name, spoken)), used=used, found=bool(spoken))
