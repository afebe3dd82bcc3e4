"""The lecture file: Markdown, cut into slides, each with its text and at most one view."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock, lheading
from markdown_it.token import Token
from mdit_py_plugins.dollarmath import dollarmath_plugin

from attention import limits
from attention.errors import InputError
from attention.exports.beside import embedded_picture
from attention.exports.maths import mathml
from attention.exports.views import Shown, open_view
from attention.i18n import Translator
from attention.inputs.matrices import decode

MOST_SLIDES = 200
MEGABYTES = 1  # of Markdown, which is twice what 200 slides with the longest links need
SPACES = str.maketrans("\xa0\u3000", "  ")  # from a web page or a Chinese keyboard; Markdown knows neither
# An address as people paste it: bare, or in a link that Markdown gives up on, as it does at a space.
PASTED = re.compile(r"(?P<bare>(?:https?://|file://|\?\w+=)\S+)|\[[^\[\]]*\]\s*\((?P<linked>[^\[\]\n]+)\)")


class LineError(InputError):
    def __init__(self, line: int, problem: InputError) -> None:
        super().__init__("lecture_line", line=line)
        self.problem = problem

    def message(self, t: Translator) -> str:
        return t("error.lecture_line", problem=self.problem.message(t), **self.details)


@contextmanager
def at_line(line: int) -> Iterator[None]:
    try:
        yield
    except InputError as problem:
        raise LineError(line, problem) from None


@dataclass(frozen=True)
class Slide:
    title: str  # its first heading, if it has one
    html: str
    shown: Shown | None
    line: int  # of its view, or else where it begins


def _heading_unless_dashes(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """In Markdown, --- right under text would make that text a heading. Here it starts the next slide."""
    before = len(state.tokens)
    found = lheading(state, start, end, silent)
    if found and state.tokens[-1].markup == "-":
        del state.tokens[before:]
        state.line = start
        return False
    return found


MARKDOWN = MarkdownIt("js-default")  # with tables, and raw HTML as text
MARKDOWN.use(dollarmath_plugin, allow_labels=False, allow_space=False, allow_digits=False, double_inline=True)
MARKDOWN.block.ruler.at("lheading", _heading_unless_dashes)


def read_slides(file: Path, lang: str) -> Iterator[Slide]:
    """One at a time, so that a caller can stop at a limit of its own."""
    if file.stat().st_size > MEGABYTES * 2**20:
        raise InputError("too_large", limit=MEGABYTES)
    text = decode(file.read_bytes()).translate(SPACES)
    parts = _split(MARKDOWN.parse(text))
    if not parts:
        raise InputError("lecture_empty")
    if len(parts) > MOST_SLIDES:
        with at_line(_line(parts[MOST_SLIDES][0])):
            limits.check("slides", len(parts), MOST_SLIDES)
    return (_slide(tokens, file.parent, lang) for tokens in parts)


def _split(tokens: Sequence[Token]) -> list[list[Token]]:
    parts: list[list[Token]] = [[]]
    for token in tokens:
        if token.type == "hr" and token.level == 0 and token.markup.startswith("-"):
            parts.append([])
        else:
            parts[-1].append(token)
    return [part for part in parts if part]  # a pasted slide brings its own ---


def _slide(tokens: Sequence[Token], folder: Path, lang: str) -> Slide:
    kept: list[Token] = []
    shown, view_line, line, title = None, 0, 0, ""
    for token in tokens:
        line = _line(token) or line
        kept.append(token)
        if token.type == "heading_close" and not title:
            title = "".join(child.content for child in kept[-2].children or ())
        if token.type == "paragraph_close" and token.level == 0 and (address := _lone_link(kept[-2])):
            with at_line(line):
                found = open_view(address, folder, lang)
                if found and shown:
                    raise InputError("lecture_two_views", first=view_line)
            if found:
                shown, view_line = found, line
                del kept[-3:]
    for token in kept:
        line = _line(token) or line
        _embed(token, line, folder)
    html = MARKDOWN.renderer.render(kept, MARKDOWN.options, {})
    return Slide(title, html, shown, view_line or _line(tokens[0]))


def _lone_link(inline: Token) -> str | None:
    children = [child for child in inline.children or () if child.type != "text" or child.content.strip()]
    kinds = [child.type for child in children]
    if kinds.count("link_open") == 1 and (kinds[0], kinds[-1]) == ("link_open", "link_close"):
        return str(children[0].attrs["href"])
    pasted = PASTED.fullmatch(inline.content)
    return (pasted["bare"] or pasted["linked"]).strip() if pasted else None


def _embed(token: Token, line: int, folder: Path) -> None:
    """Turn maths into MathML, and pictures into data."""
    with at_line(line):
        if token.type.startswith("math_"):
            token.content = mathml(token.content, block=token.type != "math_inline")
            token.type = "html_inline"
        elif token.type == "image":
            token.attrs["src"] = embedded_picture(folder, str(token.attrs["src"]))
        elif token.type == "link_open" and not str(token.attrs["href"]).startswith("#"):
            token.attrs |= {"target": "_blank", "rel": "noopener"}  # leaving would lose each slide's state
    for child in token.children or ():
        line += child.type in ("softbreak", "hardbreak")
        _embed(child, line, folder)


def _line(token: Token) -> int:
    return token.map[0] + 1 if token.map else 0
