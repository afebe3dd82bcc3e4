"""How attention learns: a whole training run, and then one step of it by hand."""

import inspect
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from attention import masks
from attention.backward import Gradients, gradients
from attention.base.arrays import Floats, Mask
from attention.base.text import number, percent, short
from attention.core import Trace, attend
from attention.course.lessons.lesson import SOFT, Lesson, controls, only_row, typeset_table, vector
from attention.course.lessons.tiny.model import cross_entropy, forward
from attention.course.lessons.tiny.training import STOPS, D, shared_pair
from attention.render.blocks import Button, Shown, Text
from attention.render.charts import line_chart
from attention.render.heatmap import magnitude
from attention.render.typeset import paragraphs, toned

Q = K = np.array([[1.0, 0], [0, 1], [1, 1]])
V = np.array([[1.0], [5], [2]])
TARGETS = (0, 3, 5)
RATE = 0.25  # the share of its gradient that a step takes from each number


def watch_it_train(lesson: Lesson) -> list[Shown]:
    pair = shared_pair(lesson.visit)
    step, slider = lesson.slider("steps", STOPS, 0)
    language, earlier = pair.grammar, pair.masked.earlier
    inputs, targets = language.sentences[:, :-1], language.sentences[:, 1:]
    chosen = len(inputs) // 3
    tokens = language.spell(inputs[chosen])
    verb, animal = len(tokens) - 2, next(i for i, token in enumerate(tokens) if token in language.foods)
    words = {"verb": tokens[verb], "animal": tokens[animal]}

    runs = {stop: forward(p, inputs, causal=True) for stop, p in earlier.items()}
    losses = {stop: cross_entropy(run.probabilities, targets) for stop, run in runs.items()}
    shares = {stop: percent(run.trace.weights[chosen, verb, animal]) for stop, run in runs.items()}

    title, floor = lesson.text("loss", loss=number(losses[step])), (lesson.text("floor"), language.entropy)
    curve = {lesson.t("lesson.why-mask.loss"): list(losses.values())}
    chart = line_chart(title, lesson.text("steps"), STOPS, curve, marker=step, floor=floor)
    limit, rows = magnitude(*(pair.masked.parameters[name] for name in "qk")), [str(i) for i in range(D)]
    matrices = [
        lesson.matrix(
            earlier[step][name].round(2).astype(np.float32) + 0, rows, f"W_{name.upper()}", limit=limit
        )
        for name in "qk"
    ]
    marks = {"marked": only_row(verb, len(tokens)), "mark_means": lesson.text("row")}
    title = lesson.text("weights", share=shares[step], **words)
    weights = lesson.weights(
        runs[step].trace.weights[chosen], tokens, title, masks.causal(len(tokens)), **marks
    )

    ends = {"first": shares[0], "last": shares[STOPS[-1]]}
    ends |= {"first_loss": number(losses[0]), "last_loss": number(losses[STOPS[-1]])}
    return [
        lesson.introduce(),
        lesson.predict(1, sentence=" ".join(tokens[1:]), food=tokens[-1], **words),
        controls(slider),
        lesson.plots(weights, chart, *matrices, height=280),
        lesson.note("method", d=D),
        lesson.answer("answer", **ends, **words),
    ]


@dataclass(frozen=True)
class Step:
    """One step on Q and K, for the loss (output − target)² / 2 of one row."""

    row: int
    target: float
    causal: bool = True
    scale: bool = True

    @property
    def allowed(self) -> Mask | None:
        return masks.causal(len(Q)) if self.causal else None

    @cached_property
    def before(self) -> Trace:
        return attend(Q, K, V, self.allowed, scale=self.scale)

    @property
    def error(self) -> Floats:
        """The output's gradient. The other rows have no target, so theirs is 0."""
        return only_row(self.row, len(Q)) * (self.before.output - self.target)

    @cached_property
    def back(self) -> Gradients:
        return gradients(Q, K, V, self.error, self.allowed, scale=self.scale)

    @cached_property
    def after(self) -> Trace:
        return attend(Q - RATE * self.back.q, K - RATE * self.back.k, V, self.allowed, scale=self.scale)


def arithmetic(lesson: Lesson, step: Step, tokens: list[str]) -> list[Shown]:
    """The chosen row's gradient, from its output to its query. Three decimals keep the sums true to two."""
    i, back = step.row, step.back
    keys, output, g = np.flatnonzero(step.before.allowed[i]), step.before.output.item(i), step.error.item(i)
    rows = [
        [
            f"{tokens[j]} {toned(vector(K[j]), 'k')}",
            number(step.before.weights[i, j], 3),
            toned(short(V.item(j)), "v"),
            number(back.weights[i, j]),
            number(back.scaled[i, j], 3),
        ]
        for j in keys
    ]
    caption = lesson.text("arithmetic", output=number(output, 3), target=step.target, g=number(g, 3))
    terms = " + ".join(f"{number(back.scaled[i, j], 3)} × {toned(vector(K[j]), 'k')}" for j in keys).replace(
        "+ −", "− "
    )
    onward = lesson.text(
        "to-q",
        q=toned(vector(Q[i]), "q"),
        terms=f"({terms}) ÷ √2" if step.scale else terms,
        total=vector(back.q[i].round(2) + 0),
        divided=lesson.text("divided") if step.scale else "",
    )
    return [Text(typeset_table(lesson.lines("columns"), rows, caption), "scroll"), paragraphs(onward, "note")]


def one_step(lesson: Lesson) -> list[Shown]:
    tokens = lesson.text("sentence").split()
    row, word = lesson.choice("word", dict(enumerate(tokens)), len(tokens) - 1)
    target, targets = lesson.choice("target", {x: str(x) for x in TARGETS}, TARGETS[-1])
    (causal, mask), (scale, root) = lesson.switch("mask"), lesson.switch("scale")
    taken = lesson.read("taken", range(2), 0)
    take = Button(
        "taken", lesson.text("take-back" if taken else "take"), taken, 1, wraps=True, style="primary"
    )

    step = Step(row, target, causal, scale)
    now, back = step.after if taken else step.before, step.back
    title = lesson.text("after" if taken else "before", output=number(now.output.item(row)))
    bare = {"x_title": "", "y_title": "", "legend": False, "colour_key": False}
    style = {"limit": SOFT * magnitude(back.scaled, back.q, back.k), "write": number}
    of_scores = lesson.text("gradient-of", what=lesson.text("scaled"))
    plots = [
        lesson.weights(now.weights, tokens, title, now.allowed, marked=only_row(row, len(Q)), **bare),
        lesson.matrix(
            back.scaled, tokens, of_scores, columns=tokens, blocked=~now.allowed, legend=False, **style
        ),
        lesson.matrix(back.q, tokens, lesson.text("gradient-of", what="Q"), **style),
        lesson.matrix(back.k, tokens, lesson.text("gradient-of", what="K"), **style),
    ]
    outputs = {"before": number(step.before.output.item(row)), "after": number(step.after.output.item(row))}
    return [
        lesson.introduce("intro-step"),
        lesson.predict(2, "predict-step"),
        controls(word, targets, mask, root, take),
        lesson.plots(*plots, height=170),
        *arithmetic(lesson, step, tokens),
        lesson.answer(
            "answer-step" if back.scaled.any() else "answer-stuck", "in-a-model", rate=RATE, **outputs
        ),
        lesson.code(inspect.getsource(gradients)),
    ]


PARTS = (watch_it_train, one_step)
