"""`attention-explorer lab`, with its process: loops, memory and notebooks."""

import json
import os
import signal

import pytest

from attention.cli import main
from attention.course.lab import command
from attention.course.lab.tasks import TASKS
from tests.commands import LEAP, LEAPING_CLOCK, STOP_CLOCK
from tests.support import FULL, ROOT, need, refusal

SOFTMAX = """def softmax(x):
    powers = np.exp(x - x.max(axis=-1, keepdims=True))
    return powers / powers.sum(axis=-1, keepdims=True)
"""
SPIN = "import threading\ndef spin():\n    while True: pass\n"


@pytest.fixture
def lab(tmp_path, capsys):
    def run(content, name="mine.py", task="softmax"):
        (tmp_path / name).write_text(content, "utf-8")
        return main(["lab", task, str(tmp_path / name)]), " ".join("".join(capsys.readouterr()).split())

    return run


@pytest.fixture
def background():
    """A shell starts a background job with SIGINT ignored."""
    usual = signal.signal(signal.SIGINT, signal.SIG_IGN)
    yield
    signal.signal(signal.SIGINT, usual)


def notebook(*cells):
    return json.dumps({"cells": [{"cell_type": "code", "source": cell} for cell in cells]})


@pytest.mark.parametrize(
    ("loop", "line"),
    [
        pytest.param(f"while True: {LEAP}", 3, id="plain", marks=pytest.mark.slow),
        pytest.param(
            f"def softmax(x):\n while True:\n  try:\n   while True: {LEAP}\n  except: pass", 6, id="except"
        ),
        pytest.param(
            f"{SPIN}worker = threading.Thread(target=spin)\nworker.start(); {LEAP}; worker.join()",
            7,
            id="thread",
            marks=pytest.mark.slow,
        ),
    ],
)
def test_a_loop_is_stopped_at_its_line(lab, background, loop, line):
    status, message = lab(LEAPING_CLOCK + loop)
    assert status == 2 and f"after 10 seconds at line {line}" in message


@pytest.mark.slow
def test_a_thread_that_never_ends_does_not_hold_the_verdict_back(lab):
    assert lab(f"import numpy as np\n{SOFTMAX}{SPIN}threading.Thread(target=spin).start()")[0] == 0


def test_a_growing_list_is_stopped(lab, monkeypatch):
    monkeypatch.setattr(command, "SCRIPT_GIGABYTES", 0.2)
    status, message = lab(f"{STOP_CLOCK}\nkept = [b'x' * 2**20 for _ in range(300)]\nwhile True: pass")
    assert status == 2 and "more than 0.2 GB of memory" in message


def test_a_right_notebook_passes_whatever_its_other_cells_hold(lab):
    cells = ("%pip install numpy\nimport numpy as np", SOFTMAX, "unfinished = (", "1 / 0")
    assert lab(notebook(*cells), "mine.ipynb")[0] == 0


def test_a_notebooks_fault_is_named_by_its_cell_after_what_it_printed(tmp_path):
    file = tmp_path / "mine.ipynb"
    file.write_text(
        notebook("import numpy as np", "def softmax(x):\n    print('here')\n    return np.exq(x)")
    )
    outcome = command.graded(file, "softmax", {"lang": "en"})
    assert outcome.verdict == "wrong" and outcome.text.startswith("here\n")
    assert "cell 2, line 3" in " ".join(outcome.text.split())


def test_a_pytorch_notebook_without_pytorch_gets_no_verdict(tmp_path, monkeypatch):
    monkeypatch.setattr(command, "find_spec", lambda name: None)
    file = tmp_path / "mine.ipynb"
    file.write_text(notebook("import torch", "def softmax(x):\n    return x.softmax(-1)"))
    assert "PyTorch, which is not installed" in refusal(command.graded, file, "softmax", {"lang": "en"})


@pytest.mark.slow
@pytest.mark.parametrize("task", TASKS)
def test_the_labs_own_notebook_fails_with_a_starter_and_passes_with_a_solution(lab, tmp_path, task):
    need(FULL, "PyTorch, which .ci/run installs")
    shipped = ROOT / "docs" / "lab.ipynb"
    unsolved = command.graded(shipped, task, {"lang": "en"})
    assert unsolved.verdict == "wrong" and "Error" not in unsolved.text
    book = json.loads(shipped.read_text("utf-8"))
    cells = {cell["id"]: cell for cell in book["cells"]}
    solution = "".join(cells[f"{task}-help"]["source"]).split("```python")[1].split("```")[0]
    cells[f"{task}-code"]["source"] = solution
    assert lab(json.dumps(book), "lab.ipynb", task)[0] == 0


def test_a_device_is_refused(capsys):
    need(os.name == "posix", "devices among files")
    assert main(["lab", "softmax", os.devnull]) == 2 and "not an ordinary file" in capsys.readouterr().err
