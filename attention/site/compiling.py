"""Run inside Pyodide when a site is built. Writes the worker's archives, with what it imports compiled.

Sample requests show which modules belong in which part: see late_imports.py.
"""

import importlib.util
import json
import marshal
import re
import sys
import zipfile
from collections import defaultdict
from importlib.machinery import FrozenImporter
from pathlib import Path

HERE, PACKAGES = Path("/build"), Path("/packages")
SHOWN = re.compile(r"attention/\w+\.py")  # the course shows these sources, so they are not compiled
UNUSED = re.compile(
    r"""\.(pyi|pxd|h|a|c|ini|pc|build|pyx)$ | /(tests|_examples|include|f2py|testing|_pyinstaller)/
    | ^numpy/(fft/|polynomial/|linalg/lapack_lite) | _tests\. | dist-info | ^wcwidth/.*/_known_
    | ^encodings/(cp(?!437)|mac_|iso|koi|euc|shift|big5|gb|hz|johab)
    | ^(pydoc|_pydecimal|_pyrepl|_pyio|doctest|email|http|imaplib|mailbox|multiprocessing|pdb|smtplib
       |sqlite3|unittest|wsgiref|xml|xmlrpc|curses|dbm|ftplib|optparse|pickletools|logging/(handlers|config)|poplib|venv
       |tarfile|configparser|plistlib|pstats|profile|socketserver|modulefinder|wave)\b""",
    re.VERBOSE,
)
# The files that are no modules, and that a typed sentence does not need.
LATE_DATA = {"pages": r"attention/course/", "rest": r"attention/web/|attention/locales/\w+/|numpy/"}
FIRST = [("explore", "text", "a café 我 1"), ("explore", "cell.q.0.1", "1/2"), ("explore", "paste.q", "1 2")]
LATER = [("learn", "lesson", "start"), ("practice", "check", "1"), ("models", "habit", "same")]
LAST = [
    "numpy.random",
    "numpy.ma",
    "attention.course.lab.verdict",
    "attention.homework.teachers_page",
    "openpyxl",
    "encodings.cp437",  # of the names in a zip file
]


def compiled(source: bytes, name: str) -> bytes:
    """A .pyc file with no docstrings."""
    code = compile(source, name, "exec", dont_inherit=True, optimize=2)
    unchecked = (1).to_bytes(4, "little") + bytes(8)
    return importlib.util.MAGIC_NUMBER + unchecked + marshal.dumps(code)


def imported() -> set[str]:
    return {str(getattr(module, "__file__", "")) for module in list(sys.modules.values())}


def imports_by_part() -> dict[str, set[str]]:
    """The files that have been imported by the end of each part's samples."""
    from attention.course import worker

    def ask(page: str, *step: str, **more: str) -> None:
        request = {"page": page, "lang": "en", "state": {}, "steps": [["link", ""], list(step)], **more}
        worker.call("rehearse", json.dumps(request), lambda label, share: None)

    for sample in FIRST:
        ask(*sample)
    first = imported()
    for sample in LATER:
        ask(*sample)
    ask("practice", "link", "exercise=assigned&set=average&seed=0123456789abcdef")
    ask("explore", "row", "0", want="qr a")
    pages = imported()
    for late in LAST:
        importlib.import_module(late)
    return {"first": first, "pages": pages, "rest": imported()}


def module_in(name: str) -> str:
    """The module that an archive's file holds. Empty for any other file."""
    if not name.endswith((".py", ".pyc", ".so")):
        return ""
    return name.partition(".")[0].removesuffix("/__init__").replace("/", ".")


def files_in(archive: str) -> dict[str, bytes]:
    with zipfile.ZipFile(HERE / archive) as packed:
        return {name: packed.read(name) for name in packed.namelist() if not name.endswith("/")}


def write_library(files: dict[str, bytes]) -> None:
    """Python imports straight from this one."""
    with zipfile.ZipFile(HERE / "library.bin", "w") as packed:
        for name, data in files.items():
            packed.writestr(zipfile.ZipInfo(name), data)  # with no date, so equal content has an equal hash


def write(archive: str, files: dict[str, bytes]) -> None:
    """A line of JSON with each file's size, and then their bytes. Pyodide is slow to unzip."""
    sizes = json.dumps({name: len(data) for name, data in files.items()})
    (HERE / f"{archive}.bin").write_bytes(b"".join([sizes.encode(), b"\n", *files.values()]))


def main() -> None:
    at_boot = imported()
    for archive in ("numpy.whl", "sources.zip"):
        zipfile.ZipFile(HERE / archive).extractall(PACKAGES)
    sys.path.insert(0, str(PACKAGES))
    late_imports = importlib.import_module("late_imports")
    late_imports.defer_lapack()
    imports = imports_by_part()
    library = next(path for path in sys.path if path.endswith(".zip"))
    # Each source, the folder from which it was imported, and the archive for its share of the first part.
    sources = [
        ("python_stdlib.zip", library, "packages"),
        ("numpy.whl", PACKAGES, "numpy"),
        ("sources.zip", PACKAGES, "packages"),
    ]
    archives: dict[str, dict[str, bytes]] = defaultdict(dict)
    index = {}
    for source, folder, first in sources:
        for name, data in files_in(source).items():
            path, module = f"{folder}/{name}", module_in(name)
            part = next((part for part, paths in imports.items() if path in paths), None)
            is_built_in = FrozenImporter.find_spec(module) is not None
            if is_built_in or (not part and UNUSED.search(name)):
                continue
            if module.startswith("numpy._core._add_newdocs"):  # it holds nothing but docstrings
                data = b""
            if part and name.endswith(".py") and not SHOWN.match(name):
                name, data = name + "c", compiled(data, path)
            if not module:
                part = next((part for part, start in LATE_DATA.items() if re.match(start, name)), "first")
            if path in at_boot:  # Pyodide starts once it has these, and the others arrive while it does
                archive = "library"
            elif part == "first":
                archive = first
            else:
                archive = part or "rest"
            archives[archive][name] = data
            if module and archive != "library":
                index[module] = (archive, name)
    archives["packages"][late_imports.INDEX] = json.dumps(index).encode()
    write_library(archives.pop("library"))
    for archive, files in archives.items():
        write(archive, files)


if __name__ == "__main__":
    main()
