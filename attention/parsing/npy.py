"""NumPy's .npy and .npz files. Nothing is unpickled, and nothing is read before its size is known to fit."""

import io
import math
import sys
import tokenize
import zipfile
import zlib
from typing import Any

import numpy as np
from numpy.lib import format as npy
from numpy.typing import NDArray

from attention.base import limits
from attention.base.errors import InputError, excerpt

MOST_ARRAYS = 16
ZIP_FAULTS = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, RuntimeError, OverflowError)
HEADER_FAULTS = (ValueError, TypeError, SyntaxError, tokenize.TokenError)


def read_arrays(data: bytes, name: str = "weights") -> dict[str, NDArray[Any]]:
    """The file's arrays by their names in lower case. The one array of a .npy is called `name`."""
    limits.check_size(data)
    try:
        return _archive(data) if data.startswith(b"PK") else {name: _array(name, data)}
    except InputError:
        raise
    except (*ZIP_FAULTS, *HEADER_FAULTS):
        raise InputError("npy_damaged") from None


def _archive(data: bytes) -> dict[str, NDArray[Any]]:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        members = archive.infolist()
        plain = (
            zipfile.ZIP_STORED,
            zipfile.ZIP_DEFLATED,
        )  # other kinds of compression cannot be unpacked a little at a time
        if not all(x.filename.endswith(".npy") and x.compress_type in plain for x in members):
            raise InputError("npy_damaged")
        names = [member.filename.removesuffix(".npy").lower() for member in members]
        if len(names) > MOST_ARRAYS or len(set(names)) < len(names):
            raise InputError("npy_names", found=excerpt(", ".join(names), 80))
        if sum(member.file_size for member in members) > limits.MEGABYTES * 2**20:
            raise InputError("npy_unpacked", limit=limits.MEGABYTES)
        contents = [archive.open(member).read(member.file_size) for member in members]
    return {name: _array(name, content) for name, content in zip(names, contents, strict=True)}


def _array(name: str, data: bytes) -> NDArray[Any]:
    file = io.BytesIO(data)
    read_header = npy.read_array_header_1_0 if npy.read_magic(file) == (1, 0) else npy.read_array_header_2_0
    shape, _, dtype = read_header(file)
    if dtype.kind not in ("U" if name == "tokens" else "fiub"):
        raise InputError("npy_kind", name=excerpt(name), dtype=excerpt(dtype))
    declared, held = math.prod(shape) * dtype.itemsize, len(data) - file.tell()
    if declared != held or not held:
        raise InputError("npy_size", name=excerpt(name), shape=excerpt(shape), held=held)
    if (
        dtype.kind == "U"
        and np.frombuffer(data, f"{dtype.byteorder}u4", offset=file.tell()).max() > sys.maxunicode
    ):
        raise InputError("npy_damaged")
    return np.load(io.BytesIO(data), allow_pickle=False)
