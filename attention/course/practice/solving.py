"""One exercise on screen: its task, the answer's cells, the verdicts, the hints and the solution."""

from collections.abc import Iterable, Sequence
from typing import Literal

from markupsafe import Markup

from attention.base.arrays import Floats
from attention.base.i18n import Translator
from attention.base.text import render
from attention.course import path
from attention.course.exercises.exercise import Exercise, Part
from attention.course.exercises.marking import Verdict
from attention.course.lessons import Place
from attention.course.practice.cells import Cell, grid_of
from attention.course.practice.matrices import column_labels, row_labels, typeset_matrices
from attention.course.practice.work import HINTS, Work, has_cells
from attention.render import typeset
from attention.render.blocks import (
    Button,
    Cells,
    Choice,
    Field,
    Group,
    Link,
    Plots,
    Shown,
    Text,
    Tone,
    notice,
    plain,
    row,
)
from attention.render.heatmap import weights_heatmap


def blocks(work: Work) -> list[Shown]:
    x, t = work.exercise, work.visit.t
    verdicts = {part: work.verdict(part) for part in x.parts}
    is_solved = all(
        verdict and verdict.status == "right" and work.checked(part) == work.answer(part)
        for part, verdict in verdicts.items()
    )
    answers = Group(_answers(work, verdicts, is_solved), "box", "answers")
    return [
        Group([task(x, t), answers], "columns", "exercise"),
        solution(x, t) if work.shows_solution else None,
        path.done(x.id) if is_solved else None,
    ]


def lesson_link(lesson: str, t: Translator) -> Link:
    return Link(
        t("practice.review", lesson=Place(lesson).title(t)), "learn", Place(lesson).link, name="review"
    )


def task(x: Exercise, t: Translator) -> Group:
    part = x.parts[0]
    given = x.given[:-1] if part.choice else x.given  # the faulty weights come last, and are drawn
    shown: list[Shown] = [
        plain(x.words("title", t), "heading"),
        typeset.paragraphs(x.words("task", t)),
        Text(typeset_matrices(given), "given") if given else None,
        _heatmap(x.given[-1].values, part, t("practice.puzzle"), t) if part.choice else None,
    ]
    return Group(shown, name="task")


def _answers(work: Work, verdicts: dict[Part, Verdict | None], is_solved: bool) -> list[Shown]:
    x, t = work.exercise, work.visit.t
    told = {part: _told(work, part, verdict) for part, verdict in verdicts.items()}
    # A lone verdict goes under the buttons, so that it does not push Check away.
    last = told.pop(x.parts[0]) if len(x.parts) == 1 else []
    parts = [
        Group([*asked(work, p, _still_wrong(work, p, verdicts[p])), *told.get(p, [])], name=p.right.name)
        for p in x.parts
    ]
    rounds = any(part.question for part in x.parts)
    lessons = dict.fromkeys(verdict.lesson for verdict in verdicts.values() if verdict and verdict.lesson)
    hints = [f"**{t('practice.hint_is')}** {x.words(f'hint{n}', t)}" for n in work.hints]
    return [
        Group(parts, "columns", "parts"),
        plain(f"{t('practice.rule')} {t('practice.paste_table')}", "note") if rounds else None,
        _buttons(work, is_solved),
        notice(t("error.no_answer"), "warning") if work.checked_nothing else None,
        *last,
        _notice(hints, "info") if hints and not is_solved else None,
        *(lesson_link(lesson, t) for lesson in lessons),
    ]


def _still_wrong(work: Work, part: Part, verdict: Verdict | None) -> list[Cell]:
    """The verdict's cells that have not been changed since."""
    now, then = (grid_of(text, part.right.values.shape) for text in (work.answer(part), work.checked(part)))
    return [(i, j) for i, j in verdict.cells if now[i][j] == then[i][j]] if verdict else []


def asked(work: Work, part: Part, marked: Sequence[Cell], keypad: bool = True) -> list[Shown]:
    """Where a part is answered. With `keypad`, a phone offers only digits for an answer that has no minus."""
    x, t = work.exercise, work.visit.t
    name, answer = f"{work.prefix}answer.{part.right.name}", work.answer(part)
    if part.choice:
        slips = {slip: t(f"slip.{slip}.name") for slip in part.slips}
        return [Choice(name, t("practice.which"), slips, answer or None, "list")]
    label = x.label(part, t) if len(x.parts) > 1 else t("practice.your_answer")
    caption, spoken = Text(typeset.line(label), "label"), label.replace("_", " ")
    if not has_cells(part):
        return [caption, Field(name, spoken, answer, t(f"practice.form.{part.form}"), labelled=False)]
    grid = grid_of(answer, part.right.values.shape)
    rows = [[token, *cells] for token, cells in zip(row_labels(part.right), grid, strict=True)]
    marked = [(i, j + 1) for i, j in marked]
    has_no_minus = part.question or part.form == "mask"
    style: Literal["signed", "unsigned"] = "unsigned" if keypad and has_no_minus else "signed"
    return [
        caption,
        Cells(name, spoken, rows, ["", *column_labels(part.right)], marked=marked, style=style),
        notice(work.refusal(part), "warning") if work.refusal(part) else None,
    ]


def _told(work: Work, part: Part, verdict: Verdict | None) -> list[Shown]:
    t, checked = work.visit.t, work.checked(part)
    if not verdict:
        return []
    if checked != work.answer(part):  # the old verdict stays in view while the answer is being corrected
        is_useful = verdict.status == "wrong" and not part.choice
        return [_notice([f"**{t('practice.changed')}**", *verdict.messages], "info")] if is_useful else []
    if verdict.status == "unreadable":  # it quotes the student, so it is not typeset
        return [notice("\n".join(verdict.messages), "warning")]
    told = _notice(verdict.messages, "success" if verdict.status == "right" else "error")
    if checked not in part.slips or not part.choice:
        return [told]
    if checked == part.choice:
        return [told, _heatmap(part.right.values, part, t("verdict.expected"), t)]
    return [told, _heatmap(part.slips[checked], part, t("practice.would_give"), t)]


def _buttons(work: Work, is_solved: bool) -> Group:
    t, left = work.visit.t, [number for number in HINTS if number not in work.hints]
    label = t("practice.hint", number=min(len(work.hints) + 1, len(HINTS)), total=len(HINTS))
    toggle = t("practice.hide_solution" if work.shows_solution else "practice.solution")
    return row(
        Button("check", t("practice.check"), style="primary"),
        Button("hint", label, min(left, default=""), enabled=bool(left) and not is_solved),
        Button("solution", toggle, int(not work.shows_solution)),
        name="buttons",
    )


def solution(x: Exercise, t: Translator) -> Group:
    parts, slip = [part for part in x.parts if has_cells(part)], x.parts[0].choice
    right = typeset_matrices([part.right for part in parts], [x.label(part, t) for part in parts])
    working = render("working.html", tables=x.solution(t), line=typeset.line)
    shown: list[Shown] = [
        plain(t("practice.worked"), "heading"),
        notice(t("practice.it_was", slip=t(f"slip.{slip}.name"))) if slip else None,
        Text(right, "given") if parts else None,
        Text(working, "working"),
    ]
    return Group(shown, name="solution")


def _notice(lines: Iterable[str], tone: Tone) -> Text:
    return notice(Markup("\n").join(map(typeset.line, lines)), tone)


def _heatmap(weights: Floats, part: Part, title: str, t: Translator) -> Plots:
    return Plots([weights_heatmap(weights, part.right.rows, part.right.columns, t, title=title).panel(t)])
