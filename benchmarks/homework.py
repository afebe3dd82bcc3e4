"""How long `homework` and `mark` take for a large class, as commands, and how that grows with the class."""

import csv
import subprocess
import tempfile
import time
from pathlib import Path

from attention.course.exercises.catalogue import EXERCISES
from attention.homework.assignment import USUAL
from benchmarks.harness import CONSOLE, ROOT


def timed(*arguments: object) -> float:
    start = time.perf_counter()
    subprocess.run([*CONSOLE, *map(str, arguments)], cwd=ROOT, check=True, capture_output=True)
    return time.perf_counter() - start


def measure(students: int, exercises: list[str]) -> tuple[float, float]:
    """Nine students in ten hand in a neighbour's answers, since a wrong answer takes the longest to mark.

    The tenth is right, or the file would be refused as another homework's.
    """
    with tempfile.TemporaryDirectory() as scratch:
        roster, folder, answers = (Path(scratch) / name for name in ("roster.csv", "week", "answers.csv"))
        roster.write_text("ID,Name\n" + "".join(f"{i:04},Student {i}\n" for i in range(students)))
        setting = timed("homework", roster, folder, "--exercises", *exercises)
        header, *key = csv.reader((folder / "key.csv").read_text("utf-8-sig").splitlines())
        rows = [row[:2] + key[i - 1][2:] if i % 10 else row for i, row in enumerate(key)]
        with answers.open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([header, *rows])
        return setting, timed("mark", folder, answers)


def main() -> None:
    for exercises in (list(USUAL), list(EXERCISES)):
        few, many = measure(50, exercises), measure(500, exercises)
        for command, short, long in zip(("homework", "mark"), few, many, strict=True):
            print(f"{len(exercises)} exercises, {command}: {long:.1f} s for 500, {long / short:.1f}× 50")


if __name__ == "__main__":
    main()
