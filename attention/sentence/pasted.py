"""Put pasted or edited matrices together with their tokens."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from attention.base import limits
from attention.base.arrays import Floats
from attention.base.errors import InputError, excerpt
from attention.parsing.cells import Reading
from attention.sentence.sentence import INPUTS, Sentence, sentence_of
from attention.sentence.tokens import tokenize


def assemble(base: Sentence, pasted: Mapping[str, Reading], text: str, query_text: str = "") -> Sentence:
    """`base` with the pasted matrices in place of its own. Without typed tokens, the rows' labels serve."""
    q, k, v = _flat_lists_as_columns(*(pasted.get(name) or Reading(getattr(base, name)) for name in "qkv"))
    _check_order(q, k, v)
    typed = _tokens(text, len(k.values), base.tokens)
    known = typed or (base.tokens if _keeps_tokens(base, pasted) else ())
    q_labels_the_keys = q.labels if len(q.values) == len(k.values) else ()
    candidates = (k.labels, v.labels, q_labels_the_keys)
    tokens = known or max(candidates, key=lambda x: (_are_words(x), bool(x))) or _numbered("t", len(k.values))
    for name, reading in (("K", k), ("V", v)):
        _check_count(name, reading.values, tokens)

    queries = _tokens(query_text, len(q.values), base.queries)
    if not queries and not typed and _are_words(q.labels):
        queries = q.labels
    if not queries and len(q.values) != len(tokens):
        # One row too many is more often a header than an extra query, so an extra query needs typed query
        # tokens.
        if q.labels or (not known and not _starts_with_header(q.values)):
            queries = q.labels or _numbered("q", len(q.values))
        elif _cause(q.values, tokens) == "count":
            raise InputError("count_queries", rows=len(q.values), tokens=len(tokens))
    _check_count("Q", q.values, queries or tokens)
    own_queries = queries if queries and queries != tokens else None
    sentence = Sentence(tokens, q.values, k.values, v.values, own_queries)
    # An example's title and notice hold only for its own numbers.
    return base if is_same(sentence, base) else sentence


def assemble_inputs(base: Sentence, pasted: Mapping[str, Reading], text: str) -> Sentence:
    """A sentence from X and the W's. Those that were not pasted are `base`'s, if it has them."""
    matrices = {**base.inputs, **{name: reading.values for name, reading in pasted.items()}}
    if missing := [name.upper() for name in INPUTS if name not in matrices]:
        raise InputError("inputs_missing", names=", ".join(missing))
    rows, labels = len(matrices["x"]), pasted["x"].labels if "x" in pasted else ()
    kept = base.tokens if len(base.tokens) == rows else _numbered("t", rows)
    return sentence_of(_tokens(text, rows, base.tokens) or (labels if _are_words(labels) else kept), matrices)


def is_same(a: Sentence, b: Sentence) -> bool:
    same_tokens = (a.tokens, a.queries) == (b.tokens, b.queries)
    return same_tokens and all(map(np.array_equal, (a.q, a.k, a.v), (b.q, b.k, b.v)))


def _keeps_tokens(base: Sentence, pasted: Mapping[str, Reading]) -> bool:
    """With no typed tokens, `base` keeps its own unless the paste has labels or another length."""
    fitting = {name: x for name, x in pasted.items() if len(x.values) == len(base.tokens)}
    naming = "qkv" if base.query_tokens is None else "kv"
    if any(_are_words(x.labels) for name, x in fitting.items() if name in naming):
        return False
    return len(pasted) < 3 or set(naming) <= set(fitting)


def _flat_lists_as_columns(q: Reading, k: Reading, v: Reading) -> tuple[Reading, Reading, Reading]:
    """`3, 6, 9` reads as one row. Beside matrices of three rows it can only mean a number for each token."""
    rows = max(len(k.values), len(v.values))

    def column(x: Reading) -> Reading:
        return replace(x, values=x.values.T) if x.values.shape == (1, rows) and not x.labels else x

    k = column(k)
    return column(q) if k.values.shape[1] == 1 else q, k, column(v)


def _check_order(q: Reading, k: Reading, v: Reading) -> None:
    """Refuse the same labels in another order, because rows and columns are paired by position."""
    if q.headings != k.headings and sorted(q.headings) == sorted(k.headings):
        raise InputError("columns_differ", q=excerpt(", ".join(q.headings)), k=excerpt(", ".join(k.headings)))
    if _are_words(k.labels) and k.labels != v.labels and sorted(k.labels) == sorted(v.labels):
        row = next(i for i, (key, value) in enumerate(zip(k.labels, v.labels, strict=True)) if key != value)
        raise InputError("order_differs", row=row, k=excerpt(k.labels[row]), v=excerpt(v.labels[row]))


def _are_words(labels: Sequence[str]) -> bool:
    return not all(map(str.isdecimal, labels))


def _tokens(text: str, rows: int, current: tuple[str, ...]) -> tuple[str, ...]:
    if text == " ".join(current):
        return current
    limits.check("characters", len(text), limits.CHARACTERS)
    spaced = text.split()  # lets a token hold punctuation, as in "=1+1" or "##ur"
    return tuple(spaced if len(spaced) == rows else tokenize(text))


def _numbered(letter: str, count: int) -> tuple[str, ...]:
    return tuple(f"{letter}{i}" for i in range(count))


def _check_count(name: str, matrix: Floats, tokens: Sequence[str]) -> None:
    if len(matrix) != len(tokens):
        raise InputError(_cause(matrix, tokens), name=name, rows=len(matrix), tokens=len(tokens))


def _cause(matrix: Floats, tokens: Sequence[str]) -> str:
    if len(matrix) == len(tokens) + 1 and _starts_with_header(matrix):
        return "count_header"
    return "count_transposed" if matrix.shape[1] == len(tokens) else "count"


def _starts_with_header(matrix: Floats) -> bool:
    return any(np.array_equal(matrix[0], np.arange(matrix.shape[1]) + first) for first in (0, 1))
