"""Which row of the grid a step means, although the screen on which it was made may be out of date.

Steps name a row by its ID. IDs count from 0 and skip those of the rows that were removed. So a row keeps its
ID when one above it goes, and another sentence takes over the IDs of the last, place by place.
"""

import re
from itertools import count, islice

from attention.course.state import State

ID = "[0-9]{1,6}"


def ids(state: State, matrix: str, length: int) -> list[int]:
    """The IDs of the rows of a matrix, from the top."""
    removed = set(map(int, re.findall(ID, state.get(_key(matrix), ""))))
    return list(islice((id for id in count() if id not in removed), length))


def remove(state: State, matrix: str, row: int) -> None:
    id = ids(state, matrix, row + 1)[row]
    state[_key(matrix)] = f"{state.get(_key(matrix), '')} {id}".strip()


def _key(matrix: str) -> str:
    """K, V and X always have the same rows. A W never loses one."""
    return "removed.k" if matrix in ("k", "v", "x") else f"removed.{matrix}"
