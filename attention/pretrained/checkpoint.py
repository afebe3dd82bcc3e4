"""Find a model's files, in a folder or on the hub, and map its weights into memory."""

import hashlib
import io
import math
import shutil
import tempfile
from collections.abc import Callable
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from attention.arrays import Floats
from attention.errors import InputError

CONFIG, TOKENIZER, WEIGHTS = FILES = ("config.json", "tokenizer.json", "model.safetensors")
Progress = Callable[[int], object]  # is told how many bytes have arrived


def has_extra() -> bool:
    return all(find_spec(name) for name in ("huggingface_hub", "safetensors", "tokenizers"))


def on_disk(name: str, file: str) -> Path | None:
    """The file, if it can be had without the network."""
    if Path(name).is_dir():
        return path if (path := Path(name) / file).is_file() else None
    from huggingface_hub import try_to_load_from_cache

    try:
        cached = try_to_load_from_cache(name, file)
    except ValueError:  # not even the form of a name
        return None
    return Path(cached) if isinstance(cached, str) else None


def is_ready(name: str) -> bool:
    return Path(name).is_dir() or all(on_disk(name, file) for file in FILES)


def fetch(name: str, file: str, progress: Progress | None = None) -> Path:
    """The file, downloaded if need be. The hub's client keeps a file out of its cache until it is whole."""
    if path := on_disk(name, file):
        return path
    if Path(name).is_dir():
        raise InputError("model_missing", name=name, file=file)
    from huggingface_hub import errors, hf_hub_download

    try:
        return Path(hf_hub_download(name, file, tqdm_class=_reporter(progress) if progress else None))
    except (errors.RepositoryNotFoundError, errors.HFValidationError):
        raise InputError("model_unknown", name=name) from None
    except errors.RemoteEntryNotFoundError:
        raise InputError("model_missing", name=name, file=file) from None
    except Exception as error:  # the network, the disk and the client each have their own
        raise InputError("model_download", name=name, reason=type(error).__name__) from error


def _reporter(progress: Progress) -> Any:
    from huggingface_hub.utils.tqdm import tqdm

    class Reporter(tqdm):
        def __init__(self, *args: Any, **options: Any) -> None:
            super().__init__(*args, **options | {"file": io.StringIO(), "disable": False})  # type: ignore[no-untyped-call]
            self.arrived = options.get("initial", 0)

        def update(self, n: float | None = 1) -> None:
            self.arrived += n or 0
            progress(int(self.arrived))

    return Reporter


def map_weights(name: str, path: Path) -> dict[str, Floats]:
    """Views on one read-only map of the file, so that only what is used takes up memory.

    safetensors checks the file and lists the tensors, but its own loader would copy each of them.
    """
    from safetensors import SafetensorError, safe_open

    try:
        with safe_open(path, framework="numpy") as file:
            slices = {key: file.get_slice(key) for key in file.offset_keys()}
            tensors = {key: (part.get_dtype(), part.get_shape()) for key, part in slices.items()}
    except SafetensorError:
        raise InputError("model_damaged", name=name, file=WEIGHTS) from None

    data, start = _map_numbers(path), 0  # the tensors follow one another with no gaps
    weights = {}
    for key, (kind, shape) in tensors.items():
        bits = 8 if kind == "BOOL" else int(kind.split("_")[0].lstrip("BFIUC"))
        raw, start = data[start : (end := start + math.prod(shape) * bits // 8)], end
        if kind == "BF16":  # the upper half of a float32
            weights[_plain(key)] = (raw.view("<u2").astype("<u4") << 16).view("<f4").reshape(shape)
        elif kind in ("F16", "F32", "F64"):
            weights[_plain(key)] = raw.view(f"<f{bits // 8}").reshape(shape).astype(np.float32, copy=False)
    return weights


def _map_numbers(path: Path) -> NDArray[np.uint8]:
    """The bytes after the header."""
    with path.open("rb") as file:
        start = 8 + int.from_bytes(file.read(8), "little")
    if start % 4:
        with suppress(OSError):  # with no disk to spare, be slower
            return np.asarray(np.memmap(_aligned_copy(path, start), mode="r"))
    return np.asarray(np.memmap(path, mode="r", offset=start))


def _aligned_copy(path: Path, start: int) -> Path:
    """Older files start their numbers at an odd address, where NumPy would copy each matrix before every
    product. A copy that starts at 0 is made once, and kept beside the downloads."""
    from huggingface_hub import cached_assets_path

    version = f"{path.resolve()} {path.stat().st_size} {path.stat().st_mtime_ns}"
    copy = cached_assets_path("attention-explorer") / hashlib.sha256(version.encode()).hexdigest()[:16]
    if not copy.exists():
        with tempfile.TemporaryDirectory(dir=copy.parent) as folder:  # so that nobody maps half a copy
            with path.open("rb") as source, Path(folder, "part").open("wb") as part:
                source.seek(start)
                shutil.copyfileobj(source, part, 2**20)
            Path(folder, "part").replace(copy)
    return copy


def _plain(key: str) -> str:
    """Checkpoints of one architecture name the same tensor in several ways."""
    key = key.removeprefix("transformer.").removeprefix("bert.")
    return key.replace("LayerNorm.gamma", "LayerNorm.weight").replace("LayerNorm.beta", "LayerNorm.bias")
