"""Train two models that differ only in the mask, then take the answers away from both."""

import threading
from collections.abc import Callable, Sequence
from copy import deepcopy
from dataclasses import dataclass
from functools import partial

import numpy as np

from attention.base.arrays import Floats, Ids
from attention.base.i18n import Translator
from attention.course.lessons.tiny.grammar import END, START, Grammar, grammar
from attention.course.lessons.tiny.model import (
    Parameters,
    cross_entropy,
    forward,
    initial,
    loss_and_gradients,
)
from attention.course.screen import Visit
from attention.sentence.sentence import Sentence

D, STEPS, BATCH = 32, 300, 32
LEARNING_RATE, BETA1, BETA2, EPSILON = 0.01, 0.9, 0.99, 1e-8  # Adam
# Q and K learn more slowly, or attention would settle on a first guess before V holds anything useful.
SLOW = {"q": 0.1, "k": 0.1}
SAMPLES = 200
SEEDS = 10
STOPS = (0, 10, 20, 30, 40, 50, 60, 100, STEPS)  # the steps after which the parameters are kept


@dataclass(frozen=True, eq=False)
class Trained:
    parameters: Parameters
    earlier: dict[int, Parameters]  # after each of STOPS
    losses: list[float]  # the loss at each training step
    loss_in_view: float  # with the whole sentence as input, as in training
    loss_from_prefix: float  # with only the words so far, as in generation
    weight_on_next: float  # the mean weight that a position puts on the one after it
    generated: list[list[int]]
    grammatical: float  # the share of the generated sentences that the grammar allows


@dataclass(frozen=True, eq=False)
class Pair:
    grammar: Grammar
    masked: Trained
    unmasked: Trained

    @property
    def cheated(self) -> bool:
        """Did the unmasked model beat what is possible without the answer, and then fail without it?"""
        floor = self.grammar.entropy
        return self.unmasked.loss_in_view < floor / 3 and self.unmasked.loss_from_prefix > 2 * floor


def train(language: Grammar, causal: bool, seed: int, progress: Callable[[float], object]) -> Trained:
    rng = np.random.default_rng(seed)  # so both models get the same start and the same sentences
    p = initial(len(language.words), language.sentences.shape[1] - 1, D, rng)
    m = {name: np.zeros_like(x) for name, x in p.items()}  # Adam's running mean of each gradient
    v = {name: np.zeros_like(x) for name, x in p.items()}  # its running mean of each gradient's square
    losses, earlier = [], {0: deepcopy(p)}
    for step in range(1, STEPS + 1):
        loss, gradients = loss_and_gradients(p, language.sample(BATCH, rng), causal)
        losses.append(loss)
        rate = LEARNING_RATE * min(1, 3 * (1 - step / STEPS) + 0.02)  # slow down at the end, to settle
        for name, gradient in gradients.items():
            m[name] = BETA1 * m[name] + (1 - BETA1) * gradient
            v[name] = BETA2 * v[name] + (1 - BETA2) * gradient**2
            m_hat, v_hat = m[name] / (1 - BETA1**step), v[name] / (1 - BETA2**step)
            p[name] -= rate * SLOW.get(name, 1) * m_hat / (np.sqrt(v_hat) + EPSILON)
        if step in STOPS:
            earlier[step] = deepcopy(p)
        if step % 30 == 0:
            progress(step / STEPS)

    ids, targets = language.sentences[:, :-1], language.sentences[:, 1:]
    whole = forward(p, ids, causal)
    so_far = np.stack([next_probabilities(p, ids[:, : n + 1], causal) for n in range(ids.shape[1])], axis=1)
    generated = generate(p, language, causal, rng)
    return Trained(
        p,
        earlier,
        losses,
        loss_in_view=cross_entropy(whole.probabilities, targets),
        loss_from_prefix=cross_entropy(so_far, targets),
        weight_on_next=float(np.diagonal(whole.trace.weights, 1, -2, -1).mean()),
        generated=generated,
        grammatical=float(np.mean([language.allows(sentence) for sentence in generated])),
    )


def next_probabilities(p: Parameters, so_far: Ids, causal: bool) -> Floats:
    return forward(p, so_far, causal).probabilities[:, -1]  # (batch, words)


def generate(p: Parameters, language: Grammar, causal: bool, rng: np.random.Generator) -> list[list[int]]:
    ids = np.full((SAMPLES, 1), language.words.index(START))
    for _ in p["position"]:
        ids = np.c_[ids, rng.multinomial(1, next_probabilities(p, ids, causal)).argmax(axis=1)]
    end = language.words.index(END)
    return [row[: row.index(end) + 1] if end in row else row for row in ids.tolist()]


def train_pair(lang: str, seed: int = 0, progress: Callable[[float], object] = lambda share: None) -> Pair:
    language = grammar(lang)
    masked = train(language, True, seed, lambda share: progress(share / 2))
    return Pair(language, masked, train(language, False, seed, lambda share: progress(0.5 + share / 2)))


_kept: dict[tuple[str, int], Pair] = {}  # at most one for each language and seed
_training = threading.Lock()


def shared_pair(visit: Visit, seed: int = 0) -> Pair:
    """The trained pair, shared by all visitors.

    The first to ask trains it, and the others wait for that result.
    """
    key = visit.t.lang, seed
    if key not in _kept:
        with _training:
            if key not in _kept:
                _kept[key] = train_pair(*key, partial(visit.report, visit.t("learn.training")))
    return _kept[key]


def learned_sentence(pair: Pair, p: Parameters, ids: Sequence[int], t: Translator) -> Sentence:
    """A model's own vectors, rounded so that they fit in a link."""
    f = forward(p, np.array(ids), causal=True)  # with one layer, no mask changes Q, K or V
    q, k, v = (x + 0.0 for x in (f.q.round(2), f.k.round(2), f.v.round(1)))
    return Sentence(pair.grammar.spell(ids), q, k, v, source={t.lang: t("learn.tiny_source")})
