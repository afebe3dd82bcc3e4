"""Judge one file in a process of its own, so that a loop, a crash or an exit ends nothing else."""

import faulthandler
import json
import os
import pkgutil
import signal
import subprocess
import sys
import threading
import time
import traceback
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NoReturn

import psutil

from attention.base.errors import InputError
from attention.base.i18n import Translator
from attention.base.saving import write_whole
from attention.checking.check import check
from attention.checking.files.source import load
from attention.checking.judging.report import printable
from attention.checking.judging.running import Failure, Message, current_place, is_theirs, say

STEP_SECONDS = 10  # for one statement or one call, imports aside
FILE_SECONDS = 60
GIGABYTES = 2  # of resident memory, which leaves room for PyTorch and TensorFlow together
INTERVAL = 0.1  # seconds between two looks at the code while it runs


@dataclass(frozen=True)
class Outcome:
    verdict: str  # "right", "partly", "wrong" or "none"
    text: str
    summary: str = ""
    name: str = ""
    stage: str | None = None
    mistakes: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Job:
    """What the process is to do. It is sent there as JSON."""

    judge: str  # "module:function" of a function like `checked`
    file: str
    name: str | None
    options: dict[str, Any]  # with "lang"
    step_seconds: float
    gigabytes: float


def checked(file: Path, name: str | None, options: dict[str, Any]) -> Outcome:
    t = Translator(options["lang"])
    code, skipped, doubts = load(file, name)
    report = replace(check(code, **options), skipped=skipped)
    if doubts and not report.passed:
        return _no_verdict(f"{say('skipped_doubt', places=doubts).text(t)}\n{report}")
    verdict = "wrong" if not report.passed else "partly" if report.untested else "right"
    summary = printable(" ".join([report.headline(t), *report.paragraphs(t)]))
    return Outcome(verdict, str(report), summary, printable(report.name), report.stage, report.mistakes)


def outcome_of(
    file: Path, name: str | None, options: dict[str, Any], judge: Callable[..., Outcome] = checked
) -> Outcome:
    """`options` are those of `check`. This runs the student's code in the caller's own process."""
    t = Translator(options["lang"])
    try:
        return judge(file, name, options)
    except Failure as failure:
        return _no_verdict(failure.message.text(t))
    except InputError as question:
        return _no_verdict(question.message(t))
    except OSError as error:
        return _no_verdict(t("cli.file_problem", file=file, reason=error.strerror or error))


def outcome_apart(
    file: Path, name: str | None, options: dict[str, Any], stopping: threading.Event
) -> Outcome:
    job = Job(f"{__name__}:{checked.__name__}", str(file), name, options, STEP_SECONDS, GIGABYTES)
    return run_apart(job, stopping)


def run_apart(job: Job, stopping: threading.Event) -> Outcome:
    """Another thread sets `stopping` to give up. However this ends, the process ends with it."""
    t, file = Translator(job.options["lang"]), Path(job.file)
    if file.exists() and not file.is_file():  # the process would not share a pipe of ours
        return _no_verdict(t("error.check_not_file", file=file))
    environment = os.environ | {
        "PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path)),
        "PYTHONIOENCODING": "utf-8",
        "MPLBACKEND": "Agg",  # no window to wait for
    }
    with TemporaryDirectory() as folder:
        answer = Path(folder, "outcome.json")
        request = json.dumps(asdict(replace(job, file=str(file.absolute()))))
        command = [sys.executable, "-P", "-m", __name__, request, str(answer), str(os.getpid())]
        quiet: dict[str, Any] = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
        with subprocess.Popen(command, env=environment, **quiet) as process:
            try:
                passed_limit = _wait(process, job.gigabytes, stopping)
            finally:
                if process.poll() is None:
                    _end_family(process.pid)
                    process.wait()
        if passed_limit:
            return _no_verdict(passed_limit.text(t))
        if not answer.exists():
            return _no_verdict(t("check.ended", status=process.returncode))
        return Outcome(**json.loads(answer.read_bytes()))


def _wait(process: subprocess.Popen[bytes], gigabytes: float, stopping: threading.Event) -> Message | None:
    """Wait until the process ends or passes a limit, and say which limit.

    Memory is measured, not rationed by setrlimit: Windows lacks that, macOS ignores it, and on Linux it
    counts the address space that PyTorch, TensorFlow and JAX reserve and never use.
    """
    deadline = time.monotonic() + FILE_SECONDS
    while not stopping.is_set():
        with suppress(subprocess.TimeoutExpired):
            process.wait(INTERVAL)
            break
        if _resident_bytes(_family(process.pid)) > gigabytes * 2**30:
            return say("too_much_memory", gigabytes=gigabytes)
        if time.monotonic() > deadline:
            return say("too_slow", seconds=FILE_SECONDS)
    return None


def _family(pid: int) -> list[psutil.Process]:
    """A process and all that it has started. On Windows, a venv's Python is itself a launcher's child."""
    try:
        head = psutil.Process(pid)
        return [head, *head.children(recursive=True)]
    except psutil.NoSuchProcess:
        return []


def _resident_bytes(processes: Iterable[psutil.Process]) -> int:
    """Of the largest. A sum would count what forked workers share once for each of them."""
    most = 0
    for process in processes:
        with suppress(psutil.Error):  # it has just ended
            most = max(most, process.memory_info().rss)
    return most


def _kill(processes: Iterable[psutil.Process]) -> None:
    for process in processes:
        with suppress(psutil.Error):
            process.kill()


def _end_family(pid: int) -> None:
    """Pause the process first, or it could start another after its children have been listed."""
    with suppress(psutil.Error):
        psutil.Process(pid).suspend()
    _kill(_family(pid))


def _no_verdict(text: str) -> Outcome:
    return Outcome("none", printable(text), printable(text))


def _watch(seconds: float, command: psutil.Process, stop: Callable[[Message], NoReturn]) -> None:
    """Stop once the student's outermost frame has stayed the same for too long, or the command is gone."""
    step, since = None, time.monotonic()
    while command.is_running():
        time.sleep(INTERVAL)
        top = sys._current_frames()[threading.main_thread().ident or 0]
        frames = [frame for frame, _ in traceback.walk_stack(top)]
        theirs = [x for x in frames if is_theirs(x.f_code.co_filename)]
        inner = frames[: frames.index(theirs[0])] if theirs else []
        if not theirs or theirs[-1] is not step or any("importlib" in x.f_code.co_filename for x in inner):
            step, since = theirs[-1] if theirs else None, time.monotonic()
        elif time.monotonic() - since > seconds:
            stop(current_place(top))
    _leave()


def _leave() -> NoReturn:
    """End without waiting for the threads and processes that the student's code has started."""
    _kill(psutil.Process().children(recursive=True))
    os._exit(0)


def _answer(job: Job, answer: Path, command: psutil.Process) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # at Ctrl-C the command ends this process and its children
    # Should the command be killed, this ends even a loop in C, which keeps `_watch` from running.
    faulthandler.dump_traceback_later(2 * FILE_SECONDS, exit=True)
    writing = threading.Lock()

    def finish(outcome: Outcome) -> NoReturn:
        writing.acquire()
        try:
            write_whole(answer, json.dumps(asdict(outcome)))
        finally:
            _leave()

    def stop(place: Message) -> NoReturn:
        endless = say("endless", seconds=job.step_seconds, place=place)
        finish(_no_verdict(endless.text(Translator(job.options["lang"]))))

    threading.Thread(target=_watch, args=(job.step_seconds, command, stop), daemon=True).start()
    finish(outcome_of(Path(job.file), job.name, job.options, pkgutil.resolve_name(job.judge)))


if __name__ == "__main__":
    _answer(Job(**json.loads(sys.argv[1])), Path(sys.argv[2]), psutil.Process(int(sys.argv[3])))
