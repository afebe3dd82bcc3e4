"""Answers to the exercises as students work them, right and wrong. Nothing here uses the project's code.

Each function takes an exercise's id, its given matrices by name, and the numbers in its words.
"""

import math

import numpy as np

RULES = {
    "one-row": lambda i, j, size: True,
    "padding": lambda i, j, size: 0 < j <= i,
    "window": lambda i, j, size: 0 <= i - j < size,
    "prefix": lambda i, j, size: j <= i or j < size,
}
WRONG_RULES = {
    "no-mask": lambda i, j, size: True,
    "mask-transposed": lambda i, j, size: j >= i or i < size,
    "diagonal-blocked": lambda i, j, size: j < i,
    "plain-causal": lambda i, j, size: j <= i,
    "padding-ignored": lambda i, j, size: j <= i,
    "window-too-wide": lambda i, j, size: 0 <= i - j <= size,
}
OF_MASKS = ["no-mask", "zero-fill", "mask-after-softmax"]
OF_SCORES = ["no-scaling", "divided-by-d", "qk-swapped", "softmax-axis", "equal-weights"]
SLIPS = {
    "average": ["no-mask", "mask-after-softmax", "mask-transposed"],
    "one-row": OF_SCORES,
    "homework": [*OF_SCORES, *OF_MASKS, "mask-added", "mask-transposed", "diagonal-blocked"],
    "padding": ["padding-ignored", *OF_MASKS],
    "window": ["window-too-wide", "plain-causal", *OF_MASKS],
    "prefix": ["plain-causal", "mask-transposed", *OF_MASKS],
    "two-heads": [
        "heads-split",
        "heads-joined",
        "not-split",
        "width-scale",
        "no-scaling",
        "no-mask",
        "equal-weights",
    ],
}
# The decimals that are kept at each step. A step that is not listed keeps all.
HONEST = [
    {"answer": 2},
    {"weights": 2, "answer": 2},
    {"root": 2, "scores": 2, "powers": 2, "weights": 2, "answer": 2},
    {"root": 3, "scores": 3, "powers": 3, "weights": 3, "answer": 2},
]
COARSE = [
    {"answer": 0},
    {"answer": 1},
    {"root": 1, "answer": 2},
    {"scores": 1, "answer": 2},
    {"powers": 1, "answer": 2},
    {"weights": 1, "answer": 2},
    {"root": 1, "scores": 2, "powers": 2, "weights": 2, "answer": 2},
    {"root": 1, "scores": 1, "powers": 1, "weights": 1, "answer": 1},
]
WHOLE_PARTS = [("two-heads", 0), ("cost", 0), ("cost", 1), ("cost", 2)]


def answers(name, given, blanks, slip="", kept=None):
    """The answer to each part."""
    if name == "causal-mask":
        rule = WRONG_RULES.get(slip, lambda i, j, size: j <= i)
        return [np.array([[rule(i, j, 0) for j in range(blanks["n"])] for i in range(blanks["n"])], float)]
    if name == "shapes":
        width, heads, kv_heads, n = (blanks[x] for x in ("width", "heads", "kv_heads", "n"))
        narrow = width * kv_heads // heads
        sizes = width // heads, (width, narrow), (heads, n, n), 2 * width * (width + narrow), 2 * n * narrow
        return [np.array(x, float, ndmin=2) for x in sizes]
    if name == "cost":
        n, numbers = blanks["n"], np.empty((blanks["layers"], 2, blanks["kv_heads"], blanks["d"]), np.float16)
        factor = round(math.exp(blanks["old"]) / math.exp(blanks["new"]), (kept or {}).get("answer", 12))
        sizes = np.tri(n).sum(), n * numbers.nbytes, blanks["window"] * numbers.nbytes, factor
        return [np.array(x, float, ndmin=2) for x in sizes]
    if name == "gradient":  # by a complex step, on scores that give these weights
        w, v, k = given["W"][0], given["V"][:, 0], given["K"][:, 0]

        def slope(nudge):
            powers = w * np.exp(1e-30j * nudge)
            return blanks["g"] * (powers @ v / powers.sum()).imag / 1e-30

        return [np.array(x, ndmin=2) for x in (blanks["g"] * v, [*map(slope, np.eye(3))], slope(k / 2))]
    if name == "block":
        h = given["X"] + given["Z"]
        return [h, np.array([row + np.dot(np.dot(row, given["W₁"]).clip(0), given["W₂"]) for row in h])]
    if name == "projection":
        q, k, v = (np.einsum("nw,wd->nd", given["X"], given[f"W_{x}"]) for x in "QKV")
        return [q, k, v, (q @ k.T)[[blanks["i"]]][:, [blanks["j"]]]]
    q, k, v, kept = given["Q"], given["K"], given["V"], kept or {}
    rule = RULES.get(name, lambda i, j, size: j <= i)

    def weights(q, k):
        return _weights(q, k, rule, blanks.get("size", 0), slip, kept)

    if name == "two-heads":
        halves = [x.reshape(2, 3, -1) if slip == "heads-split" else np.hsplit(x, 2) for x in (q, k, v)]
        outputs = [
            (weights(q, k) if slip == "not-split" else weights(a, b)) @ c
            for a, b, c in zip(*halves, strict=True)
        ]
        joined = np.reshape(outputs, (3, 2)) if slip == "heads-joined" else np.hstack(outputs)
        return [k[:, 2:], joined.round(kept.get("answer", 12))]
    table = weights(q, k) @ v if name in ("average", "homework", "window") else weights(q, k)
    return [(table[[blanks["row"]]] if name == "one-row" else table).round(kept.get("answer", 12))]


def _weights(q, k, rule, size, slip, kept):
    n, d = q.shape
    root = round(math.sqrt(d), kept.get("root", 12))
    divisors = {
        "no-scaling": 1,
        "divided-by-d": d,
        "width-scale": 2,
        "wrong-scale": math.sqrt(n),
        "equal-weights": math.inf,
    }
    scores = (k @ q.T if slip == "qk-swapped" else q @ k.T) / divisors.get(slip, root)
    scores = scores.round(kept.get("scores", 12))
    seen = np.array([[WRONG_RULES.get(slip, rule)(i, j, size) for j in range(n)] for i in range(n)])
    powers = {
        "zero-fill": np.exp(scores * seen),
        "mask-after-softmax": np.exp(scores),
        "mask-added": np.exp(scores + seen),
    }.get(slip, np.exp(scores) * seen)
    powers = powers.round(kept.get("powers", 12))
    totals = powers.sum(axis=0 if slip == "softmax-axis" else 1, keepdims=True)
    weights = (powers / np.where(totals, totals, 1)).round(kept.get("weights", 12))
    return weights * seen if slip == "mask-after-softmax" else weights


def with_one_wrong_cell(name, parts, rng):
    """The number of a part, and its answer with one cell miscalculated."""
    cells = [(number, cell) for number, part in enumerate(parts) for cell in np.ndindex(part.shape)]
    number, cell = cells[rng.integers(len(cells))]
    answer = parts[number].copy()
    if name == "causal-mask":
        answer[cell] = 1 - answer[cell]
    elif name in ("projection", "shapes", "block") or (name, number) in WHOLE_PARTS:
        answer[cell] += rng.choice([-3, -2, -1, 1, 2, 3])
    else:  # one wrong digit, or any error up to a bound
        bound = 0.3 if name in ("one-row", "padding", "prefix") else 1
        error = rng.choice([0.1, bound, rng.uniform(0.03, bound), rng.uniform(0.03, bound)])
        answer[cell] += rng.choice([-1, 1]) * error
    return number, answer.round(2)


def typed(answer, decimals=2):
    return "\n".join(" ".join(f"{x:.{decimals}f}" for x in row) for row in answer)
