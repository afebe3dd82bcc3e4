"""The examples: every file in sentences/, named by its file name."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path

from attention.base.errors import InputError
from attention.base.paths import ROOT
from attention.sentence.file import read_sentence
from attention.sentence.sentence import Sentence

FOLDERS = [ROOT / "sentences"]  # a site puts the teacher's own folder before this one
DEFAULTS = {"en": "the-cat", "id": "kucing", "zh": "wo-ai-ni"}
RECORDED = ("real-en", "real-id", "real-zh", "too-tired", "too-wide", "the-law")
FROM_X = "projections"  # the one that starts from X and the W's
ORDER = (*DEFAULTS.values(), "equal-scores", "padded", "journey", FROM_X, *RECORDED)


def examples() -> dict[str, Sentence]:
    """Every example by name. A file is read again when it changes, so a new one appears without a restart."""
    found = {name: _read(path, path.stat().st_mtime_ns) for name, path in _files(FOLDERS).items()}
    names = dict.fromkeys([*_files(FOLDERS[:-1]), *ORDER, *found])
    return {name: sentence for name in names if (sentence := found.get(name))}


def default_example(lang: str) -> str:
    available = examples()
    return next(x for x in (*_files(FOLDERS[:-1]), DEFAULTS[lang], *available) if x in available)


def opened_with(example: Sentence) -> list[str]:
    """The settings that picking this example changes.

    Those that its file leaves out stay as the visitor set them.
    """
    return ["row", "offset", *example.settings]


@contextmanager
def also_from(folder: Path | None) -> Iterator[None]:
    usual = list(FOLDERS)
    FOLDERS[:0] = [folder] if folder else []
    try:
        yield
    finally:
        FOLDERS[:] = usual


def _files(folders: list[Path]) -> dict[str, Path]:
    """Each folder's sentence files by name. Where two share a name, the earlier folder's wins."""
    return {x.stem: x for folder in reversed(folders) for x in sorted(folder.glob("[!.]*.[jJ][sS][oO][nN]"))}


@lru_cache(maxsize=256)
def _read(path: Path, modified: int) -> Sentence | None:
    try:
        return read_sentence(path.read_bytes())
    except (InputError, OSError) as error:  # one broken file must not take the others down
        logging.getLogger(__name__).warning("%s: %s", path.name, error)
        return None
