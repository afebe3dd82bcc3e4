"""The lab's runtime on an app's host. It is built once, at any visitor's click, and kept in the cache."""

import json
import logging
import shutil
import threading
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any

from attention.base.errors import InputError
from attention.base.saving import write_whole
from attention.course.lab.supply import Status
from attention.render.scripts import plotly_file
from attention.site import runtime
from attention.site.fetching import cache

LISTING = "listing.json"  # this file is written last, so a folder that has it is complete
BUILDS_KEPT = 3  # another installation may share the cache


class HostedRuntime:
    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.steps: int | None = None  # the steps done so far, or None when no build is running
        self.error: InputError | None = None

    @property
    def served(self) -> Path:
        return cache() / "lab"

    @cached_property
    def folder(self) -> Path:
        """This version's folder. The runtime contains this package, so an upgrade needs a new one."""
        return self.served / runtime.fingerprint()

    def status(self) -> Status:
        steps = self.steps  # read this first, or a build that ends just now would seem never to have begun
        with suppress(OSError):
            return Status(listing=json.loads((self.folder / LISTING).read_bytes()))
        return Status(error=self.error) if steps is None else Status(share=steps / (runtime.STEPS + 1))

    def start(self) -> None:
        with self.lock:
            if self.steps is None and not self.status().listing:
                self.steps, self.error = 0, None
                threading.Thread(target=self._build, daemon=True).start()

    def _build(self) -> None:
        try:
            built = runtime.runtime(self._advance)
            for name, data in built.files.items():
                write_whole(self.folder / name, data)
            licences = runtime.licences(plotly_file().read_bytes(), with_python=True)
            write_whole(self.folder / "licences.txt", licences)
            write_whole(self.folder / LISTING, json.dumps(_addressed(built.listing, self.folder.name)))
            for old in sorted(self.served.iterdir(), key=lambda x: x.stat().st_mtime)[:-BUILDS_KEPT]:
                shutil.rmtree(old, ignore_errors=True)
        except InputError as error:
            self.error = error.kept()
        except Exception:  # an unknown error's text could show a visitor the host's paths
            logging.getLogger(__name__).exception("The lab's runtime could not be built")
            self.error = InputError("lab_host")
        finally:
            self.steps = None

    def _advance(self) -> None:
        self.steps = (self.steps or 0) + 1


def _addressed(listing: dict[str, Any], folder: str) -> dict[str, Any]:
    """The listing with addresses in the served folder. ?v= lets browsers keep a file: see server.py."""

    def address(name: str) -> str:
        return f"{folder}/{name}?v={folder}"

    files = {part: file | {"name": address(file["name"])} for part, file in listing["files"].items()}
    return listing | {
        "files": files,
        "worker": address(listing["worker"]),
        "editor": address(listing["editor"]),
    }
