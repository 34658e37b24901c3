import pytest

from scrubjay.language.times import about_the_present


@pytest.mark.parametrize(
    ("question", "read"),
    [
        ("Who is this?", "Who is this now?"),
        ("what is she holding right now", "what is she holding right now"),
        ("What is this video about?", None),
        ("what's this all about", None),
        ("What is this at 1:30?", None),
        ("Who said that it was late?", None),
    ],
)
def test_a_question_that_points_is_about_the_present(question, read):
    assert about_the_present(question) == read
