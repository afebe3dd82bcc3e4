"""A verdict as blocks. It is worked out in the lab's own worker, and drawn by web/blocks/lab.js."""

import sys
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from attention.base.i18n import Translator
from attention.base.text import number, render
from attention.course import path
from attention.course.lab.grading import Grade
from attention.course.lab.marking.declared import Input, Picture
from attention.course.lab.tasks import TASKS
from attention.render.blocks import Code, Download, Fold, Group, Plots, Shown, Text, plain
from attention.render.heatmap import Heatmap, magnitude, weights_heatmap


def blocks(verdict: Grade, t: Translator) -> list[Shown]:
    report, given = verdict.report, verdict.given
    wants_torch = any(x.key == "lab.no_torch" for x in report.findings)
    tried = given and t("lab.input", case=t(f"check.case.{given.name}"))
    return [
        _summary(verdict, t),
        path.done(f"code.{verdict.task}") if report.passed else None,
        Download("notebook", t("lab.save_notebook"), "lab.ipynb") if wants_torch else None,
        _plots(verdict.picture, report.passed, t) if verdict.picture else None,
        Group([plain(t("lab.printed"), "label"), Code(verdict.printed.rstrip())], name="printed")
        if verdict.printed.strip()
        else None,
        Fold("lab.input", tried, [Code(_as_code(given))]) if given and tried else None,
    ]


def _summary(verdict: Grade, t: Translator) -> Text:
    report = verdict.report
    findings = [
        x.details.get("sentence", x).text(t) if x.key == "check.named" else x.text(t) for x in report.findings
    ]
    if report.passed:
        cases = t("check.semicolon").join(t(f"check.case.{name}") for name in report.results)
        headline, findings = t("lab.right"), [t("lab.tested", count=len(report.results), cases=cases)]
        findings += [t("check.untested", what=x.text(t)) for x in report.untested]
    elif report.stage:
        headline = t("lab.wrong_at", stage=t(f"check.stage.{report.stage}"))
    else:
        headline = t("lab.raised", line=report.line) if report.line else t("lab.wrong")
    marks = dict.fromkeys(TASKS[verdict.task].stages, "right" if report.passed else "open")
    marks |= dict.fromkeys(report.right, "right") | ({report.stage: "wrong"} if report.stage else {})
    stages = marks if report.passed or report.stage else {}
    return Text(
        render("verdict.html", t=t, passed=report.passed, headline=headline, findings=findings, stages=stages)
    )


def _plots(picture: Picture, passed: bool, t: Translator) -> Plots:
    yours, right = _heatmaps(picture, t)
    marked = replace(yours, marked=picture.wrong, mark_means=t("verdict.differs"))
    row = int(picture.wrong.any(axis=1).argmax())
    return Plots([x.panel(t, row) for x in ([yours] if passed else [marked, right])], height=250)


def _heatmaps(picture: Picture, t: Translator) -> Iterator[Heatmap]:
    rows, columns = ([str(i) for i in range(size)] for size in picture.got.shape)
    gaps = np.abs(picture.got - picture.wanted)[picture.wrong]
    write = partial(number, decimals=4 if gaps.size and gaps.max() < 0.01 else 2)
    what = t(f"lab.table.{picture.name}") if picture.name in ("weights", "output") else picture.name
    for whose, values in (("lab.yours", picture.got), ("lab.expected", picture.wanted)):
        title = t("check.comma").join([t(whose, what=what), *(x.text(t) for x in picture.where)])
        if picture.name == "weights":
            plot = weights_heatmap(values, rows, columns, t, picture.allowed, title)
            # A blocked cell that differs shows its number, whatever its sign.
            leaking = None if picture.allowed is None else ~picture.allowed & (np.abs(values) > 1e-9)
            yield replace(plot, write=write, leaking=leaking, colour_key=False)
        else:
            limit = magnitude(picture.wanted)
            yield Heatmap(values, rows, columns, what, title, limit=limit, write=write, colour_key=False)


def _as_code(given: Input) -> str:
    """The input as code, which the student can paste into the editor to try their function."""
    with np.printoptions(threshold=sys.maxsize, suppress=True, linewidth=200, precision=8):
        return "\n".join(f"{name} = {_literal(value)}" for name, value in given.arguments.items())


def _literal(value: object) -> str:
    if not isinstance(value, np.ndarray):
        return str(value)
    if not value.size:
        return f"np.zeros({value.shape})"
    numbers = np.array2string(value, separator=", ", prefix="  ").replace("inf", "np.inf")
    return f"np.array(\n  {numbers})"
