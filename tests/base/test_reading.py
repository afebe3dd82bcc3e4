"""A user's file is read only as far as the size limit."""

import contextlib
import os
import threading
import tracemalloc

import pytest

from attention.base.saving import read_limited
from tests.support import refusal

LIMIT = 10 * 2**20  # docs/input.md


def test_the_limit_is_exact(tmp_path):
    file = tmp_path / "roster.csv"
    file.write_bytes(b"a" * LIMIT)
    assert read_limited(file) == b"a" * LIMIT
    file.write_bytes(b"a" * (LIMIT + 1))
    assert "10 MB" in refusal(read_limited, file)


def test_a_large_file_is_refused_unread(tmp_path):
    file = tmp_path / "roster.csv"
    with file.open("wb") as sparse:
        sparse.truncate(5 * LIMIT)
    refusal(read_limited, file)  # the first refusal loads the translations
    tracemalloc.start()
    try:
        assert "10 MB" in refusal(read_limited, file)
        assert tracemalloc.get_traced_memory()[1] < LIMIT / 10
    finally:
        tracemalloc.stop()


def test_a_pipe_is_read_whole_and_an_endless_one_is_refused(tmp_path):
    pipe = tmp_path / "pipe"
    if not hasattr(os, "mkfifo"):
        pytest.skip("Windows has no named pipes in folders.")
    os.mkfifo(pipe)

    def fill(blocks):
        with contextlib.suppress(BrokenPipeError), pipe.open("wb", buffering=0) as end:
            for _ in range(blocks):
                end.write(b"a" * 2**16)

    threading.Thread(target=fill, args=(3,), daemon=True).start()
    assert read_limited(pipe) == b"a" * 3 * 2**16
    threading.Thread(target=fill, args=(10**9,), daemon=True).start()
    assert "10 MB" in refusal(read_limited, pipe)
