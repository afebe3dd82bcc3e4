"""Why √d: wider vectors spread the scores, which sharpens the rows and starves the gradient."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from attention.base import limits
from attention.base.text import number, percent
from attention.core import attend
from attention.course.lessons.lesson import Lesson, controls, links
from attention.render.blocks import Fold, Shown
from attention.render.charts import line_chart
from attention.render.typeset import line
from attention.sentence.links import typed_origin
from attention.sentence.tokens import tokenize
from attention.sentence.typed import Typed

WIDTHS = tuple(2**power for power in range(10))
KEYS = 8
ROWS = 512  # random rows behind each point of a curve


@dataclass(frozen=True, eq=False)
class Sharpness:
    spread: float  # the standard deviation of what goes into the softmax
    top: float  # a row's largest weight, on average
    gradient: float  # the size (Frobenius norm) of the softmax's Jacobian, for the median row


@cache
def sharpness(d: int, scale: bool) -> Sharpness:
    """Over many random tables whose entries have variance 1, as at the start of training."""
    q, k, v = np.random.default_rng(d).normal(size=(3, ROWS // KEYS, KEYS, d))
    trace = attend(q, k, v, scale=scale)
    w = trace.weights.reshape(-1, KEYS)  # (ROWS, KEYS)
    jacobian = w[:, :, None] * (np.eye(KEYS) - w[:, None, :])  # ∂weight_a / ∂score_b
    gradient = np.median(np.linalg.norm(jacobian, axis=(1, 2)))
    return Sharpness(float(trace.scaled.std()), float(w.max(axis=1).mean()), float(gradient))


def starved(d: int) -> bool:
    """Has leaving out √d cost a tenth of the gradient or more? At small widths it has not."""
    return sharpness(d, scale=False).gradient < 0.9 * sharpness(d, scale=True).gradient


def figures(x: float) -> str:
    """Two significant figures, written out: 0.000047 reads more easily than 4.7e-05."""
    return np.format_float_positional(x, precision=2, fractional=False)


def raise_the_width(lesson: Lesson) -> list[Shown]:
    t, text = lesson.t, lesson.text("sentence")
    d, slider = lesson.slider("d", WIDTHS, 16, lesson.text("width"))
    names = {False: t("setting.scale_off"), True: t("setting.scale_on")}

    tokens = tokenize(text)
    q, k, v = Typed(text, "untrained", d).matrices(tokens)
    bare = {"x_title": "", "y_title": "", "colour_key": False}
    plots = [
        lesson.weights(attend(q, k, v, scale=on).weights, tokens, names[on], None, **bare) for on in names
    ]
    charts = {}
    for measure in ("spread", "top", "gradient"):
        lines = {names[on]: [getattr(sharpness(width, on), measure) for width in WIDTHS] for on in names}
        charts[measure] = line_chart(lesson.text(measure), "d", WIDTHS, lines, marker=d, log_x=True)
    folded = [lesson.plots(charts["gradient"], side=line(lesson.text("jacobian")), height=170)]

    numbers = {"root": number(d**0.5), "widest_gradient": figures(sharpness(WIDTHS[-1], False).gradient)}
    for name, measured in (("off", sharpness(d, False)), ("on", sharpness(d, True))):
        numbers[f"{name}_spread"] = number(measured.spread)
        numbers[f"{name}_top"] = percent(measured.top)
        numbers[f"{name}_gradient"] = figures(measured.gradient)
    sections = ["answer-one"] if d == 1 else ["answer", "starved" if starved(d) else "not-starved"]
    widest = lesson.text("widest", limit=limits.WIDTH) if d > limits.WIDTH else ""
    origin = typed_origin(Typed(text, "untrained", min(d, limits.WIDTH)))
    return [
        lesson.predict(2),
        controls(slider),
        lesson.plots(*plots, charts["spread"], charts["top"], height=210),
        lesson.note("method", rows=ROWS, keys=KEYS),
        Fold("gradient", lesson.text("fold"), folded),
        lesson.answer(*sections, d=d, widest=WIDTHS[-1], **numbers),
        links(lesson.explore(origin, widest, scale=False, compare="scale")),
    ]


PARTS = (raise_the_width,)
