"""One row, taken apart: its weights, times V, summed to its output."""

from dataclasses import dataclass

import numpy as np

from attention.arrays import Floats, Ids
from attention.core import Trace
from attention.i18n import Translator
from attention.sentence import Sentence
from attention.settings import Settings
from attention.text import label, number, percent, render

MOST_TERMS = 8
MOST_DIMENSIONS = 3


@dataclass(frozen=True, eq=False)
class Result:
    """A trace with the settings that made it."""

    settings: Settings
    trace: Trace

    @classmethod
    def of(cls, sentence: Sentence, settings: Settings) -> "Result":
        return cls(settings, settings.run(sentence))


def largest(sizes: Floats, among: Ids, most: int) -> tuple[Ids, Ids]:
    """Split positions into the largest few and the rest, each in reading order."""
    if len(among) <= most:
        return among, among[:0]
    ranked = among[np.argsort(-sizes[among], kind="stable")]
    return np.sort(ranked[: most - 1]), np.sort(ranked[most - 1 :])


def breakdown(sentence: Sentence, now: Result, row: int, t: Translator, before: Result | None = None) -> str:
    weights, allowed, output = now.trace.weights[row], now.trace.allowed[row], now.trace.output[row]
    counted = np.flatnonzero(allowed | (weights > 0))
    keys, rest = largest(weights, counted, MOST_TERMS)
    dimensions = _dimensions(output)
    values = sentence.v[:, dimensions]
    products = weights[:, None] * values  # (m, dimensions)

    notes = []
    if len(counted) and (leak := weights[~allowed].sum()) > 0:
        notes.append(t("row.leak", share=percent(leak)))
    printed = [
        *map(_printed, np.c_[weights, products][keys]),
        _printed(np.c_[weights, products][rest].sum(axis=0)),
    ]
    if not np.allclose(np.sum(printed, axis=0), _printed(np.r_[weights.sum(), output[dimensions]])):
        notes.append(t("row.rounding"))
    return render(
        "breakdown.html",
        t=t,
        headline=headline(sentence, now.trace, row, t),
        change=change(sentence, before, now, row, t) if before else "",
        terms=[(label(sentence.tokens[j]), weights[j], values[j], products[j], allowed[j]) for j in keys],
        rest=(len(rest), weights[rest].sum(), products[rest].sum(axis=0)),
        blocked=len(weights) - len(counted),
        total=weights.sum(),
        output=output[dimensions],
        notes=notes + _width_note(output, t),
    )


def comparison(sentence: Sentence, left: Result, right: Result, row: int, t: Translator) -> str:
    a, b = left.trace.weights[row], right.trace.weights[row]
    keys, rest = largest(np.maximum(a, b), np.arange(len(a)), MOST_TERMS)
    terms = [(label(sentence.tokens[j]), a[j], b[j]) for j in keys]
    if len(rest):
        terms.append((t("row.rest", count=len(rest)), a[rest].sum(), b[rest].sum()))
    output = left.trace.output[row]
    outputs = [(j, output[j], right.trace.output[row, j]) for j in _dimensions(output)]
    moved = int((~np.isclose(left.trace.weights, right.trace.weights, rtol=0, atol=1e-12)).any(axis=1).sum())
    notes = [t("compare.rows", moved=moved, rows=len(sentence.q)), *_width_note(output, t)]
    old, new = np.array([line[1:] for line in (*terms, *outputs)]).T
    if not np.allclose(np.subtract(_printed(new), _printed(old)), _printed(new - old)):
        notes.append(t("row.rounding"))
    return render(
        "comparison.html",
        t=t,
        headline=t("compare.headline", query=_name(sentence.queries, row, t)),
        change=_shift(sentence, left, right, row, int(np.abs(a - b).argmax()), t),
        terms=terms,
        outputs=outputs,
        notes=notes,
    )


def concealed(sentence: Sentence, row: int, t: Translator) -> str:
    """The question without its answer. V is given, as nobody could predict the output without it."""
    given = len(sentence.tokens) <= MOST_TERMS and sentence.v.shape[1] <= MOST_DIMENSIONS
    terms = list(zip(map(label, sentence.tokens), sentence.v, strict=True)) if given else []
    return render("concealed.html", t=t, query=_name(sentence.queries, row, t), terms=terms)


def headline(sentence: Sentence, trace: Trace, row: int, t: Translator) -> str:
    weights, query = trace.weights[row], _name(sentence.queries, row, t)
    if not weights.any():
        return t("row.empty", query=query)
    top = np.flatnonzero(np.isclose(weights, weights.max(), rtol=1e-9, atol=0))
    share = percent(weights.max())
    if len(top) > 1:
        return t("row.tie", query=query, count=len(top), share=share)
    return t("row.top", query=query, key=_name(sentence.tokens, top[0], t), share=share)


def change(sentence: Sentence, before: Result, now: Result, row: int, t: Translator) -> str:
    """What the last switch did to the key that this row now looks at most."""
    shown = now if now.trace.weights[row].any() else before
    key = int(shown.trace.weights[row].argmax())
    return t("row.last_change", change=_shift(sentence, before, now, row, key, t))


def _shift(sentence: Sentence, a: Result, b: Result, row: int, key: int, t: Translator) -> str:
    old, new = a.trace.weights[row], b.trace.weights[row]
    if np.allclose(old, new, rtol=0, atol=1e-12):
        return t(f"same.{_why_same(sentence, a, b, row)}")
    return t("row.shift", key=_name(sentence.tokens, key, t), old=percent(old[key]), new=percent(new[key]))


def _why_same(sentence: Sentence, a: Result, b: Result, row: int) -> str:
    allowed = b.trace.allowed[row]
    if a.settings.scale != b.settings.scale and allowed.any():
        if sentence.q.shape[1] == 1:
            return "d_is_one"
        if allowed.sum() == 1:
            return "one_key"
        return "equal_scores" if np.ptp(b.trace.scores[row, allowed]) == 0 else "tiny"
    if a.settings.fill != b.settings.fill:
        return "nothing_blocked" if allowed.all() else "tiny"
    return "same_keys" if np.array_equal(a.trace.allowed[row], allowed) else "tiny"


def _name(tokens: tuple[str, ...], i: int, t: Translator) -> str:
    """A token in quotes, with its position if it is not the only one."""
    return t(
        "row.token_at" if tokens.count(tokens[i]) > 1 else "row.token", token=label(tokens[i]), position=i
    )


def _dimensions(output: Floats) -> Ids:
    return np.sort(np.argsort(-np.abs(output), kind="stable")[:MOST_DIMENSIONS])


def _width_note(output: Floats, t: Translator) -> list[str]:
    shown = ", ".join(map(str, _dimensions(output)))
    return [t("row.wide", shown=shown, width=len(output))] if len(output) > MOST_DIMENSIONS else []


def _printed(values: Floats) -> list[float]:
    return [float(number(x).replace("−", "-")) for x in values]
