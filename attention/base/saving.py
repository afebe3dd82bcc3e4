"""Reading a user's files, and writing into their folders without destroying what is there."""

import errno
import hashlib
import os
import secrets
import shutil
from collections.abc import Mapping
from pathlib import Path

from attention.base.errors import InputError
from attention.base.limits import MEGABYTES

PAGE_ENDINGS = (".html", ".htm")
RECORD = ".attention-explorer-files"  # a fingerprint of each file that was written, one a line
SITE_PARTS = ("plotly-*.js", *(f"{x}/**/*" for x in ("lectures", "carried", "numbers", "python", "model")))


def read_limited(path: str | os.PathLike[str], megabytes: int = MEGABYTES) -> bytes:
    """A file past the limit is refused unread. A pipe or device has no size, and is read to the limit."""
    most = megabytes * 2**20
    with open(path, "rb") as file:
        if os.fstat(file.fileno()).st_size <= most:
            content = file.read(most + 1)
            if len(content) <= most:
                return content
    raise InputError("too_large", limit=megabytes)


def write_page(path: str | os.PathLike[str], html: str) -> None:
    """A page replaces only a page, so a slip in its name cannot cost a notebook."""
    target = Path(os.path.realpath(path))  # a link called page.html may lead to anything
    if target.exists() and not target.is_dir() and target.suffix.lower() not in PAGE_ENDINGS:
        raise InputError("not_a_page", file=os.fspath(path))
    write_whole(path, html)


def write_site(folder: Path, files: Mapping[str, str | bytes]) -> None:
    """Unedited files of an earlier build that this one lacks are removed, so a withdrawn lecture is gone."""
    own = write_own(folder, files)
    for path in (x for part in SITE_PARTS for x in folder.glob(part) if x.is_file()):
        name = path.relative_to(folder).as_posix()
        if name not in files and _fingerprint(name, path.read_bytes()) in own:
            path.unlink()


def write_own(folder: Path, files: Mapping[str, str | bytes]) -> set[str]:
    """Write all of `files`, or none if that would replace anything but an unedited file that this wrote.

    Returns the fingerprints of all that it has written there.
    """
    contents = {name: x.encode() if isinstance(x, str) else x for name, x in files.items()}
    record = folder / RECORD
    own = set(record.read_text("ascii", "replace").split()) if record.is_file() else set()
    own |= {_fingerprint(name, content) for name, content in contents.items()}
    for name in files:
        path = folder / name
        nearest = next(place for place in (path, *path.parents) if os.path.lexists(place))
        unedited = path.is_file() and _fingerprint(name, path.read_bytes()) in own
        if not (unedited if nearest == path else nearest.is_dir()):
            raise InputError("not_our_file", file=nearest)
    # First, and with the old fingerprints, so that a build that is cut short can be run again.
    write_whole(record, "".join(f"{fingerprint}\n" for fingerprint in sorted(own)))
    for name, content in contents.items():
        if not (folder / name).is_file() or (folder / name).read_bytes() != content:
            write_whole(folder / name, content)
    return own


def _fingerprint(name: str, content: bytes) -> str:
    return hashlib.sha256(name.encode() + b"\0" + content).hexdigest()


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
