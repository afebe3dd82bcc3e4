"""The smallest input on which the code fails, and the tables that show it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from attention.base.arrays import Floats, Mask
from attention.base.text import short
from attention.checking.judging.cases import LONG, Case, Trial, draw
from attention.checking.judging.running import Failure, Message, say
from attention.checking.judging.subject import Subject

COLUMNS, DRAWS = 2, 4  # a small input's width, and how many are drawn at each size
MOST_ROWS, MOST_COLUMNS = 8, 4

TableGroup = tuple[Sequence[Message], Sequence["MarkedTable"]]  # tables side by side, under a title


@dataclass(frozen=True)
class MarkedTable:
    title: Message
    rows: list[list[tuple[str, bool]]]  # each cell's text, and whether it is wrong


@dataclass(frozen=True, eq=False)
class Example:
    title: Message
    groups: Sequence[TableGroup]
    trial: Trial | None = None


@dataclass(frozen=True, eq=False)
class Comparison:
    """One head of one sentence: what the code made of it, beside what is right."""

    q: Floats  # (n, d)
    k: Floats  # (m, d)
    v: Floats  # (m, dv)
    allowed: Mask  # (n, m)
    weights: Floats  # (n, m), measured with V = I
    right_weights: Floats
    output: Floats  # (n, dv)
    right_output: Floats
    item: int
    head: int


def compare(subject: Subject, case: Case) -> Comparison:
    """Compare the first head whose output is wrong, or the very first if none is."""
    got = subject.run(case)
    wrong = case.misses(got, case.expected).any(axis=(2, 3))
    item, head = map(int, np.unravel_index(wrong.argmax(), wrong.shape))
    allowed = np.broadcast_to(case.right.allowed, case.weights.shape)
    arrays = (case.q, case.k, case.v, allowed, subject.weights(case), case.weights, got, case.expected)
    return Comparison(*(x[item, head] for x in arrays), item, head)  # type: ignore[call-arg]


def table(
    title: str, values: Floats | Mask, wrong: Mask | None = None, columns: int = MOST_COLUMNS
) -> MarkedTable:
    cells = values[:MOST_ROWS, :columns].astype(float)
    marks = np.zeros(values.shape, dtype=bool) if wrong is None else wrong
    rows = [[(short(x), bool(marks[i, j])) for j, x in enumerate(row)] for i, row in enumerate(cells)]
    return MarkedTable(say(f"table.{title}"), rows)


def square(title: str, values: Floats | Mask, wrong: Mask | None = None) -> MarkedTable:
    return table(title, values, wrong, MOST_ROWS)


def of_weights(case: Case, item: int, head: int, tables: Sequence[MarkedTable]) -> Example:
    allowed = np.broadcast_to(case.right.allowed, case.weights.shape)[item, head]
    inputs = [table("q", case.q[item, head]), table("k", case.k[item, head]), square("allowed", allowed)]
    return Example(
        say("example_cut", d=case.q.shape[-1]), [(which_head(case, item, head), inputs), ([], tables)]
    )


def which_head(case: Case, item: int, head: int) -> list[Message]:
    """Name the item of the batch and the head, each only if the case has several."""
    batch, heads, _, _ = case.q.shape
    names = []
    if batch > 1:
        names.append(say("item", item=item))
    if heads > 1:
        names.append(say("head", head=head))
    return names


def smallest(subject: Subject, failed: Trial, stage: str | None) -> Example:
    """An example with few tokens, small whole numbers and two columns, if the code fails on such an input."""
    for case, heads in _small_inputs(subject, failed.case, stage):
        try:
            trial = Trial(case, subject.run(case))
        except Failure:
            continue
        shown = np.s_[:, :heads, :, :COLUMNS]
        if not np.allclose(trial.got[shown], case.expected[shown], rtol=0, atol=0.02):
            padded = max(case.q.shape[-1], case.v.shape[-1]) > COLUMNS or case.q.shape[1] > heads
            groups = [_group(trial, *where, COLUMNS) for where in product(range(len(case.q)), range(heads))]
            return Example(say("example_padded" if padded else "example", d=case.q.shape[-1]), groups, trial)
    item, head = np.argwhere(failed.misses(failed.case.expected))[0][:2]
    title = say("example_cut", d=failed.case.q.shape[-1])
    return Example(title, [_group(failed, item, head, MOST_COLUMNS)], failed)


def _group(trial: Trial, item: int, head: int, columns: int) -> TableGroup:
    case = trial.case
    wrong = case.misses(trial.got, case.expected)
    start = max(int(wrong[item, head].any(axis=1).argmax()) + 1 - MOST_ROWS, 0)
    where = np.s_[item, head, start:]
    inputs = {"q": case.q, "k": case.k, "v": case.v, "expected": case.expected}
    tables = [table(name, x[where], None, columns) for name, x in inputs.items()]
    title = which_head(case, item, head)
    if start > 0:
        title.append(say("from_row", row=start))
    return title, [*tables, table("got", trial.got[where], wrong[where], columns)]


def _small_inputs(subject: Subject, failed: Case, stage: str | None) -> Iterator[tuple[Case, int]]:
    """Small cases, the smallest first, each with the number of its heads that are not all zeros."""
    sizes, rng = subject.sizes, np.random.default_rng(0)
    two_heads = min(2, len(sizes.groups))
    head_counts = dict.fromkeys([two_heads] if stage == "heads" else [1, two_heads])
    rows, columns = failed.allowed.shape
    lengths = (
        [sizes.tokens] if sizes.only_length else [*range(1, max(min(rows, LONG), sizes.tokens) + 1), rows]
    )
    for n, batch, heads in product(lengths, range(1, len(failed.q) + 1), head_counts):
        keys = n + (rows < columns)
        blank = draw("small", sizes, n, COLUMNS, COLUMNS, keys, batch)
        for _ in range(DRAWS if n < 5 else 1):
            q, k, v = (np.zeros_like(x) for x in (blank.q, blank.k, blank.v))
            least = 0 if failed.name == "zeros" else 1
            for x, low, high in ((q, least, 2), (k, least, 3), (v, 1, 9)):
                part = x[:, :heads, :, :COLUMNS]
                part[:] = rng.integers(low, high + 1, part.shape)
            if failed.name == "large":
                q, k = q * 40, k * 40
            yield replace(blank, q=q, k=k[:, sizes.groups], v=v[:, sizes.groups]), heads
