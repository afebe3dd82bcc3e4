"""A site's whole folder gets published, so what is private must never be inside it."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from attention.base.errors import InputError
from attention.base.saving import RECORD
from attention.homework.assignment import FILE as HOMEWORK

# Keys, rosters, answers and gradebooks are all tables, and a site has none of its own.
TABLE_ENDINGS = (".csv", ".tsv", ".xlsx", ".xls", ".ods")


def published_files(folder: Path) -> Iterator[Path]:
    """All that a host would serve. Hosts follow symbolic links, and many serve hidden folders."""
    seen = set()
    for place, folders, names in os.walk(folder, followlinks=True):
        real = os.path.realpath(place)
        if real in seen:
            folders.clear()
            continue
        seen.add(real)
        folders[:] = sorted(name for name in folders if name != ".git")
        yield from (Path(place, name) for name in sorted(names))


def check_nothing_private(folder: Path, lectures: Sequence[Path]) -> None:
    """`lectures` are the teacher's Markdown files, whose comments may hold answers."""
    sources = {os.path.realpath(file) for file in lectures}
    for file in published_files(folder):
        is_table = file.suffix.lower() in TABLE_ENDINGS
        if is_table or file.name == HOMEWORK or os.path.realpath(file) in sources:
            raise InputError("site_private", folder=folder, file=file)


def check_outside_sites(folder: Path) -> None:
    for parent in Path(os.path.realpath(folder)).parents:
        if (parent / RECORD).is_file() and any(parent.glob("plotly-*.js")):
            raise InputError("inside_site", folder=folder, site=parent)
