"""Words and pictures for exercises and their diagnoses."""

import json
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from attention.arrays import Floats
from attention.board.heatmap import SOFT, Heatmap, Panel, magnitude, weights_heatmap
from attention.exports.spreadsheet import spreadsheet
from attention.i18n import Translator
from attention.practice.diagnosis import Diagnosis
from attention.practice.exercises import Exercise, exercise
from attention.text import number, short, table

if TYPE_CHECKING:  # the app must not so much as import the module that runs students' code
    from attention.practice.check import Outcome


def verdict(diagnosis: Diagnosis, t: Translator, first_row: int = 0) -> str:
    if diagnosis.correct:
        return t("verdict.right", kind=t(f"verdict.{diagnosis.kind}"))
    row = diagnosis.first_wrong_row + first_row
    lines = [t(f"slip.{slip}.about", row=row) for slip in diagnosis.mistakes]
    if len(lines) > 1:
        lines = [t("verdict.several"), *(f"• {line}" for line in lines)]
    elif not lines:
        lines = [t("verdict.unknown", row=row)]
    if np.isnan(diagnosis.answer).any():
        rows = np.flatnonzero(np.isnan(diagnosis.answer).any(axis=1))[:10] + first_row
        lines.append(t("verdict.nan", rows=", ".join(map(str, rows))))
    return "\n".join(lines)


def tables(diagnosis: Diagnosis, rows: Sequence[str], keys: Sequence[str], t: Translator) -> list[Panel]:
    """The student's table beside the right one, on one colour scale."""
    answer, expected, kind = diagnosis.answer, diagnosis.expected, diagnosis.kind
    columns = [str(j) for j in range(answer.shape[1])] if kind == "output" else keys
    plot = Heatmap(expected, rows, columns, t(f"stage.{kind}.name"))
    if kind == "output":
        plot = replace(plot, limit=SOFT * magnitude(answer, expected), colour_key=False)
    elif kind == "mask":
        plot = replace(plot, limit=SOFT, write=short, colour_key=False)
    title = t("verdict.yours_mask" if kind == "mask" else "verdict.yours")
    yours = replace(plot, values=answer, title=title, marked=diagnosis.wrong, mark_means=t("verdict.differs"))
    return [
        yours.panel(t, diagnosis.first_wrong_row),
        replace(plot, title=t("verdict.expected")).panel(t, diagnosis.first_wrong_row),
    ]


def report(outcomes: Sequence["Outcome"], t: Translator) -> str:
    """What `check` prints. A cause that several cases share is explained once."""
    lines, explained = [], set()
    for outcome in outcomes:
        lines.append(
            f"{t('check.pass' if outcome.passed else 'check.fail'):5} {t(f'check.case.{outcome.case}')}"
        )
        if outcome.passed:
            continue
        mistakes = outcome.diagnosis.mistakes if outcome.diagnosis else []
        why = outcome.problem.message(t) if outcome.problem else ""
        if outcome.diagnosis:
            why = verdict(outcome.diagnosis, t)
        if mistakes:
            lines[-1] += f" [{', '.join(mistakes)}]"
        if (cause := tuple(mistakes) or why) not in explained:
            explained.add(cause)
            lines += [f"      {line}" for line in why.split("\n")]
    passed = sum(outcome.passed for outcome in outcomes)
    return "\n".join([*lines, t("check.total", passed=passed, total=len(outcomes))])


def as_json(matrix: Floats, decimals: int = 4) -> str:
    return json.dumps(
        [[int(x) if x.is_integer() else x for x in row] for row in matrix.round(decimals).tolist()]
    )


def inputs(x: Exercise) -> str:
    entries = [f'"tokens": {json.dumps(x.sentence.tokens)}']
    if x.asks != "mask":
        entries += [f'"{name.upper()}": {as_json(getattr(x.sentence, name))}' for name in "qkv"]
    return "{\n  " + ",\n  ".join(entries) + "\n}"


def wording(x: Exercise, part: str, t: Translator) -> str:
    n, d = x.sentence.q.shape
    return t(f"exercise.{x.id}.{part}", n=n, d=d, row=x.row, size=x.settings.size)


def puzzle(x: Exercise, t: Translator) -> Panel:
    tokens = x.sentence.tokens
    return weights_heatmap(x.slipped(x.slip), tokens, tokens, t, title=t("practice.puzzle")).panel(t)


def solution(x: Exercise, t: Translator) -> str:
    """The hand arithmetic, a row at a time."""
    trace, v = x.trace, x.sentence.v[:, 0]

    def listed(values: Floats) -> str:
        return ", ".join(short(value) for value in values)

    header = ["", t("practice.allowed_keys")]
    if x.kind != "mask":
        header += ["q · k", "÷ √d", "exp", t("stage.weights.name")]
    if x.kind == "output":
        header.append(t("stage.output.name"))
    rows = []
    for i in range(len(v))[x.rows]:
        keys = np.flatnonzero(trace.allowed[i])
        powers = np.exp(trace.scaled[i, keys])
        terms = " + ".join(f"{number(trace.weights[i, j], 3)} × {short(v[j])}" for j in keys)
        cells = [
            t("practice.row", row=i),
            ", ".join(map(str, keys)) or "–",
            listed(trace.scores[i, keys]),
            listed(trace.scaled[i, keys]),
            f"{listed(powers)} (Σ {short(powers.sum())})" if len(keys) else "",
            listed(trace.weights[i]),
            f"{terms} ≈ {number(trace.output[i, 0])}",
        ]
        rows.append(cells[: len(header)])
    return table(header, rows)


def answer_key(name: str, variants: range, t: Translator, decimal_comma: bool = False) -> bytes:
    header: list[str | float] = [
        t(f"practice.{column}") for column in ("variant", "exercise", "inputs", "answer")
    ]
    rows = [header]
    for variant in variants:
        x = exercise(name, variant)
        answer = t(f"slip.{x.slip}.name") if x.slip else as_json(x.expected)
        rows.append([variant, name, " ".join(inputs(x).split()), answer])
    return spreadsheet(rows, decimal_comma)
