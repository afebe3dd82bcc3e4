"""Why a mask: a later token moves earlier outputs, and a model that can see the answer copies it."""

import numpy as np

from attention.base.arrays import Floats
from attention.base.text import number, percent, table
from attention.course.lessons.lesson import Lesson, controls, links
from attention.course.lessons.tiny.training import SAMPLES, SEEDS, learned_sentence, shared_pair
from attention.render.blocks import Shown, Text
from attention.render.charts import line_chart
from attention.render.heatmap import sentence_heatmap
from attention.sentence.links import typed_origin
from attention.sentence.sentence import Sentence
from attention.sentence.settings import Settings
from attention.sentence.typed import Typed

MASKS = {"without": Settings("none"), "with": Settings("causal")}


def output_moves(before: Sentence, after: Sentence) -> dict[str, Floats]:
    """How far each token's output moves between two sentences of one length, without and with the mask."""
    changes = {name: mask.run(after).output - mask.run(before).output for name, mask in MASKS.items()}
    return {name: np.linalg.norm(change, axis=1) for name, change in changes.items()}


def change_a_word(lesson: Lesson) -> list[Shown]:
    t, (start, *endings) = lesson.t, lesson.lines("sentence")
    chosen, choice = lesson.choice(
        "ending", dict(enumerate(endings)), label=lesson.text("change", start=start)
    )
    typed = [Typed(f"{start} {ending}", "untrained") for ending in endings]
    first, now = typed[0].sentence(), typed[chosen].sentence()

    plots = [sentence_heatmap(now, mask.run(now), t, t(f"learn.{name}")) for name, mask in MASKS.items()]
    moves = zip(now.tokens, *output_moves(first, now).values(), strict=True)
    rows = [[token, *(number(x) if x else "0" for x in both)] for token, *both in moves]
    side = table(["", t("learn.without"), t("learn.with")], rows, lesson.text("moved"))

    other = chosen or 1  # before the student has changed anything, answer for the first change on offer
    counts = {name: np.count_nonzero(x) for name, x in output_moves(first, typed[other].sentence()).items()}
    return [
        lesson.introduce("picture"),
        lesson.predict(2),
        controls(choice),
        lesson.plots(*plots, side=side, height=250),
        lesson.note("untrained"),
        lesson.answer("answer", old=endings[0], new=endings[other], n=len(now.tokens), **counts),
        links(lesson.explore(typed_origin(typed[chosen]), compare="mask")),
    ]


def train_two_models(lesson: Lesson) -> list[Shown]:
    seed, again = lesson.another("seed", SEEDS)
    t, pair = lesson.t, shared_pair(lesson.visit, seed)
    language = pair.grammar
    ids = language.sentences[len(language.sentences) // 3, :-1].tolist()

    def written(sentence: list[int]) -> str:
        return f"{'✓' if language.allows(sentence) else '✗'} {' '.join(language.spell(sentence[1:]))}"

    curves, plots, rows, ways_out, numbers = {}, [], [], [], {}
    for name, model in (("without", pair.unmasked), ("with", pair.masked)):
        title, sentence = t(f"learn.{name}"), learned_sentence(pair, model.parameters, ids, t)
        curves[title] = model.losses
        plots.append(sentence_heatmap(sentence, MASKS[name].run(sentence), t, title))
        rows.append([title, *map(written, model.generated[:3])])
        ways_out.append(lesson.explore_one(title, sentence, mask=MASKS[name].mask))
        numbers[f"{name}_in_view"] = number(model.loss_in_view)
        numbers[f"{name}_prefix"] = number(model.loss_from_prefix)
        numbers[f"{name}_next"] = percent(model.weight_on_next)
        numbers[f"{name}_good"] = percent(model.grammatical)

    steps, floor = range(1, len(pair.masked.losses) + 1), (lesson.text("floor"), language.entropy)
    chart = line_chart(lesson.text("loss"), lesson.text("step"), steps, curves, floor=floor)
    outcome = "cheated" if pair.cheated else "did-not-cheat"
    return [
        lesson.predict(1, "predict-training"),
        controls(again),
        lesson.plots(chart, *plots, height=250),
        Text(table([], rows, lesson.text("generated")), "scroll"),
        lesson.answer(outcome, "masked", floor=number(language.entropy), samples=SAMPLES, **numbers),
        links(*ways_out),
    ]


PARTS = (change_a_word, train_two_models)
