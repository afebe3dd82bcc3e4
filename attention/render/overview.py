"""Every head of a model as one small picture each, and its likeliest next tokens."""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from attention.base.arrays import Floats, Mask
from attention.base.i18n import Translator
from attention.base.text import BLANKS, number, table
from attention.render.tables import table as packed

MOST_DOTS = 24  # the most along a tile's side
LIKELIEST = 5


def tiles(
    weights: Floats,
    allowed: Mask,
    chosen: tuple[int, int],
    *,
    group: int = 1,
    off: Sequence[tuple[int, int]] = (),
    notes: Sequence[Sequence[str]] | None = None,
) -> dict[str, Any]:
    """The data that heads.js draws.

    `weights` is (layers, heads, T, T); a dot shows the largest that it covers.
    """
    layers, heads, n, _ = weights.shape
    pool = math.ceil(n / MOST_DOTS)
    starts = np.arange(0, n, pool)
    dots = np.maximum.reduceat(np.maximum.reduceat(weights, starts, axis=2), starts, axis=3)
    seen = np.logical_or.reduceat(np.logical_or.reduceat(allowed, starts, axis=0), starts, axis=1)
    levels = np.ceil(255 * dots.clip(0, 1)).astype(np.uint8).reshape(layers * heads, -1)
    pictures = {"tiles": packed(levels), "allowed": packed(seen), "pooled": pool}
    return pictures | {
        "layers": layers,
        "heads": heads,
        "chosen": chosen,
        "group": group,
        "off": off,
        "notes": notes,
    }


def chance(probability: float) -> str:
    return f"{number(100 * float(probability), 1)}%"


def next_tokens(chances: Mapping[str, Floats], name: Callable[[int], str], t: Translator) -> str:
    """Each column's likeliest tokens, with their chance in every column."""
    columns = list(chances.values())
    likeliest = {int(i) for column in columns for i in np.argpartition(-column, LIKELIEST)[:LIKELIEST]}
    rows = [
        [_visible(name(i)), *(chance(column[i]) for column in columns)]
        for i in sorted(likeliest, key=lambda i: -columns[-1][i])
    ]
    return table([t("models.token"), *chances], rows, t("models.next"))


def _visible(token: str) -> str:
    """The token with each invisible character, such as a no-break space, shown as its bytes."""
    return "".join(c if c.isprintable() else f"⟨{c.encode().hex().upper()}⟩" for c in token.translate(BLANKS))
