"""Your own input: type a sentence, edit the numbers, paste matrices or open a file."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import streamlit as st

from attention import limits
from attention.board.desk import Desk
from attention.errors import InputError
from attention.inputs import heads
from attention.inputs.files import read_sentence
from attention.inputs.heads import Typed
from attention.inputs.own import assemble, keeps_tokens, with_numbers
from attention.links import data_origin, typed_origin
from attention.sentence import Sentence
from attention.settings import own_view
from attention.text import label, render
from attention.ui.matrix_box import Box, matrix_box
from attention.ui.state import translator
from attention.ui.widgets import bound, menu, problem, segments

MODES = ("type", "grid", "paste", "file")


@dataclass
class Draft:
    """Everything typed into the editor, good or not. The desk holds only the last good sentence."""

    open: bool = False
    mode: str = "type"
    typed: Typed = field(default_factory=lambda: Typed(""))
    tokens: str | None = None  # None: those on screen
    query_tokens: str = ""
    boxes: Mapping[str, Box] = field(default_factory=lambda: {name: Box() for name in "qkv"})
    grid: Sentence | None = None  # what the grids started from; their edits are relative to it
    grid_result: Sentence | None = None
    grids_made: int = 0
    kept: tuple[Sentence, Mapping[str, str]] | None = None  # the last own input, to bring back
    error: InputError | None = None


def editor(desk: Desk, draft: Draft) -> None:
    t = translator()

    def switch(mode: str) -> None:
        draft.mode, draft.error, draft.grid_result = mode, None, None

    with st.container(border=True, key="editor"):
        modes = {mode: t(f"own.{mode}") for mode in MODES}
        segments(t("own.entry"), "mode", modes, draft.mode, switch, label_visibility="collapsed")
        with st.container():
            if draft.error:
                problem(draft.error)
        with st.container(gap="xsmall"):
            {"type": _type, "grid": _grid, "paste": _paste, "file": _file}[draft.mode](desk, draft)


def _attempt(
    desk: Desk, draft: Draft, make: Callable[[], Sentence], origin: Mapping[str, str] | None = None
) -> None:
    try:
        sentence = make()
    except InputError as error:
        draft.error = error.with_traceback(None)
        return
    draft.error = None
    if sentence is not desk.sentence:
        draft.kept = sentence, origin or data_origin(sentence)
        desk.show(*draft.kept)


def _type(desk: Desk, draft: Draft) -> None:
    t, typed = translator(), draft.typed

    def sets(name: str) -> Callable[[Any], None]:
        def change(value: Any) -> None:
            draft.typed = replace(draft.typed, **{name: value})
            if name != "text" and not draft.typed.text:  # try the head on the tokens already on screen
                draft.typed = replace(draft.typed, text=" ".join(desk.sentence.tokens))
            _attempt(desk, draft, draft.typed.sentence, typed_origin(draft.typed))

        return change

    with st.container(horizontal=True, vertical_alignment="bottom"):
        bound(st.text_input, t("own.text"), "text", typed.text, sets("text"), placeholder=t("own.text_hint"))
        names = {head: t(f"head.{head}.name") for head in heads.HEADS}
        menu(t("own.head"), "head", names, typed.vectors, sets("vectors"), width=220)
        if typed.vectors == "untrained":
            for name, words, values in (("d", "d", heads.WIDTHS), ("seed", t("own.seed"), heads.SEEDS)):
                limit = {"min_value": values[0], "max_value": values[-1], "width": 130}
                bound(st.number_input, words, name, getattr(typed, name), sets(name), **limit)
    if "text" in desk.origin:
        tokens = [label(token) for token in desk.sentence.tokens]
        st.html(render("tokens.html", tokens=tokens, about=t("own.tokens", count=len(tokens))))


def _grid(desk: Desk, draft: Draft) -> None:
    import pandas as pd  # only here, so that the first screen does not wait for it

    t = translator()
    keys = {name: f"grid_{name}_{draft.grids_made}" for name in "qkv"}
    if draft.grid is None or draft.grid_result is not desk.sentence or keys["q"] not in st.session_state:
        draft.grid = draft.grid_result = desk.sentence
        draft.grids_made += 1
        keys = {name: f"grid_{name}_{draft.grids_made}" for name in "qkv"}
    start = draft.grid

    def edited() -> Sentence:
        matrices = {name: getattr(start, name).copy() for name in "qkv"}
        for name, matrix in matrices.items():
            for i, cells in st.session_state[keys[name]]["edited_rows"].items():
                for j, value in cells.items():
                    if value is None:
                        raise InputError("grid_empty", name=name.upper(), row=i, column=j)
                    matrix[int(i), int(j)] = value
        return with_numbers(
            start, start.tokens, matrices["q"], matrices["k"], matrices["v"], start.query_tokens
        )

    def apply() -> None:
        _attempt(desk, draft, edited)
        draft.grid_result = desk.sentence

    st.caption(t("own.grid_about"))
    for column, name in zip(st.columns(3), "qkv", strict=True):
        matrix, tokens = getattr(start, name), start.queries if name == "q" else start.tokens
        frame = pd.DataFrame(matrix, columns=[str(j) for j in range(matrix.shape[1])])
        frame.insert(0, "token", [label(token) for token in tokens])
        column.data_editor(
            frame,
            key=keys[name],
            on_change=apply,
            hide_index=True,
            disabled=["token"],
            column_config={"token": name.upper()},
            height=min(len(frame), 7) * 30 + 38,
            row_height=30,
            alt=t(f"vectors.{name}"),
        )


def _paste(desk: Desk, draft: Draft) -> None:
    t = translator()

    def apply() -> None:
        draft.error = None
        if not any(box.error for box in draft.boxes.values()):
            pasted = {name: box.reading for name, box in draft.boxes.items() if box.reading}
            current = " ".join(desk.sentence.tokens) if keeps_tokens(desk.sentence, pasted) else ""
            queries = draft.query_tokens or (
                "" if "q" in pasted else " ".join(desk.sentence.query_tokens or ())
            )
            _attempt(desk, draft, lambda: assemble(desk.sentence, pasted, draft.tokens or current, queries))

    def sets(name: str) -> Callable[[str], None]:
        def change(text: str) -> None:
            setattr(draft, name, text)
            apply()

        return change

    st.caption(t("paste.about"))
    keys, queries = st.columns([2, 1])
    with keys:
        bound(
            st.text_input,
            t("paste.tokens"),
            "tokens",
            draft.tokens or "",
            sets("tokens"),
            placeholder=t("paste.tokens_hint"),
        )
    with queries:
        bound(st.text_input, t("paste.queries"), "query_tokens", draft.query_tokens, sets("query_tokens"))
    for column, (name, box) in zip(st.columns(3), draft.boxes.items(), strict=True):
        rows, width = getattr(desk.sentence, name).shape
        with column:
            matrix_box(
                name.upper(),
                f"paste_{name}",
                box,
                apply,
                placeholder=t("paste.keeps", rows=rows, columns=width),
            )


def _file(desk: Desk, draft: Draft) -> None:
    def load() -> None:
        draft.error = None
        if file := st.session_state.sentence_upload:
            _attempt(desk, draft, lambda: read_sentence(file.getvalue()))
            if not draft.error:
                desk.open(**vars(own_view(desk.sentence)) | {"present": False})

    about = translator()("own.file_about", limit=limits.MEGABYTES)
    st.file_uploader(about, key="sentence_upload", on_change=load)
