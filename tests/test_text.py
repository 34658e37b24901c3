import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from scrubjay.errors import InputError
from scrubjay.text import fluent, is_english, printable, read_text, terms


def test_terms_ignore_case_and_accents_and_split_unspaced_scripts():
    assert terms("Café E4021, 新办公室!") == ["cafe", "e4021", "新办", "办公", "公室"]


@given(st.text())
def test_printable_text_has_no_control_characters_but_tabs_and_newlines(text):
    assert {c for c in printable(text) if unicodedata.category(c) == "Cc"} <= {"\t", "\n"}


def test_questions_in_other_languages_are_told_from_english():
    assert is_english("Where is Los Angeles?")
    assert is_english("gate for Lima")
    assert not is_english("¿Dónde abre la nueva oficina?")
    assert not is_english("新办公室在哪里？")


def test_a_file_over_its_limit_is_refused(tmp_path):
    (tmp_path / "big").write_bytes(b"x" * 3_000_000)
    with pytest.raises(InputError, match="3 MB; the limit is 1 MB"):
        read_text(tmp_path / "big", max_bytes=1_000_000)


@pytest.mark.parametrize(
    ("spoken", "read"),
    [
        ("Um so we we need, uh, the sh shared one.", "So we need, the shared one."),
        ("he 's he 's in Rome", "He's in Rome"),
        ("Mm - hmm.", ""),
        ("Dial four four two, and cut 5 mm.", "Dial four four two, and cut 5 mm."),
    ],
)
def test_fluent_speech_loses_only_its_hesitations(spoken, read):
    assert fluent(spoken) == read
