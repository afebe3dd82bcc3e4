"""Attention worked by hand, a row at a time."""

import numpy as np

from attention.base.arrays import Floats
from attention.base.i18n import Translator
from attention.base.text import number, short
from attention.checking.answers.question import Question
from attention.core import attend
from attention.course.exercises.exercise import Working


def row_by_row(question: Question, t: Translator, head: int = 0, caption: str = "") -> Working:
    q, k, v = (x[head] for x in question.vectors)
    trace = attend(q, k, v, question.allowed)
    header = ["", t("practice.allowed_keys"), "q · k", "÷ √d", "exp", t("practice.weights")]
    if question.kind == "output":
        header.append(t("practice.output"))
    rows = []
    for i in question.asked:
        keys = np.flatnonzero(trace.allowed[i])
        powers = np.exp(trace.scaled[i, keys])
        terms = " + ".join(f"{number(trace.weights[i, j], 3)} × {short(v[j, 0])}" for j in keys)
        cells = [
            t("practice.row", row=i),
            ", ".join(map(str, keys)) or "–",
            _listed(trace.scores[i, keys]),
            _listed(trace.scaled[i, keys]),
            f"{_listed(powers)} (Σ {short(powers.sum())})" if len(keys) else "",
            _listed(trace.weights[i]),
            f"{terms} ≈ {number(trace.output[i, 0])}",
        ]
        rows.append(cells[: len(header)])
    return header, rows, caption


def _listed(values: Floats) -> str:
    return ", ".join(short(value) for value in values)
