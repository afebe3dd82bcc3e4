"""Fetch what a site needs from others, with the ordinary npm and pip clients, into a cache."""

import hashlib
import shutil
import subprocess
import sys
import tarfile
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

from platformdirs import user_cache_path

from attention.base.errors import InputError, excerpt
from attention.base.saving import write_whole

PATIENCE = 600  # seconds, for one download
WASM_WHEEL = (
    "--only-binary",
    ":all:",
    "--platform",
    "pyemscripten_2026_0_wasm32",
    "--python-version",
    "3.14",
)


@dataclass(frozen=True)
class Pin:
    client: str  # npm or pip
    name: str
    version: str
    sha256: str

    @property
    def file(self) -> Path:
        return cache() / f"{self.name.replace('/', '-')}-{self.version}"


PYODIDE = Pin("npm", "pyodide", "314.0.8", "9a52704e0ae5b07aaacb8e4fed9f1658e8024694a078695ea45ac79dee4cefcb")
NUMPY = Pin("pip", "numpy", "2.6.0", "25d2d483a1f15de63ea4a840f2ba0995bcf6e752a51394d67d3460632022a7fc")
PLOTLY = Pin(
    "npm",
    "plotly.js-cartesian-dist-min",
    "4.1.1",
    "c5f9a84666b97e571a04de689e09319869e60900e265c89eac2f71d0b5a0de88",
)
EDITOR = Pin(
    "npm", "prism-code-editor", "5.4.0", "b735273a0e5aeed63492d0e2a18d75e7e72ccbb960e25b55d75fc4be3eddffa2"
)


def cache() -> Path:
    return user_cache_path("attention-explorer")


def fetch(pins: Sequence[Pin], done: Callable[[], object]) -> None:
    """Fill the cache, calling `done` after each pin. Only what the cache lacks needs the network."""
    for pin in pins:
        if not (pin.file.is_file() and _is_pinned(pin, pin.file.read_bytes())):
            data = _download(pin)
            if not _is_pinned(pin, data):
                raise InputError("runtime_hash", name=pin.name)
            write_whole(pin.file, data)
        done()


def npm_files(pin: Pin, *names: str) -> list[bytes]:
    with tarfile.open(pin.file) as archive:
        return [file.read() for name in names if (file := archive.extractfile(f"package/{name}"))]


def run(program: str, arguments: Sequence[str], folder: Path) -> None:
    found = shutil.which(program)
    if not found:
        raise InputError("runtime_no_node", program=program)
    try:
        subprocess.run([found, *arguments], cwd=folder, capture_output=True, check=True, timeout=PATIENCE)
    except subprocess.SubprocessError as error:
        said = (getattr(error, "stderr", None) or b"").decode(errors="replace").strip()
        raise InputError("runtime_failed", program=Path(program).name, said=excerpt(said, 300)) from None


def _download(pin: Pin) -> bytes:
    with tempfile.TemporaryDirectory() as folder:
        if pin.client == "npm":
            run("npm", ["pack", f"{pin.name}@{pin.version}", "--fetch-retries=0"], Path(folder))
        elif not find_spec("pip"):
            raise InputError("runtime_no_pip")
        else:
            wanted = f"{pin.name}=={pin.version}"
            run(sys.executable, ["-m", "pip", "download", "--no-deps", *WASM_WHEEL, wanted], Path(folder))
        [file] = Path(folder).iterdir()
        return file.read_bytes()


def _is_pinned(pin: Pin, data: bytes) -> bool:
    return hashlib.sha256(data).hexdigest() == pin.sha256
