"""A student's function with the signature that its task declares."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from attention.base.arrays import Floats, Mask
from attention.checking.judging import cases
from attention.checking.judging.cases import Case, Sizes
from attention.checking.judging.comparing import compared
from attention.checking.judging.report import Report
from attention.checking.judging.running import Failure, Line, Message, Observations, guarded, numbers, say
from attention.checking.judging.subject import Subject
from attention.course.lab.running import Prints
from attention.layer import split_heads

LONG = 19  # tokens; more than a mask of a fixed size is likely to hold


@dataclass(frozen=True, eq=False)
class Input:
    name: str  # a report calls it check.case.<name>
    arguments: Mapping[str, Any]
    wanted: Mapping[str, Floats]  # all that is to be returned, in order
    weights: Floats | None = None  # which a student may return in place of the output


@dataclass(frozen=True, eq=False)
class Picture:
    """One table of the student's, and the right one."""

    name: str  # "weights", or the name of a returned value
    got: Floats
    wanted: Floats
    wrong: Mask
    allowed: Mask | None = None
    where: tuple[Message, ...] = ()  # which item of the batch, or which head


@dataclass(eq=False)
class StudentCode:
    function: Callable[..., Any]
    convert: Callable[[Any], Any] = np.array  # makes a copy, which the student's code is free to change
    heard: Callable[[str], object] = len  # receives what a call has printed so far
    inputs: list[Input] = field(default_factory=list)  # those that `picture` was asked about
    cases: dict[Case, Input] = field(default_factory=dict)  # those that the judge has tried
    latest: Input | None = None
    printed: str = ""  # by the latest call
    ran: set[Line] = field(default_factory=set)

    def returned(self, given: Input, observed: Observations | None = None) -> list[Floats]:
        observed = observed or Observations()
        self.latest, observed.prints = given, Prints(self.heard)
        arguments = [x if isinstance(x, int) else self.convert(x) for x in given.arguments.values()]
        try:
            with guarded(observed):
                result = self.function(*arguments)
        finally:
            self.printed = observed.prints.text
        self.ran |= observed.lines
        return _tables(result, given)

    def picture(self, given: Input) -> Picture:
        """A returned table that is wrong, or else the first. For a batch, it is the first wrong item."""
        self.inputs.append(given)
        room = 2e-3 if given.name == "large" else 1e-4  # float32 keeps four decimals of a score of 1,000
        pictures = []
        for got, (key, wanted) in zip(self.returned(given), given.wanted.items(), strict=True):
            wrong = ~np.isclose(got, wanted, rtol=1e-4, atol=room)
            tables = [x.reshape(-1, *np.atleast_2d(x).shape[-2:]) for x in (got, wanted, wrong)]
            item = int(tables[2].any(axis=(1, 2)).argmax())
            where = (say("item", item=item),) if got.ndim > 2 else ()
            pictures.append(Picture(key, tables[0][item], tables[1][item], tables[2][item], where=where))
        # A wrong cache spoils the output, so what comes last is looked at first.
        return next((x for x in reversed(pictures) if x.wrong.any()), pictures[0])

    def subject(self, as_input: Callable[[Case], Input], like: Case) -> Subject:
        """The function as the judge takes it: of each head's Q, K and V."""

        def run(case: Case, observed: Observations) -> Floats:
            batch, heads, n, _ = case.q.shape
            self.cases[case] = as_input(case)
            return split_heads(self.returned(self.cases[case], observed)[0].reshape(batch, n, -1), heads)

        batch, heads, n, d = like.q.shape
        widths = (d, d) if heads > 1 else None
        return Subject(run, Sizes(True, batch, tuple(range(heads)), widths, n), joined=True)

    def judged(self, report: Report, as_input: Callable[[Case], Input], tried: Iterable[Case]) -> Report:
        tried = list(tried)
        return compared(report, self.subject(as_input, tried[0]), tried) if report.passed else report


def rounded(case: Case) -> Case:
    """Round a case to one decimal, so that the input on screen is exactly the one that was used."""
    return replace(case, q=case.q.round(1), k=case.k.round(1), v=case.v.round(1))


def plain_cases(batch: int = 1) -> list[Case]:
    """The cases that `check` tries on causal attention."""
    sizes = Sizes(causal=True, longest=LONG)
    first = cases.draw("basic" if batch == 1 else "unpadded", sizes, cases.TOKENS, 3, 2, batch=batch)
    return [rounded(case) for case in (first, *cases.further_cases(sizes))]


def _tables(result: Any, given: Input) -> list[Floats]:
    """The returned values as arrays. Raises Failure unless they have the form that the task asks for."""
    names = ", ".join(given.wanted)
    if len(given.wanted) > 1 and not (isinstance(result, tuple | list) and len(result) == len(given.wanted)):
        raise Failure(Message("lab.return_these", {"names": names}))
    found = []
    for part, (name, wanted) in zip(
        result if len(given.wanted) > 1 else [result], given.wanted.items(), strict=True
    ):
        array = None if isinstance(part, tuple) else numbers(part)
        if array is None:
            raise Failure(Message("lab.returned_other", {"kind": type(part).__name__, "names": names}))
        if array.shape != wanted.shape:
            weights = np.ravel([] if given.weights is None else given.weights)
            if array.size == weights.size > 1 and np.allclose(array.ravel(), weights, atol=1e-3):
                raise Failure(say("returned_weights"), "output")
            raise Failure(
                Message(
                    "lab.returned_shape",
                    {"name": name, "found": str(array.shape), "wanted": str(wanted.shape)},
                )
            )
        found.append(array)
    return found
