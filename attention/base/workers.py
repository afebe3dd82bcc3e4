"""Processes that share a command's work, and end quietly with the command however it is stopped."""

import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from contextlib import contextmanager
from typing import Any, TypeVar

from attention.base.errors import InputError

T = TypeVar("T")


@contextmanager
def on_every_core(function: Callable[..., T], *arguments: Iterable[Any]) -> Iterator[Iterator[T]]:
    """As `map`. Leaving the block drops the calls that have not begun."""
    pool = ProcessPoolExecutor(initializer=_follow_parent)
    try:
        with _ctrl_c_held_back():
            results = pool.map(function, *arguments)
        yield results
    except BrokenExecutor:
        raise InputError("worker_ended") from None
    finally:
        pool.shutdown(cancel_futures=True)


@contextmanager
def _ctrl_c_held_back() -> Iterator[None]:
    """Workers inherit this, so Ctrl-C cannot reach one that is still starting. Windows has no such mask."""
    if sys.platform == "win32":
        yield
        return
    before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _follow_parent() -> None:
    """A terminal sends Ctrl-C to the workers too, and a parent that is killed cannot tell them to stop."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)  # a forked worker has its parent's handler
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
