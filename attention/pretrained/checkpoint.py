"""Load a checkpoint. An unsupported one is refused before its weights are downloaded."""

import os
from collections import ChainMap
from itertools import chain
from pathlib import Path
from types import ModuleType

from attention.base.errors import InputError
from attention.pretrained import hub, store, tensors
from attention.pretrained.config import read_config
from attention.pretrained.hub import Listing, OnBytes
from attention.pretrained.layers import Config
from attention.pretrained.model import LM_HEAD, Model
from attention.pretrained.vocabulary import Vocabulary, read_vocabulary


def load(name_or_folder: str | os.PathLike[str], *, progress: OnBytes | None = None) -> Model:
    """A GPT-2, BERT or Llama, by its Hugging Face name or from a folder. Downloads what is missing."""
    name = os.fspath(name_or_folder)
    architecture, config, vocabulary, paths = fetch(name, progress)
    listings = {shard: _listing(name, shard) for shard in paths}  # this time from the files on disk
    sources = _sources(name, architecture, config, listings)
    mapped = ChainMap(*(tensors.map_tensors(paths[shard], listings[shard]) for shard in paths))
    weights = tensors.Tensors({key: mapped[source] for key, source in sources.items()})
    return Model(name, architecture, {**config, "separator_id": vocabulary.separator}, weights, vocabulary)


def fetch(name: str, progress: OnBytes | None) -> tuple[ModuleType, Config, Vocabulary, dict[str, Path]]:
    """The part of loading that may need the network. Its last result is the path of each shard."""
    architecture, config = read_config(name, store.read_json(name, store.CONFIG, progress))
    vocabulary = read_vocabulary(name, progress)
    shards = store.weight_files(name, progress)
    # Raises if any is missing.
    _sources(name, architecture, config, {shard: _listing(name, shard) for shard in shards})
    return architecture, config, vocabulary, {shard: store.fetch(name, shard, progress) for shard in shards}


def _listing(name: str, shard: str) -> Listing:
    path = store.on_disk(name, shard)
    if path is None and not os.path.isdir(name):
        return hub.list_tensors(name, shard)
    listing = tensors.list_tensors(path or store.fetch(name, shard))
    if listing is None:
        raise store.damaged(name, shard)
    return listing


def _sources(
    name: str, architecture: ModuleType, config: Config, listings: dict[str, Listing]
) -> dict[str, str]:
    """For each tensor that the model needs, its name in the files. It must be there, with the right shape."""
    stored = {key: tensor for listing in listings.values() for key, tensor in listing.items()}
    names = {_plain(key): key for key in stored}
    if config.get("tie_word_embeddings"):  # the input and output tables are one, stored under either name
        for kept, dropped in ((architecture.EMBEDDINGS, LM_HEAD), (LM_HEAD, architecture.EMBEDDINGS)):
            if kept in names:
                names.setdefault(dropped, names[kept])

    predicts = architecture.CAUSAL and LM_HEAD in names
    last = [(LM_HEAD, (config["vocab_size"], config["hidden_size"]))] if predicts else []
    sources = {}
    for key, shape in chain(architecture.shapes(config), last):
        if key not in names:
            raise InputError("model_missing", name=name, file=key)
        kind, found = stored[names[key]]
        if kind not in tensors.FLOATS:
            raise InputError("model_numbers", name=name, tensor=key, found=kind)
        if found != shape:
            raise InputError("model_shape", name=name, tensor=key, found=found, expected=shape)
        sources[key] = names[key]
    return sources


def _plain(key: str) -> str:
    """One name for a tensor that checkpoints of the same architecture name in several ways."""
    key = key.removeprefix("transformer.").removeprefix("bert.").removeprefix("model.")
    return key.replace("LayerNorm.gamma", "LayerNorm.weight").replace("LayerNorm.beta", "LayerNorm.bias")
