"""What the class's link holds: enough to draw anybody's numbers, and neither a roster nor the secret."""

import hashlib
import hmac
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from attention.base.errors import InputError
from attention.course.exercises.catalogue import EXERCISES, VARIANTS
from attention.homework.ids import canonical

PAGE = "assigned"  # in place of an exercise's name, in a link to Practice
LONGEST_TEXT = 120  # characters in a title, a place to hand in, an ID or a name
SEED = re.compile("[0-9a-f]{16}")


@dataclass(frozen=True)
class Handout:
    exercises: Sequence[str]
    seed: str
    title: str = ""
    where: str = ""  # the codes should be pasted

    @property
    def fingerprint(self) -> bytes:
        """Tells one homework's codes from another's."""
        return hashlib.sha256(" ".join([self.seed, *self.exercises]).encode()).digest()[:4]

    @property
    def link(self) -> dict[str, str]:
        """The seed comes last, so that a link that was cut short cannot pass for another homework."""
        words = {name: text for name, text in (("title", self.title), ("where", self.where)) if text}
        return {"exercise": PAGE, **words, "set": ".".join(self.exercises), "seed": self.seed}

    def variant(self, id: str) -> int:
        return variant_of(self.seed, canonical(id))


def variant_of(key: str, id: str) -> int:
    """One that no link to Practice can name, since its solution would be there."""
    return len(VARIANTS) + int.from_bytes(hmac.digest(key.encode(), id.encode(), "sha256"))


def seed_of(secret: str) -> str:
    """The seed does not give the secret away, and only the secret opens the feedback."""
    return hashlib.sha256(f"seed {secret}".encode()).hexdigest()[:16]


def one_line(text: str) -> str:
    line = " ".join(text.split())
    if len(line) > LONGEST_TEXT:
        raise InputError("too_many_characters", count=len(line), limit=LONGEST_TEXT)
    return line


def read_handout(link: Mapping[str, str]) -> Handout:
    exercises, seed = link.get("set", "").split("."), link.get("seed", "")
    if not SEED.fullmatch(seed) or len(set(exercises) & set(EXERCISES)) != len(exercises):
        raise InputError("bad_handout")
    return Handout(exercises, seed, one_line(link.get("title", "")), one_line(link.get("where", "")))
