"""A sentence as tables of text, each with its rows' labels in column 0, and the edits made in them."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from attention.base import limits
from attention.base.errors import InputError
from attention.parsing.cells import Grid, read_cell, write_cell
from attention.sentence.sentence import Sentence, sentence_of

CellPlace = tuple[str, int, int]  # a matrix's name, the row and the column
AXES = {  # what each matrix's rows and columns count. Matrices that share an axis grow together.
    "q": ("queries", "d"),
    "k": ("tokens", "d"),
    "v": ("tokens", "dv"),
    "x": ("tokens", "width"),
    "w_q": ("width", "d"),
    "w_k": ("width", "d"),
    "w_v": ("width", "dv"),
}
LONGEST_CELL = 8  # characters; a longer number is shown to four digits


def axes(sentence: Sentence, name: str) -> tuple[str, str]:
    rows, columns = AXES[name]
    return "tokens" if rows == "queries" and sentence.query_tokens is None else rows, columns


def labels(sentence: Sentence, name: str) -> Sequence[str]:
    if AXES[name][0] == "width":
        return [str(i) for i in range(len(sentence.matrices[name]))]
    return sentence.queries if name == "q" else sentence.tokens


def shown_cell(value: float) -> str:
    exact = write_cell(value)
    return exact if len(exact) <= LONGEST_CELL else f"{value:.4g}"


def table(sentence: Sentence, name: str, rows: slice, columns: slice) -> Grid:
    numbers = sentence.matrices[name][rows, columns].tolist()
    return [[x, *map(shown_cell, row)] for x, row in zip(labels(sentence, name)[rows], numbers, strict=True)]


def edited(
    sentence: Sentence, edits: Mapping[CellPlace, str]
) -> tuple[Sentence, dict[CellPlace, InputError]]:
    """Apply each valid edit, whatever is wrong with the others. A refused cell keeps its last value."""
    matrices = {name: values.copy() for name, values in sentence.matrices.items()}
    tokens, queries = list(sentence.tokens), list(sentence.query_tokens or ())
    refused, changed = {}, []
    for (name, i, j), text in edits.items():
        line: Any = matrices[name][i] if j else queries if queries and name == "q" else tokens
        place = j - 1 if j else i
        try:
            value = read_cell(text) if j else _token(text)
        except InputError as error:
            refused[name, i, j] = error.kept()
            continue
        if line[place] != value:
            line[place] = value
            changed.append((name, i, j))
    if not changed:
        return sentence, refused
    try:
        return sentence_of(tokens, matrices, queries), refused
    except InputError as error:  # such as scores that overflow
        return sentence, dict.fromkeys(changed, error.kept()) | refused


def _token(text: str) -> str:
    if not text.strip():
        raise InputError("no_token")
    return text.strip()


def has(sentence: Sentence, place: CellPlace) -> bool:
    """Is there such a cell to edit? A W's rows have only numbers for labels."""
    name, i, j = place
    if name not in sentence.matrices or (j == 0 and AXES[name][0] == "width"):
        return False
    rows, width = sentence.matrices[name].shape
    return i < rows and j <= width


def grown(sentence: Sentence, name: str, rows: int, width: int) -> Sentence:
    """The sentence with at least this many rows and columns in `name`. New numbers are zeros."""
    row_axis, column_axis = axes(sentence, name)
    if row_axis == "width":
        limits.check("columns", rows, limits.WIDTH)
    limits.check("tokens", rows, limits.TOKENS)
    limits.check("columns", width, limits.WIDTH)
    old_rows, old_width = sentence.matrices[name].shape
    if rows <= old_rows and width <= old_width:
        return sentence
    more = {row_axis: max(rows - old_rows, 0), column_axis: max(width - old_width, 0)}
    matrices = {
        x: np.pad(values, [(0, more.get(axis, 0)) for axis in axes(sentence, x)])
        for x, values in sentence.matrices.items()
    }
    tokens, queries = list(sentence.tokens), list(sentence.query_tokens or ())
    if row_axis == "tokens":
        tokens += [f"t{i}" for i in range(old_rows, rows)]
    elif row_axis == "queries":
        queries += [f"q{i}" for i in range(old_rows, rows)]
    return sentence_of(tokens, matrices, queries)


def without_token(sentence: Sentence, name: str, row: int) -> Sentence:
    if len(sentence.matrices[name]) == 1:
        raise InputError("no_tokens")
    cut = sharing_tokens(sentence, name)
    matrices = {x: np.delete(old, row, axis=0) if x in cut else old for x, old in sentence.matrices.items()}
    tokens, queries = list(sentence.tokens), list(sentence.query_tokens or ())
    del (queries if cut == ["q"] else tokens)[row]
    return sentence_of(tokens, matrices, queries)


def sharing_tokens(sentence: Sentence, name: str) -> list[str]:
    """The matrices whose rows belong to the same tokens as those of `name`."""
    return [x for x in sentence.matrices if axes(sentence, x)[0] == axes(sentence, name)[0]]
