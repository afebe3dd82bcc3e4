"""The table on screen as a program that prints it."""

from attention.i18n import Translator
from attention.sentence import Sentence
from attention.settings import View
from attention.text import render

LIBRARIES = {"numpy": "NumPy", "torch": "PyTorch", "tensorflow": "TensorFlow"}


def program(library: str, sentence: Sentence, view: View, t: Translator) -> str:
    """A script that needs only that library. Tokens appear in it as string literals, and nowhere else."""
    printed = {"scale": "scaled", "mask": view.form}.get(view.stage, view.stage)
    infinity = 'float("-inf")' if library == "torch" else "-np.inf"
    return render(
        f"{library}.py.jinja",
        t=t,
        sentence=sentence,
        view=view,
        matrices={name.upper(): getattr(sentence, name).tolist() for name in "qkv"},
        is_pad=list(sentence.is_pad) if view.pad and any(sentence.is_pad) else None,
        has_empty_row=not view.run(sentence).weights.any(axis=-1).all(),
        fill={"-inf": infinity, "0": "0.0"}.get(view.fill, view.fill),
        printed=printed,
    )
