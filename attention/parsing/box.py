"""The text of one matrix, typed or uploaded, kept whether or not it could be read."""

import codecs
import csv
import io
import unicodedata
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from attention.base import limits
from attention.base.arrays import Floats
from attention.base.errors import InputError, excerpt
from attention.parsing.cells import Options, Reading, write_cell
from attention.parsing.matrices import decode, has_other_reading, read_matrix
from attention.parsing.npy import read_arrays

VECTORS = Options(largest=(limits.TOKENS, limits.WIDTH))
ANSWER = Options(answer=True, largest=(limits.TOKENS, limits.TOKENS))
WORTH_MENDING = 100_000  # characters; a longer file that is refused would only clog the box


@dataclass(frozen=True)
class Box:
    reading: Reading | None = None
    error: InputError | None = None
    ambiguous: bool = False  # whether its commas could be decimal commas


@lru_cache(maxsize=8)  # every request brings the same texts again
def read_box(text: str, options: Options) -> Box:
    ambiguous = has_other_reading(text, options)
    try:
        return Box(read_matrix(text, options), None, ambiguous)
    except InputError as error:
        return Box(None, error.kept(), ambiguous)


def uploaded_text(name: str, data: bytes, options: Options) -> str:
    """An uploaded file's text, which goes into its box so that it can be seen, corrected and removed."""
    text = file_text(name, data, options)
    box = read_box(text, options)
    if box.error and (len(text) > WORTH_MENDING or "\0" in text):
        raise box.error.kept()
    if box.reading and not data.startswith((codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        _check_spelling(box.reading.labels)
    return text


def file_text(name: str, data: bytes, options: Options) -> str:
    """A text file as it is, and a NumPy file with its one array written out."""
    if not name.lower().endswith((".npy", ".npz")):
        return decode(data).replace("\r\n", "\n")
    arrays = read_arrays(data, name)
    arrays.pop("tokens", None)
    if not arrays:
        raise InputError("empty")
    if len(arrays) > 1:
        raise InputError("another_matrix", text=excerpt(list(arrays)[1]))
    values = np.atleast_1d(*arrays.values())
    if any(size != 1 for size in values.shape[:-2]):
        raise InputError("several_matrices", shape=values.shape)
    options.check_shape(*(values.shape[-2:] if values.ndim > 1 else (len(values), 1)))
    return str(values.astype(np.float64).tolist()).replace("], ", "],\n ")


def _check_spelling(labels: tuple[str, ...]) -> None:
    """Refuse GBK that happens to be valid UTF-8. 只 then reads as a bare accent, which no real token is."""
    if any(len(x) == 1 and len(x.encode()) == 2 and unicodedata.combining(x) for x in labels):
        raise InputError("undecodable")


def spelled_out(values: Floats, labels: tuple[str, ...]) -> str:
    """Write numbers back as a box's text, after they were changed in the grid."""
    rows = [[write_cell(x) for x in row] for row in values.tolist()]
    if not labels:
        return "[" + ",\n ".join(f"[{', '.join(row)}]" for row in rows) + "]"
    text = io.StringIO()
    writer = csv.writer(text, delimiter="\t", lineterminator="\n")
    writer.writerow(["token", *(f"d{j}" for j in range(values.shape[1]))])
    writer.writerows([label, *row] for label, row in zip(labels, rows, strict=True))
    return text.getvalue()
