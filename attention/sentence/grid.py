"""A sentence as three tables of text, each with its tokens in column 0, and the edits made in them."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from attention.base import limits
from attention.base.errors import InputError
from attention.parsing.cells import Grid, read_cell, write_cell
from attention.sentence.sentence import Sentence

CellPlace = tuple[str, int, int]  # "q", "k" or "v", the row and the column


def table(sentence: Sentence, name: str, rows: slice, columns: slice) -> Grid:
    tokens = sentence.queries if name == "q" else sentence.tokens
    numbers = getattr(sentence, name)[rows, columns].tolist()
    return [[token, *map(write_cell, row)] for token, row in zip(tokens[rows], numbers, strict=True)]


def edited(
    sentence: Sentence, edits: Mapping[CellPlace, str]
) -> tuple[Sentence, dict[CellPlace, InputError]]:
    """Apply each valid edit, whatever is wrong with the others. A refused cell keeps its last value."""
    matrices = {name: getattr(sentence, name).copy() for name in "qkv"}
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
        q, k, v = matrices.values()
        return Sentence(tuple(tokens), q, k, v, tuple(queries) or None), refused
    except InputError as error:  # such as scores that overflow
        return sentence, dict.fromkeys(changed, error.kept()) | refused


def _token(text: str) -> str:
    if not text.strip():
        raise InputError("no_token")
    return text.strip()


def has(sentence: Sentence, place: CellPlace) -> bool:
    name, i, j = place
    rows, width = getattr(sentence, name).shape
    return i < rows and j <= width


def grown(sentence: Sentence, name: str, rows: int, width: int) -> Sentence:
    """The sentence with at least this many rows and columns in `name`.

    New numbers are zeros, and Q stays as wide as K.
    """
    limits.check("tokens", rows, limits.TOKENS)
    limits.check("columns", width, limits.WIDTH)
    old_rows, old_width = getattr(sentence, name).shape
    if rows <= old_rows and width <= old_width:
        return sentence
    longer, wider = sharing_tokens(sentence, name), "v" if name == "v" else "qk"
    down, across = max(rows - old_rows, 0), max(width - old_width, 0)
    padding = {x: ((0, down if x in longer else 0), (0, across if x in wider else 0)) for x in "qkv"}
    q, k, v = (np.pad(getattr(sentence, x), padding[x]) for x in "qkv")
    added = range(old_rows, rows)
    if longer == "q":
        return Sentence(sentence.tokens, q, k, v, (*sentence.queries, *(f"q{i}" for i in added)))
    return Sentence((*sentence.tokens, *(f"t{i}" for i in added)), q, k, v, sentence.query_tokens)


def without_token(sentence: Sentence, name: str, row: int) -> Sentence:
    cut = sharing_tokens(sentence, name)
    if len(getattr(sentence, name)) == 1:
        raise InputError("no_tokens")
    q, k, v = (np.delete(getattr(sentence, x), [row] if x in cut else [], axis=0) for x in "qkv")
    tokens, queries = sentence.tokens, sentence.query_tokens
    if cut == "q":
        queries = sentence.queries[:row] + sentence.queries[row + 1 :]
    else:
        tokens = tokens[:row] + tokens[row + 1 :]
    return Sentence(tokens, q, k, v, queries)


def sharing_tokens(sentence: Sentence, name: str) -> str:
    """The matrices whose rows belong to the same tokens as those of `name`."""
    if sentence.query_tokens is None:
        return "qkv"
    return "q" if name == "q" else "kv"
