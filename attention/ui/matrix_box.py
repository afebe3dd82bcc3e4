"""A place to paste or upload one matrix, which echoes what it read."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import streamlit as st

from attention import limits
from attention.errors import InputError
from attention.inputs.cells import Options
from attention.inputs.matrices import decode, has_other_reading, read_matrix
from attention.inputs.tables import Reading
from attention.text import label, table
from attention.ui.state import translator
from attention.ui.widgets import bound, html_table, notice, problem

VECTORS = Options(largest=(limits.TOKENS, limits.WIDTH))
ANSWER = Options(answer=True, largest=(limits.TOKENS, limits.TOKENS))
ECHO_ROWS, ECHO_COLUMNS = 6, 5


@dataclass
class Box:
    """What was typed or uploaded, kept whether or not it could be read."""

    options: Options = VECTORS
    text: str = ""
    file: bytes | None = None  # wins over the text, until the text is changed
    decimal_comma: bool = False
    reading: Reading | None = None
    error: InputError | None = None
    ambiguous: bool = False

    def read(self) -> None:
        self.reading, self.error, self.ambiguous = None, None, False
        try:
            text = self.text if self.file is None else decode(self.file)
            if text.strip() or self.file is not None:
                self.ambiguous = has_other_reading(text, self.options)
                options = replace(self.options, decimal_comma=self.decimal_comma)
                self.reading = read_matrix(text, options)
        except InputError as error:
            self.error = error.with_traceback(None)


def matrix_box(
    name: str,
    key: str,
    box: Box,
    after: Callable[[], None] = lambda: None,
    *,
    placeholder: str = "",
    upload: bool = True,
    echo: bool = True,
) -> None:
    t = translator()

    def update(**changes: object) -> None:
        vars(box).update({"decimal_comma": False} | changes)  # a new text is a new question
        box.read()
        after()

    def uploaded() -> None:
        file = st.session_state[f"{key}_file"]
        update(file=file.getvalue() if file else None)

    bound(
        st.text_area, name, key, box.text, lambda text: update(text=text, file=None), placeholder=placeholder
    )
    if upload:
        st.file_uploader(
            t("paste.upload", name=name), key=f"{key}_file", on_change=uploaded, label_visibility="collapsed"
        )
    with st.container():
        if box.ambiguous:
            if not box.decimal_comma:
                notice(t("paste.ambiguous"), "warning")
            bound(
                st.checkbox,
                t("paste.decimal"),
                f"{key}_comma",
                box.decimal_comma,
                lambda on: update(decimal_comma=on),
            )
        if box.error:
            problem(box.error)
        elif box.reading and echo:
            _echo(box.reading)


def _echo(reading: Reading) -> None:
    t = translator()
    rows, columns = reading.values.shape
    more = ["…"] * (columns > ECHO_COLUMNS)
    body = [
        [label(reading.labels[i]) if reading.labels else str(i), *(f"{x:.6g}" for x in row), *more]
        for i, row in enumerate(reading.values[:ECHO_ROWS, :ECHO_COLUMNS])
    ]
    header = ["", *map(str, range(min(columns, ECHO_COLUMNS))), *more]
    html_table(
        table(header, body + [["…"]] * (rows > ECHO_ROWS), t("paste.read", rows=rows, columns=columns))
    )
    if reading.skipped:
        st.text(t("paste.skipped", lines=" / ".join(reading.skipped[:5])))
