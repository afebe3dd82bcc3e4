"""The lecture file: Markdown, cut into slides, each with its text and at most one view."""

import re
from collections import ChainMap, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from markdown_it.token import Token

from attention.base import limits
from attention.base.errors import InputError, excerpt
from attention.base.saving import read_limited
from attention.lectures.attachments import embedded_picture
from attention.lectures.markdown import MARKDOWN, at_line, prepared
from attention.lectures.maths import mathml
from attention.lectures.views import BoardView, Experiment, open_experiment, open_view
from attention.parsing.matrices import decode

MOST_SLIDES = 200
MEGABYTES = 1  # the limit on the Markdown, twice what 200 slides with the longest links need
PICTURE_MEGABYTES = 50  # the limit on all the pictures of one page
# An address as people paste it: bare, or in a link that Markdown rejects, as it does one with a space.
PASTED = re.compile(r"(?P<bare>(?:https?://|file://|\?\w+=)\S+)|\[[^\[\]]*\]\s*\((?P<linked>[^\[\]\n]+)\)")
BULLET = re.compile(r"^(?:\s*(?:>|[-*+] |\d+[.)] ))+")  # the start of a list's item or of a quotation

Labels = Mapping[str, Mapping[str, Any]]  # what [text][label] leads to, as markdown-it holds it


@dataclass(frozen=True)
class LectureSlide:
    title: str  # its first heading, if it has one
    html: str
    shown: BoardView | Experiment | None
    line: int  # the line of its view, or else of its start


def read_slides(file: Path, lang: str) -> Iterator[LectureSlide]:
    """Yield the slides one at a time, so that a caller can stop at a limit of its own."""
    text = prepared(decode(read_limited(file, MEGABYTES)))
    tokens = MARKDOWN.parse(text)
    parts = _split(tokens)
    if not parts:
        raise InputError("lecture_empty")
    if len(parts) > MOST_SLIDES:
        with at_line(_line(parts[MOST_SLIDES][0])):
            limits.check("slides", len(parts), MOST_SLIDES)

    lines, shared, picture_bytes = text.split("\n"), _labels(tokens), 0
    for part in parts:
        labels = ChainMap(_labels(part), shared)
        shown, view_line = _take_view(part, lines, labels, file.parent, lang)
        # Parse the slide again without the view's line, which was part of the paragraph, list or table beside
        # it.
        first, last = _line(part[0]) - 1, max(token.map[1] for token in part if token.map)
        again = MARKDOWN.parse("\n".join(lines[first:last]) + "\n", {"references": labels.new_child()})
        prose = [token for token in again if token.type != "definition"]
        title = _title(prose)
        for line, token in _numbered(prose, first):
            with at_line(line):
                _check_label(token, labels)
                _embed(token, file.parent)
                # base64 takes four characters for three bytes.
                picture_bytes += len(str(token.attrs.get("src", ""))) * 3 // 4
                if picture_bytes > PICTURE_MEGABYTES * 10**6:
                    raise InputError("lecture_pictures", limit=PICTURE_MEGABYTES)
        html = MARKDOWN.renderer.render(prose, MARKDOWN.options, {})
        yield LectureSlide(title, html, shown, view_line or first + 1)


def _split(tokens: Sequence[Token]) -> list[list[Token]]:
    parts: list[list[Token]] = [[]]
    for token in tokens:
        if token.type == "hr" and token.level == 0 and token.markup.startswith("-"):
            parts.append([])
        else:
            parts[-1].append(token)
    # Skip empty parts: a pasted slide brings its own ---, and link definitions alone are no slide.
    return [part for part in parts if any(token.type != "definition" for token in part)]


def _labels(tokens: Iterable[Token]) -> dict[str, Mapping[str, Any]]:
    found = defaultdict(list)
    for token in tokens:
        if token.type == "definition":
            found[token.meta["id"]].append(token.meta)
    return {
        label: {"href": same[0]["url"], "title": same[0]["title"], "count": len({x["url"] for x in same})}
        for label, same in found.items()
    }


def _check_label(token: Token, labels: Labels) -> None:
    label = token.meta.get("label", "")
    if label in labels and labels[label]["count"] > 1:
        raise InputError("lecture_label", label=excerpt(label.lower()))


def _take_view(
    tokens: Sequence[Token], lines: list[str], labels: Labels, folder: Path, lang: str
) -> tuple[BoardView | Experiment | None, int]:
    """The slide's view and its line, which is blanked in `lines`.

    On a slide with a board, a lesson stays a link.
    """
    shown, view_line, lessons = None, 0, []
    for start, end in _places(tokens):
        with at_line(start + 1):
            written, bullets = BULLET.subn("", "\n".join(lines[start:end]))
            address = _lone_link(written.strip(), labels)
            if not address or (bullets and "://" in address):  # a list of web links is ordinary text
                continue
            if found := open_view(address, folder, lang):
                if shown:
                    raise InputError("lecture_two_views", first=view_line)
                shown, view_line = found, start + 1
                lines[start:end] = [""] * (end - start)
            elif not bullets and (experiment := open_experiment(address)):
                lessons.append((experiment, start, end))
    if shown or not lessons:
        return shown, view_line
    experiment, start, end = lessons[0]
    lines[start:end] = [""] * (end - start)
    return experiment, start + 1


def _places(tokens: Iterable[Token]) -> Iterator[tuple[int, int]]:
    """The ranges of lines that may hold a view: a whole paragraph, or any one line of text."""
    for token in tokens:
        if token.type in ("paragraph_open", "tr_open") and token.map:
            start, end = token.map
            if end - start > 1:
                yield start, end
            yield from ((line, line + 1) for line in range(start, end))


def _lone_link(written: str, labels: Labels) -> str | None:
    [inline] = MARKDOWN.parseInline(written, {"references": labels})
    children = [child for child in inline.children or () if child.type != "text" or child.content.strip()]
    kinds = [child.type for child in children]
    if kinds.count("link_open") == 1 and (kinds[0], kinds[-1]) == ("link_open", "link_close"):
        _check_label(children[0], labels)
        return str(children[0].attrs["href"])
    pasted = PASTED.fullmatch(inline.content)
    return (pasted["bare"] or pasted["linked"]).strip() if pasted else None


def _numbered(tokens: Iterable[Token], first: int) -> Iterator[tuple[int, Token]]:
    """Each token and each of its children, with its line in the file."""
    line = first
    for token in tokens:
        line = first + _line(token) if token.map else line + (token.type in ("softbreak", "hardbreak"))
        yield line, token
        yield from _numbered(token.children or (), line)


def _embed(token: Token, folder: Path) -> None:
    """Turn maths into MathML, and pictures into data."""
    if token.type.startswith("math_"):
        token.content = mathml(token.content, block=token.type != "math_inline")
        token.type = "html_inline"
    elif token.type == "image":
        token.attrs["src"] = embedded_picture(folder, str(token.attrs["src"]))
    elif token.type == "link_open" and not str(token.attrs["href"]).startswith("#"):
        # Leaving the page would lose each slide's state.
        token.attrs |= {"target": "_blank", "rel": "noopener"}


def _title(tokens: Sequence[Token]) -> str:
    headings = (tokens[i + 1] for i, token in enumerate(tokens) if token.type == "heading_open")
    return next(("".join(child.content for child in x.children or ()) for x in headings), "")


def _line(token: Token) -> int:
    return token.map[0] + 1 if token.map else 0
