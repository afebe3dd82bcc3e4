"""Model downloads. All visitors share one for each model, and it goes on after they leave the page.

Each runs `download_process` as a process, because a thread that waits on the network cannot be stopped. They
run one at a time: several would only share the line, and each needs its own memory.
"""

import atexit
import os
import pickle
import subprocess
import sys
import threading
from contextlib import suppress

from attention.base.errors import InputError
from attention.pretrained import hub

PATIENCE = 30  # seconds with no new byte, after which a download is given up

_turn = threading.Lock()  # held by the download that is running
_lock = threading.Lock()  # guards `latest`, and the start and the cancelling of a process


class ModelDownload:
    def __init__(self, name: str) -> None:
        self.name = name
        self.megabytes = 0.0
        self.error: InputError | None = None
        self.cancelled = False
        self.process: subprocess.Popen[bytes] | None = None  # None while it waits for its turn
        self.thread = threading.Thread(target=self._run, daemon=True)
        self.thread.start()

    @property
    def active(self) -> bool:
        return self.thread.is_alive() and not self.cancelled

    def cancel(self) -> None:
        with _lock:
            self.cancelled = True
        if self.process:
            self.process.kill()
            self.thread.join()

    def _run(self) -> None:
        command = [sys.executable, "-P", "-m", "attention.pretrained.download_process"]
        env = {**os.environ, "PYTHONPATH": os.pathsep.join(sys.path)}  # a checkout need not be installed
        with _turn:
            with _lock:
                if self.cancelled:
                    return
                process = self.process = subprocess.Popen(
                    [*command, self.name, str(PATIENCE)],
                    stdout=subprocess.PIPE,
                    env=env,
                    start_new_session=True,
                )
            assert process.stdout
            with process, suppress(EOFError):
                while True:
                    self.megabytes, self.error = pickle.load(process.stdout)
            hub.remove_orphans(self.name)
            if process.returncode and not (self.error or self.cancelled):
                self.error = InputError("model_stopped", name=self.name)


latest: dict[str, ModelDownload] = {}


def start(name: str) -> None:
    with _lock:
        if name not in latest or not latest[name].active:
            latest[name] = ModelDownload(name)


@atexit.register
def _cancel_all() -> None:
    for download in list(latest.values()):
        download.cancel()
