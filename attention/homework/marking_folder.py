"""`attention-explorer mark`: add files to the marks that a homework's folder holds."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from tqdm import tqdm

from attention.base.i18n import Translator
from attention.base.saving import read_limited, write_own, write_whole
from attention.base.workers import on_every_core
from attention.homework import record
from attention.homework.assignment import Assignment
from attention.homework.marking import Job, mark_files
from attention.homework.record import Marked
from attention.homework.report import teachers_files

FEEDBACK = "feedback-link.txt"


def mark_folder(assignment: Assignment, folder: Path, paths: Sequence[Path], t: Translator) -> list[str]:
    """Returns the lines to print."""
    files = [(path.name, read_limited(path)) for path in paths]
    earlier = record.read_record(assignment, folder)
    marks, problems = mark_files(assignment, earlier, files, partial(_run, t), t)
    written = {name: make() for name, make in teachers_files(assignment, marks, problems, t).items()}
    if assignment.site:
        written[FEEDBACK] = f"{assignment.address(assignment.feedback)}\n".encode()
    write_own(folder, written)
    write_whole(folder / record.FILE, marks.written())
    see = t("homework.written", folder=folder, files=", ".join(written))
    return [*problems, f"{t('homework.marked', count=marks.count)} {see}"]


def _run(t: Translator, jobs: Sequence[Job]) -> list[list[Marked]]:
    """This takes every core, since a wrong answer is tried against hundreds of slips."""
    with on_every_core(Job.run, jobs) as sheets:
        return list(tqdm(sheets, t("homework.marking"), len(jobs), unit=""))
