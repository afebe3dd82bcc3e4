"""Record real heads into sentences/, for visitors who have not downloaded the models.

Run `python -m attention.pretrained.record`.
"""

from dataclasses import dataclass, replace

import numpy as np

from attention.base.arrays import Floats
from attention.base.i18n import LANGUAGES, Translator, in_every_language
from attention.pretrained.checkpoint import load
from attention.pretrained.offered import GPT2, MULTILINGUAL, PARAPHRASE
from attention.pretrained.ranking import best_heads
from attention.pretrained.run import Run
from attention.sentence.examples import FOLDERS
from attention.sentence.file import write_sentence
from attention.sentence.settings import View

DECIMALS = 3
MAKERS = {GPT2: "Hugging Face", MULTILINGUAL: "Google", PARAPHRASE: "Sentence Transformers"}


@dataclass(frozen=True)
class Recording:
    model: str
    text: str
    pronoun: str
    noun: str
    work: str = ""  # where the sentence is from
    twin: str = ""  # the recording whose other last word makes the pronoun mean another noun


OWN = in_every_language("models.sentence")
ANIMAL = "The animal didn't cross the street because it was too"
LAW = "The Law will never be perfect, but its application should be just"
BLOG = "Uszkoreit, “Transformer: A Novel Neural Network Architecture for Language Understanding” (2017)"
PAPER = "Vaswani et al., “Attention Is All You Need” (2017)"
RECORDINGS = {
    "real-en": Recording(GPT2, OWN["en"], "it", "animal"),
    "real-id": Recording(MULTILINGUAL, OWN["id"], "dia", "Bud"),
    "real-zh": Recording(MULTILINGUAL, OWN["zh"], "它", "猫"),
    "too-tired": Recording(MULTILINGUAL, f"{ANIMAL} tired", "it", "animal", BLOG, twin="too-wide"),
    "too-wide": Recording(MULTILINGUAL, f"{ANIMAL} wide", "it", "street", BLOG, twin="too-tired"),
    "the-law": Recording(PARAPHRASE, LAW, "its", "Law", PAPER),
}


def recording(name: str) -> str:
    """As a sentence file, the head that links the pronoun to its noun most strongly.

    Twins share a head: the one whose weaker link is the strongest.
    """
    wanted = RECORDINGS[name]
    twin = RECORDINGS[wanted.twin or name]
    model = load(wanted.model)
    run = model.run(wanted.text)
    scores, twin_scores = _link(run, wanted), _link(model.run(twin.text), twin)
    [(layer, head)] = best_heads(np.minimum(scores, twin_scores), 1)

    words = {"model": wanted.model, "makers": MAKERS[wanted.model], "decimals": DECIMALS}
    words |= {"layer": layer, "head": head, "heads": scores.size}
    words |= {"text": wanted.text, "pronoun": wanted.pronoun, "noun": wanted.noun}
    words |= {"other_end": twin.text.split()[-1], "other_noun": twin.noun}
    parts = ("title", "source", "contrast" if wanted.twin else "notice")
    title, source, notice = (in_every_language(f"recorded.{part}", **words) for part in parts)
    if wanted.work:
        source = {x: Translator(x)("recorded.famous", source=source[x], work=wanted.work) for x in LANGUAGES}

    sentence = run.head(layer, head)
    q, k, v = (np.round(x, DECIMALS) + 0.0 for x in (sentence.q, sentence.k, sentence.v))
    sentence = replace(sentence, q=q, k=k, v=v, title=title, source=source, notice=notice)
    return write_sentence(sentence, View(mask=model.trained_with.mask, row=_place(run, wanted.pronoun)))


def _link(run: Run, wanted: Recording) -> Floats:
    """Each head's weight from the pronoun on its noun: (layers, heads)."""
    return run.weights[:, :, _place(run, wanted.pronoun), _place(run, wanted.noun)]


def _place(run: Run, word: str) -> int:
    return [token.strip() for token in run.tokens].index(word)


if __name__ == "__main__":
    for example in RECORDINGS:
        (FOLDERS[-1] / f"{example}.json").write_text(recording(example), "utf-8", newline="\n")
