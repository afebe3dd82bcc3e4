"""One attention as it was seen to run, and what the calls of one layer add up to."""

from dataclasses import dataclass, field, replace

import numpy as np

from attention.base.arrays import Floats

CLOSE = 8  # times the format's precision: a pass that is repeated may differ by that much


@dataclass(frozen=True)
class Caller:
    """The module in whose `forward` an attention ran."""

    name: str = ""  # its path in the model
    site: tuple[int, int] = (0, 0)  # the module, and how many attentions it had run in this call of the model
    call: int = 0  # counts the calls of the model
    heads: int | None = None  # known only of PyTorch's own layers
    group: int | None = None  # how many heads share one K and V; known only of transformers' layers
    rows: int | None = None  # the tokens in its input, over the whole batch


@dataclass(frozen=True, eq=False)
class Sighting:
    """Every array is (batch, heads, rows, columns). K and V may have fewer heads."""

    q: Floats
    k: Floats
    v: Floats
    precision: float  # the relative error of the model's format
    weights: Floats | None = None  # a fused kernel shows none, but its arguments decide them
    logits: Floats | None = None  # the softmax's input, or for a fused kernel what it adds to the scores
    scale: float | None = None  # stated only by a fused kernel
    signs: frozenset[str] = frozenset()  # of "dropout", "cap", "sink" and "folded"
    caller: Caller = field(default_factory=Caller)
    # This one's number, and those of the latest attentions whose outputs went into Q and into K; −1 for none.
    number: int = 0
    query_source: int = -1
    key_source: int = -1

    def with_heads_apart(self) -> "Sighting":
        """For one new token, transformers passes the heads that share a K and V as the rows of one head."""
        batch, heads, n, _ = self.q.shape
        if (self.caller.rows, self.caller.group) != (batch, n):
            return self

        def apart(x: Floats) -> Floats:
            return np.broadcast_to(x, (batch, heads, n, x.shape[3])).reshape(batch, heads * n, 1, -1)

        return replace(self, q=apart(self.q), logits=None if self.logits is None else apart(self.logits))

    def last_row(self) -> "Sighting":
        rows = {name: getattr(self, name) for name in ("q", "weights", "logits")}
        return replace(self, **{name: x[:, :, -1:].copy() for name, x in rows.items() if x is not None})


@dataclass(eq=False)
class LayerCalls:
    """The calls of one layer that add rows to one table, as those of generate() do.

    K and V are kept once, since a copy of the cache for each step would fill the memory.
    """

    k: Floats
    v: Floats
    steps: list[Sighting] = field(default_factory=list)
    columns: list[slice] = field(default_factory=list)  # the keys of each step

    def append(self, step: Sighting, start: int = 0) -> None:
        self.columns.append(slice(start, start + step.k.shape[2]))
        self.steps.append(replace(step, k=np.empty(0), v=np.empty(0)))

    @property
    def nbytes(self) -> int:
        arrays = [self.k, self.v, *(x for step in self.steps for x in (step.q, step.weights, step.logits))]
        return sum(x.nbytes for x in arrays if x is not None)

    def extend(self, step: Sighting) -> bool:
        """Add the step if its numbers show that it goes on from the earlier ones."""
        if (step.q.shape[:2], step.v.shape[3]) != (self.steps[0].q.shape[:2], self.v.shape[3]):
            return False
        if step.k.shape[1] != self.k.shape[1]:  # shared heads were repeated for one step, and not for another
            heads = step.q.shape[1]
            self.k, self.v, k, v = (
                x.repeat(heads // x.shape[1], axis=1) for x in (self.k, self.v, step.k, step.v)
            )
            step = replace(step, k=k, v=v)
        rows, known = sum(x.q.shape[2] for x in self.steps), self.k.shape[2]

        def agree(new: Floats, old: Floats) -> bool:
            if new.shape != old.shape or not new.size:
                return False
            return bool(np.abs(new - old).max() <= CLOSE * step.precision * np.abs(old).max())

        if step.q.shape[2] == rows + 1:  # with no cache, each step repeats the earlier rows
            earlier = np.concatenate([x.q for x in self.steps], axis=2)
            step = step.last_row() if agree(step.q[:, :, :-1], earlier) else step
        n, m = step.q.shape[2], step.k.shape[2]
        start = known - (m - n)  # a sliding window has dropped the keys before this one
        if rows == known and 0 <= start < known and agree(step.k[:, :, : m - n], self.k[:, :, start:]):
            self.k = np.concatenate([self.k, step.k[:, :, -n:]], axis=2)
            self.v = np.concatenate([self.v, step.v[:, :, -n:]], axis=2)
        elif n == 1 and m >= known and agree(step.k[:, :, :rows], self.k[:, :, :rows]):
            # Cross-attention keeps its keys, and a static cache fills in its own.
            self.k, self.v, start = step.k, step.v, 0
        else:
            return False
        self.append(step, start)
        return True
