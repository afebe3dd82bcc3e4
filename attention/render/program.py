"""The table on screen, or the two of a comparison, as a program that prints it."""

from dataclasses import asdict

from attention.base.i18n import Translator
from attention.base.text import render
from attention.render.payload import sides
from attention.sentence.sentence import Sentence
from attention.sentence.settings import PROJECTIONS, Settings, View

LIBRARIES = {"numpy": "NumPy", "torch": "PyTorch", "tensorflow": "TensorFlow"}


def program(library: str, sentence: Sentence, view: View, t: Translator) -> str:
    """A script that needs only that library. Tokens appear in it as string literals, and nowhere else."""
    infinity = 'float("-inf")' if library == "torch" else "-np.inf"

    def side(settings: Settings) -> dict[str, object]:
        return {
            **asdict(settings),
            "formula": settings.mask != "none" and settings.formula,
            "fill": {"-inf": infinity, "0": "0.0"}.get(settings.fill, settings.fill),
            # With the answers hidden, a missing guard would reveal that no row is empty.
            "guards_empty_rows": view.hide or not settings.run(sentence).weights.any(axis=-1).all(),
        }

    return render(
        f"{library}.py.jinja",
        t=t,
        sentence=sentence,
        sides=[side(settings) for settings in sides(view)],
        matrices={name.upper(): values.tolist() for name, values in sentence.matrices.items()},
        is_pad=list(sentence.is_pad) if view.pad and any(sentence.is_pad) else None,
        printed={"scale": "scaled", "mask": view.form, PROJECTIONS: "Q, K, V, sep='\\n'"}.get(
            view.stage, view.stage
        ),
    )
