"""Reading a user's files, and writing beside them. Only what we wrote, and nobody edited, is replaced.

A fingerprint tells which files those are. A page carries its own, a folder of ours has a record of them,
and a lone table, which has no room for a comment, is listed in a record that is kept elsewhere.
"""

import errno
import hashlib
import os
import re
import secrets
import shutil
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path

from attention.base.errors import InputError
from attention.base.limits import MEGABYTES

PAGE_ENDINGS = (".html", ".htm")
RECORD = ".attention-explorer-files"  # a fingerprint of each file that was written, one a line
SEAL = re.compile(r"<!-- attention-explorer [0-9a-f]{64} -->\n")


def read_limited(path: str | os.PathLike[str], megabytes: int = MEGABYTES) -> bytes:
    """A file past the limit is refused unread. A pipe or device has no size, and is read to the limit."""
    most = megabytes * 2**20
    with open(path, "rb") as file:
        if os.fstat(file.fileno()).st_size <= most:
            content = file.read(most + 1)
            if len(content) <= most:
                return content
    raise InputError("too_large", limit=megabytes)


def sealed(html: str) -> str:
    """The page with its fingerprint as a last line, in place of any that it had."""
    last_comment = html.rfind("<!--")
    if SEAL.fullmatch(html, last_comment):
        html = html[:last_comment]
    return f"{html}<!-- attention-explorer {hashlib.sha256(html.encode()).hexdigest()} -->\n"


def write_page(path: str | os.PathLike[str], html: str) -> None:
    target = Path(os.path.realpath(path))  # a link called page.html may lead to anything
    if target.suffix.lower() not in PAGE_ENDINGS:
        raise InputError("not_a_page", file=os.fspath(path))
    old = _content_in_the_way(Path(path)).decode(errors="replace")
    if old and old != sealed(old):
        raise InputError("not_our_file", file=os.fspath(path))
    write_whole(path, sealed(html))


def check_table(path: Path, record: Path) -> None:
    """Refuse what `write_table` would refuse, before the work that fills the table is done."""
    if Path(os.path.realpath(path)).suffix.lower() != ".csv":
        raise InputError("not_a_table", file=path)
    old = _content_in_the_way(path)
    if old and _fingerprint(os.path.realpath(path), old) not in _recorded(record):
        raise InputError("not_our_file", file=path)


def write_table(path: Path, content: bytes, record: Path) -> None:
    check_table(path, record)
    # A read-only home must not cost the table. Unrecorded, it is merely never replaced.
    with suppress(OSError):
        record.parent.mkdir(parents=True, exist_ok=True)
        with record.open("a", encoding="ascii") as lines:  # other commands may be adding too
            lines.write(_fingerprint(os.path.realpath(path), content) + "\n")
    write_whole(path, content)


def write_own(folder: Path, files: Mapping[str, str | bytes], earlier: Iterable[Path] = ()) -> None:
    """Write all of `files`, or none if that would replace anything but an unedited file that this wrote.

    Then remove each of `earlier` that is such a file too, and is not among `files`.
    """
    contents = {name: x.encode() if isinstance(x, str) else x for name, x in files.items()}
    own = _recorded(folder / RECORD) | {_fingerprint(name, content) for name, content in contents.items()}

    def is_unedited(name: str) -> bool:
        return (folder / name).is_file() and _fingerprint(name, (folder / name).read_bytes()) in own

    for name in files:
        path = folder / name
        nearest = next(place for place in (path, *path.parents) if os.path.lexists(place))
        if not (is_unedited(name) if nearest == path else nearest.is_dir()):
            raise InputError("not_our_file", file=nearest)
    # First, and with the old fingerprints, so that a build that is cut short can be run again.
    write_whole(folder / RECORD, "".join(f"{fingerprint}\n" for fingerprint in sorted(own)))
    for name, content in contents.items():
        if not (folder / name).is_file() or (folder / name).read_bytes() != content:
            write_whole(folder / name, content)
    for path in earlier:
        name = path.relative_to(folder).as_posix()
        if name not in files and is_unedited(name):
            path.unlink()


def _content_in_the_way(path: Path) -> bytes:
    if not path.exists():
        return b""
    if not path.is_file():  # a folder, or a pipe that would never end
        raise InputError("not_our_file", file=path)
    return path.read_bytes()


def _recorded(record: Path) -> set[str]:
    return set(record.read_text("ascii", "replace").split()) if record.is_file() else set()


def _fingerprint(name: str, content: bytes) -> str:
    return hashlib.sha256(name.encode(errors="surrogatepass") + b"\0" + content).hexdigest()


def write_whole(path: str | os.PathLike[str], content: str | bytes) -> None:
    """A full disk or an interruption leaves the old file, and never half of the new one."""
    target = Path(os.path.realpath(path))  # a symbolic link stays one
    unfinished = target.parent / f".{secrets.token_hex(8)}.part"
    try:
        if target.exists() and not os.access(target, os.W_OK):  # renaming would not ask
            raise OSError(errno.EACCES, os.strerror(errno.EACCES))
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            with unfinished.open("xb") as file:
                file.write(content.encode() if isinstance(content, str) else content)
                file.flush()
                os.fsync(file.fileno())
            if target.exists():
                shutil.copymode(target, unfinished)
            unfinished.replace(target)
        finally:
            unfinished.unlink(missing_ok=True)
    except OSError as error:
        raise OSError(error.errno, error.strerror, os.fspath(path)) from None
