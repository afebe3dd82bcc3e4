"""Training beside inference: all rows at once, or one at a time with a KV cache."""

from dataclasses import dataclass, replace

import numpy as np

from attention import masks
from attention.base.arrays import Floats
from attention.base.text import number, percent, table
from attention.core import attend, softmax
from attention.course.lessons.lesson import Lesson, controls, links, only_row, typeset_table
from attention.course.lessons.tiny.grammar import END, START, Grammar
from attention.course.lessons.tiny.model import Parameters, forward
from attention.course.lessons.tiny.training import learned_sentence, shared_pair
from attention.render.blocks import Button, Shown, plain, prose
from attention.render.heatmap import mask_heatmap
from attention.render.typeset import toned
from attention.sentence.examples import examples
from attention.sentence.settings import Settings

EXAMPLE = "wo-ai-ni"
STORIES = 8  # how many different sentences the student can ask for


@dataclass(frozen=True, eq=False)
class CachedStep:
    ids: list[int]  # the input so far
    keys: Floats  # (len(ids), d)  the cache
    values: Floats
    row: Floats  # (len(ids),)  the only weights that this step computes
    chosen: int
    probability: float


def generate_steps(p: Parameters, language: Grammar, seed: int = 0) -> list[CachedStep]:
    rng = np.random.default_rng(seed)
    ids, steps = [language.words.index(START)], []
    keys = values = np.empty((0, len(p["k"])))
    for position in p["position"]:
        x = (p["token"][ids[-1]] + position)[None]  # (1, d)  only the newest token
        keys, values = np.r_[keys, x @ p["k"]], np.r_[values, x @ p["v"]]
        trace = attend(x @ p["q"], keys, values)  # no mask: the future is not in the cache
        probabilities = softmax((x + trace.output) @ p["out"])[0]  # (words,)
        chosen = int(rng.choice(len(probabilities), p=probabilities))
        steps.append(CachedStep(ids, keys, values, trace.weights[0], chosen, float(probabilities[chosen])))
        if language.words[chosen] == END:
            break
        ids = [*ids, chosen]
    return steps


def stacked_rows(steps: list[CachedStep]) -> Floats:
    return np.array([np.pad(step.row, (0, len(steps) - len(step.row))) for step in steps])


def parallel_rows(p: Parameters, steps: list[CachedStep]) -> Floats:
    return forward(p, np.array(steps[-1].ids), causal=True).trace.weights


def all_at_once(lesson: Lesson) -> list[Shown]:
    t, tokens = lesson.t, examples()[EXAMPLE].tokens
    targets, n = (*tokens[1:], END), len(tokens)
    names = {"causal": t("learn.with"), "none": t("learn.without")}
    mask, choice = lesson.choice("mask", names, label=t("switch.mask"), labelled=False)
    allowed = Settings(mask).allowed(n, [False] * n)
    answers = np.eye(n, k=1, dtype=bool)  # position i must predict the token at i + 1

    rows = [
        [
            f"{i} · {tokens[i]}",
            " ".join(np.compress(allowed[i], tokens)),
            targets[i],
            t("learn.yes" if (allowed & answers)[i].any() else "learn.no"),
        ]
        for i in range(n)
    ]
    side = table([lesson.text(column) for column in ("position", "sees", "target", "in-view")], rows)
    plot = replace(mask_heatmap(allowed, tokens, tokens, t), marked=answers, mark_means=lesson.text("target"))
    return [
        lesson.predict(1, inputs=" ".join(tokens), targets=" ".join(targets)),
        controls(choice),
        lesson.plots(plot, side=side, height=290),
        lesson.answer("answer", n=n, masked=(masks.causal(n) & answers).sum(), unmasked=answers.sum()),
        links(lesson.explore({"example": EXAMPLE}, mask=mask, stage="mask", form="ones")),
    ]


def one_at_a_time(lesson: Lesson) -> list[Shown]:
    t, pair = lesson.t, shared_pair(lesson.visit)
    p, spell = pair.masked.parameters, pair.grammar.spell
    story, another = lesson.another("story", STORIES, resets=["step"])
    whole = generate_steps(p, pair.grammar, story)
    total = len(whole)
    step = min(lesson.read("step", range(len(p["position"])), 0), total - 1)  # a sentence may end early
    onward = Button("step", lesson.text("next"), step, total - 1, style="primary", enabled=step < total - 1)
    now, n = whole[step], step + 1
    tokens, everything = spell(now.ids), spell(whole[-1].ids)
    drawn = {"word": pair.grammar.words[now.chosen], "chance": percent(now.probability)}

    stepwise, parallel = stacked_rows(whole)[:n], parallel_rows(p, whole)
    # The first steps have too few rows for an axis title, and a legend would call the unwritten words
    # blocked.
    unfinished = {"columns": [*tokens, *["…"] * (total - n)], "y_title": "", "legend": False}
    left = lesson.weights(stepwise, tokens, lesson.text("stepwise"), masks.causal(total)[:n], **unfinished)
    marks = {"marked": only_row(step, total), "mark_means": lesson.text("same-row")}
    right = lesson.weights(parallel, everything, lesson.text("parallel"), masks.causal(total), **marks)
    cache = [
        [token, *(toned(f"[{number(x[0])} {number(x[1])} …]", tone) for x, tone in ((k, "k"), (v, "v")))]
        for token, k, v in zip(tokens, now.keys, now.values, strict=True)
    ]
    gap = number(np.abs(stepwise - parallel[:n]).max(), 12)  # later decimals differ from machine to machine
    return [
        lesson.predict(0, "predict-cache", lesson=t("lesson.why-mask.title")),
        controls(onward, another, plain(lesson.text("drew", so_far=" ".join(tokens), **drawn))),
        lesson.plots(
            left, right, side=typeset_table(["", "K", "V"], cache, lesson.text("cache", n=n)), height=290
        ),
        prose(f"{lesson.text('gap')} **{gap}**", "note"),
        lesson.answer("answer-cache", total=total, cached=total, uncached=total * (total + 1) // 2),
        links(lesson.explore(learned_sentence(pair, p, now.ids, t), mask="causal", row=step)),
    ]


PARTS = (all_at_once, one_at_a_time)
