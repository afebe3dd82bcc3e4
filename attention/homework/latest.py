"""Whose each code is, and which of one student's codes counts."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from attention.base import limits
from attention.base.i18n import Translator
from attention.homework.assignment import Assignment, Student
from attention.homework.codes import Found, Submission
from attention.homework.ids import canonical
from attention.homework.register import Register
from attention.homework.roster import MOST_STUDENTS


@dataclass(frozen=True)
class Entry:
    file: str
    code: str
    submission: Submission

    @property
    def signer(self) -> Student:
        return Student(self.submission.id, self.submission.name)


def latest_codes(
    assignment: Assignment, codes: Iterable[tuple[str, Found]], t: Translator
) -> tuple[dict[Student, Entry], list[str]]:
    """The code that counts for each student, and a line on every other."""
    register, problems = Register(assignment.students), []
    fingerprint, count = assignment.handout.fingerprint, assignment.count
    own: dict[Student | str, list[Entry]] = defaultdict(list)  # by ID, for those whom no roster lists
    for file, found in codes:
        x = found.submission
        if not x:
            problems.append(t("homework.cut", file=file, text=f"{found.before} {found.code}".strip()))
            continue
        entry = Entry(file, found.code, x)
        listed = _listed(x, register)
        if x.homework != fingerprint or len(x.answers) != count:
            problems.append(t("homework.other_homework", who=entry.signer, file=file))
        elif listed and _is_a_classmates(x.name, listed, register):
            problems.append(t("homework.other_name", who=entry.signer, owner=listed.name, file=file))
        else:
            own[listed or canonical(x.id)].append(entry)
    limits.check("students", len(own), MOST_STUDENTS)

    latest = {}
    for owner, entries in own.items():
        *older, last = sorted(entries, key=lambda x: (x.submission.time, x.code))
        student = owner if isinstance(owner, Student) else last.signer
        latest[student] = last
        for entry in older:
            times = {"then": entry.submission.when, "last": last.submission.when}
            if Register([last.signer]).confirms(entry.signer.name, last.signer):
                problems.append(t("homework.superseded", who=student, **times))
            else:
                problems.append(t("homework.superseded_by", who=entry.signer, other=last.signer, **times))
        if not isinstance(owner, Student):
            if assignment.students:
                problems.append(t("homework.unlisted", who=student))
        elif not register.confirms(last.signer.name, student):
            problems.append(t("homework.signed_otherwise", who=student, name=last.signer.name))
    return latest, problems


def _listed(x: Submission, register: Register) -> Student | None:
    """A name decides only in a roster that has no IDs."""
    named = register.by_name(x.name)
    return register.by_id(x.id) or (named if named and named.id == named.name else None)


def _is_a_classmates(name: str, student: Student, register: Register) -> bool:
    """One shared word is not enough: “Muhammad Rizky” is not Muhammad Ali."""
    closest = register.closest(name)
    return student not in closest and any(register.confirms(name, other) for other in closest)
