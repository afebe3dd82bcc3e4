"""A student's code as a function of Q, K and V, whatever it really is."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

import numpy as np

from attention.base.arrays import Floats
from attention.checking.code.arguments import Filler
from attention.checking.code.calls import Call
from attention.checking.code.cases import Case, Sizes
from attention.checking.code.running import Message, Signs

LOUD = 1024.0  # V = 1024 I, so that code which rounds its output still shows small weights


@dataclass(frozen=True, eq=False)
class Subject:
    call: Call
    sizes: Sizes
    through: Callable[[Call, Case, Signs], Floats] = Call.run  # gives (batch, heads, n, dv)
    about: tuple[Message, ...] = ()  # describes a layer's projections and heads
    usual: bool = True  # whether a layer's columns are used in the usual order
    extras: tuple[str, ...] = ()  # parts that may change the numbers on purpose, such as a norm on Q and K

    @property
    def likely(self) -> bool:
        """Is this a usual way to call the code? An unusual one is accepted only if the numbers fit it."""
        return self.usual and self.call.likely

    @property
    def splits(self) -> bool:
        """Does the code split and join the heads itself?"""
        return "w" in self.call.axes and len(self.sizes.groups) > 1

    @property
    def is_opaque(self) -> bool:
        """Is this a layer in which our Q, K and V cannot be put in place of its own?"""
        return bool(self.call.width) and not self.about

    def filled(self, fillers: Mapping[str, Filler]) -> "Subject":
        return replace(self, call=replace(self.call, fillers={**self.call.fillers, **fillers}))

    def run(self, case: Case, signs: Signs | None = None) -> Floats:
        return self.through(self.call, case, signs or Signs())

    def weights(self, case: Case) -> Floats:
        """The code's weights, which are its output when V = I. A V that is too narrow for I takes several
        calls.
        """
        m, dv = case.v.shape[-2:]
        rest = self.run(replace(case, v=0 * case.v))
        slices = (np.broadcast_to(LOUD * np.eye(m, dv, -start), case.v.shape) for start in range(0, m, dv))
        return np.concatenate([self.run(replace(case, v=v)) - rest for v in slices], axis=-1)[..., :m] / LOUD

    def first_nan(self, case: Case) -> Signs:
        signs = Signs(seek_nan=True)
        self.run(case, signs)
        return signs
