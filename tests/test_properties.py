"""What must hold for any input under the −∞ fill."""

from functools import partial

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from numpy.testing import assert_allclose, assert_array_equal

from attention import attend, masks

NUMBERS = st.floats(-30, 30)
ONE_WAY = st.just(masks.causal) | st.integers(1, 5).map(lambda size: partial(masks.window, size=size))


@st.composite
def vectors(draw):
    """Q, K and V, stacked."""
    return draw(arrays(float, (3, draw(st.integers(2, 8)), draw(st.integers(1, 4))), elements=NUMBERS))


@given(vectors(), st.booleans(), st.data())
def test_rows_sum_to_one_unless_empty(qkv, scale, data):
    allowed = data.draw(arrays(bool, (qkv.shape[1],) * 2))
    trace = attend(*qkv, allowed, scale=scale)
    assert_allclose(trace.weights.sum(axis=1), allowed.any(axis=1))
    assert (trace.weights >= 0).all()
    assert not trace.weights[~allowed].any()
    assert not trace.output[~allowed.any(axis=1)].any()


@given(vectors(), ONE_WAY, st.data())
def test_a_later_token_cannot_move_an_earlier_output(qkv, mask, data):
    n = qkv.shape[1]
    cut, changed = data.draw(st.integers(1, n - 1)), qkv.copy()
    changed[:, cut:] = data.draw(arrays(float, changed[:, cut:].shape, elements=NUMBERS))
    assert_array_equal(attend(*qkv, mask(n)).output[:cut], attend(*changed, mask(n)).output[:cut])


@given(vectors(), ONE_WAY, st.integers(0, 3), st.integers(0, 3), NUMBERS)
def test_padding_at_either_end_changes_nothing(qkv, mask, left, right, junk):
    n = qkv.shape[1]
    padded = np.pad(qkv, ((0, 0), (left, right), (0, 0)), constant_values=junk)
    is_pad = np.pad(np.zeros(n, bool), (left, right), constant_values=True)
    output = attend(*padded, mask(len(is_pad)) & masks.padding(is_pad)).output
    assert_allclose(output[~is_pad], attend(*qkv, mask(n)).output, atol=1e-9)


@given(vectors(), ONE_WAY)
def test_the_last_query_alone_gives_the_last_row(qkv, mask):
    (q, k, v), n = qkv, qkv.shape[1]
    alone = attend(q[-1:], k, v, mask(1, n_keys=n, offset=n - 1))
    assert_allclose(alone.output, attend(q, k, v, mask(n)).output[-1:], atol=1e-9)
