"""The scripts and styles, as text for a page.

The scripts are ES modules, which a page in one file cannot import from each other. They are joined here,
each in a function of its own, so that nobody needs a build step.
"""

import json
import re
from dataclasses import asdict
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from attention.base import limits
from attention.base.i18n import LANGUAGES, catalogue
from attention.base.paths import PACKAGE
from attention.render.findings import ROUNDING
from attention.render.payload import words
from attention.render.program import LIBRARIES
from attention.sentence.settings import CHOICES, COMPARISONS, FILLS, MASK_FORMS, MASKS, SIZED, View, spell

WEB = PACKAGE / "web"
HOSTS = WEB / "hosts"
STYLES = tuple(WEB / "board" / name for name in ("board.css", "controls.css", "line.css"))
BLOCK_STYLES = ("blocks", "course", "lessons", "prediction", "matrices", "practice", "lab", "models", "deck")
APP_STYLES = (*STYLES, *(WEB / "blocks" / f"{name}.css" for name in BLOCK_STYLES))
# The keys that scripts need beyond board.toml.
APP_WORDS = ("app.", "page.", "hosting.", "site.", "error.too_large")

IMPORT = re.compile(r'^import (?:(\{[^}]*\}) from )?"([^"]+)";$', re.MULTILINE)
EXPORT = re.compile(r"^export ((?:async )?(?:function|class|const) (\w+))", re.MULTILINE)
JSDOC = re.compile(r"/\*\*.*?\*/", re.DOTALL)


@cache
def bundle(entry: Path) -> str:
    """One script: all the modules that `entry` imports, and then itself.

    Only named imports and exports work.
    """
    modules: dict[Path, str] = {}

    def add(path: Path) -> None:
        def imported(match: re.Match[str]) -> str:
            source = (path.parent / match[2]).resolve()
            add(source)
            return f'const {match[1]} = modules["{_key(source)}"];' if match[1] else ""

        if path not in modules:
            code = IMPORT.sub(imported, JSDOC.sub("", path.read_text("utf-8")))
            exported = ", ".join(name for _, name in EXPORT.findall(code))
            code = EXPORT.sub(r"\1", code)
            modules[path] = f'modules["{_key(path)}"] = (() => {{\n{code}\nreturn {{ {exported} }};\n}})();'

    add(entry.resolve())
    opening = f'(() => {{\n"use strict";\nconst RULES = {json.dumps(rules())};\nconst modules = {{}};'
    return "\n".join([opening, *modules.values(), "})();"])


def rules() -> dict[str, Any]:
    """The defaults and limits that the scripts need before Python answers. globals.d.ts has their types."""
    choices = {
        name: {"least": x[0], "most": x[-1]} if isinstance(x, range) else list(map(spell, x))
        for name, x in CHOICES.items()
    }
    return {
        "view": asdict(View()),
        "choices": choices,
        "masks": MASKS,
        "sized": list(SIZED),
        "forms": MASK_FORMS,
        "comparisons": COMPARISONS[1:],
        # As text, because JSON has no −∞.
        "fills": [(name, json.dumps(fill)) for name, fill in FILLS.items()],
        "libraries": list(LIBRARIES.items()),
        "tokens": limits.TOKENS,
        "steps": limits.STEPS,
        "megabytes": limits.MEGABYTES,
        "rounding": ROUNDING,
    }


def app_words() -> dict[str, dict[str, str]]:
    """What the scripts themselves say around a screen, in every language."""
    return {
        lang: words(lang) | {key: text for key, text in catalogue(lang).items() if key.startswith(APP_WORDS)}
        for lang in LANGUAGES
    }


def _key(path: Path) -> str:
    return f"{path.parent.name}/{path.name}"


def plotly_file() -> Path:
    """plotly.js, from the plotly package, which this finds without importing it."""
    spec = find_spec("plotly")
    assert spec and spec.origin
    return Path(spec.origin).parent / "package_data" / "plotly.min.js"
