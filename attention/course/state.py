"""A page's state: all that a visitor has entered there, as named texts. Their browser keeps it."""

import base64
from dataclasses import replace

from attention.base.errors import InputError, excerpt
from attention.base.i18n import LANGUAGES, Translator
from attention.parsing.box import Box, read_box, uploaded_text
from attention.parsing.cells import Options
from attention.sentence.settings import CHOICES, View, spell

State = dict[str, str]


def under(state: State, prefix: str) -> State:
    """The texts whose names begin with `prefix`, named by the rest."""
    return {name.removeprefix(prefix): text for name, text in state.items() if name.startswith(prefix)}


def forget(state: State, *names: str) -> None:
    """Drop these names, and those that continue one of them after a dot."""
    for name in [x for x in state if f"{x}.".startswith(tuple(f"{name}." for name in names))]:
        del state[name]


def refuse(state: State, name: str, error: InputError) -> None:
    """Store why a step was refused.

    It is kept in every language, since its cause may be gone by the time it is shown.
    """
    state |= {f"refused.{name}.{lang}": error.message(Translator(lang)) for lang in LANGUAGES}


def refusal(state: State, name: str, t: Translator) -> str:
    return state.get(f"refused.{name}.{t.lang}", "")


def file_in(upload: str) -> tuple[str, bytes]:
    """Split an upload, which is the file's name, a line break, and the bytes in base64."""
    name, _, data = upload.rpartition("\n")
    try:
        return name, base64.b64decode(data)
    except ValueError:
        raise InputError("bad_request") from None


def files_in(upload: str) -> list[tuple[str, bytes]]:
    """Of an upload of several files, which has two lines for each."""
    lines = upload.split("\n")
    return [file_in("\n".join(lines[i : i + 2])) for i in range(0, len(lines), 2)]


def box_in(state: State, name: str, options: Options) -> Box:
    """The matrix that was pasted under `name`."""
    text = state.get(name, "")
    if not text.strip() and f"{name}.file" not in state:
        return Box()
    return read_box(text, replace(options, decimal_comma=state.get(f"{name}.comma") == "1"))


def fill_box(state: State, name: str, step: str, value: str, options: Options) -> bool:
    """Apply a step to the box `name`: new text, an .upload or its .comma switch.

    Returns False if a file is refused.
    """
    forget(state, f"refused.{name}")
    if step == f"{name}.comma":
        state[step] = value
        return True
    filled = {name: value}
    if step == f"{name}.upload":
        try:
            file, data = file_in(value)
            filled = {name: uploaded_text(file, data, options), f"{name}.file": excerpt(file)}
        except InputError as error:
            refuse(state, name, error)
            return False
    forget(state, name)  # the choice about commas applied to the old text only
    state |= filled
    return True


def keep_view(state: State, view: View, base: View) -> None:
    """Store in a page's state the settings of `view` that differ from `base`."""
    forget(state, *CHOICES)
    state |= {name: spell(x) for name, x in vars(view).items() if x != getattr(base, name)}
