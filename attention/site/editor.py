"""The lab's code editor, as the ES modules that web/blocks/editor.js imports."""

import json
import posixpath
import re

from attention.render.tables import digest
from attention.site.fetching import EDITOR, npm_files

MODULES = (
    "index.js",
    "utils/index.js",
    "extensions/commands/index.js",
    "languages/python.js",
    "prism/languages/python.js",
)
IMPORTED = re.compile(rb'^import (?:.* from )?"(\.[^"]+)";$', re.MULTILINE)


def editor_files() -> tuple[str, dict[str, bytes]]:
    """The name of the module to import, and all the editor's files.

    Their folder is named after their content.
    """
    files: dict[str, bytes] = {}
    while waiting := sorted(
        {*MODULES, *(x for name in files for x in _imports(name, files[name]))} - {*files}
    ):
        files |= dict(zip(waiting, npm_files(EDITOR, *(f"dist/{name}" for name in waiting)), strict=True))
    # Exported as text, since the page's security policy allows no linked stylesheet.
    [styles] = npm_files(EDITOR, "dist/layout.css")
    lines = [f'export * from "./{name}";' for name in MODULES]
    files["editor.js"] = "\n".join(
        [*lines, f"export const styles = {json.dumps(styles.decode())};\n"]
    ).encode()
    folder = f"python/editor-{digest(b''.join(files.values()))}"
    return f"{folder}/editor.js", {f"{folder}/{name}": data for name, data in files.items()}


def _imports(name: str, code: bytes) -> list[str]:
    folder = posixpath.dirname(name)
    return [posixpath.normpath(posixpath.join(folder, x.decode())) for x in IMPORTED.findall(code)]
