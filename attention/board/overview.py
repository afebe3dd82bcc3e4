"""Every head of a model as one small heatmap each, and its likeliest next tokens."""

import math
from collections.abc import Callable, Mapping

import numpy as np

from attention.arrays import Floats, Mask
from attention.board.colours import SHARES
from attention.board.heatmap import Heatmap, Panel, binary
from attention.i18n import Translator
from attention.text import BLANKS, number, table

MOST_DOTS = 24  # along a tile's side
LIKELIEST = 5


def mosaic(weights: Floats, allowed: Mask, scores: Floats, habit: str, t: Translator) -> Panel:
    """`weights` is (layers, heads, T, T). Each head fills one cell of a layers × heads table."""
    layers, heads, n, _ = weights.shape
    pool = math.ceil(n / MOST_DOTS)
    starts = np.arange(0, n, pool)
    shown = np.where(allowed | (weights > 0), weights, np.nan)  # a blocked cell is left blank
    tiles = np.fmax.reduceat(np.fmax.reduceat(shown, starts, axis=2), starts, axis=3)
    zoom = math.ceil(12 / len(starts))  # keeps the gaps between tiles thin
    tiles = tiles.repeat(zoom, axis=2).repeat(zoom, axis=3)
    tiles = np.pad(tiles, ((0, 0), (0, 0), (1, 1), (1, 1)), constant_values=np.nan)
    side = tiles.shape[-1]

    names = [[str(i) for i in range(count)] for count in (layers, heads)]
    plot = Heatmap(
        scores, names[0], names[1], habit, t("models.overview"), t("models.layer"), t("models.head")
    )
    panel = plot.panel(t)
    placement = {"x0": 0.5 / side - 0.5, "y0": 0.5 / side - 0.5, "dx": 1 / side, "dy": 1 / side}
    z = binary(tiles.swapaxes(1, 2).reshape(layers * side, heads * side))
    colours = {"zmin": 0, "zmax": 1, "colorscale": SHARES.plotly, "showscale": False}
    panel["figure"]["data"] = [{"type": "heatmap", "z": z} | placement | colours]
    panel["hover"] = {
        "heading": t("models.which", layer="{i}", head="{j}"),
        "texts": [f"{habit}: {{score}}" if habit else ""],
        "numbers": {"score": binary(scores)},
    }
    panel["legend"] = t("models.pooled", count=pool) if pool > 1 else ""
    return panel


def next_tokens(chances: Mapping[str, Floats], name: Callable[[int], str], t: Translator) -> str:
    """Each column's likeliest tokens, with their chance in every column."""
    columns = list(chances.values())
    likeliest = {int(i) for column in columns for i in np.argpartition(-column, LIKELIEST)[:LIKELIEST]}
    rows = [
        [name(i).translate(BLANKS), *(f"{number(100 * float(column[i]), 1)}%" for column in columns)]
        for i in sorted(likeliest, key=lambda i: -columns[-1][i])
    ]
    return table([t("models.token"), *chances], rows, t("models.next"))
