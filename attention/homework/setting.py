"""`attention-explorer homework`: the sheets, a table for the answers, and the key."""

import re
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path

from markupsafe import Markup
from tqdm import tqdm

from attention.base.arrays import Floats
from attention.base.errors import InputError, excerpt
from attention.base.i18n import Translator
from attention.base.saving import read_limited, write_whole
from attention.base.spreadsheet import spreadsheet
from attention.checking.judging.report import printable
from attention.course import PAGES
from attention.course.exercises.exercise import Exercise, Part
from attention.course.practice.matrices import typeset_matrices
from attention.homework.assignment import FILE, Assignment, choices
from attention.homework.paper import paper
from attention.homework.roster import read_roster
from attention.homework.tables import Row
from attention.render.typeset import line

UNFINISHED = ".homework-unfinished"  # stands in the folder until all else is there, and then becomes FILE
# The last stands for any file that is half written.
WRITTEN = (".gitignore", "key.csv", "answers.csv", "sheets.html", "link.txt", ".*.part")


def set_homework(assignment: Assignment, roster: Path, folder: Path, site: str, t: Translator) -> Assignment:
    """With a `site`, students can also open it from a link."""
    assignment = replace(assignment, linked=bool(site), site=_top_of(site) if site else "")
    _check_free(folder)
    data = read_limited(roster)
    students = read_roster(data, partial(_tell_of_footer, t))
    assignment = replace(assignment, students=students, roster=data)

    sheets, key = [], []
    for student in tqdm(students, t("homework.setting"), unit=""):
        sheets.append((student, [_printed(x, t) for x in assignment.sheet(student)]))
        key.append([student.id, student.name, *(_right(part) for _, part in assignment.questions(student))])
    header = [t("homework.id"), t("homework.name"), *assignment.headings(t)]
    blank = [[x.id, x.name, *[""] * len(header[2:])] for x in students]
    files: dict[str, str | bytes] = {
        ".gitignore": "*\n",  # or a course's public repository would take the key along
        "key.csv": spreadsheet([header, *key], assignment.decimal_comma),
        "answers.csv": spreadsheet([header, *blank], assignment.decimal_comma),
        "sheets.html": paper("sheets.html", t, sheets=sheets, title=assignment.title or t("homework.title")),
    }
    if site:
        files["link.txt"] = assignment.address(assignment.handout.link) + "\n"
    _write(folder, assignment, files)
    return assignment


def _top_of(site: str) -> str:
    """The address of any of a site's pages will do, as it is copied from the browser."""
    if not re.fullmatch(r"https?://[^\s/?#]+\S*", site, re.IGNORECASE):
        raise InputError("not_a_site", text=excerpt(site, 80))
    return re.sub(rf"(?<!/)(/({'|'.join(PAGES)}))?(/index\.html|/)?$", "", re.split("[?#]", site)[0])


def _tell_of_footer(t: Translator, row: Row) -> None:
    text = excerpt(" ".join(filter(None, row.cells)), 80)
    print(printable(t("homework.footer", row=row.number, text=text)))


def _check_free(folder: Path) -> None:
    """The folder is new, is empty, or holds only what a run that was killed has left."""
    if folder.exists() and set(folder.iterdir()) - set(_leftovers(folder)):
        raise InputError("folder_in_use", folder=folder)


def _leftovers(folder: Path) -> list[Path]:
    """The sign of an unfinished run comes last, so that it outlasts the files that it vouches for."""
    if not (folder / UNFINISHED).exists():
        return []
    return [*(path for pattern in WRITTEN for path in folder.glob(pattern)), folder / UNFINISHED]


def _write(folder: Path, assignment: Assignment, files: Mapping[str, str | bytes]) -> None:
    """All of the homework, or nothing that stands in the way of another try."""
    _check_free(folder)  # again, since drawing the sheets takes a while
    folder.mkdir(parents=True, exist_ok=True)
    try:
        (folder / UNFINISHED).touch()
        for stale in folder.glob(".*.part"):
            stale.unlink()
        for name, content in files.items():
            write_whole(folder / name, content)
        write_whole(folder / UNFINISHED, assignment.written())
        (folder / UNFINISHED).replace(folder / FILE)
    finally:
        for path in _leftovers(folder):
            path.unlink()


def _right(part: Part) -> str | Floats:
    return next((letter for letter, slip in choices(part).items() if slip == part.choice), part.right.values)


def _printed(x: Exercise, t: Translator) -> dict[str, object]:
    titles = [matrix.name for matrix in x.given]
    if x.parts[0].choice:
        titles[-1] = t("practice.puzzle")
    parts = [
        {
            "label": line(x.label(part, t)) if len(x.parts) > 1 else Markup(),
            "shape": part.right.values.shape
            if part.form in ("numbers", "mask") and not part.choice
            else (1, 1),
            "choices": {letter: t(f"slip.{slip}.name") for letter, slip in choices(part).items()},
        }
        for part in x.parts
    ]
    words = {"title": x.words("title", t), "task": line(x.words("task", t))}
    return words | {"given": typeset_matrices(x.given, titles), "parts": parts}
