"""The passes that visitors ask for. They run one at a time, and the latest results are shared.

One pass already uses every core. Several at once would be no faster, and each needs its own memory.
"""

import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Any

from attention.base.arrays import Floats
from attention.pretrained.model import Model
from attention.pretrained.run import Head, Run
from attention.sentence.sentence import Sentence
from attention.sentence.settings import Settings

KEPT_BYTES = 128_000_000  # ten runs of 128 tokens through distilgpt2, or over a hundred of a short sentence
PATIENCE = 0.3  # seconds between two reports to a waiting visitor
Waiting = Callable[[int], object]  # called with the number of passes ahead; raising ends the wait


@dataclass(frozen=True)
class Pass:
    """Everything that a pass's result depends on."""

    model: Model
    ids: tuple[int, ...]
    settings: Settings
    off: tuple[Head, ...] = ()


@dataclass(eq=False)
class _Job:
    future: Future[tuple[Run, Floats | None]]
    waiters: int = 0


_lock = threading.Lock()  # guards _jobs and _kept
_jobs: dict[Pass, _Job] = {}  # the unfinished passes, in order
_worker = ThreadPoolExecutor(max_workers=1, thread_name_prefix="model")


@cache
def _kept() -> Any:
    """The cache of results.

    Next-token chances have their own entries, since a comparison needs only those.
    """
    from cachetools import LRUCache

    return LRUCache(KEPT_BYTES, getsizeof=lambda result: result.nbytes)


def run(asked: Pass, waiting: Waiting | None = None) -> Run:
    with _lock:
        kept = _kept().get((asked, "run"))
    return _queue(asked, waiting)[0] if kept is None else kept


def next_chances(asked: Pass, waiting: Waiting | None = None) -> Floats:
    with _lock:
        kept = _kept().get((asked, "chances"))
    chances = _queue(asked, waiting)[1] if kept is None else kept
    assert chances is not None, "only for a model that generates"
    return chances


@lru_cache(maxsize=128)  # at most 200 kB each, for heads 64 wide
def head(model: Model, text: str, layer: int, head: int) -> Sentence:
    """`Model.head`, queued behind the other passes."""
    model.checked_ids(text)  # refuse a bad text without queueing
    return _worker.submit(model.head, text, layer, head).result()


def _queue(asked: Pass, waiting: Waiting | None) -> tuple[Run, Floats | None]:
    with _lock:
        if asked not in _jobs:  # a class that opens one link needs one pass
            _jobs[asked] = _Job(_worker.submit(_compute, asked))
        job = _jobs[asked]
        job.waiters += 1
    try:
        while not wait([job.future], PATIENCE).done:
            with _lock:
                ahead = list(_jobs).index(asked) if asked in _jobs else 0
            if waiting:
                waiting(ahead)
        return job.future.result()
    finally:
        with _lock:
            job.waiters -= 1
            if not job.waiters and job.future.cancel():  # nobody waits for it, and it has not begun
                del _jobs[asked]


def _compute(asked: Pass) -> tuple[Run, Floats | None]:
    try:
        run = asked.model.run_ids(asked.ids, asked.settings, asked.off)
        chances = asked.model.next_chances(run) if asked.model.generates else None
        with _lock:
            for kind, result in (("run", run), ("chances", chances)):
                if result is not None and result.nbytes <= KEPT_BYTES:
                    _kept()[asked, kind] = result
        return run, chances
    finally:
        with _lock:
            del _jobs[asked]
