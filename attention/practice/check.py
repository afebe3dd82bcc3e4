"""Run a student's own function, on their own machine. The app never imports this."""

import runpy
import sys
import traceback
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from attention import masks
from attention.arrays import Floats, real_array
from attention.errors import InputError, excerpt
from attention.practice.diagnosis import Diagnosis, examine


@dataclass(frozen=True)
class Outcome:
    case: str
    diagnosis: Diagnosis | None = None
    problem: InputError | None = None

    @property
    def passed(self) -> bool:
        return self.diagnosis is not None and self.diagnosis.correct


def cases() -> dict[str, tuple[Floats, Floats, Floats]]:
    chance = np.random.default_rng(0)

    def draw(n: int, d: int, dv: int) -> tuple[Floats, Floats, Floats]:
        return chance.normal(size=(n, d)), chance.normal(size=(n, d)), chance.normal(size=(n, dv))

    # Scores near 1,000 that fall slowly along each row: the largest is always on key 0, which every
    # query may see, so masking after the softmax and renormalising is still a right way to do it.
    large_q = np.array([[40.0, 1, 0, 0], [40, 2, 0, 0], [40, 0.5, 0, 0], [40, 1.5, 0, 0]])
    large_k = np.array([[50.0, 3, 0, 0], [50, 2, 0, 0], [50, 1, 0, 0], [50, 0, 0, 0]])
    return {
        "basic": draw(5, 4, 4),
        "one_token": draw(1, 3, 3),
        "wide_v": draw(4, 2, 6),
        "square": draw(3, 3, 3),
        "large": (large_q, large_k, draw(4, 4, 3)[2]),
    }


def check_file(file: Path) -> list[Outcome]:
    file.stat()  # a missing file is not the student's exception
    sys.path.insert(0, str(file.resolve().parent))  # as `python FILE.py` does, for the student's own imports
    with _explained(file):
        function = runpy.run_path(str(file)).get("causal_attention")
    if not callable(function):
        raise InputError("check_no_function", file=file.name)
    return [_outcome(name, function, file, *inputs) for name, inputs in cases().items()]


def _outcome(name: str, function: Callable[..., Any], file: Path, q: Floats, k: Floats, v: Floats) -> Outcome:
    try:
        with _explained(file):
            result = function(q.copy(), k.copy(), v.copy())
        output = _output(result, v.shape)
        return Outcome(name, examine(output, q, k, v, masks.causal(len(q)), kinds=("output",), by_hand=False))
    except InputError as problem:
        return Outcome(name, problem=problem)


def _output(result: Any, shape: tuple[int, ...]) -> Floats:
    if result is None:
        raise InputError("check_none")
    # Many tutorials return the output together with the weights, in either order.
    parts = result if isinstance(result, tuple) and len(result) == 2 else [result]
    arrays = [real_array("output", part.tolist() if hasattr(part, "tolist") else part) for part in parts]
    fitting = [array for array in arrays if array.shape == shape]
    if not fitting:
        raise InputError("check_shape", found=arrays[0].shape, wanted=shape)
    return min(fitting, key=lambda array: bool(np.allclose(array.sum(axis=1), 1)))  # weights come last


@contextmanager
def _explained(file: Path) -> Iterator[None]:
    """Turn whatever the student's code raises into one line that points into their file."""
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except SyntaxError as error:
        code = (error.text or "").strip()
        raise InputError(
            "check_raised_at", line=error.lineno, code=code, error=f"SyntaxError: {error.msg}"
        ) from None
    except (Exception, SystemExit) as error:
        what = excerpt(f"{type(error).__name__}: {error}".removesuffix(": "), 300)
        frames = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename == str(file)]
        if not frames:
            raise InputError("check_raised", error=what) from None
        raise InputError(
            "check_raised_at", line=frames[-1].lineno, code=frames[-1].line, error=what
        ) from None
