"""Own numbers: edit Q, K and V, paste matrices, open a file, or bring weights."""

from dataclasses import replace

import numpy as np

from attention.base import limits
from attention.base.errors import InputError, excerpt
from attention.base.i18n import Translator
from attention.base.text import label, numbered
from attention.course.explore import own_weights
from attention.course.explore.draft import Draft
from attention.course.matrix_box import matrix_box
from attention.course.screen import Visit
from attention.course.state import refusal
from attention.parsing.box import ANSWER, VECTORS
from attention.render.blocks import (
    Button,
    Cells,
    Choice,
    Counter,
    Field,
    Group,
    Shown,
    Undo,
    Upload,
    columns,
    notice,
    plain,
    problem,
    row,
    table,
)
from attention.sentence import grid
from attention.sentence.examples import FROM_X, examples
from attention.sentence.pasted import is_same
from attention.sentence.sentence import INPUTS, QKV, Sentence

ROWS, COLUMNS = 32, 16  # how much of a grid is shown at a time
MOST_PROBLEMS = 3


def editor(visit: Visit, draft: Draft, has_weights: bool) -> Group:
    """The editor. Every tab is sent, so that opening one needs no request."""
    t = visit.t
    tabs = {
        "grid": [notice(t("own.no_vectors"))] if has_weights else _grids(visit, draft),
        "paste": _paste(visit, draft, has_weights),
        "file": _file(visit),
        "weights": _weights(visit, draft, has_weights),
    }
    modes = {mode: t(f"own.{mode}") for mode in tabs}
    chosen = visit.state["mode"] = visit.read("mode", list(tabs), "grid")
    mode = Choice("mode", t("own.numbers"), modes, chosen, labelled=False, quiet=True)
    groups = [Group(blocks, name=f"{name}_tab", when=("mode", name)) for name, blocks in tabs.items()]
    return Group(
        [row(mode, Undo(t("own.undo"), t("own.redo")), name="tabs"), *groups], "box", "own", ("editor", "1")
    )


def _grids(visit: Visit, draft: Draft) -> list[Shown]:
    t, sentence = visit.t, draft.sentence
    length, width = np.max([values.shape for values in sentence.matrices.values()], axis=0).tolist()
    top = min(visit.read("first_row", range(limits.TOKENS), 0), max(length - ROWS, 0))
    left = min(visit.read("first_column", range(limits.WIDTH), 0), max(width - COLUMNS, 0))
    typed = draft.cells
    refused = grid.edited(sentence, typed)[1]

    def cells(name: str) -> Cells:
        n, d = sentence.matrices[name].shape
        i0, j0 = min(top, max(n - ROWS, 0)), min(left, max(d - COLUMNS, 0))
        rows = grid.table(sentence, name, slice(i0, i0 + ROWS), slice(j0, j0 + COLUMNS))
        places = [0, *range(j0 + 1, j0 + len(rows[0]))]
        texts = [
            [typed.get((name, i, j), x) for j, x in zip(places, line, strict=True)]
            for i, line in enumerate(rows, i0)
        ]
        headings = [name.upper(), *(str(j - 1) for j in places[1:])]
        marked = [(i, j) for x, i, j in refused if x == name]
        ids = draft.row_ids(name)[i0 : i0 + ROWS]
        block = Cells(f"cell.{name}", t(f"vectors.{name}"), texts, headings, (i0, j0), marked, ids=ids)
        return replace(block, style="numbered") if name.startswith("w_") else block

    problems = []
    for (name, i, j), error in list(refused.items())[:MOST_PROBLEMS]:
        token = label(grid.labels(sentence, name)[i])
        where = t("own.at_cell" if j else "own.at_token", name=name.upper(), row=i, token=token, column=j - 1)
        problems.append(problem(where + error.message(t), t))
    tools = row(
        *_add_and_remove(visit, draft, "k"),
        *(_add_and_remove(visit, draft, "q") if sentence.query_tokens else []),
        _other_start(sentence, t),
        Counter("first_row", t("own.first_row"), top, 0, length - ROWS) if length > ROWS else None,
        Counter("first_column", t("own.first_column"), left, 0, width - COLUMNS) if width > COLUMNS else None,
    )
    return [
        plain(t("own.grid_about"), "note"),
        columns(*([cells(name)] for name in sentence.matrices)),
        _projections(sentence, slice(top, top + ROWS), slice(left, left + COLUMNS))
        if sentence.inputs
        else None,
        tools,
        problem(refusal(visit.state, "grid", t), t),
        *problems,
    ]


def _projections(sentence: Sentence, rows: slice, dimensions: slice) -> Group:
    """Q, K and V as they follow from X and the W's, for the rows and columns that the grid shows."""
    tables = []
    for name in QKV:
        values = getattr(sentence, name)
        header = [f"{name.upper()} = X W_{name.upper()}", *map(str, range(values.shape[1])[dimensions])]
        lines = zip(sentence.tokens[rows], values[rows, dimensions].tolist(), strict=True)
        tables.append([table(header, [[label(token), *map(grid.shown_cell, line)] for token, line in lines])])
    return columns(*tables, name="projections")


def _other_start(sentence: Sentence, t: Translator) -> Shown:
    if sentence.inputs:
        return Button("drop_inputs", t("own.from_qkv"), style="plain")
    return Button("example", t("own.from_x"), FROM_X, style="plain") if FROM_X in examples() else None


def _add_and_remove(visit: Visit, draft: Draft, name: str) -> list[Shown]:
    t, sentence = visit.t, draft.sentence
    kind, tokens = ("query", sentence.queries) if name == "q" else ("token", sentence.tokens)
    names = dict(zip(draft.row_ids("x" if sentence.inputs else name), numbered(tokens), strict=True))
    remove = Choice(f"remove.{name}", t(f"own.remove_{kind}"), names, None, "menu", labelled=False)
    return [Button(f"add.{name}", t(f"own.add_{kind}")), remove if len(tokens) > 1 else None]


def _names(visit: Visit, prefix: str) -> list[Shown]:
    t, keys, queries = visit.t, f"{prefix}.tokens", f"{prefix}.queries"
    return [
        Field(keys, t("paste.tokens"), visit.state.get(keys, ""), t("paste.tokens_hint")),
        Field(queries, t("paste.queries"), visit.state.get(queries, "")),
    ]


def _paste(visit: Visit, draft: Draft, has_weights: bool) -> list[Shown]:
    t, refused = visit.t, refusal(visit.state, "pastes", visit.t)
    sentence = draft.sentence
    known = {} if has_weights else {"q": sentence.q, "k": sentence.k, "v": sentence.v, **sentence.inputs}

    def box(name: str) -> list[Shown]:
        keeps = t("paste.keeps", rows=len(known[name]), columns=known[name].shape[1]) if name in known else ""
        return matrix_box(visit, f"paste.{name}", name.upper(), VECTORS, keeps)

    kinds = {"qkv": "Q, K, V", "x": "X, W_Q, W_K, W_V"}
    kind = visit.state["paste_from"] = visit.read("paste_from", list(kinds), "qkv")
    could_apply = draft.waiting and not refused and not any(box.error for box in draft.boxes.values())
    return [
        row(Choice("paste_from", t("paste.from"), kinds, kind, quiet=True), plain(t("paste.about"), "note")),
        columns(*([field] for field in _names(visit, "paste")), name="names"),
        replace(columns(*map(box, QKV), name="boxes"), when=("paste_from", "qkv")),
        replace(columns(*map(box, INPUTS), name="input_boxes"), when=("paste_from", "x")),
        problem(refused, t),
        row(notice(t("paste.waiting")), Button("apply", t("paste.apply"))) if could_apply else None,
    ]


def _file(visit: Visit) -> list[Shown]:
    t, opened = visit.t, visit.state.get("file")
    return [
        plain(t("own.file_about", limit=limits.MEGABYTES)),
        Upload("open", t("paste.browse")),
        problem(refusal(visit.state, "open", t), t),
        plain(t("own.opened", name=opened)) if opened else None,
    ]


def _weights(visit: Visit, draft: Draft, has_weights: bool) -> list[Shown]:
    t, state = visit.t, visit.state
    tensors, head = own_weights.tensors_in(state), own_weights.head_in(state)
    upload: list[Shown] = [
        plain(t("weights.upload", limit=limits.MEGABYTES), "note"),
        Upload("weights.arrays", t("paste.browse")),
    ]
    pasted = matrix_box(visit, "weights.table", t("weights.paste"), ANSWER, alone=True)
    blocks: list[Shown] = [
        columns(pasted, [*_names(visit, "weights"), *upload], name="weights"),
        problem(refusal(state, "weights", t) or (head if isinstance(head, InputError) else None), t),
    ]
    if tensors is None:
        return blocks
    file = excerpt(state.get("weights.arrays", "").partition("\n")[0])
    shapes = ", ".join(f"{x.name} {x.described}" for x in tensors.arrays.values())
    counters = []
    for axis, count in zip(own_weights.AXES, tensors.shape, strict=False):
        name = f"weights.{axis}"
        title = t("weights.lone" if axis == "head" and tensors.lone_axis else name)
        counters.append(
            Counter(name, title, visit.read(name, range(count), 0), 0, count - 1) if count > 1 else None
        )
    is_shown = has_weights or (isinstance(head, Sentence) and is_same(head, draft.sentence))
    again = None if is_shown or isinstance(head, InputError) else Button("weights.again", t("weights.again"))
    return [*blocks, row(plain(f"{file} {shapes}".strip()), *counters, again, name="axes")]
