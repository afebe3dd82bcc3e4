"""The colour scales. Both are Cynthia Brewer's colour-blind-safe ColorBrewer schemes, in either theme."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from attention.arrays import Floats, Mask

ALERT = "#e0452f"
NEUTRAL = "#8a8f98"


@dataclass(frozen=True)
class Scale:
    stops: tuple[float, ...]
    colours: tuple[str, ...]

    @cached_property
    def plotly(self) -> list[list[float | str]]:
        return [[stop, colour] for stop, colour in zip(self.stops, self.colours, strict=True)]

    @cached_property
    def css(self) -> str:
        return ", ".join(f"{colour} {stop:.0%}" for stop, colour in self.plotly)

    @cached_property
    def _channels(self) -> Floats:
        return np.array([list(bytes.fromhex(colour[1:])) for colour in self.colours]).T / 255

    def is_dark(self, positions: Floats) -> Mask:
        """Where white text has more contrast than black, by WCAG's relative luminance."""
        r, g, b = (((np.interp(positions, self.stops, c) + 0.055) / 1.055) ** 2.4 for c in self._channels)
        return 0.2126 * r + 0.7152 * g + 0.0722 * b < 0.179


# Most weights lie below 0.4, so most of the ramp is spent there.
SHARES = Scale(
    (0, 0.06, 0.13, 0.21, 0.3, 0.39, 0.52, 1),
    ("#ffffd9", "#edf8b1", "#c7e9b4", "#7fcdbb", "#41b6c4", "#1d91c0", "#225ea8", "#253494"),
)
SIGNED = Scale((0, 0.25, 0.5, 0.75, 1), ("#5e3c99", "#b2abd2", "#f7f7f7", "#fdb863", "#e66101"))
