"""How much CPU time `check` takes, and how often it is right, on the reference cases and the further set."""

import runpy
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from typing import Any

import torch

from attention.base.errors import InputError
from attention.checking.check import check

TESTS = Path(__file__).parent.parent / "tests"
Labelled = tuple[str, Any, bool, str | None, list[str]]  # title, code, causal, stage, names


def reference() -> Iterator[Labelled]:
    for i, (code, stage, names) in enumerate(runpy.run_path(str(TESTS / "data/student_code.py"))["CASES"]):
        yield f"case {i}", code, True, stage, names


def further() -> Iterator[Labelled]:
    slipped = runpy.run_path(str(TESTS / "slipped.py"))
    for case in slipped["FUNCTIONS"] + slipped["MODULES"] + slipped["STYLES"]:
        yield str(case), case.build(), case.causal, case.stage, case.names.split()


def score(cases: Iterator[Labelled]) -> None:
    seconds: dict[str, float] = {}
    counts: Counter[str] = Counter()
    for title, code, causal, stage, names in cases:
        start = time.process_time()
        try:
            report = check(code, causal=causal)
        except InputError as question:
            counts["no verdict"] += 1
            print(f"  no verdict: {title}: {question}")
            continue
        seconds[title] = time.process_time() - start
        faults = {
            "false verdicts": report.passed != (stage is None),
            "partial passes": bool(report.untested),
            "false names": not set(report.mistakes) <= set(names),
            "missed names": not set(names) <= set(report.mistakes),
            "other stage": stage is not None and report.stage != stage,
        }
        counts.update(
            {"wrong code": stage is not None, "unlisted slips": stage is not None and not names, **faults}
        )
        if any(found for name, found in faults.items() if name != "partial passes"):
            print(f"  {title}: {report.stage} {report.mistakes}, labelled {stage} {names}")
    slowest = max(seconds, key=seconds.__getitem__)
    print(f"{len(seconds)} checked;", ", ".join(f"{name} {int(count)}" for name, count in counts.items()))
    print(f"median {median(seconds.values()):.2f} s, slowest {seconds[slowest]:.2f} s ({slowest})\n")


if __name__ == "__main__":
    print(f"PyTorch {torch.__version__}, already imported")
    score(reference())
    score(further())
