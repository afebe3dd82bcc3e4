"""The lessons, a file each: its numbers, and the experiments that show them. The words are in locales/."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from attention.base.i18n import Translator
from attention.course.lessons import (
    block,
    cost,
    cross,
    generation,
    heads,
    learning,
    modern,
    order,
    padding,
    start,
    variants,
    why_mask,
    why_minus_infinity,
    why_scale,
)
from attention.course.lessons.lesson import Lesson
from attention.render.blocks import Shown

LESSONS: dict[str, Sequence[Callable[[Lesson], list[Shown]]]] = {
    "start": start.PARTS,
    "why-scale": why_scale.PARTS,
    "why-mask": why_mask.PARTS,
    "learning": learning.PARTS,
    "why-minus-infinity": why_minus_infinity.PARTS,
    "generation": generation.PARTS,
    "heads": heads.PARTS,
    "order": order.PARTS,
    "padding": padding.PARTS,
    "variants": variants.PARTS,
    "cross": cross.PARTS,
    "block": block.PARTS,
    "cost": cost.PARTS,
    "modern": modern.PARTS,
}


@dataclass(frozen=True)
class Place:
    """One experiment of one lesson."""

    lesson: str
    part: int = 1

    def __str__(self) -> str:
        return f"{self.lesson}.{self.part}"

    @property
    def link(self) -> dict[str, str]:
        return {"lesson": self.lesson} | ({"part": str(self.part)} if self.part > 1 else {})

    def title(self, t: Translator) -> str:
        """The lesson's title, with its number."""
        return f"{list(LESSONS).index(self.lesson) + 1}. {t(f'lesson.{self.lesson}.title')}"

    def name(self, t: Translator) -> str:
        return t(f"lesson.{self.lesson}.parts").split("\n")[self.part - 1]

    def question(self, t: Translator) -> str:
        return t(f"lesson.{self.lesson}.question").split("\n")[self.part - 1]


COURSE = [Place(name, part) for name, parts in LESSONS.items() for part in range(1, len(parts) + 1)]
