"""The models that visitors may choose from, and their downloads."""

import os
import threading
from functools import cache

from attention.errors import InputError
from attention.pretrained.checkpoint import load
from attention.pretrained.model import Model, short_name

GPT2, SMOLLM, MINILM, MULTILINGUAL = (
    "distilbert/distilgpt2",
    "HuggingFaceTB/SmolLM2-135M",
    "sentence-transformers/all-MiniLM-L6-v2",
    "google-bert/bert-base-multilingual-cased",
)
MEGABYTES = {GPT2: 354, SMOLLM: 271, MINILM: 91, MULTILINGUAL: 716}  # to state before any request is made

_loading: dict[str, threading.Lock] = {}  # one for each model, so that a slow load holds up no other
_starting = threading.Lock()
_load_once = cache(load)


def offered() -> dict[str, str]:
    """Names or folders, by their short names."""
    listed = os.environ.get("ATTENTION_MODELS", ",".join(MEGABYTES)).split(",")
    return {short_name(name): name for name in map(str.strip, listed) if name}


def usual_model(lang: str) -> str:
    """The short name of the model that a link means when it names none."""
    usual, models = short_name(GPT2 if lang == "en" else MULTILINGUAL), offered()
    return usual if usual in models else next(iter(models), "")


def shared_model(name: str) -> Model:
    with _loading.setdefault(name, threading.Lock()):
        return _load_once(name)


class Download:
    """Runs in its own thread, so that it outlasts a visitor's clicks and everyone sees one download."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.arrived: dict[str, int] = {}  # bytes of each file
        self.error: InputError | None = None
        self.thread = threading.Thread(target=self._run, daemon=True)
        self.thread.start()

    @property
    def megabytes(self) -> float:
        return sum(self.arrived.copy().values()) / 1e6

    def _run(self) -> None:
        try:
            load(self.name, progress=self.arrived.__setitem__)
        except InputError as error:
            self.error = error


downloads: dict[str, Download] = {}


def start_download(name: str) -> None:
    with _starting:
        if name not in downloads or not downloads[name].thread.is_alive():
            downloads[name] = Download(name)
