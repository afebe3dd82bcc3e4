"""How the time to read a paste grows with its length, on usual and on hostile shapes.

Growth is the time for each character, as a multiple of that at a tenth of the length: 1 is linear, and 10
quadratic. Give `--quick` to leave out the 10 MB limit, and `--unlimited` to read as `parse_matrix` does,
with no limit on rows and columns.
"""

import sys
import threading
import time
from collections.abc import Callable
from functools import partial

import numpy as np

from attention.base import limits
from attention.parsing.box import VECTORS, read_box
from attention.parsing.cells import Options

LIMIT = limits.MEGABYTES * 2**20

# What comes first, what is repeated, and what comes last.
HOSTILE = {
    "dashes": ("", "-", "x"),
    "rulers": ("", "|-- ", "x"),
    "spaces": ("1", " ", "x"),
    "blank lines": ("[", " \n", "x"),
    "commas": ("1", ",", "1"),
    "digits": ("", "1", "x"),
    "one word": ("", "a", " [[1]]"),
    "words": ("", "word ", "[[1]]"),
    "prose": ("", "some plain words ", ""),
    "prose, commas": ("", "some words, and more. ", ""),
    "paragraphs": ("", "some plain words " * 80 + "\n", ""),
    "listed shapes": ("[[1]]\n", "shape: [1, 1]\n", ""),
    "titles": ("", "a title, of some length, that is not a row\n", "1"),
    "long titles": ("", "a=" * 290 + "\n", "[[1]]"),
    "quotes": ("", '"a,', "\n1"),
    "open brackets": ("", "[", "1"),
    "empty rows": ("[", "[]", "]"),
    "parentheses": ("", "(", "1"),
    "comments": ("[[1]]", "] # ", ""),
    "names": ("", "a: ", "1"),
    "named rows": ("", "a" * 150 + " → [1]\n", ""),
    "prompts": ("", ">>> a\n", "1"),
    "LaTeX": ("\\begin{bmatrix}", "\\frac{", "\\end{bmatrix}"),
    "LaTeX spaces": ("\\begin{bmatrix}", " ", "\\sqrt\\end{bmatrix}"),
    "remarks": ("", "1 ← ", "x"),
    "closing brackets": ("", "] ", "x"),
    "shapes": ("", "size shape (1) size shape 1\n", "1"),
    "tuples": ("", "(\n", "x"),
    "notes": ("", "a,1," + "a note," * 200 + "\n", ""),
    "full-width": ("", "１", ""),
}
USUAL: dict[str, Callable[[list[list[float]]], str]] = {
    "CSV": lambda rows: "\n".join(f"word{i}," + ",".join(map(str, row)) for i, row in enumerate(rows)),
    "JSON": str,
    "LaTeX": lambda rows: (
        "\\begin{bmatrix}" + "\\\\".join(" & ".join(map(str, row)) for row in rows) + "\\end{bmatrix}"
    ),
}


def measure(text: str, options: Options) -> tuple[float, float, bool]:
    """The CPU time to read `text`, the longest that another thread waited meanwhile, and if it was read."""
    read_box.cache_clear()
    reader = threading.Thread(target=read_box, args=(text, options))
    longest_wait, last, start = 0.0, time.perf_counter(), time.process_time()
    reader.start()
    while reader.is_alive():
        reader.join(0.005)
        now = time.perf_counter()
        longest_wait, last = max(longest_wait, now - last), now
    return time.process_time() - start, longest_wait, read_box(text, options).error is None


def hostile(shape: tuple[str, str, str], size: int) -> str:
    first, repeated, last = shape
    return first + repeated * ((size - 100) // len(repeated.encode())) + last


def usual(write: Callable[[list[list[float]]], str], shape: tuple[int, int]) -> str:
    return write(np.random.default_rng(0).normal(size=shape).tolist())


def report(name: str, texts: list[Callable[[], str]], options: Options) -> None:
    columns, before = [], None
    for make in texts:
        text = make()
        taken, wait, was_read = min(measure(text, options) for _ in range(3 if len(text) < 100_000 else 1))
        growth = f"{taken / len(text) / before:4.1f}×" if before else "     "
        columns.append(
            f"{len(text):>10,} {taken * 1000:7.1f} ms {growth} {'read   ' if was_read else 'refused'}"
        )
        before = taken / len(text)
    print(f"{name:14}", " |".join(columns), f"| {wait * 1000:4.0f} ms", flush=True)


if __name__ == "__main__":
    sizes = [5_000, 50_000, 500_000]
    if "--quick" not in sys.argv:
        sizes.append(LIMIT)
    options = Options() if "--unlimited" in sys.argv else VECTORS
    print(f"{'':14} characters, CPU time, growth and outcome at each size; the longest wait of other threads")
    for name, write in USUAL.items():
        shapes = [(16, 8), (40, 32), (200, 64), (limits.TOKENS, limits.WIDTH)]
        report(name, [partial(usual, write, shape) for shape in shapes], options)
    for name, shape in HOSTILE.items():
        report(name, [partial(hostile, shape, size) for size in sizes], options)
