"""How numbers and tokens are written, and how users' text is kept from becoming markup."""

import html
import math
from collections.abc import Callable, Iterable, Sequence

import jinja2

from attention.base.errors import excerpt
from attention.base.paths import PACKAGE

BLANKS = str.maketrans({" ": "␣", "\n": "↵", "\r": "↵", "\t": "⇥"})
# Visible stand-ins for control characters, which would make a saved SVG malformed.
CONTROLS = {code: 0x2400 + code for code in range(32) if chr(code) not in "\n\r\t"} | {
    0xFFFE: 0xFFFD,
    0xFFFF: 0xFFFD,
}


def number(x: float, decimals: int = 2) -> str:
    if math.isnan(x):
        return "NaN"
    if math.isinf(x):
        text = "∞" if x > 0 else "-∞"
    elif abs(x) >= 1e5:
        mantissa, exponent = f"{x:.1e}".split("e")
        text = f"{mantissa.removesuffix('.0')}e{int(exponent)}"
    else:
        text = f"{x:z.{decimals}f}"
    return text.replace("-", "−")


def short(x: float, decimals: int = 2) -> str:
    """Like `number`, but 3 is written 3."""
    return number(x, 0 if _is_whole(x) else decimals)


def writer(values: Iterable[float]) -> Callable[[float], str]:
    """The number format for one table, which drops its decimals only if every value is whole."""
    return short if all(map(_is_whole, values)) else number


def _is_whole(x: float) -> bool:
    """Is x whole, allowing for the last bits of a sum, which differ between machines?"""
    return math.isclose(x, round(x, 0), rel_tol=1e-12)


def percent(share: float) -> str:
    """The digits of `number`, but 0% and 100% are kept for shares that are exactly that."""
    if 0 < share < 0.005:
        return "<1%"
    if 0.995 <= share < 1 - 1e-12:  # a sum of weights may miss 1 by its last bits
        return ">99%"
    return number(100 * round(float(share), 2), 0) + "%"


def label(token: str, length: int = 24) -> str:
    """A token as one visible line."""
    visible = (token.strip(" ") or token).translate(BLANKS) if token.isspace() else token.strip()
    return excerpt(visible, length).translate(CONTROLS) or "∅"


def numbered(tokens: Sequence[str]) -> list[str]:
    return [f"{i} · {label(token)}" for i, token in enumerate(tokens)]


def for_plotly(text: str) -> str:
    """Escape a label, because Plotly reads tags, entities and $…$ in it."""
    return html.escape(text, quote=False).replace("$", "&#36;")


_TEMPLATES = jinja2.Environment(
    loader=jinja2.FileSystemLoader(PACKAGE / "templates"),
    autoescape=jinja2.select_autoescape(["html"]),
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    keep_trailing_newline=True,
    auto_reload=False,
)
_TEMPLATES.filters |= {"number": number, "short": short, "repr": repr}


def render(template: str, /, **values: object) -> str:
    """Fill a template. In an .html one, every value is escaped."""
    return _TEMPLATES.get_template(template).render(values)


def table(
    header: Sequence[str], rows: Sequence[Sequence[object]], caption: str = "", code: bool = False
) -> str:
    """An HTML table whose first column names the rows."""
    return render("table.html", header=header, rows=rows, caption=caption, code=code)
