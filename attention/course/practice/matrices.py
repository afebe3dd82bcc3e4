"""An exercise's matrices, typeset for the screen and for paper."""

from collections.abc import Sequence

from markupsafe import Markup

from attention.base.text import render, writer
from attention.course.exercises.exercise import TOKENS, Matrix
from attention.render import typeset


def row_labels(matrix: Matrix) -> list[str]:
    """Tasks and verdicts count rows from 0, so each token is labelled with its number."""
    return _labels(matrix.rows, len(matrix.values)) if matrix.rows or matrix.values.size > 1 else [""]


def column_labels(matrix: Matrix) -> list[str]:
    columns = matrix.values.shape[1]
    return _labels(matrix.columns, columns) if matrix.columns or columns > 1 else [""]


def _labels(tokens: Sequence[str], count: int) -> list[str]:
    if len(tokens) == 1 and tokens[0] in TOKENS:  # one row, picked from a whole sentence
        return [f"{TOKENS.index(tokens[0])} · {tokens[0]}"]
    return [f"{i} · {tokens[i]}" if tokens else str(i) for i in range(count)]


def typeset_matrices(matrices: Sequence[Matrix], titles: Sequence[str] = ()) -> Markup:
    """Side by side, each under its title or else its name."""
    described = []
    for matrix, title in zip(matrices, titles or [x.name for x in matrices], strict=True):
        write = writer(matrix.values.ravel())
        tone = matrix.name.removeprefix("W_")
        described.append(
            {
                "title": typeset.line(title),
                "tone": tone.lower() if tone in ("Q", "K", "V") else "plain",
                "rows": row_labels(matrix) if matrix.rows else [],
                "columns": column_labels(matrix) if matrix.columns else [],
                "cells": [list(map(write, line)) for line in matrix.values],
            }
        )
    return Markup(render("matrices.html", matrices=described))
