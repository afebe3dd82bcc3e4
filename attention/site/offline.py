"""What lets a browser save the site: its release's name, a service worker, and a home screen's icon."""

import io
import json
import math
from collections.abc import Mapping
from urllib.parse import quote

from PIL import Image

from attention.base.i18n import LANGUAGES, Translator
from attention.render.scripts import HOSTS, bundle
from attention.render.tables import digest

CHARSET = b'<meta charset="utf-8">'  # every page has this line
ICONS = (192, 512)  # px
INK = (29, 95, 168)


def released(files: Mapping[str, bytes]) -> dict[str, bytes]:
    """The files with the service worker that saves them, and with each page marked as of this release.

    The mark lets the service worker refuse a page that a host still holds from another release.
    """
    icons = {f"icon-{size}.png": _icon(size) for size in ICONS}
    files = {**icons, "manifest.json": _manifest(), **files}
    worker = bundle(HOSTS / "service_worker.js")
    release = digest((worker + "".join(name + digest(data) for name, data in files.items())).encode())
    sizes = {quote(name): len(data) for name, data in files.items()}
    megabytes = math.ceil(sum(sizes.values()) / 1e6)
    mark = CHARSET + f'\n<meta name="release" content="{release}" data-megabytes="{megabytes}">'.encode()
    marked = {name: x.replace(CHARSET, mark, 1) if name.endswith(".html") else x for name, x in files.items()}
    # These two come last, so that they never name a missing file.
    worker = f"const SAVED = {json.dumps({'release': release, 'sizes': sizes})};\n{worker}"
    return marked | {"offline.js": worker.encode(), "release.txt": release.encode()}


def _manifest() -> bytes:
    icons = [{"src": f"icon-{size}.png", "sizes": f"{size}x{size}", "type": "image/png"} for size in ICONS]
    name = Translator(LANGUAGES[0])("app.name")
    return json.dumps(
        {"name": name, "start_url": "learn/", "scope": "./", "display": "standalone", "icons": icons}
    ).encode()


def _icon(size: int) -> bytes:
    """The weights of three tokens with equal scores under the causal mask, inside a margin."""
    shades = Image.new("L", (5, 5))
    for row in range(3):
        for column in range(row + 1):
            shades.putpixel((column + 1, row + 1), 255 // (row + 1))
    picture = Image.new("RGB", shades.size, "white")
    picture.paste(INK, mask=shades)
    picture.resize((size, size), Image.Resampling.NEAREST).save(file := io.BytesIO(), "png")
    return file.getvalue()
