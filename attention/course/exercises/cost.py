"""What a long text costs one model, and one step of the online softmax."""

import math
from random import Random

from attention.course.exercises.exercise import Exercise, one_of
from attention.course.exercises.sizes import sized, sizes_exercise


def draw(rng: Random, variant: int) -> Exercise | None:
    layers, kv_heads, d = one_of(rng, (3, 4, 6, 10, 12)), one_of(rng, (2, 3, 4)), one_of(rng, (16, 32, 64))
    heads, n = kv_heads * one_of(rng, (2, 3, 4)), 10 * one_of(rng, range(3, 21))
    window, old = one_of(rng, (8, 10, 16, 20)), one_of(rng, range(2, 7))
    new = old + one_of(rng, (1, 2, 3))
    token = 2 * layers * kv_heads * d * 2  # bytes of cache for one token

    of_cells = {"whole-table": n * n, "no-diagonal": n * (n - 1) // 2}
    of_cache = {"kv-not-shared": token * n * heads // kv_heads, "halved": token * n // 2}
    of_cache |= {"one-token": token, "one-layer": token * n // layers}
    of_window = {"window-ignored": token * n, "halved": token * window // 2}
    of_factor = {"not-rescaled": 1, "rescaled-upwards": math.exp(new - old)}
    parts = [
        sized("cells", "count", n * (n + 1) // 2, of_cells, hint=1),
        sized("cache", "count", token * n, of_cache, hint=1),
        sized("window", "count", token * window, of_window),
        sized("factor", "numbers", math.exp(old - new), of_factor),
    ]
    blanks = {"layers": layers, "heads": heads, "kv_heads": kv_heads, "d": d, "n": n, "window": window}
    return sizes_exercise("cost", "cost", parts, blanks | {"old": old, "new": new})
