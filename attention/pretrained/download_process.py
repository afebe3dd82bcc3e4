"""The process that `downloads` starts. It writes the megabytes so far, and any error, to its output."""

import os
import pickle
import sys
import threading
import time

from huggingface_hub import constants

from attention.base.errors import InputError
from attention.pretrained.checkpoint import fetch

INTERVAL = 0.1  # seconds between two reports


def main(name: str, patience: float) -> None:
    constants.DOWNLOAD_CHUNK_SIZE = 2**16  # at the usual 10 MB, a slow line would look like a dead one
    arrived: dict[str, int] = {}  # bytes of each file
    outcome: list[InputError | None] = []

    def download() -> None:
        try:
            fetch(name, arrived.__setitem__)
            outcome.append(None)
        except InputError as error:
            outcome.append(error)

    def report(error: InputError | None) -> None:  # raises, and so ends the process, if the app has gone
        sys.stdout.buffer.write(pickle.dumps((megabytes, error)))
        sys.stdout.buffer.flush()

    thread = threading.Thread(target=download, daemon=True)
    thread.start()
    megabytes, last_news = 0.0, time.monotonic()
    while thread.is_alive() and time.monotonic() < last_news + patience:
        thread.join(INTERVAL)
        if (now := sum(arrived.copy().values()) / 1e6) != megabytes:
            megabytes, last_news = now, time.monotonic()
        report(None)
    if thread.is_alive():
        report(InputError("model_stalled", name=name, seconds=patience))
    else:
        report(outcome[0] if outcome else InputError("model_stopped", name=name))
    os._exit(0)  # without waiting for the client's own threads


if __name__ == "__main__":
    main(sys.argv[1], float(sys.argv[2]))
