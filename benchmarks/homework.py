"""How long a class of 500 takes to set and to mark: with the commands and, given a site, in its page."""

import argparse
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
from playwright.sync_api import sync_playwright

from attention.course.exercises.catalogue import EXERCISES
from attention.course.exercises.exercise import Part
from attention.course.practice.work import has_cells
from attention.homework.assignment import FILE, USUAL, read_assignment
from attention.homework.codes import Submission, write_code
from benchmarks.harness import CONSOLE, ROOT, launch
from benchmarks.site import visitor
from benchmarks.static_host import serve_site

STUDENTS = 500
CHAT = "chat.txt"


def timed(*arguments: object) -> float:
    start = time.perf_counter()
    subprocess.run([*CONSOLE, *map(str, arguments)], cwd=ROOT, check=True, capture_output=True)
    return time.perf_counter() - start


def typed(part: Part, like: Part) -> str:
    """The right answer to `part`, in the cells of `like`."""
    if not has_cells(part):
        return part.choice or " ".join(f"{x:.0f}" for x in part.right.values.flat)
    cells = np.char.mod("%.2f", np.resize(part.right.values, like.right.values.shape))
    return "\n".join(map("\t".join, cells))


def hand_in(folder: Path) -> None:
    """Nine students in ten give a neighbour's answers, since a wrong answer takes the longest to mark."""
    assignment, lines = read_assignment(folder), []
    parts = [[part for _, part in assignment.questions(student)] for student in assignment.students]
    for i, student in enumerate(assignment.students):
        answers = list(map(typed, parts[i - 1 if i % 10 else i], parts[i]))
        code = write_code(Submission(assignment.handout.fingerprint, student.id, student.name, i, answers))
        lines.append(f"{student.name}: {code}\n")
    (folder / CHAT).write_text("".join(lines))


def in_the_page(site: Path, folder: Path) -> float:
    """From dropping the files on a first visit, so with Python's download and start, to the marks."""
    with sync_playwright() as playwright, serve_site(site) as host:
        page = visitor(launch(playwright), f"{host.url}practice/?exercise=teachers", "[data-control=files]")
        start = time.perf_counter()
        page.set_input_files("[data-control=files] input", [folder / FILE, folder / CHAT])
        page.get_by_text(f"of {STUDENTS}").wait_for()  # the progress
        page.get_by_text(f"Students marked: {STUDENTS}.").wait_for()
        return time.perf_counter() - start


def measure(exercises: list[str], site: Path | None) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as scratch:
        roster, folder = Path(scratch) / "roster.csv", Path(scratch) / "week"
        roster.write_text("ID,Name\n" + "".join(f"{i:04},Student {i}\n" for i in range(STUDENTS)))
        options = ["--site", "https://example.org", "--exercises", *exercises]
        seconds = {"homework": timed("homework", roster, folder, *options)}
        hand_in(folder)
        seconds["mark"] = timed("mark", folder, folder / CHAT)
        if site:
            seconds["the page"] = in_the_page(site, folder)
        return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("site", type=Path, nargs="?")
    site = parser.parse_args().site
    for exercises in (list(USUAL), list(EXERCISES)):
        for name, seconds in measure(exercises, site).items():
            print(f"{len(exercises)} exercises, {name}: {seconds:.1f} s", flush=True)


if __name__ == "__main__":
    main()
