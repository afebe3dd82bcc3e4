"""The lessons' notation: Q, K and V in their colours, and W_O with its subscript.

Other words and numbers take a colour as a Markdown link to q, k or v would, as in "the [query](q)".
Only our own texts come here, never a visitor's.
"""

import re

from markupsafe import Markup

from attention.render.blocks import Text, markdown_parser

NOTATION = re.compile(
    r"""<a\ href="(?P<tone>[qkv])">(?P<toned>.*?)</a>
    | <code>.*?</code> | <[^>]*>  # left as they are
    | W_(?P<subscript>[QKVO])
    | (?<![A-Za-z])(?<![a-z]-)(?:QKᵀ|(?P<letter>[QKV])(?![A-Za-z]))""",
    re.VERBOSE,
)


def toned(text: str, tone: str) -> str:
    """Markdown that gives `text` the colour of Q, K or V."""
    return f"[{text}]({tone.lower()})" if tone else text


def paragraphs(markdown: str, style: str = "") -> Text:
    return Text(NOTATION.sub(_typeset, markdown_parser().render(markdown)), style)


def line(markdown: str) -> Markup:
    """One line of HTML, for a title or a table's cell. Templates leave it unescaped."""
    return Markup(NOTATION.sub(_typeset, markdown_parser().renderInline(markdown)))


def _typeset(match: re.Match[str]) -> str:
    if match[0] == "QKᵀ":
        return f"{_span('Q', 'q')}{_span('Kᵀ', 'k')}"
    if name := match["subscript"]:
        return _span(f"W<sub>{name}</sub>", name)
    if match["tone"]:
        return _span(match["toned"], match["tone"])
    return _span(match["letter"], match["letter"]) if match["letter"] else match[0]


def _span(html: str, tone: str) -> str:
    return html if tone == "O" else f'<span class="ae-{tone.lower()}">{html}</span>'
