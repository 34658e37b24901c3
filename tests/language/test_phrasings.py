from scrubjay.training.phrasing import examples

TEMPLATES = """
== thing
berry* on top
== ask 1 yes_no
[x are] {[n the <thing+s:t>] hard} @words
"""


def test_a_template_gives_its_labels_and_a_tag_for_each_word(tmp_path):
    (tmp_path / "some.txt").write_text(TEMPLATES, encoding="utf-8")
    [example] = examples(tmp_path)
    assert example.text.lower().rstrip("?") == "are the berries on top hard"
    assert (example.labels["kind"], example.labels["source"]) == ("yes_no", "words")
    assert example.tags[:3] == [{"auxiliary"}, {"subject", "actor"}, {"subject", "actor", "topic"}]


def test_every_shipped_template_expands_to_plain_words():
    assert not [example.text for example in examples() if set(example.text) & set("<>[]{}()|@*")]
