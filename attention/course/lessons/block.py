"""Where attention sits: one sentence through a trained model of one block, up to its next word."""

import inspect
import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from attention import masks
from attention.base.arrays import Floats, Ids
from attention.base.text import number, percent
from attention.block import transformer_block
from attention.core import softmax
from attention.course.lessons.lesson import Lesson, controls, links, only_row
from attention.course.lessons.tiny.grammar import Grammar, grammar
from attention.course.lessons.tiny.model import Parameters
from attention.course.lessons.tiny.predictor import Prediction, predict, trained
from attention.render.blocks import Group, Shown, Text, table
from attention.render.charts import bars
from attention.render.heatmap import Heatmap
from attention.render.typeset import paragraphs
from attention.sentence.sentence import Sentence

BOXES = ("tokens", "embedding", "norm", "attention", "sum", "mlp", "next")
SWITCHES = ("attention", "residual", "mlp")
LISTED = 5  # how many words a chart lists
PALE = 3.0  # the limit of the colour scale, which every matrix shares


@dataclass(frozen=True, eq=False)
class Story:
    """The language's first sentence, up to the food that the model must predict."""

    language: Grammar
    p: Parameters
    ids: Ids

    @property
    def tokens(self) -> tuple[str, ...]:
        return self.language.spell(self.ids)

    @property
    def animal(self) -> int:
        """The position of the animal in the sentence."""
        return next(i for i, token in enumerate(self.tokens) if token in self.language.foods)

    def run(self, **switches: bool) -> Prediction:
        return predict(self.p, self.ids, **switches)

    def chances(self, **switches: bool) -> Floats:
        return softmax(self.run(**switches).scores[-1])

    def fitting(self, **switches: bool) -> str:
        """The chance that the model names one of the animal's foods, as a percentage."""
        foods = [self.language.words.index(x) for x in self.language.foods[self.tokens[self.animal]]]
        return percent(self.chances(**switches)[foods].sum())

    def blanks(self) -> dict[str, str]:
        animal = self.tokens[self.animal]
        food, other_food = self.language.foods[animal]
        sentence = " ".join(self.tokens[1:])
        return {"sentence": sentence, "last": self.tokens[-1], "animal": animal, "a": food, "b": other_food}


def story_of(lesson: Lesson) -> Story:
    language = grammar(lesson.t.lang)
    return Story(language, trained(lesson.t.lang), language.sentences[0, :-2])


def next_words(lesson: Lesson, story: Story, columns: Mapping[str, Floats]) -> str:
    """A chart of the words that are likeliest in any column."""
    likeliest = np.argsort(-np.max([*columns.values()], axis=0), kind="stable")[:LISTED]
    listed = sorted(likeliest, key=lambda i: [-round(x.item(i), 2) for x in columns.values()])
    rows = [(story.language.words[i], [(x[i], percent(x[i])) for x in columns.values()]) for i in listed]
    return bars(lesson.text("chances", count=len(story.language.words)), [x for x in columns if x], rows)


def follow_a_sentence(lesson: Lesson) -> list[Shown]:
    t, story = lesson.t, story_of(lesson)
    box, the_map = lesson.choice(
        "box", dict(zip(BOXES, lesson.lines("boxes"), strict=True)), "embedding", labelled=False
    )
    run, tokens, n = story.run(), story.tokens, len(story.ids)
    layer, allowed = run.block.layer, masks.causal(n)

    def matrix(values: Floats, title: str) -> Heatmap:
        return lesson.matrix(values, tokens, title, limit=PALE)

    x, middle, read = matrix(run.x, "X"), matrix(run.block.middle, "H"), lesson.text("read")
    looked_up = [matrix(story.p["token"][story.ids], lesson.text("token-vectors"))]
    looked_up.append(matrix(story.p["position"][:n], "+ " + lesson.text("position-vectors")))
    weights = lesson.weights(layer.heads.weights[0], tokens, t("stage.weights.name"), allowed)
    last = {"marked": only_row(n - 1, n), "mark_means": lesson.text("last-row")}
    plots = {
        "embedding": [*looked_up, matrix(run.x, "= X")],
        "norm": [x, matrix(run.block.normed, "norm(X)")],
        "attention": [weights, matrix(layer.output, read)],
        "sum": [x, matrix(layer.output, f"+ {read}"), matrix(run.block.middle, "= H")],
        "mlp": [middle, matrix(run.block.change, "+ MLP(norm(H))"), matrix(run.block.output, "= Y")],
        "next": [lesson.matrix(run.block.output, tokens, "Y", limit=PALE, **last)],
    }
    side = next_words(lesson, story, {"": story.chances()}) if box == "next" else ""
    ids = table([lesson.text("token"), *tokens], [[lesson.text("number"), *story.ids]])

    q, k, v = (vectors[0].round(4) + 0.0 for vectors in (layer.q, layer.k, layer.v))
    head = Sentence(tokens, q, k, v, source={t.lang: t("learn.tiny_source")})
    sizes = {"count": len(story.language.words), "d": run.x.shape[1], "hidden": story.p["up"].shape[1]}
    weight = percent(layer.heads.weights[0, -1, story.animal])
    return [
        lesson.introduce(**story.blanks()),
        lesson.predict(2, **story.blanks()),
        controls(the_map),
        paragraphs(lesson.text(f"about-{box}", **sizes)),
        lesson.plots(*plots[box], side=side, height=250) if box in plots else ids,
        lesson.answer("answer", weight=weight, fitting=story.fitting(), **story.blanks()),
        links(lesson.explore(head, lesson.text("board"), mask="causal", row=n - 1)),
    ]


def take_a_part_away(lesson: Lesson) -> list[Shown]:
    story = story_of(lesson)
    values, switches = zip(*map(lesson.switch, SWITCHES), strict=True)
    on = dict(zip(SWITCHES, values, strict=True))
    columns = {lesson.text("whole"): story.chances(), lesson.text("switched"): story.chances(**on)}
    now = "now" if story.run(**on).block.output.any() else "nothing"
    without = {name: story.fitting(**{name: False}) for name in SWITCHES}
    return [
        lesson.predict(2, "predict-parts", **story.blanks()),
        controls(*switches),
        Text(next_words(lesson, story, columns)),
        paragraphs(lesson.text(now, fitting=story.fitting(**on), **story.blanks())),
        lesson.answer("answer-parts", whole=story.fitting(), **without),
        lesson.code(inspect.getsource(transformer_block)),
    ]


def change_a_word(lesson: Lesson) -> list[Shown]:
    before = story_of(lesson)
    index, choice = lesson.choice("animal", dict(list(enumerate(before.language.foods))[1:]))
    attention, switch = lesson.switch("attention")
    ids = before.ids.copy()
    ids[before.animal] = before.language.words.index(choice.options[index])
    after = Story(before.language, before.p, ids)

    moves = after.run(attention=attention).block.output - before.run(attention=attention).block.output
    later = np.abs(moves[before.animal + 1 :]).max()
    columns = {x.tokens[x.animal]: x.chances(attention=attention) for x in (before, after)}
    plot = lesson.matrix(moves, after.tokens, lesson.text("moves"), limit=PALE)
    return [
        lesson.predict(1, "predict-word", **before.blanks()),
        controls(choice, switch),
        lesson.plots(plot, side=next_words(lesson, before, columns), height=250),
        lesson.answer(
            "moved" if later else "still",
            "answer-word",
            later=number(later),
            fitting=after.fitting(attention=attention),
            **after.blanks(),
        ),
    ]


def temperature(lesson: Lesson) -> list[Shown]:
    story = story_of(lesson)
    run = story.run()
    d = run.x.shape[1]
    stops = {x: float(x) for x in ("0.1", "0.25", "0.5", "1", "2")} | {"root": math.sqrt(d), "5": 5, "10": 10}
    names = {stop: stop for stop in stops} | {"root": f"√{d} ≈ {number(math.sqrt(d))}"}
    stop, slider = lesson.choice("temperature", names, "1", style="slider")

    chances = softmax(run.scores[-1] / stops[stop])
    row = softmax(run.block.layer.heads.scores[0, -1] / stops[stop])
    keys = [(token, [(x, percent(x))]) for token, x in zip(story.tokens, row, strict=True)]
    charts = next_words(lesson, story, {"": chances}), bars(lesson.text("row", **story.blanks()), [], keys)
    tops = {name: percent(softmax(run.scores[-1] / x).max()) for name, x in (("cool", 1), ("hot", 10))}
    return [
        lesson.predict(0, "predict-temperature"),
        controls(slider),
        Group([Text(chart) for chart in charts], "columns", "charts"),
        lesson.answer("answer-temperature", d=d, **tops),
    ]


PARTS = (follow_a_sentence, take_a_part_away, change_a_word, temperature)
