"""A student's code as a plain function of Q, K and V, whatever it really is."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from attention.base.arrays import Floats
from attention.checking.judging.cases import Case, Sizes
from attention.checking.judging.running import Observations

LOUD = 1024.0  # V = 1024 I, so that code which rounds its output still shows small weights


@dataclass(frozen=True, eq=False)
class Subject:
    function: Callable[[Case, Observations], Floats]  # gives (batch, heads, n, dv)
    sizes: Sizes
    joined: bool = False  # whether the code takes and returns its heads side by side
    extras: tuple[str, ...] = ()  # parts that may change the numbers on purpose, such as a norm on Q and K

    @property
    def splits(self) -> bool:
        """Does the code split and join the heads itself?"""
        return self.joined and len(self.sizes.groups) > 1

    def run(self, case: Case, observed: Observations | None = None) -> Floats:
        return self.function(case, observed or Observations())

    def weights(self, case: Case) -> Floats:
        """The code's weights, which are its output when V = I. A narrow V takes several calls."""
        m, dv = case.v.shape[-2:]
        rest = self.run(replace(case, v=0 * case.v))
        slices = (np.broadcast_to(LOUD * np.eye(m, dv, -start), case.v.shape) for start in range(0, m, dv))
        return np.concatenate([self.run(replace(case, v=v)) - rest for v in slices], axis=-1)[..., :m] / LOUD

    def first_nan(self, case: Case) -> Observations:
        self.run(case, observed := Observations(seek_nan=True))
        return observed
