"""What the app accepts. `attend` itself has no limits."""

import re

from attention.base.errors import InputError

TOKENS = 512
WIDTH = 256
CHARACTERS = 10_000
MEGABYTES = 10
DEPTH = 32  # how deeply brackets may nest
MODEL_TOKENS = 128
LINK_CHARACTERS = 2_000  # the input's share of a link; the settings add a few dozen
STEPS = 100  # how many steps one request may hold
STATE_NAMES = 5_000
REQUEST_CHARACTERS = 20 * MEGABYTES * 2**20  # every box and file of the editor can be full, and have a copy
QR_CHARACTERS = 2_953  # what the largest QR code holds


def check(what: str, count: int, limit: int) -> None:
    if count > limit:
        raise InputError(f"too_many_{what}", count=count, limit=limit)


def check_size(data: str | bytes) -> None:
    size = len(data.encode(errors="replace") if isinstance(data, str) else data)
    if size > MEGABYTES * 2**20:
        raise InputError("too_large", limit=MEGABYTES)


def check_depth(text: str) -> None:
    depth = 0
    for bracket in re.finditer(r"[\[\]]", text):
        depth = depth + 1 if bracket[0] == "[" else max(depth - 1, 0)
        if depth > DEPTH:
            raise InputError("too_deep", limit=DEPTH)
