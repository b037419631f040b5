"""The index and its queries fold words in two ways, which must agree."""

from hypothesis import given
from hypothesis import strategies as st

from projections.model.words import loosely_spaced_words, words_of

SIGNS = "aZ9 _-’…—🔔\ufe0f\u0301\u00a0\u2003\x1c\x7f™½ßİ東\ud83d"


@given(st.text(st.sampled_from(SIGNS), max_size=12) | st.text(max_size=12))
def test_the_quick_way_gives_the_same_words(text):
    assert loosely_spaced_words(text).split() == words_of(text)
