"""A language model small enough to read: one attention head, a residual path, and gradients by hand."""

from dataclasses import dataclass

import numpy as np

from attention import masks
from attention.backward import gradients
from attention.base.arrays import Floats, Ids
from attention.core import Trace, attend, softmax

Parameters = dict[str, Floats]


@dataclass(frozen=True, eq=False)
class Activations:
    x: Floats  # (batch, n, d)  token vector + position vector
    q: Floats
    k: Floats
    v: Floats
    trace: Trace
    hidden: Floats  # (batch, n, d)
    probabilities: Floats  # (batch, n, words)  of each word coming next


def initial(words: int, positions: int, d: int, rng: np.random.Generator) -> Parameters:
    # Position vectors start larger than word vectors, so that "the next position" is easy to ask for.
    spreads = {"token": (words, d, 0.5), "position": (positions, d, 1.0), "out": (d, words, 0.02)}
    spreads |= {"q": (d, d, 0.02), "k": (d, d, 0.02), "v": (d, d, d**-0.5)}
    return {name: rng.normal(0, spread, (rows, columns)) for name, (rows, columns, spread) in spreads.items()}


def forward(p: Parameters, ids: Ids, causal: bool) -> Activations:
    n = ids.shape[-1]
    x = p["token"][ids] + p["position"][:n]  # (batch, n, d)
    q, k, v = x @ p["q"], x @ p["k"], x @ p["v"]  # (batch, n, d) each
    trace = attend(q, k, v, masks.causal(n) if causal else None)  # the only difference between the two models
    hidden = x + trace.output  # (batch, n, d)
    return Activations(x, q, k, v, trace, hidden, softmax(hidden @ p["out"]))


def cross_entropy(probabilities: Floats, targets: Ids) -> float:
    """The loss: the mean of −log(the probability given to the word that really came next)."""
    return float(-np.log(np.take_along_axis(probabilities, targets[..., None], axis=-1) + 1e-300).mean())


def loss_and_gradients(p: Parameters, sentences: Ids, causal: bool) -> tuple[float, Parameters]:
    """`forward` in reverse. Each d_name is the loss's gradient with respect to name."""
    ids, targets = sentences[:, :-1], sentences[:, 1:]  # position i must predict token i + 1
    f = forward(p, ids, causal)
    one_hot = np.eye(len(p["token"]))

    d_logits = (f.probabilities - one_hot[targets]) / targets.size  # (batch, n, words)
    d_hidden = d_logits @ p["out"].T  # (batch, n, d)
    back = gradients(f.q, f.k, f.v, d_hidden, f.trace.allowed)
    d_q, d_k, d_v = back.q, back.k, back.v  # (batch, n, d) each
    d_x = d_hidden + d_q @ p["q"].T + d_k @ p["k"].T + d_v @ p["v"].T

    def summed(inputs: Floats, d_outputs: Floats) -> Floats:
        return (inputs.mT @ d_outputs).sum(axis=0)

    return cross_entropy(f.probabilities, targets), {
        "token": summed(one_hot[ids], d_x),
        "position": d_x.sum(axis=0),
        "out": summed(f.hidden, d_logits),
        "q": summed(f.x, d_q),
        "k": summed(f.x, d_k),
        "v": summed(f.x, d_v),
    }
