import pytest
from hypothesis import given
from hypothesis import strategies as st

from inference.warrants.preprocessing import merge_sentences, own_words


@pytest.mark.parametrize(
    ("text", "merged"),
    [
        ("Trams are quiet. They carry many people.", "Trams are quiet and they carry many people."),
        ("It works! I saw it. And NASA agrees.", "It works and I saw it and NASA agrees."),
        ("It is late. U.S. law is slow.", "It is late and U.S. law is slow."),
        ("The U.S. Senate heard Mr. Lee and Dr. Roy.", "The U.S. Senate heard Mr. Lee and Dr. Roy."),
        ("It costs 2.5 million", "It costs 2.5 million"),
    ],
)
def test_sentences_are_joined_by_and(text, merged):
    assert merge_sentences(text) == merged


@pytest.mark.parametrize(
    ("warrant", "other", "own"),
    [
        ("it doesn't help", "it does help", "doesn't"),
        ("it does help", "It does not help.", ""),
        ("It does not really help.", "it does help", "not really"),
    ],
)
def test_own_words_are_those_that_the_other_warrant_lacks(warrant, other, own):
    assert own_words(warrant, other) == own


@given(
    st.lists(st.sampled_from(["tax", "Tax", "not", "isn't", ","])), st.lists(st.sampled_from(["tax", "is"]))
)
def test_two_warrants_have_no_own_word_in_common(first, second):
    first, second = " ".join(first), " ".join(second)
    assert not set(own_words(first, second).lower().split()) & set(own_words(second, first).lower().split())
