"""`attention-explorer check`, with its processes: one file, and a class's folder."""

import csv
import json

import pytest

from attention.checking.files import process
from attention.cli import main
from tests import students
from tests.commands import LEAP, LEAPING_CLOCK, STOP_CLOCK

RIGHT, UNSCALED = students.as_file(students.additive), students.as_file(students.no_scaling)
BODY = "import os\ndef causal_attention(Q, K, V):\n"


@pytest.fixture
def command(capsys, monkeypatch, tmp_path):
    monkeypatch.setattr("platformdirs.user_cache_path", lambda name: tmp_path / ".cache")

    def run(*arguments):
        return main(["check", *map(str, arguments)]), " ".join("".join(capsys.readouterr()).split())

    return run


def saved(file, source):
    file.parent.mkdir(exist_ok=True)
    file.write_text(source, "utf-8")
    return file


@pytest.mark.slow
def test_the_flags_reach_the_check_and_the_verdict_is_the_exit_code(command, tmp_path):
    source = RIGHT + "def mine(q, k, v):\n    return softmax(q @ k.mT / q.shape[-1] ** 0.5, axis=1) @ v"
    file = saved(tmp_path / "mine.py", source)
    assert command(file, "mine", "--no-causal")[0] == 1
    status, report = command(file, "mine", "--no-causal", "--no-batch", "--lang", "id")
    assert status == 0 and report.startswith("mine: benar.")


def test_a_printing_loop_is_stopped_at_its_line(command, tmp_path):
    source = f"{BODY}    while True: print('spam'); {LEAP}\n{LEAPING_CLOCK}"
    status, report = command(saved(tmp_path / "mine.py", source))
    assert status == 2 and "after 10 seconds at line 3" in report and report.count("spam") == 1


@pytest.mark.slow
def test_a_loop_that_python_cannot_interrupt_is_stopped_too(command, tmp_path, monkeypatch):
    monkeypatch.setattr(process, "FILE_SECONDS", 2)
    status, report = command(saved(tmp_path / "mine.py", f"{BODY}    sum(range(10**15))"))
    assert status == 2 and "stopped after 2 seconds" in report


def test_a_folder_gives_a_row_for_each_file_and_the_common_slips(command, tmp_path):
    notebook = json.dumps({"cells": [{"cell_type": "code", "source": UNSCALED}]})
    sources = {
        "=1+1.py": UNSCALED,
        "ani/work.IPYNB": notebook,
        "Budi.py": f"{BODY}    os._exit(0)",
        "王.py": RIGHT,
        ".ipynb_checkpoints/old.ipynb": notebook,
        "notes.txt": "",
        "citra.zip": "PK",
        "dewi.py.txt": RIGHT,
    }
    for name, source in sources.items():
        saved(tmp_path / name, source)
    status, overview = command(tmp_path, "--csv", tmp_path / "marks.csv")
    rows = list(csv.reader((tmp_path / "marks.csv").read_text("utf-8-sig").splitlines()))
    assert [row[:5] for row in rows] == [
        ["file", "checked", "verdict", "stage", "slips"],
        ["'=1+1.py", "causal_attention", "fail", "scale", "no-scaling"],
        ["ani/work.IPYNB", "causal_attention", "fail", "scale", "no-scaling"],
        ["Budi.py", "", "no verdict", "", ""],
        ["citra.zip", "", "no verdict", "", ""],
        ["dewi.py.txt", "", "no verdict", "", ""],
        ["王.py", "causal_attention", "pass", "", ""],
    ]
    assert "os._exit" in rows[3][5] and "Unpack it" in rows[4][5]
    assert status == 0 and "by number of files: 2 no-scaling" in overview and "6/6" in overview


def test_the_table_replaces_no_students_file(command, tmp_path):
    file = saved(tmp_path / "mine.py", RIGHT)
    status, message = command(tmp_path, "--csv", file)
    assert status == 2 and "ends in .csv" in message and file.read_text("utf-8") == RIGHT


def test_the_table_replaces_no_gradebook_and_says_so_before_any_code_runs(command, tmp_path):
    file = saved(tmp_path / "mine.py", f"{BODY}    open({str(tmp_path / 'ran')!r}, 'w')")
    gradebook = saved(tmp_path / "grades.csv", "id,midterm\n1,80\n")
    status, message = command(file, "--csv", gradebook)
    assert status == 2 and "grades.csv is in the way" in message
    assert gradebook.read_text() == "id,midterm\n1,80\n" and not (tmp_path / "ran").exists()


@pytest.mark.slow
def test_the_table_replaces_its_own_earlier_one(command, tmp_path):
    for source, verdict in ((UNSCALED, "fail"), (RIGHT, "pass")):
        command(saved(tmp_path / "mine.py", source), "--csv", tmp_path / "marks.csv")
        assert f"mine.py,causal_attention,{verdict}," in (tmp_path / "marks.csv").read_text("utf-8")


@pytest.mark.slow
def test_a_growing_list_is_stopped(command, tmp_path, monkeypatch):
    monkeypatch.setattr(process, "GIGABYTES", 0.25)
    source = f"{BODY}    {STOP_CLOCK}\n    kept = [b'x' * 2**20 for _ in range(400)]\n    while True: pass"
    status, report = command(saved(tmp_path / "mine.py", source))
    assert status == 2 and "more than 0.25 GB of memory" in report


@pytest.mark.slow
def test_address_space_that_is_only_reserved_counts_for_nothing(command, tmp_path):
    source = f"{RIGHT}\nimport mmap\ncausal_attention.reserved = mmap.mmap(-1, 3 * 2**30)\n"
    status, report = command(saved(tmp_path / "mine.py", source))
    assert status == 0 and "not run" not in report


@pytest.mark.parametrize(("name", "cause"), [("absent.py", "absent.py"), ("", "holds no .py or .ipynb")])
def test_nothing_to_check(command, tmp_path, name, cause):
    status, message = command(tmp_path / name)
    assert status == 2 and cause in message


def test_the_help_says_that_it_runs_the_code(capsys):
    with pytest.raises(SystemExit):
        main(["check", "--help"])
    assert "runs the students' code" in capsys.readouterr().out


@pytest.mark.slow
def test_code_that_uses_only_the_methods_of_tensors(command, tmp_path):
    pytest.importorskip("torch")
    source = "def attend(q, k, v):\n    return (q @ k.mT / q.size(-1) ** 0.5).softmax(-1) @ v"
    assert command(saved(tmp_path / "mine.py", source), "--no-causal")[0] == 0
