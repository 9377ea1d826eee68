import pytest

from mindlog.projections.text.sentences import end_of_sentences


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ("I count tides. I keep moths. They", "I count tides. I keep moths."),
        ('I count tides! Is it "time"?\nIt', 'I count tides! Is it "time"?'),
        ("I count tides. I keep moths.", ""),
        ("I count tides. I keep moths. ", ""),
        ("I count tides. One rose 3.5 metres", ""),
        ("I count tides. I read of Dr. Ames and J. K. Ro", ""),
        ("I count tides. I read of the U.S. Navy", ""),
        ("I count tides. I keep moths, bees etc. and", ""),
        ("Odd. I count tides. I keep moths. They", "Odd. I count tides. I keep moths."),
        ("", ""),
    ],
)
def test_two_sentences_end_only_once_a_third_has_surely_begun(text, kept):
    assert text[: end_of_sentences(text, 2)] == kept
