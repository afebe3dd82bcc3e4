"""The sentence file: one JSON format for examples, downloads, uploads and links."""

import base64
import json
import zlib
from dataclasses import replace
from typing import Any

import numpy as np

from attention.base import limits
from attention.base.arrays import Floats, finite_matrix
from attention.base.errors import InputError, excerpt
from attention.base.i18n import LANGUAGES, Localised
from attention.sentence.sentence import INPUTS, QKV, Sentence, sentence_of
from attention.sentence.settings import CHOICES, View, differences, read_view

FORMAT = 2  # adds X and the W's. A sentence without them is written as format 1, which older releases open.
TEXTS = ("title", "source", "notice")
KEYS = ("format", *TEXTS, "tokens", "query_tokens", *QKV, *INPUTS, "settings")


def read_sentence(data: bytes) -> Sentence:
    limits.check_size(data)
    # Refuse a huge file before parsing it.
    if sum(map(data.count, b",[{")) > 4 * limits.TOKENS * limits.WIDTH:
        raise InputError("too_many_numbers", rows=limits.TOKENS, columns=limits.WIDTH)
    try:
        content = json.loads(data, object_pairs_hook=_object)
    except json.JSONDecodeError as error:
        raise InputError("file_not_json", line=error.lineno, column=error.colno) from None
    except InputError:
        raise
    except RecursionError:
        raise InputError("too_deep", limit=limits.DEPTH) from None
    except ValueError:
        raise InputError("file_unreadable") from None
    _check_depth(content)
    if not isinstance(content, dict) or "format" not in content:
        raise InputError("file_missing", key="format")
    if content["format"] not in (1, FORMAT):
        newer = isinstance(content["format"], int | float) and content["format"] > FORMAT
        raise InputError(
            "file_newer" if newer else "file_format", found=excerpt(content["format"]), known=FORMAT
        )
    names = QKV if content.keys().isdisjoint(INPUTS) else INPUTS
    if names == INPUTS and (extra := [key for key in (*QKV, "query_tokens") if content.get(key)]):
        raise InputError("file_both", key=extra[0])
    for key in ("tokens", *names):
        if content.get(key) is None:
            raise InputError("file_missing", key=key)

    tokens = _tokens(content, "tokens")
    matrices = {key: _matrix(content, key) for key in names}
    queries = _tokens(content, "query_tokens") if content.get("query_tokens") else None
    settings = content.get("settings") or {}
    if not isinstance(settings, dict):
        raise InputError("file_bad_key", key="settings")
    _check_keys(content, settings)
    view, problems = read_view(settings, View())
    if problems:
        raise problems[0]
    if view.row >= len(matrices[names[0]]):
        raise InputError("bad_value", name="row", value=view.row)
    title, source, notice = (_text(content, key) for key in TEXTS)
    sentence = sentence_of(tokens, matrices, queries)
    return replace(sentence, title=title, source=source, notice=notice, settings=settings)


def write_sentence(sentence: Sentence, view: View) -> str:
    """JSON with one matrix row a line, so that a person can read and edit it."""
    content = _content(sentence)
    content["settings"] = differences(replace(view, present=False), View())

    def entry(key: str, value: Any) -> str:
        if key in sentence.matrices:
            return "[\n" + ",\n".join(f"    {json.dumps(row)}" for row in value) + "\n  ]"
        if key in TEXTS:
            return json.dumps(value, ensure_ascii=False, indent=2).replace("\n", "\n  ")
        return json.dumps(value, ensure_ascii=False)

    return "{\n" + ",\n".join(f'  "{key}": {entry(key, value)}' for key, value in content.items()) + "\n}\n"


def pack(sentence: Sentence) -> str | None:
    """The sentence as text for a link, or None if it is far too large for one."""
    if sum(x.size for x in sentence.matrices.values()) > 4 * limits.LINK_CHARACTERS:
        return None
    text = json.dumps(_content(sentence), ensure_ascii=False, separators=(",", ":"))
    return base64.urlsafe_b64encode(zlib.compress(text.encode(), 9)).decode().rstrip("=")


def unpack(text: str) -> Sentence:
    try:
        return read_sentence(zlib.decompressobj().decompress(base64.urlsafe_b64decode(text + "=="), 2**20))
    except (ValueError, zlib.error) as error:
        if isinstance(error, InputError) and error.key == "file_newer":
            raise
        raise InputError("link_damaged") from None


def _content(sentence: Sentence) -> dict[str, Any]:
    content: dict[str, Any] = {"format": FORMAT if sentence.inputs else 1}
    content |= {key: dict(getattr(sentence, key)) for key in TEXTS if getattr(sentence, key)}
    content["tokens"] = sentence.tokens
    if sentence.query_tokens is not None:
        content["query_tokens"] = sentence.query_tokens
    return content | {key: values.tolist() for key, values in sentence.matrices.items()}


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """A JSON object with its keys in lower case, since people type "Q". A repeated key is refused."""
    content: dict[str, Any] = {}
    for written, value in pairs:
        key = written.strip().lower()
        if key in content:
            raise InputError("file_repeats", key=excerpt(key))
        content[key] = value
    return content


def _check_keys(content: dict[str, Any], settings: dict[str, Any]) -> None:
    """Refuse an unknown or misplaced key, which would otherwise leave a default in force unnoticed."""
    for written, known in ((content, KEYS), (settings, tuple(CHOICES))):
        for key in written:
            if key not in known:
                cause = "file_misplaced" if key in CHOICES else "file_unknown"
                raise InputError(cause, key=excerpt(key), known=", ".join(known))


def _check_depth(content: Any) -> None:
    level = [content]
    for _ in range(limits.DEPTH):
        inside = (x.values() if isinstance(x, dict) else x for x in level if isinstance(x, list | dict))
        level = [x for values in inside for x in values if isinstance(x, list | dict)]
    if level:
        raise InputError("too_deep", limit=limits.DEPTH)


def _is_text(value: object) -> bool:
    return isinstance(value, str) and value.encode(errors="replace").decode() == value  # no lone surrogates


def _tokens(content: dict[str, Any], key: str) -> tuple[str, ...]:
    if not isinstance(content[key], list) or not all(map(_is_text, content[key])):
        raise InputError("file_bad_tokens", key=key)
    return tuple(content[key])


def _matrix(content: dict[str, Any], key: str) -> Floats:
    """Read a matrix. Types are checked first: one long text would make NumPy give every cell that length."""
    name, rows = key.upper(), content[key]
    if not isinstance(rows, list):
        raise InputError("file_bad_matrix", key=key)
    limits.check("tokens", len(rows), limits.TOKENS)
    if not any(isinstance(row, list) for row in rows):
        rows = [[number] for number in rows]  # a flat list is a column
    for row in rows:
        if not isinstance(row, list) or not all(isinstance(number, int | float) for number in row):
            raise InputError("file_bad_matrix", key=key)
        limits.check("columns", len(row), limits.WIDTH)
    return finite_matrix(name, rows).astype(np.float64)


def _text(content: dict[str, Any], key: str) -> Localised:
    value = content.get(key) or {}
    texts = value if isinstance(value, dict) else {LANGUAGES[0]: value}
    if not all(map(_is_text, [*texts, *texts.values()])):
        raise InputError("file_bad_key", key=key)
    limits.check("characters", sum(map(len, texts.values())), limits.CHARACTERS)
    return texts
