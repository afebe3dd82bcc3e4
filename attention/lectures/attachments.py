"""The files beside a lecture. A lecture may come from anyone, so it reads nothing outside its folder."""

import base64
import io
from pathlib import Path, PureWindowsPath
from urllib.parse import unquote, urlsplit

from PIL import Image

from attention.base.errors import InputError, excerpt
from attention.base.saving import read_limited

PICTURE_FORMATS = ("PNG", "JPEG", "GIF", "WEBP")


def read_beside(folder: Path, address: str) -> bytes:
    """Read a file in `folder`.

    `address` is spelled as in a link, and Windows' backslashes count as slashes.
    """
    name = PureWindowsPath(unquote(urlsplit(address).path).replace("\0", ""))
    shown = excerpt(unquote(address).partition("?")[0], 80)
    if urlsplit(address).scheme or urlsplit(address).netloc or name.anchor:
        raise InputError("lecture_outside", file=shown)
    try:
        path = (folder / name.as_posix()).resolve()  # this follows symbolic links
        if not path.is_relative_to(folder.resolve()):
            raise InputError("lecture_outside", file=shown)
        if not path.is_file():
            raise InputError("lecture_missing", file=shown)
        return read_limited(path)
    except (OSError, RuntimeError):  # unreadable, or a loop of links
        raise InputError("lecture_missing", file=shown) from None


def embedded_picture(folder: Path, address: str) -> str:
    """The picture as a data: address. Inside <img>, an SVG can neither run a script nor fetch."""
    if address.startswith("data:"):
        return address
    data = read_beside(folder, address)
    return f"data:{_picture_type(data, address)};base64,{base64.b64encode(data).decode()}"


def _picture_type(data: bytes, address: str) -> str | None:
    if urlsplit(address).path.lower().endswith(".svg") and b"<svg" in data:
        return "image/svg+xml"
    try:
        return Image.open(io.BytesIO(data), formats=PICTURE_FORMATS).get_format_mimetype()
    except (OSError, Image.DecompressionBombError):
        raise InputError("lecture_picture", file=excerpt(unquote(address), 80)) from None
