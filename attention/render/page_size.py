"""Do a user's tensors fit in one page? If not, which slice of them would?"""

from attention.base import limits
from attention.base.errors import InputError
from attention.render.page import MEGABYTES, MOST_BYTES
from attention.render.tables import EXACT_UP_TO
from attention.tensors.arrays import MOST_AXES, Given, Tensors

MOST_HEADS = 2048


def check_room(tensors: Tensors, widest: bool = False) -> None:
    """Refuse arrays that a page cannot hold, going by their shapes.

    `widest` counts every number as float64.
    """
    layers, batch, heads, n, m = tensors.shape

    def room(side: int) -> int:
        """How many heads fit, cut to `side` tokens."""
        return min(MOST_BYTES // _head_bytes(tensors, min(n, side), min(m, side), widest), MOST_HEADS)

    longest = max(n, m)
    if longest <= limits.TOKENS and layers * batch * heads <= room(longest):
        return
    side = min(longest, limits.TOKENS)
    while not room(side):
        side -= 32
    kept_heads = min(heads, room(side))
    if kept_heads < heads:
        kept_heads = kept_heads // tensors.group * tensors.group or kept_heads  # whole groups, or part of one
    kept_layers = min(layers, room(side) // kept_heads)
    kept_batch = min(batch, room(side) // (kept_heads * kept_layers))
    kept = (kept_layers, kept_batch, kept_heads, side)
    raise InputError(
        "show_too_large",
        shapes=", ".join(f"{x.name} {x.described}" for x in tensors.arrays.values()),
        megabytes=MEGABYTES,
        heads=MOST_HEADS,
        tokens=limits.TOKENS,
        slice=", ".join(_sliced(tensors, x, *kept) for x in tensors.arrays.values()),
    )


def page_bytes(tensors: Tensors) -> int:
    layers, batch, heads, n, m = tensors.shape
    return layers * batch * heads * _head_bytes(tensors, n, m, widest=False)


def _head_bytes(tensors: Tensors, n: int, m: int, widest: bool) -> int:
    dtypes = [str(getattr(x.layers[0], "dtype", "")) for x in tensors.arrays.values()]
    narrow = not widest and all(dtype.endswith(("float32", "float16")) for dtype in dtypes)

    def table(rows: int, columns: int) -> int:
        return rows * columns * (4 if narrow or (rows * columns > EXACT_UP_TO and not widest) else 8)

    own_mask = (
        n * m if tensors.allowed and (tensors.allowed.listed or tensors.allowed.axes[:2] != (1, 1)) else 0
    )
    if not tensors.computed:
        return table(n, m) + own_mask
    d, dv = tensors.arrays["q"].axes[3], tensors.arrays["v"].axes[3]
    vectors = table(n, d) + (table(m, d) + table(m, dv)) // tensors.group
    squares = 8 * table(n, m)  # the scores, the scaled scores, two masked tables and four of weights
    return vectors + squares + 4 * table(n, dv) + own_mask


def _sliced(tensors: Tensors, array: Given, layers: int, batch: int, heads: int, side: int) -> str:
    """Python code that cuts one argument down to these sizes."""
    own_heads = -(-heads * array.axes[1] // tensors.shape[2])
    stops = (batch, own_heads, side, array.axes[3] if tensors.computed else side)
    cuts = [f":{stop}" if stop < size else ":" for stop, size in zip(stops, array.axes, strict=True)]
    if array.steps:  # each step has its own number of rows and keys
        cuts[2:] = [f":{side}"] * 2
    cuts = cuts[MOST_AXES - len(array.shape) :]
    while cuts and cuts[-1] == ":":
        cuts.pop()
    index = f"[{', '.join(cuts)}]" if cuts else ""
    if array.steps:
        steps = max(side - array.steps.prompt, 0) + 1
        return f"[[x{index} for x in step[:{layers}]] for step in {array.name}[:{steps}]]"
    if not array.listed:
        return array.name + index
    kept = array.name + (f"[:{layers}]" if layers < len(array.layers) else "")
    return f"[x{index} for x in {kept}]" if index else f"list({kept})"
