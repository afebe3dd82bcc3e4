"""Map a safetensors file into memory, so that only what is used takes up any, and visitors share it."""

import hashlib
import math
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from attention.base.arrays import Floats
from attention.pretrained.hub import Listing

FLOATS = ("F16", "BF16", "F32", "F64")
CHUNK = 2**22  # bytes converted to float32 at a time


@dataclass(frozen=True, eq=False)
class Tensors(Mapping[str, Floats]):
    """A model's tensors, always as float32. One of another type is converted at each use, and not kept."""

    mapped: Mapping[str, NDArray[Any]]

    def __getitem__(self, key: str) -> Floats:
        return self.mapped[key].astype(np.float32, copy=False)

    def __iter__(self) -> Iterator[str]:
        return iter(self.mapped)

    def __len__(self) -> int:
        return len(self.mapped)


def list_tensors(path: Path) -> Listing | None:
    """List a file's tensors, or None if it is damaged. safetensors' own loader would copy every tensor."""
    from safetensors import SafetensorError, safe_open

    try:
        with safe_open(path, framework="numpy") as file:
            slices = {key: file.get_slice(key) for key in file.offset_keys()}
            return {key: (part.get_dtype(), tuple(part.get_shape())) for key, part in slices.items()}
    except SafetensorError:
        return None


def map_tensors(path: Path, listing: Listing) -> dict[str, NDArray[Any]]:
    """Map the tensors read-only, from the file if it holds aligned float32 and otherwise from a copy."""
    with path.open("rb") as file:
        start = 8 + int.from_bytes(file.read(8), "little")
    widened = {key: ("F32" if kind in FLOATS else kind, shape) for key, (kind, shape) in listing.items()}
    if start % 4 or widened != listing:
        with suppress(OSError):  # if the copy cannot be written, convert at each use
            return _views(_float32_copy(path, start, listing), 0, widened)
    return _views(path, start, listing)


def _views(path: Path, start: int, listing: Listing) -> dict[str, NDArray[Any]]:
    data, views = np.asarray(np.memmap(path, mode="r")), {}
    for key, (kind, shape) in listing.items():  # the tensors follow one another with no gaps
        end = start + _size(kind, shape)
        if kind in FLOATS:
            views[key] = data[start:end].view(_dtype(kind)).reshape(shape)
        start = end
    return views


def _dtype(kind: str) -> DTypeLike:
    if kind != "BF16":
        return f"<f{_size(kind, ())}"
    from ml_dtypes import bfloat16  # slow to import, and not needed once there is a copy

    return bfloat16


def _size(kind: str, shape: tuple[int, ...]) -> int:
    bits = 8 if kind == "BOOL" else int(kind.split("_")[0].lstrip("BFIUC"))
    return math.prod(shape) * bits // 8


def _float32_copy(path: Path, start: int, listing: Listing) -> Path:
    """The path of a float32 copy of the file, which is made once and kept beside the downloads.

    Without it, NumPy would copy a 16-bit or an unaligned matrix before every product.
    """
    from filelock import FileLock
    from huggingface_hub import cached_assets_path

    version = f"{path.resolve()} {path.stat().st_size} {path.stat().st_mtime_ns}"
    copy = cached_assets_path("attention-explorer") / hashlib.sha256(version.encode()).hexdigest()[:16]
    if copy.exists():
        return copy
    part = copy.with_suffix(".part")  # written under another name, so that half a copy is never mapped
    with FileLock(copy.with_suffix(".lock")):
        try:
            if not copy.exists():
                with part.open("wb") as file:
                    file.writelines(_as_float32(path, start, listing))
                part.replace(copy)
        finally:
            part.unlink(missing_ok=True)
    return copy


def _as_float32(path: Path, start: int, listing: Listing) -> Iterator[bytes]:
    with path.open("rb") as file:
        file.seek(start)
        for kind, shape in listing.values():
            size = _size(kind, shape)
            for done in range(0, size, CHUNK):
                raw = file.read(min(CHUNK, size - done))
                yield np.frombuffer(raw, _dtype(kind)).astype("<f4").tobytes() if kind in FLOATS else raw
