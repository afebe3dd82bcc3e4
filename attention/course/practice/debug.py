"""Diagnose the weights or the output that a student's own code gave."""

from attention.base import limits
from attention.base.errors import InputError
from attention.base.i18n import Translator
from attention.checking.answers.diagnosis import Diagnosis, diagnose
from attention.course.exercises.feedback import explained, side_by_side
from attention.course.exercises.marking import LESSONS
from attention.course.matrix_box import matrix_box
from attention.course.practice.solving import lesson_link
from attention.course.screen import Screen, Visit
from attention.course.state import box_in, fill_box
from attention.parsing.box import ANSWER, VECTORS
from attention.render import typeset
from attention.render.blocks import (
    Button,
    Choice,
    Counter,
    Plots,
    Shown,
    Switch,
    columns,
    notice,
    plain,
    problem,
    row,
)
from attention.sentence.settings import MASKS, SIZED, SWITCH, Settings

PREFIX = "debug."
BOXES = {"debug.q": VECTORS, "debug.k": VECTORS, "debug.v": VECTORS, "debug.result": ANSWER}


def step(visit: Visit, name: str, value: str) -> None:
    box = name.removesuffix(".upload").removesuffix(".comma")
    if box in BOXES:
        fill_box(visit.state, box, name, value, BOXES[box])
    else:
        visit.state[name] = value


def screen(visit: Visit) -> Screen:
    t = visit.t
    mask = visit.read("debug.mask", MASKS, "causal")
    size = visit.read("debug.size", range(1, limits.TOKENS + 1), 2)
    padding = visit.read("debug.padding", range(limits.TOKENS + 1), 0)
    scale, cached = visit.read("debug.scale", SWITCH, True), visit.read("debug.cached", SWITCH, True)
    q, k, v, result = (box_in(visit.state, name, options).reading for name, options in BOXES.items())
    # With fewer queries than keys, the queries may be the last tokens.
    earlier = max(len(k.values) - len(q.values), 0) if q and k and mask != "none" else 0

    found: list[Shown] = [plain(t("practice.debug_waiting"), "note")]
    if q and k and v and result:
        is_pad = [j < padding for j in range(len(k.values))]
        try:
            allowed = Settings(mask, size, offset=earlier if cached else 0).allowed(len(q.values), is_pad)
            found = _told(diagnose(result, q.values, k.values, v.values, allowed, scale=scale), t)
        except InputError as error:
            found = [problem(error, t)]

    settings = row(
        Choice("debug.mask", t("practice.meant"), {x: t(f"mask.{x}") for x in MASKS}, mask, "menu"),
        Counter("debug.size", t("mask.size"), size, 1, limits.TOKENS) if mask in SIZED else None,
        Counter("debug.padding", t("practice.padding"), padding, 0, limits.TOKENS),
        Switch("debug.scale", t("switch.scale"), scale),
        Switch("debug.cached", t("practice.cached"), cached) if earlier else None,
        name="settings",
    )
    titles = dict(zip(BOXES, ["Q", "K", "V", t("practice.result")], strict=True))
    boxes = columns(*(matrix_box(visit, name, titles[name], BOXES[name]) for name in BOXES), name="boxes")
    # This step does nothing: the click leaves a box, and that sends its text.
    check = Button("debug.check", t("practice.check"), style="primary")
    return Screen([typeset.paragraphs(t("practice.debug_about")), boxes, settings, check, *found], {})


def _told(diagnosis: Diagnosis, t: Translator) -> list[Shown]:
    words = "\n".join(explained(diagnosis, t))
    if diagnosis.correct:
        return [notice(words, "success")]
    lessons = dict.fromkeys(LESSONS[slip] for slip in diagnosis.mistakes if slip in LESSONS)
    links = [lesson_link(lesson, t) for lesson in lessons]
    return [notice(words, "error"), *links, Plots(side_by_side(diagnosis, t))]
