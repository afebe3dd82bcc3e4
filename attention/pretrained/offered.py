"""The models that visitors may choose from, their downloads, and the results that they share."""

import os
import threading
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import PurePath

from attention.arrays import Floats
from attention.errors import InputError
from attention.pretrained import checkpoint
from attention.pretrained.model import Model, Run, load
from attention.settings import Settings

GPT2, MINILM, MULTILINGUAL = (
    "distilbert/distilgpt2",
    "sentence-transformers/all-MiniLM-L6-v2",
    "google-bert/bert-base-multilingual-cased",
)
MEGABYTES = {GPT2: 354, MINILM: 91, MULTILINGUAL: 716}  # to state before any request is made
MOST_RUNS = 8  # each up to 24 MB

_loading = threading.Lock()
_load_once = cache(load)


def offered() -> dict[str, str]:
    """Names or folders, by the last part of each: that alone is what visitors and links see."""
    listed = os.environ.get("ATTENTION_MODELS", ",".join(MEGABYTES)).split(",")
    return {PurePath(name).name: name for name in map(str.strip, listed) if name}


def shared_model(name: str) -> Model:
    with _loading:
        return _load_once(name)


@dataclass(frozen=True, eq=False)
class Result:
    run: Run
    next_chances: Floats | None


@lru_cache(maxsize=MOST_RUNS)
def shared_result(model: Model, ids: tuple[int, ...], settings: Settings) -> Result:
    run = model.run_ids(ids, settings)
    return Result(run, model.next_chances(run) if model.generates else None)


class Download:
    """Runs in its own thread, so that it outlasts a visitor's clicks and everyone sees one download."""

    def __init__(self, name: str) -> None:
        self.name, self.megabytes = name, 0.0
        self.error: InputError | None = None
        self.thread = threading.Thread(target=self._run, daemon=True)
        self.thread.start()

    def _run(self) -> None:
        try:
            for file in checkpoint.FILES:
                checkpoint.fetch(self.name, file, lambda arrived: setattr(self, "megabytes", arrived / 1e6))
        except InputError as error:
            self.error = error


downloads: dict[str, Download] = {}


def start_download(name: str) -> None:
    with _loading:
        if name not in downloads or not downloads[name].thread.is_alive():
            downloads[name] = Download(name)
