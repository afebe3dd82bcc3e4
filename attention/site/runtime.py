"""Python for the browser: Pyodide, NumPy and this package, as files that web/python/worker.js loads."""

import gzip
import io
import json
import re
import tempfile
import zipfile
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from importlib import metadata, util
from pathlib import Path
from typing import Any

from attention.base.i18n import LANGUAGES, catalogue
from attention.base.paths import PACKAGE, ROOT
from attention.base.saving import write_whole
from attention.render.scripts import WEB, bundle
from attention.render.tables import digest
from attention.site.editor import editor_files
from attention.site.fetching import EDITOR, NUMPY, PYODIDE, fetch, npm_files, run

# Libraries that are copied from this environment. Each works without its compiled parts.
PURE = {
    "et_xmlfile": "et_xmlfile",
    "jinja2": "jinja2",
    "markupsafe": "markupsafe",
    "markdown_it": "markdown-it-py",
    "mdurl": "mdurl",
    "openpyxl": "openpyxl",
    "segno": "segno",
    "wcwidth": "wcwidth",
}
OURS_UNUSED = re.compile(r"__pycache__|^(_root|ui|site|lectures)/|^locales/(?!\w+/board\.toml)")
PYODIDE_FILES = {
    "loader": "pyodide.mjs",
    "glue": "pyodide.asm.mjs",
    "wasm": "pyodide.asm.wasm",
    "library": "python_stdlib.zip",
    "lock": "pyodide-lock.json",
}
ARCHIVES = ("library", "numpy", "packages", "pages", "rest")  # the last two come when they are needed
# At the top of a script, this has Chrome compile all of it on another thread while it downloads.
COMPILE_EARLY = b"//# allFunctionsCalledOnLoad\n"
PINS = (PYODIDE, NUMPY, EDITOR)
STEPS = len(PINS) + 1
Files = dict[str, bytes]


@dataclass(frozen=True)
class Runtime:
    files: Files  # each name changes with its content
    listing: dict[str, Any]  # for web/python/python.js


def runtime(done: Callable[[], object], extra: Mapping[str, bytes] | None = None) -> Runtime:
    """Build the runtime, calling `done` after each of `STEPS`.

    `extra` files go beside the examples' folder.
    """
    fetch(PINS, done)
    parts = dict(zip(PYODIDE_FILES, npm_files(PYODIDE, *PYODIDE_FILES.values()), strict=True))
    packages = dict(_packages()) | {f"attention/_root/{name}": data for name, data in (extra or {}).items()}
    parts |= _compiled(parts, packages)
    parts["glue"] = COMPILE_EARLY + parts["glue"]
    done()

    # Not every host knows .mjs, and some would unpack a .gz themselves.
    endings = {"loader": "js", "glue": "js", "wasm": "wasm"} | dict.fromkeys(ARCHIVES, "bin")
    names = {part: f"python/{part}-{digest(parts[part])}.{ending}" for part, ending in endings.items()}
    files = {name: parts[part] for part, name in names.items()}
    worker = bundle(WEB / "python" / "worker.js").encode()
    listed = {part: {"name": name, "size": len(files[name])} for part, name in names.items()}
    listing: dict[str, Any] = {"worker": f"python/worker-{digest(worker)}.js", "files": listed}
    listing["lock"] = json.loads(parts["lock"]) | {"packages": {}}  # none of Pyodide's own packages is loaded
    listing["editor"], editor = editor_files()
    return Runtime(files | editor | {listing["worker"]: worker}, listing)


def fingerprint() -> str:
    """A hash of everything that `runtime` is built from."""
    # These files hold the pinned versions.
    made_by = [file.read_bytes() for file in sorted(Path(__file__).parent.glob("*.py"))]
    return digest(b"".join([*made_by, *(name.encode() + data for name, data in _packages())]))


def _packages() -> Iterator[tuple[str, bytes]]:
    for file in sorted(PACKAGE.rglob("*")):
        name = file.relative_to(PACKAGE).as_posix()
        if file.is_file() and not OURS_UNUSED.search(name):
            yield f"attention/{name}", file.read_bytes()
    for file in sorted((ROOT / "sentences").glob("*.json")):
        yield f"attention/_root/sentences/{file.name}", file.read_bytes()
    yield "late_imports.py", Path(__file__).with_name("late_imports.py").read_bytes()
    for lang in LANGUAGES:
        texts = json.dumps(catalogue(lang), ensure_ascii=False, sort_keys=True)
        yield f"attention/locales/{lang}.json", texts.encode()
    for module in PURE:
        spec = util.find_spec(module)
        assert spec and spec.origin
        folder = Path(spec.origin).parent
        for file in sorted(folder.rglob("*.py")):
            yield file.relative_to(folder.parent).as_posix(), file.read_bytes()
    # The worker fills the second of these when a page is saved.
    yield from (("plotly/__init__.py", b""), ("plotly/package_data/plotly.min.js", b""))


def _compiled(parts: Files, packages: Files) -> Files:
    """Compile our code with the Pyodide that will run it, because compiling is most of Python's start."""
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as packed:
        for name, data in packages.items():
            packed.writestr(name, data)
    given = {file: parts[part] for part, file in PYODIDE_FILES.items()}
    given |= {"numpy.whl": NUMPY.file.read_bytes(), "sources.zip": archive.getvalue()}
    given["compiling.py"] = (Path(__file__).parent / "compiling.py").read_bytes()
    given["compile.mjs"] = (WEB / "python" / "compile.js").read_bytes()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        for name, data in given.items():
            write_whole(folder / name, data)
        run("node", ["compile.mjs"], folder)
        # Gzip each archive as a whole: that is smaller than file by file, and browsers unpack it natively.
        archives = {part: (folder / f"{part}.bin").read_bytes() for part in ARCHIVES}
        return {part: gzip.compress(data, mtime=0) for part, data in archives.items()}


def licences(plotly: bytes, with_python: bool) -> str:
    """The licences of everything in a site that others wrote."""
    texts = {"plotly.js": plotly.decode().partition("*/")[0] + "*/"} | _licences_of("plotly")
    if with_python:
        kept = Path(__file__).parent / "licences"
        source = "github.com/pyodide/pyodide"  # Pyodide's licence requires us to say where its source is
        texts[f"Pyodide {PYODIDE.version} ({source})"] = (kept / "pyodide.txt").read_text("utf-8")
        texts["Python"] = (kept / "python.txt").read_text("utf-8")
        texts[f"{EDITOR.name} {EDITOR.version}"] = npm_files(EDITOR, "LICENSE")[0].decode()
        with zipfile.ZipFile(NUMPY.file) as wheel:
            names = [name for name in wheel.namelist() if "/licenses/" in name and not name.endswith("/")]
            texts |= {name: wheel.read(name).decode() for name in names}
        for project in PURE.values():
            texts |= _licences_of(project)
    return "".join(f"==== {name}\n\n{text.strip()}\n\n" for name, text in texts.items())


def _licences_of(project: str) -> dict[str, str]:
    files = [x for x in metadata.files(project) or () if "dist-info" in str(x) and "LICEN" in x.name.upper()]
    return {str(file): file.read_text("utf-8") for file in files}
