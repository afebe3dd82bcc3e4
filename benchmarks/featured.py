"""Choose a head for each habit on one set of sentences, and score it on a fresh set.

A try is one row of the heatmap. It is a hit if the row's largest weight is on a right key. Every key
competes, special tokens and the row's own token too, so a hit is what a visitor would see.

- pronoun, object, related: one try a sentence. The row is the first token of the word in braces, and the
  right keys are the other tokens that cover any of the word in brackets.
- previous: every row of every sentence, where neither that token nor the one before is special. The right
  key is the token before.

Some heads send every row to a sentence's main word, and hit by that alone. So in choosing, a try counts as
its hit less the share of the other rows, special ones and right keys aside, that look most at a right key
too. The head with the highest sum over all three languages is chosen.
"""

import re
import tomllib
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from attention.base.arrays import Floats, Mask
from attention.base.i18n import LANGUAGES
from attention.pretrained.featured import FeaturedHead
from attention.pretrained.model import Model
from attention.pretrained.offered import PARAPHRASE, shared_model
from attention.pretrained.ranking import best_heads
from attention.pretrained.run import Head, Run

SENTENCES = tomllib.loads(Path(__file__).with_name("featured_sentences.toml").read_text("utf-8"))
HABITS = ("pronoun", "object", "related", "previous")
MARKS = re.compile(r"[][{}]")


@dataclass(frozen=True)
class Try:
    hit: Mask  # (layers, heads)
    others: Floats  # (layers, heads)  the share of the other rows that look there too


Tries = dict[tuple[str, str], list[Try]]  # by habit and language


def covering(model: Model, marked: str, marks: str) -> list[int]:
    """The tokens that cover any of the word between two marks. A lone space covers nothing."""
    text = MARKS.sub("", marked)
    start, end = (len(MARKS.sub("", marked[: marked.index(mark)])) for mark in marks)
    encoding = model.vocabulary.tokenizer.encode(text)
    tokens = model.vocabulary.labels(encoding.ids)
    overlapping = (i for i, (first, last) in enumerate(encoding.offsets) if first < end and last > start)
    return [i for i in overlapping if tokens[i].strip()]


def attempt(run: Run, row: int, keys: list[int]) -> Try:
    on_key = np.isin(run.weights.argmax(axis=-1), keys)  # (layers, heads, T)
    others = [i for i in range(len(run.ids)) if i not in (row, *keys) and not run.special[i]]
    return Try(on_key[:, :, row], on_key[:, :, others].mean(axis=-1))


def tries(model: Model, which: str) -> Tries:
    found: Tries = defaultdict(list)
    for habit, by_language in SENTENCES[which].items():
        for lang, sentences in by_language.items():
            for marked in sentences:
                run, row = model.run(MARKS.sub("", marked)), covering(model, marked, "{}")[0]
                keys = [key for key in covering(model, marked, "[]") if key != row]
                found[habit, lang].append(attempt(run, row, keys))
                rows = [i for i in range(1, len(run.ids)) if not run.special[i - 1 : i + 1].any()]
                found["previous", lang] += [attempt(run, i, [i - 1]) for i in rows]
    return found


def scored(habit: str, head: Head, found: Tries) -> FeaturedHead:
    hits = {lang: [bool(one.hit[head]) for one in found[habit, lang]] for lang in LANGUAGES}
    return FeaturedHead(habit, head, {lang: (sum(each), len(each)) for lang, each in hits.items()})


def measure() -> Iterator[tuple[FeaturedHead, FeaturedHead]]:
    """Each habit's head, with its scores on the set that chose it and on the fresh one."""
    model = shared_model(PARAPHRASE)
    choice, fresh = tries(model, "choice"), tries(model, "fresh")
    for habit in HABITS:
        merits = [one.hit - one.others for lang in LANGUAGES for one in choice[habit, lang]]
        [head] = best_heads(np.sum(merits, axis=0), 1)
        yield scored(habit, head, choice), scored(habit, head, fresh)


if __name__ == "__main__":
    for before, after in measure():
        print(f"{after}: {after.hits} of {after.tries}; when chosen, {before.hits} of {before.tries}")
