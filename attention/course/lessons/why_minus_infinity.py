"""Why −∞: any other fill leaves weight on the future."""

import numpy as np

from attention import masks
from attention.base.arrays import Floats
from attention.base.text import number, percent, short
from attention.core import Trace, attend, softmax
from attention.course.lessons.lesson import Lesson, controls, links
from attention.render.blocks import Code, Shown
from attention.render.charts import line_chart
from attention.sentence.examples import default_example, examples
from attention.sentence.sentence import Sentence
from attention.sentence.settings import FILLS

STOPS = ("0", "-1", "-2", "-3", "-5", "-10", "-1e9", "-inf")
CODE = {
    "replace": "softmax(np.where(allowed, scaled, -np.inf))",
    "add": "softmax(scaled + np.where(allowed, 0, -np.inf))",
    "add_large": "softmax(scaled + ~allowed * -1e9)",
    "float16": "softmax(scaled + ~allowed * np.float16(-1e9))",
    "after": "softmax(scaled) * allowed",
}


def with_fill(sentence: Sentence, fill: float) -> Trace:
    return attend(sentence.q, sentence.k, sentence.v, masks.causal(len(sentence.q)), fill=fill)


def leak(sentence: Sentence, fill: float) -> float:
    """Row 0's weight on the keys that it should not see."""
    return float(with_fill(sentence, fill).weights[0, 1:].sum())


def ways_to_mask(sentence: Sentence) -> dict[str, Floats]:
    """The weights under each way of writing the causal mask that one meets in real code."""
    right = with_fill(sentence, -np.inf)
    scaled, allowed = right.scaled, right.allowed
    with np.errstate(all="ignore"):
        half = scaled.astype(np.float16) + ~allowed * np.float16(-1e9)  # −1e9 becomes −∞, and 0 × −∞ is NaN
        return {
            "replace": right.weights,
            "add": softmax(scaled + np.where(allowed, 0, -np.inf)),
            "add_large": softmax(scaled + ~allowed * -1e9),
            "float16": softmax(half).astype(float),
            "after": softmax(scaled) * allowed,
        }


def slide_the_fill(lesson: Lesson) -> list[Shown]:
    name = default_example(lesson.t.lang)
    stop, slider = lesson.slider("fill", STOPS, "0", lesson.t("switch.fill"))
    sentence, fill = examples()[name], float(stop)
    trace = with_fill(sentence, fill)

    fills, title = np.linspace(0, -10, 21).tolist(), lesson.text("leak")
    curve = {title: [leak(sentence, x) for x in fills]}
    chart = line_chart(title, lesson.text("fill"), fills, curve, marker=fill if fill >= -10 else None)
    now = lesson.text("now", fill=short(fill), leak=percent(leak(sentence, fill)))
    link = {"example": name, "mask": "causal", "row": "0"}
    ends = lesson.explore(link, lesson.text("ends"), fill="0", compare="fill")
    return [
        lesson.predict(3),
        controls(slider),
        lesson.plots(lesson.weights(trace.weights, sentence.tokens, now, trace.allowed), chart, height=300),
        lesson.answer("answer", zero=percent(leak(sentence, 0)), five=f"{leak(sentence, -5):.1%}"),
        # Explore offers only the fills that real code uses.
        links(lesson.explore(link, fill=stop) if stop in FILLS else ends),
    ]


def ways_in_code(lesson: Lesson) -> list[Shown]:
    name = default_example(lesson.t.lang)
    way, choice = lesson.choice("way", {way: lesson.t(f"learn.way.{way}") for way in CODE}, labelled=False)
    tokens, results = examples()[name].tokens, ways_to_mask(examples()[name])

    title = lesson.text("row-sum", total=number(results[way][0].sum()))
    largest, form = f"{np.finfo(np.float16).max:.0f}", "masked" if way == "replace" else "additive"
    return [
        lesson.predict(0, "predict-code"),
        controls(choice),
        Code(f"weights = {CODE[way]}"),
        lesson.plots(lesson.weights(results[way], tokens, title, masks.causal(len(tokens))), height=290),
        lesson.answer("answer-code", largest=largest, total=number(results["after"][0].sum())),
        links(
            lesson.explore({"example": name}, lesson.text("see-mask"), mask="causal", stage="mask", form=form)
        ),
    ]


PARTS = (slide_the_fill, ways_in_code)
