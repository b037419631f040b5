"""Any input gives a clear error, or a session that can be shown, exported and read again."""

import codecs
from random import Random

import pytest
from hypothesis import example as case
from hypothesis import given
from hypothesis import strategies as st

from tests.logfile.logs import HEADER, OPENING, SPLINTERS, assert_sound, mutated
from tests.support.examples import NAMES, example

pytestmark = pytest.mark.slow

typing = st.lists(st.sampled_from(SPLINTERS) | st.text(max_size=3), max_size=10).map("".join)


@given(st.sampled_from([b"", codecs.BOM_UTF16_LE, HEADER.encode()]), st.binary())
def test_any_bytes(start, data):
    assert_sound(start + data)


@given(st.sampled_from(["", "@", "@Harold hopes: ", "@Bea brings ", "@table meets "]), typing)
def test_any_body(start, text):
    assert_sound(OPENING + start + text)


@given(st.sampled_from(["campaign: ", "gm: ", "played: ", "tags: ", "  ", ""]), typing)
@case("campaign: ", "\x7f")
def test_any_header_line(start, text):
    assert_sound(HEADER.removesuffix("---\n") + start + text + "\n---\n")


@pytest.mark.parametrize("name", NAMES)
def test_slips_in_a_whole_game(name):
    outcomes = {assert_sound(mutated(example(name), Random(seed))) for seed in range(16)}
    assert outcomes == {True, False}
