"""Right answers to the exercises on attention, rounded in the ways that students do.

Plain Python, one number at a time. Nothing here uses the project's code.
"""

import math
from decimal import ROUND_HALF_UP, Decimal

from tests.by_hand import RULES

OUTPUTS = ("average", "homework", "window", "two-heads")
STEPS = ("root", "scores", "powers", "weights", "products", "answer")
TWO, THREE, FOUR = (dict.fromkeys(STEPS, decimals) for decimals in (2, 3, 4))
# The decimals that are kept at each step, and any habit. A step that is not listed keeps all.
WAYS = {
    "exact": {},
    "only the answer rounded": {"answer": 2},
    "two decimals throughout": TWO,
    "three decimals throughout": THREE,
    "four decimals throughout": FOUR,
    "three decimals, and two in the answer": THREE | {"answer": 2},
    "weights to two decimals": {"weights": 2},
    "1.41, and the rest to four": FOUR | {"root": 2},
    "scores to two, and the rest to three": THREE | {"scores": 2},
    "the last weight as 1 minus the others": TWO | {"remainder": -1},
    "the maximum subtracted": TWO | {"shift": True},
    "times 0.71": TWO | {"inverse": 2},
    "three significant figures in the weights": {"figures": 3},
    "two significant figures in the weights": {"figures": 2, "answer": 2},
    "the first weight as 1 minus the others": THREE | {"weights": 2, "remainder": 0},
    "the answer cut off": {"cut": True},
}


def any_way(rng):
    """A random mix of decimals and habits."""
    way = {step: rng.choice([2, 2, 3, 4, None]) for step in STEPS}
    way |= {"shift": rng.random() < 0.3, "remainder": rng.choice([None, None, 0, -1])}
    return way | {"inverse": rng.choice([None, None, None, 2, 3])}


def answer(name, given, blanks, way):
    """The rows of the exercise's last part."""
    q, k, v = (given[x].tolist() for x in "QKV")
    rule = RULES.get(name, lambda i, j, size: j <= i)
    heads = [(slice(0, 2), 0), (slice(2, 4), 1)] if name == "two-heads" else [(slice(None), 0)]
    rows = []
    for i in [blanks["row"]] if name == "one-row" else range(len(q)):
        keys, row = [j for j in range(len(k)) if rule(i, j, blanks.get("size"))], []
        for columns, value in heads:
            weights = dict(
                zip(keys, _weights(q[i][columns], [k[j][columns] for j in keys], way), strict=True)
            )
            if name in OUTPUTS:
                row.append(sum(_kept(weights[j] * v[j][value], way.get("products")) for j in keys))
            else:
                row += [weights.get(j, 0) for j in range(len(k))]
        if way.get("cut"):
            row = [math.floor(round(x * 100, 6)) / 100 for x in row]
        rows.append([_kept(x, way.get("answer")) for x in row])
    return rows


def typed(rows):
    return "; ".join(" ".join(f"{round(x, 10):.10f}".rstrip("0").rstrip(".") for x in row) for row in rows)


def _weights(query, keys, way):
    if not keys:
        return []
    root = math.sqrt(len(query))
    scale = _kept(1 / root, way["inverse"]) if way.get("inverse") else 1 / _kept(root, way.get("root"))
    dots = [sum(a * b for a, b in zip(query, key, strict=True)) for key in keys]
    scores = [_kept(dot * scale, way.get("scores")) for dot in dots]
    shift = max(scores) if way.get("shift") else 0
    powers = [_kept(math.exp(score - shift), way.get("powers")) for score in scores]
    weights = [_kept(power / sum(powers), way.get("weights")) for power in powers]
    if way.get("figures"):
        weights = [float(f"{weight:.{way['figures']}g}") for weight in weights]
    if way.get("remainder") is not None:
        weights[way["remainder"]] += 1 - sum(weights)
    return weights


def _kept(x, decimals):
    """A 5 rounds up, as it is taught at school."""
    if decimals is None:
        return x
    return float(Decimal(f"{x:.12f}").quantize(Decimal(10) ** -decimals, ROUND_HALF_UP))
