"""Everything that users read, looked up by key in locales/<language>/."""

import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from attention.base.paths import PACKAGE

LOCALES = PACKAGE / "locales"
LANGUAGES = ("en", "id", "zh")

Localised = Mapping[str, str]  # one text by language, as a sentence file holds it


@dataclass(frozen=True)
class Translator:
    lang: str

    def __call__(self, key: str, /, **details: object) -> str:
        return catalogue(self.lang)[key].format(**details)

    def pick(self, text: Localised) -> str:
        """The text in this language, or else in another, since a user's file need not have them all."""
        return text.get(self.lang) or text.get("en") or next(iter(text.values()), "")


def in_every_language(key: str, /, **details: object) -> Localised:
    return {lang: Translator(lang)(key, **details) for lang in LANGUAGES}


def one_after_another(*texts: Localised) -> Localised:
    said = [text for text in texts if text]
    return {lang: " ".join(text[lang] for text in said) for lang in LANGUAGES if said}


@cache
def catalogue(lang: str) -> dict[str, Any]:
    """TOML tables flatten to dotted keys. Section `## answer` of lessons/x.md is `lesson.x.answer`."""
    # Python in a browser is slow to read TOML, so site/runtime.py gives it the finished catalogue.
    if (finished := LOCALES / f"{lang}.json").is_file():
        return json.loads(finished.read_bytes())
    texts: dict[str, Any] = {}
    for path in (LOCALES / lang).glob("*.toml"):
        texts.update(texts_in(path))
    for path in (LOCALES / lang / "lessons").glob("*.md"):
        _, *parts = re.split(r"^## (\S+)\n", path.read_text("utf-8"), flags=re.MULTILINE)
        for name, body in zip(parts[::2], parts[1::2], strict=True):
            texts[f"lesson.{path.stem}.{name}"] = body.strip()
    return texts


def texts_in(file: Path) -> dict[str, Any]:
    import tomllib  # late, since a browser's Python seldom needs it

    return dict(flatten(tomllib.loads(file.read_text("utf-8"))))


def flatten(table: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in table.items():
        if isinstance(value, dict):
            yield from flatten(value, f"{prefix}{name}.")
        else:
            yield prefix + name, value
