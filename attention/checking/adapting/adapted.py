"""One way of getting our Q, K and V to a student's attention, and its output back."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, partial

from attention.base.arrays import Floats
from attention.checking.adapting.arguments import Filler
from attention.checking.adapting.calls import Call
from attention.checking.judging.cases import Case, Sizes
from attention.checking.judging.running import Message, Observations
from attention.checking.judging.subject import Subject


@dataclass(frozen=True, eq=False)
class Adapted:
    call: Call
    sizes: Sizes
    through: Callable[[Call, Case, Observations], Floats] = Call.run  # gives (batch, heads, n, dv)
    about: tuple[Message, ...] = ()  # describes a layer's projections
    usual: bool = True  # whether a layer's columns are used in the usual order
    extras: tuple[str, ...] = ()  # parts that may change the numbers on purpose, such as a norm on Q and K

    @cached_property
    def subject(self) -> Subject:
        """The plain function that judging/ measures."""
        return Subject(partial(self.through, self.call), self.sizes, "w" in self.call.axes, self.extras)

    @property
    def likely(self) -> bool:
        """Is this a usual way to call the code? An unusual one is accepted only if the numbers fit it."""
        return self.usual and self.call.likely

    @property
    def is_opaque(self) -> bool:
        """Is this a layer in which our Q, K and V cannot be put in place of its own?"""
        return bool(self.call.width) and not self.about

    def apart(self) -> "Adapted":
        """The same, with a record of its own of the lines that run. They count only once they prove right."""
        return replace(self, call=replace(self.call, ran=set()))

    def filled(self, fillers: Mapping[str, Filler]) -> "Adapted":
        return replace(self, call=replace(self.call, fillers={**self.call.fillers, **fillers}))
