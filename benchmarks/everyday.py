"""What people wait for, small and large: requests to `answer`, the app's start, each command."""

import subprocess
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np
from playwright.sync_api import sync_playwright

from attention.base.i18n import Translator
from attention.course.answer import answer
from attention.course.lab.tasks import source
from attention.lectures.lecture import shipped
from benchmarks.harness import CONSOLE, ROOT, launch, our_query, serve, serve_baseline
from benchmarks.latency import HEATMAP


def seconds(action: Callable[[], object], tries: int = 3) -> float:
    times = []
    for _ in range(tries):
        start = time.perf_counter()
        action()
        times.append(time.perf_counter() - start)
    return median(times)


def ask(page: str, link: str, *steps: tuple[str, str], **more: Any) -> None:
    sent = [["link", link], *map(list, steps)]
    reply = answer({"page": page, "lang": "en", "state": {}, "steps": sent, **more})
    assert "refusal" not in reply and not reply.get("notices"), reply


def matrix(rows: int, columns: int) -> str:
    """New numbers each time, so that no cache answers."""
    numbers = np.random.default_rng().normal(size=(rows, columns))
    return "\n".join("\t".join(f"{x:.4f}" for x in row) for row in numbers)


def paste(rows: int, columns: int) -> None:
    ask("explore", "", *((f"paste.{name}", matrix(rows, columns)) for name in "qkv"))


def check(exercise: str, part: str, rows: int, columns: int) -> None:
    """A wrong answer that no slip explains, which takes the longest."""
    link = f"exercise={exercise}&variant={np.random.default_rng().integers(200)}"
    ask("practice", link, (f"answer.{part}.0.1", matrix(rows, columns)), ("check", "1"))


def requests() -> None:
    actions: dict[str, Callable[[], object]] = {
        "Check, homework": partial(check, "homework", "output", 3, 1),
        "Check, two-heads": partial(check, "two-heads", "joined", 3, 2),
        "Paste Q, K and V, 6 × 4": partial(paste, 6, 4),
        "Paste Q, K and V, 512 × 64": partial(paste, 512, 64),
    }
    for tokens in (6, 400):
        link = our_query(tokens)
        actions[f"Compare, {tokens} tokens"] = partial(ask, "explore", f"{link}&compare=mask")
        for want in ("numpy", "page"):
            actions[f"Share as {want}, {tokens} tokens"] = partial(ask, "explore", link, want=want)
    for name, action in actions.items():
        print(f"{name}: {1000 * seconds(action, 5):.0f} ms")


def cold_start() -> None:
    """From the command to the first heatmap, beside the baseline's."""
    with sync_playwright() as playwright:
        browser = launch(playwright)

        def started(server: Callable[[], Any]) -> None:
            with server() as app, browser.new_page() as page:
                page.goto(f"{app.url}/?n=6")
                page.wait_for_selector(HEATMAP["selector"], timeout=120_000)

        ours, theirs = (seconds(partial(started, server)) for server in (serve, serve_baseline))
    print(f"Start, first heatmap and stop: {ours:.1f} s against {theirs:.1f} s = {ours / theirs:.2f}×")


def commands() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        code = folder / "mine.py"
        code.write_text(source("causal", Translator("en"), solved=True), "utf-8")
        for arguments, tries in (
            (["--help"], 3),
            (["check", code], 3),
            (["lab", "causal", code], 3),
            (["export", ROOT / "sentences" / "kucing.json", folder / "sentence.html"], 3),
            (["export", shipped("whole-layer", "en"), folder / "lecture.html"], 3),
            (["site", folder / "site"], 1),
        ):
            command = [*CONSOLE, *map(str, arguments)]
            run = partial(subprocess.run, command, cwd=ROOT, check=True, capture_output=True)
            print(f"{' '.join(Path(x).name for x in command[3:5])}: {seconds(run, tries):.1f} s")


if __name__ == "__main__":
    requests()
    cold_start()
    commands()
