"""One input, what the student's function returned for it, and what that shows."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from attention.base.arrays import Floats, Mask
from attention.checking.judging.cases import Case
from attention.checking.judging.running import Failure, Message, Observations, guarded, numbers, say

Arguments = Mapping[str, Any]


@dataclass(frozen=True, eq=False)
class Input:
    name: str  # a report calls it check.case.<name>
    arguments: Arguments
    wanted: Mapping[str, Floats]  # all that is to be returned, in order
    case: Case | None = None  # the same input, as each head's Q, K and V


@dataclass(frozen=True, eq=False)
class StudentCode:
    function: Callable[..., Any]
    convert: Callable[[Any], Any] = np.array  # makes a copy, which the student's code is free to change

    def call(self, arguments: Arguments) -> Any:
        return self.function(*(x if isinstance(x, int) else self.convert(x) for x in arguments.values()))

    def probe(self, given: Input, observed: Observations | None = None) -> Floats:
        """The function's output. Whatever it prints is discarded."""
        with guarded(observed):
            result = self.call(given.arguments)
        return tables(result, given)[0]


@dataclass(frozen=True, eq=False)
class Picture:
    """One table of the student's, and the right one."""

    name: str  # "weights", or the name of a returned value
    got: Floats
    wanted: Floats
    wrong: Mask
    allowed: Mask | None = None
    where: tuple[Message, ...] = ()  # which item of the batch, or which head


@dataclass(frozen=True, eq=False)
class Attempt:
    given: Input
    got: Sequence[Floats] = ()
    failure: Failure | None = None  # set if the code returned no numbers to compare
    printed: str = ""

    def misses(self, wanted: Floats, index: int = 0) -> Mask:
        # float32 keeps four decimals of a score of 1,000.
        room = 2e-3 if self.given.name == "large" else 1e-4
        return ~np.isclose(self.got[index], wanted, rtol=1e-4, atol=room, equal_nan=True)

    @property
    def passed(self) -> bool:
        wanted = enumerate(self.given.wanted.values())
        return not (self.failure or any(self.misses(x, index).any() for index, x in wanted))

    def picture(self, index: int = 0) -> Picture:
        """One returned table beside the right one. For a batch, it is the first wrong item."""
        name, wanted = list(self.given.wanted.items())[index]
        arrays = [self.got[index], wanted, self.misses(wanted, index)]
        if wanted.ndim < 3:
            got, wanted, wrong = np.atleast_2d(*arrays)
            return Picture(name, got, wanted, wrong)
        item = int(arrays[2].any(axis=(1, 2)).argmax())
        got, wanted, wrong = (x[item] for x in arrays)
        return Picture(name, got, wanted, wrong, where=(say("item", item=item),))


@dataclass(frozen=True, eq=False)
class TaskFault:
    attempt: Attempt  # the attempt that shows the fault
    stage: str | None
    findings: tuple[Message, ...]
    right: tuple[str, ...] = ()  # the stages that were measured, and are right
    picture: Picture | None = None  # set where another table shows the fault better than the output


def tables(result: Any, given: Input) -> list[Floats]:
    """The returned values as arrays. Raises Failure unless they have the form that the task asks for."""
    names = ", ".join(given.wanted)
    is_several = isinstance(result, tuple | list) and len(result) == len(given.wanted)
    if len(given.wanted) > 1 and not is_several:
        raise Failure(Message("lab.return_these", {"names": names}))
    found = []
    parts = result if len(given.wanted) > 1 else [result]
    for part, (name, wanted) in zip(parts, given.wanted.items(), strict=True):
        array = None if isinstance(part, tuple) else numbers(part)
        if array is None:
            raise Failure(Message("lab.returned_other", {"kind": type(part).__name__, "names": names}))
        if array.shape != wanted.shape:
            shapes = {"name": name, "found": str(array.shape), "wanted": str(wanted.shape)}
            if given.case and name == "output" and _are_weights(array, given.case):
                raise Failure(say("returned_weights"), "output")
            raise Failure(Message("lab.returned_shape", shapes))
        found.append(array)
    return found


def _are_weights(array: Floats, case: Case) -> bool:
    weights = case.weights
    return array.size == weights.size > 1 and np.allclose(array.ravel(), weights.ravel(), atol=1e-3)
