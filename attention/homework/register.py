"""Which student of the class an ID or a name means."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from difflib import get_close_matches

from attention.homework.assignment import Student
from attention.homework.columns import HAN
from attention.homework.ids import folded, number_in, words_of

LONGEST_NAME = 200  # characters that are compared
ALIKE = 0.75  # by difflib's ratio: one wrong letter in four


class Register:
    """Finds a student by id or by name, where only one can be meant."""

    def __init__(self, students: Sequence[Student]) -> None:
        self.ids = _unique((folded(x.id), x) for x in students)
        self.numbers = _unique((number_in(x.id), x) for x in students)
        self.names = _unique((folded(x.name), x) for x in students)
        self.reordered = _unique((_in_any_order(x.name), x) for x in students)
        self.bearers: dict[str, list[Student]] = defaultdict(list)  # of each word of a name
        for student in students:
            for word in set(_words(student.name)):
                self.bearers[word].append(student)

    def by_id(self, text: str) -> Student | None:
        return self.ids.get(folded(text)) or self.numbers.get(number_in(text))

    def by_name(self, text: str) -> Student | None:
        return self.names.get(folded(text)) or self.reordered.get(_in_any_order(text))

    def closest(self, name: str) -> list[Student]:
        """The students whose names share the most words with this one."""
        if named := self.by_name(name):
            return [named]
        shared = Counter(x for word in set(_words(name)) for x in self.bearers.get(word, ()))
        most = max(shared.values(), default=0)
        return [student for student, count in shared.items() if count == most]

    def contradicts(self, name: str, student: Student) -> bool:
        closest = self.closest(name)
        return bool(closest) and student not in closest

    def confirms(self, name: str, student: Student) -> bool:
        """It is their name or a form of it, give or take initials and a wrong letter, and no classmate's."""
        typed, listed = _words(name), _words(student.name)
        if not listed or typed == listed:
            return True
        return self.closest(name) == [student] and (_is_part_of(typed, listed) or _is_part_of(listed, typed))


def is_rounded(id: str) -> bool:
    """A spreadsheet saves 202301000123 as 2.02301E+11, and the last digits are gone."""
    return bool(re.fullmatch(r"\d([.,]\d+)?e\+\d+", id, re.IGNORECASE))


def _is_part_of(words: Sequence[str], whole: Sequence[str]) -> bool:
    initials = {word[0] for word in whole}
    return all(word in initials or get_close_matches(word, whole, 1, ALIKE) for word in words)


def _words(name: str) -> list[str]:
    """Without accents. Chinese has no spaces, so each character is a word."""
    letters = unicodedata.normalize("NFKD", name[:LONGEST_NAME])
    plain = "".join(letter for letter in letters if not unicodedata.combining(letter))
    return re.sub(HAN, r" \g<0> ", words_of(plain)).split()


def _in_any_order(name: str) -> str:
    return " ".join(sorted(_words(name)))


def _unique(pairs: Iterable[tuple[str, Student]]) -> dict[str, Student]:
    found = defaultdict(list)
    for key, student in pairs:
        found[key].append(student)
    return {key: students[0] for key, students in found.items() if key and len(students) == 1}
