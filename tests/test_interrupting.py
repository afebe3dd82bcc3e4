"""A command that is stopped prints no traceback, and leaves no process."""

import os
import signal
import subprocess
import sys
import time

import psutil
import pytest

from attention import cli
from tests.support import ROOT, need

STUBBORN = """
import os, pathlib, subprocess, sys

def softmax(*arguments):
    child = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(120)"])
    pathlib.Path(__folder__, f"{os.getpid()}-{child.pid}.started").touch()
    while True:
        try:
            while True: pass
        except: pass

def causal_attention(Q, K, V):
    return softmax(Q)
"""


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return found


def has_ended(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.mark.parametrize(
    ("step", "arguments"),
    [
        ("export_page", "export a.md a.html"),
        ("export_site", "site site"),
        ("set_homework", "homework roster.csv week-1"),
        ("mark_homework", "mark week-1 answers.csv"),
    ],
)
def test_an_interrupted_command_ends_quietly(monkeypatch, capsys, step, arguments):
    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(cli, step, interrupt)
    assert cli.main(arguments.split()) == 130 and not capsys.readouterr().err.strip()


@pytest.mark.slow
@pytest.mark.parametrize("arguments", [["check", "."], ["lab", "softmax", "0.py"]], ids=["check", "lab"])
@pytest.mark.parametrize("how", ["ctrl-c", "interrupt", "kill"])
def test_no_students_code_outlives_its_command(tmp_path, arguments, how):
    need(os.name == "posix", "process groups")
    for number in range(6):
        (tmp_path / f"{number}.py").write_text(STUBBORN.replace("__folder__", repr(str(tmp_path))))
    # As from a terminal, even if these tests are a background job and so ignore SIGINT.
    program = (
        "import signal, sys; signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        "from attention.cli import main; sys.exit(main())"
    )
    command = subprocess.Popen(
        [sys.executable, "-c", program, *arguments],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": str(ROOT)},
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
    )
    wait_for(lambda: list(tmp_path.glob("*.started")))
    if how == "ctrl-c":
        os.killpg(command.pid, signal.SIGINT)
    else:
        command.send_signal(signal.SIGINT if how == "interrupt" else signal.SIGKILL)
    _, errors = command.communicate(timeout=60)
    assert "Traceback" not in errors and command.returncode == (-signal.SIGKILL if how == "kill" else 130)
    started = list(tmp_path.glob("*.started"))
    assert len(started) < 6  # the files that were still waiting were not begun
    pids = [int(pid) for file in started for pid in file.stem.split("-")]
    wait_for(lambda: all(map(has_ended, pids)))
