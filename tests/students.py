"""Causal attention as students write it, rightly and wrongly. Nothing here uses the project's code."""

import inspect

import numpy as np


def softmax(x, axis=-1):
    e = np.exp(x - x.max(axis=axis, keepdims=True))
    return e / e.sum(axis=axis, keepdims=True)


def scores(Q, K):
    return Q @ K.T / np.sqrt(Q.shape[1])


def future(Q):
    return np.triu(np.ones((len(Q), len(Q)), dtype=bool), k=1)


def with_a_loop(Q, K):
    weights = np.zeros((len(Q), len(Q)))
    for i in range(len(Q)):
        weights[i, : i + 1] = softmax(np.array([Q[i] @ K[j] for j in range(i + 1)]) / len(Q[i]) ** 0.5)
    return weights


def additive(Q, K):
    return softmax(scores(Q, K) + future(Q) * -1e9)


def renormalised(Q, K):
    weights = np.tril(softmax(scores(Q, K)))
    return weights / weights.sum(axis=1, keepdims=True)


def single_precision(Q, K):
    return softmax(np.where(future(Q), -np.inf, scores(Q, K)).astype(np.float32))


def no_scaling(Q, K):
    return softmax(np.where(future(Q), -np.inf, Q @ K.T))


def divided_by_d(Q, K):
    return softmax(np.where(future(Q), -np.inf, Q @ K.T / Q.shape[1]))


def no_mask(Q, K):
    s = scores(Q, K)
    np.where(future(Q), -np.inf, s)
    return softmax(s)


def zero_fill(Q, K):
    return softmax(scores(Q, K) * ~future(Q))


def zero_fill__tiny(Q, K):
    return softmax(np.where(future(Q), 1e-9, scores(Q, K)))


def mask_after_softmax(Q, K):
    return np.tril(softmax(scores(Q, K)))


def mask_added(Q, K):
    return softmax(scores(Q, K) + np.tri(len(Q)))


def mask_added__upper(Q, K):
    return softmax(scores(Q, K) + future(Q))


def mask_transposed(Q, K):
    return softmax(np.where(np.triu(np.ones((len(Q), len(Q)))), scores(Q, K), -np.inf))


def mask_inverted(Q, K):
    return softmax(np.where(future(Q), scores(Q, K), -np.inf))


def mask_inverted__added(Q, K):
    return softmax(scores(Q, K) + np.tri(len(Q)) * -1e9)


def diagonal_blocked(Q, K):
    return softmax(np.where(np.triu(np.ones((len(Q), len(Q)))), -np.inf, scores(Q, K)))


def diagonal_blocked__large(Q, K):
    return softmax(np.where(np.triu(np.ones((len(Q), len(Q)))), -1e9, scores(Q, K)))


def softmax_axis(Q, K):
    return softmax(np.where(future(Q), -np.inf, scores(Q, K)), axis=0)


def qk_swapped(Q, K):
    return softmax(np.where(future(Q), -np.inf, scores(K, Q)))


def overflow(Q, K):
    e = np.exp(np.where(future(Q), -np.inf, scores(Q, K)))
    return e / e.sum(axis=1, keepdims=True)


def wrong_scale(Q, K):
    return softmax(np.where(future(Q), -np.inf, Q @ K.T / np.sqrt(100 * Q.shape[1])))


def wrong_scale__times(Q, K):
    return softmax(np.where(future(Q), -np.inf, Q @ K.T * np.sqrt(Q.shape[1])))


def mask_times_infinity(Q, K):
    return softmax(scores(Q, K) + future(Q) * -np.inf)


def softmax_whole_table(Q, K):
    return softmax(np.where(future(Q), -np.inf, scores(Q, K)), axis=None)


def no_keepdims(Q, K):
    s = np.where(future(Q), -np.inf, scores(Q, K))
    e = np.exp(s - s.max())
    return e / e.sum(axis=1)


def weights_transposed(Q, K):
    return softmax(np.where(future(Q), -np.inf, scores(Q, K))).T


def reshape_for_transpose(Q, K):
    return softmax(np.where(future(Q), -np.inf, Q @ K.reshape(-1, len(K)) / np.sqrt(Q.shape[1])))


def zeros_blocked(Q, K):
    s = np.tril(scores(Q, K))
    return softmax(np.where(s == 0, -np.inf, s))


RIGHT = (with_a_loop, additive, renormalised, single_precision)
WRONG = (
    *(no_scaling, divided_by_d, no_mask, zero_fill, zero_fill__tiny, mask_after_softmax, mask_added),
    *(mask_added__upper, mask_transposed, mask_inverted, mask_inverted__added, diagonal_blocked),
    *(diagonal_blocked__large, softmax_axis, qk_swapped, overflow, wrong_scale, wrong_scale__times),
    *(mask_times_infinity, softmax_whole_table, no_keepdims, weights_transposed, reshape_for_transpose),
    zeros_blocked,
)


def slip_id(function):
    return function.__name__.split("__")[0].replace("_", "-")


def as_file(function):
    helpers = "\n".join(map(inspect.getsource, (softmax, scores, future, function)))
    entry = f"def causal_attention(Q, K, V):\n    return {function.__name__}(Q, K) @ V\n"
    return f"import numpy as np\n{helpers}\n{entry}"
