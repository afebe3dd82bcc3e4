"""How the app's host obtains Python for the browser.

A site does not need this, as it is built with its own.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Protocol

from attention.base.errors import InputError


@dataclass(frozen=True)
class Status:
    listing: Mapping[str, Any] | None = None  # the runtime's files, once they are ready
    share: float | None = None  # the progress from 0 to 1, while they are being fetched
    error: InputError | None = None


class RuntimeSupply(Protocol):
    def status(self) -> Status: ...
    def start(self) -> None: ...
