"""`gradients` and `masks.documents`, against PyTorch."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from attention import attend, gradients, masks
from tests.support import refusal

N = 6
LEFT_PADDED = masks.causal(N) & masks.padding([[True, True] + [False] * 4, [False] * N])[:, None]
MASKS = {
    "none": None,
    "causal": masks.causal(N),
    "prefix": masks.prefix(N, 2),
    "block": masks.block(N, 2),
    "window": masks.window(N, 3),
    "documents": masks.causal(N) & masks.documents([0, 0, 1, 1, 1, 2]),
    "empty rows": LEFT_PADDED,
}


@pytest.mark.parametrize("scale", [True, False])
@pytest.mark.parametrize("shared", [(2, 3), (2, 1), ()], ids=["own", "one K and V head", "one for all"])
@pytest.mark.parametrize("name", MASKS)
def test_gradients_are_pytorchs(name, shared, scale):
    torch, rng, allowed = pytest.importorskip("torch"), np.random.default_rng(0), MASKS[name]
    shapes = [(2, 3, N, 5), (*shared, N, 5), (*shared, N, 4), (2, 3, N, 4)]
    *inputs, g = (rng.normal(size=shape) for shape in shapes)
    found = gradients(*inputs, g, allowed, scale=scale)

    q, k, v = (torch.tensor(x, requires_grad=True) for x in inputs)
    mask = torch.tensor(np.broadcast_to(True if allowed is None else allowed, (2, 3, N, N)))
    scores = q @ k.mT
    scaled = scores / (5**0.5 if scale else 1)
    has_key = mask.any(-1, keepdim=True)
    weights = scaled.masked_fill(~mask & has_key, -torch.inf).softmax(-1) * has_key
    tables = {"q": q, "k": k, "v": v, "scores": scores, "scaled": scaled, "weights": weights}
    wanted = torch.autograd.grad(weights @ v, list(tables.values()), torch.tensor(g))
    for table, expected in zip(tables, wanted, strict=True):
        assert_allclose(getattr(found, table), expected, atol=1e-12, strict=True)


def test_a_gradient_of_another_shape_is_refused():
    x = np.ones((3, 2))
    assert "(2, 3), but the output has shape (3, 2)" in refusal(gradients, x, x, x, x.T)


def test_each_packed_document_gets_the_output_that_it_would_get_alone():
    q, k, v = np.random.default_rng(1).normal(size=(3, 2, N, 4))
    packed = attend(q, k, v, masks.causal(N) & masks.documents([[7, 7, 3, 3, 3, 3], [0] * N])).output
    assert_allclose(packed[0, 2:], attend(q[0, 2:], k[0, 2:], v[0, 2:], masks.causal(4)).output)
    assert_allclose(packed[1], attend(q[1], k[1], v[1], masks.causal(N)).output)


@pytest.mark.parametrize("ids", [3, [], [[0, 1], [0]], None])
def test_documents_needs_a_label_for_each_token(ids):
    assert "document's number" in refusal(masks.documents, ids)
