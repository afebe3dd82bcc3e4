"""Run inside Pyodide when a site is built. Writes the worker's archives, with what it imports compiled."""

import importlib.util
import marshal
import re
import sys
import zipfile
from pathlib import Path

HERE, PACKAGES = Path("/build"), Path("/packages")
SHOWN = re.compile(r"attention/\w+\.py")
UNUSED = re.compile(
    r"""\.(pyi|pxd|h|a|c|ini|pc|build|pyx)$ | /(tests|_examples|include|f2py|testing|_pyinstaller)/
    | ^numpy/(fft/|polynomial/|linalg/lapack_lite) | _tests\. | dist-info | ^wcwidth/.*/_known_
    | ^encodings/(cp(?!437)|mac_|iso|koi|euc|shift|big5|gb|hz|johab)
    | ^(pydoc|_pydecimal|_pyrepl|_pyio|doctest|email|http|imaplib|mailbox|multiprocessing|pdb|smtplib
       |sqlite3|unittest|wsgiref|xml|xmlrpc|curses|dbm|ftplib|optparse|pickletools|logging/(handlers|config)|poplib|venv
       |tarfile|configparser|plistlib|pstats|profile|socketserver|modulefinder|wave)\b""",
    re.VERBOSE,
)


def compiled(source: bytes, name: str) -> bytes:
    """A .pyc file with no docstrings."""
    code = compile(source, name, "exec", dont_inherit=True, optimize=2)
    unchecked = (1).to_bytes(4, "little") + bytes(8)
    return importlib.util.MAGIC_NUMBER + unchecked + marshal.dumps(code)


def repack(source: str, target: str, folder: str, imported: set[str]) -> None:
    """Copy an archive, replacing each imported file by its bytecode.

    Sources that the course shows stay as they are.
    """
    with zipfile.ZipFile(HERE / source) as old, zipfile.ZipFile(HERE / target, "w") as new:
        for name in old.namelist():
            data, path = old.read(name), f"{folder}/{name}"
            if path in imported and name.endswith(".py") and not SHOWN.match(name):
                name, data = name + "c", compiled(data, path)
            if not name.endswith("/") and (path in imported or not UNUSED.search(name)):
                # With no date, the archive's hash depends on its content alone.
                new.writestr(zipfile.ZipInfo(name), data)


def main() -> None:
    for archive in ("numpy.whl", "sources.zip"):
        zipfile.ZipFile(HERE / archive).extractall(PACKAGES)
    sys.path.insert(0, str(PACKAGES))
    from attention import tokenize
    from attention.course import worker

    worker.ready("null", lambda label, share: None)
    for late in ("numpy.random", "numpy.ma", "attention.course.lab.verdict"):
        importlib.import_module(late)
    tokenize("é")
    imported = {str(getattr(module, "__file__", "")) for module in list(sys.modules.values())}
    library = next(path for path in sys.path if path.endswith(".zip"))
    repack("python_stdlib.zip", "library.zip", library, imported)
    repack("numpy.whl", "numpy.zip", str(PACKAGES), imported)
    repack("sources.zip", "packages.zip", str(PACKAGES), imported)


if __name__ == "__main__":
    main()
