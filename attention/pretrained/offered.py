"""The models that visitors may choose from."""

import os
import threading
from collections.abc import Iterable, Sequence
from functools import cache

from attention.pretrained.checkpoint import load
from attention.pretrained.model import Model, short_name

GPT2, SMOLLM, MINILM, MULTILINGUAL, PARAPHRASE = (
    "distilbert/distilgpt2",
    "HuggingFaceTB/SmolLM2-135M",
    "sentence-transformers/all-MiniLM-L6-v2",
    "google-bert/bert-base-multilingual-cased",
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
)
# Each model's size, so that a page can state it without asking the hub.
MEGABYTES = {GPT2: 354, SMOLLM: 271, MINILM: 91, MULTILINGUAL: 716, PARAPHRASE: 480}

_loading: dict[str, threading.Lock] = {}  # one for each model, so that a slow load holds up no other
_load_once = cache(load)


def offered() -> dict[str, str]:
    """Each offered model's hub name or folder, by its short name."""
    listed = os.environ.get("ATTENTION_MODELS", ",".join(MEGABYTES)).split(",")
    return {short_name(name): name for name in map(str.strip, listed) if name}


def offered_name(written: str, names: Iterable[str]) -> str:
    """The one of `names` that a link spells as `written`. Empty if there is none."""
    return next((name for name in names if name.lower() == written.strip().lower()), "")


def usual_model(lang: str, models: Sequence[str]) -> str:
    """The short name of the model that a link means when it names none."""
    usual = short_name(GPT2 if lang == "en" else MULTILINGUAL)
    return usual if usual in models else next(iter(models), "")


def shared_model(name: str) -> Model:
    with _loading.setdefault(name, threading.Lock()):
        return _load_once(name)
