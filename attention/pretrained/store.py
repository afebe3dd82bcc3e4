"""Find a model's files, in a folder or in the hub's cache, and download those that are missing."""

import json
from contextlib import suppress
from pathlib import Path, PurePath
from typing import Any

from attention.base.errors import InputError
from attention.pretrained import hub
from attention.pretrained.hub import OnBytes

CONFIG, TOKENIZER, WEIGHTS = FILES = ("config.json", "tokenizer.json", "model.safetensors")
INDEX = "model.safetensors.index.json"  # lists the shards, where the weights are in several files
TOKENIZER_CONFIG = "tokenizer_config.json"  # a model need not have one


def on_disk(name: str, file: str) -> Path | None:
    """The file's path, if it is in the model's folder or already downloaded."""
    if Path(name).is_dir():
        return path if (path := Path(name) / file).is_file() else None
    from huggingface_hub import try_to_load_from_cache

    try:
        cached = try_to_load_from_cache(name, file)
    except ValueError:  # the name is not a valid hub name
        return None
    return Path(cached) if isinstance(cached, str) else None


def exists(name: str, file: str) -> bool:
    return bool(on_disk(name, file)) or (not Path(name).is_dir() and hub.has_file(name, file))


def is_ready(name: str) -> bool:
    """Whether loading the model would download nothing."""
    if Path(name).is_dir():
        return True
    if not (on_disk(name, WEIGHTS) or on_disk(name, INDEX)):
        return False
    try:
        return all(on_disk(name, file) for file in (CONFIG, TOKENIZER, *weight_files(name)))
    except InputError:
        return False


def weight_files(name: str, progress: OnBytes | None = None) -> list[str]:
    """The one file that holds the weights, or the shards."""
    found = next((file for file in (WEIGHTS, INDEX) if on_disk(name, file)), None)
    if not found and not Path(name).is_dir():
        found = next((file for file in (WEIGHTS, INDEX) if hub.has_file(name, file)), None)
    if not found:
        raise InputError("model_missing", name=name, file=WEIGHTS)
    if found == WEIGHTS:
        return [WEIGHTS]
    places = read_json(name, INDEX, progress).get("weight_map")
    shards = sorted(set(map(str, places.values()))) if isinstance(places, dict) else []
    if not shards or any(PurePath(shard).name != shard for shard in shards):
        raise damaged(name, INDEX)
    return shards


def tokenizer_options(name: str, progress: OnBytes | None) -> dict[str, Any]:
    """The model's tokenizer_config.json, if any.

    A downloaded model never asks the hub, so it loads offline.
    """
    exists = on_disk(name, TOKENIZER_CONFIG) or (not is_ready(name) and hub.has_file(name, TOKENIZER_CONFIG))
    return read_json(name, TOKENIZER_CONFIG, progress) if exists else {}


def read_json(name: str, file: str, progress: OnBytes | None = None) -> dict[str, Any]:
    data = fetch(name, file, progress).read_bytes()
    with suppress(ValueError):
        if isinstance(table := json.loads(data), dict):
            return table
    raise damaged(name, file)


def fetch(name: str, file: str, progress: OnBytes | None = None) -> Path:
    """The file, downloaded if need be."""
    if path := on_disk(name, file):
        return path
    if Path(name).is_dir():
        raise InputError("model_missing", name=name, file=file)
    return hub.download(name, file, progress)


def damaged(name: str, file: str) -> InputError:
    """The error for a file that cannot be read. A downloaded one is deleted, so that it is fetched anew."""
    path = on_disk(name, file)
    if path and not Path(name).is_dir():
        with suppress(OSError):
            path.resolve().unlink()  # the cache's entry is only a link to these bytes
            path.unlink(missing_ok=True)
            return InputError("model_discarded", name=name, file=file)
    return InputError("model_damaged", name=name, file=file)
