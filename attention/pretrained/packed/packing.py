"""Pack a BERT into static files."""

import hashlib
import json
import os
import zlib
from collections.abc import Callable
from dataclasses import asdict
from itertools import chain

import numpy as np

from attention.base.errors import InputError
from attention.base.i18n import in_every_language
from attention.pretrained import bert, store
from attention.pretrained.checkpoint import load
from attention.pretrained.config import read_config
from attention.pretrained.model import Model, short_name
from attention.pretrained.packed.manifest import MANIFEST, NUMBER, SHARD_ROWS, File, Manifest, layer_shapes
from attention.pretrained.packed.rules import tokenizer_rules

Write = Callable[[str, bytes], object]  # called with a file's relative path and its bytes
FILE_MEGABYTES = 20
VISIT_MEGABYTES = 50  # the most that one sentence may need, through any head
CARD = "README.md"
LICENCES = ("LICENSE", "LICENSE.txt", "LICENSE.md", "NOTICE")


def pack(name_or_folder: str | os.PathLike[str], write: Write) -> Manifest:
    """Write the model's files, the manifest last. Nothing is written if the model is refused."""
    from huggingface_hub.utils.tqdm import tqdm

    name = os.fspath(name_or_folder)
    written = store.read_json(name, store.CONFIG)
    if read_config(name, written)[0] is not bert:  # refuse before the weights are downloaded
        raise InputError("packed_architecture", name=name, found=written["model_type"])
    model = load(name)
    config = {**model.config, "max_position_embeddings": model.token_limit}
    rules = json.dumps(tokenizer_rules(name, model.vocabulary), ensure_ascii=False, separators=(",", ":"))
    table = _float16(model, {bert.EMBEDDINGS: (config["vocab_size"],)})

    files: dict[File, bytes] = {}

    def add(stem: str, ending: str, data: bytes) -> File:
        file = File(f"{stem}-{_digest(data)}.{ending}", len(data))
        files[file] = data
        return file

    layers = (_float16(model, layer_shapes(config, layer)) for layer in range(model.shape[0]))
    manifest = Manifest(
        name=short_name(name),
        config=config,
        credit=add("credit", "txt", _credit(name).encode()),
        tokenizer=add("tokenizer", "bin", zlib.compress(rules.encode())),
        layers=tuple(add(f"layer-{layer}", "bin", data) for layer, data in enumerate(layers)),
        table=_digest(f"{SHARD_ROWS} × {config['hidden_size']}".encode(), table),
    )
    listing = json.dumps(asdict(manifest), indent=1).encode()
    visit = len(listing) + manifest.most_bytes(model.shape[0] - 1)
    _check_sizes(name, max(file.size for file in files), visit)

    step = manifest.shard(0).size
    shards = ((manifest.shard(i), table[i * step : (i + 1) * step]) for i in range(manifest.shard_count))
    total = len(table) + sum(file.size for file in files)
    with tqdm(desc=manifest.name, total=total, unit="B", unit_scale=True) as bar:  # type: ignore[no-untyped-call]
        for file, data in chain(files.items(), shards):
            write(file.name, data)
            bar.update(file.size)
    write(MANIFEST, listing)
    return manifest


def _float16(model: Model, shapes: dict[str, tuple[int, ...]]) -> bytes:
    """The tensors' bytes, one after another.

    Each is cut to its shape, which drops positions past the token limit.
    """
    parts = []
    for key, (rows, *_) in shapes.items():
        with np.errstate(over="ignore"):
            numbers = model.tensors[key][:rows].astype(NUMBER)
        if not np.isfinite(numbers).all():
            raise InputError("packed_numbers", name=model.name, tensor=key)
        parts.append(numbers.tobytes())
    return b"".join(parts)


def _digest(*parts: bytes) -> str:
    digest = hashlib.sha256()
    for part in parts:
        digest.update(part)
    return digest.hexdigest()[:12]


def _check_sizes(name: str, largest_file: int, visit: int) -> None:
    if visit > VISIT_MEGABYTES * 1e6:
        raise InputError("packed_visit", name=name, size=visit / 1e6, limit=VISIT_MEGABYTES)
    if largest_file > FILE_MEGABYTES * 1e6:
        raise InputError("packed_file", name=name, size=largest_file / 1e6, limit=FILE_MEGABYTES)


def _credit(name: str) -> str:
    """The credit file: who made the model, what packing changed, and its own licence files and card."""
    origin = short_name(name) if os.path.isdir(name) else f"https://huggingface.co/{name}"
    parts = list(in_every_language("packed.credit", model=origin).values())
    for file in (*LICENCES, CARD):
        if store.exists(name, file):
            parts.append(f"===== {file} =====\n\n{store.fetch(name, file).read_text('utf-8', 'replace')}")
    return "\n\n".join(parts) + "\n"
