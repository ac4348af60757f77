import json
import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from syco import decode_json, encode_json

TEXTS = st.text(st.sampled_from('a"\\\n\0é😀\ud83d'), max_size=6)
SCALARS = st.none() | st.booleans() | st.integers(-(2**63), 2**64 - 1) | TEXTS
VALUES = st.recursive(
    SCALARS | st.floats(allow_nan=False, allow_infinity=False),
    lambda values: st.lists(values, max_size=3) | st.dictionaries(TEXTS, values, max_size=3),
    max_leaves=6,
)


@given(VALUES)
def test_values_are_exchanged_unchanged_with_the_standard_library(value):
    assert json.loads(encode_json(value).decode()) == value
    assert decode_json(encode_json(value)) == decode_json(json.dumps(value)) == value


@pytest.mark.parametrize("text", ["plain", "\ud83d"])
def test_a_number_that_json_lacks_becomes_null(text):
    assert json.loads(encode_json([text, math.nan, -math.inf])) == [text, None, None]


def test_nan_that_a_server_or_a_stored_run_wrote_is_read():
    assert math.isnan(decode_json(b'{"logprob": NaN}')["logprob"])
