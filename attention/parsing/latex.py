"""A matrix in LaTeX: `bmatrix` and its kin, `array`, `tabular`, or only their rows."""

import re
from dataclasses import replace

from attention.base.errors import InputError, excerpt
from attention.parsing.cells import LONGEST_NUMBER, Options, Reading, is_number
from attention.parsing.tables import read_grid
from attention.parsing.titles import check_after, check_before

ENVIRONMENT = r"\{(?:[pbBvV]?(?:small)?matrix\*?|array|tabular)\}"
BEGIN = re.compile(rf"\\begin{ENVIRONMENT}(?:\[[lcr]\])?(?:\{{[lcr|: ]++\}})?")
END = re.compile(rf"\\end{ENVIRONMENT}")
BARE_ROW = re.compile(r"& *+[-\d.]++ *+\\\\")
ROW_END = re.compile(r"\\\\(?:\[[\w.]++\])?|\\cr\b")
# Markup that changes no number: maths mode, brackets, spaces, rules, and the matrix's stated shape.
LAYOUT = re.compile(
    r"""\$ | \\[\[\]()] | \\(?:left|right|[bB]igg?[lr]?) \ ?(?:[\[\]().]|\\[{}])
    | \\(?:begin|end)\{(?:equation|align|aligned|gather|displaymath|center)\*?\} | \\(?:label|tag)\{[^{}]*+\}
    | \\(?:q?quad|displaystyle|hline|toprule|midrule|bottomrule)\b | \\phantom\{[^{}]*+\}
    | (?:\\in\ ?\\mathbb\{R\}\^|_)\{\d++\ ?\\times\ ?\d++\}""",
    re.VERBOSE,
)
SPACE = re.compile(r"\\[,;:! ]|~")
# Each rule rewrites part of a cell as it would be typed. A cell that is still no number afterwards is
# refused.
SPELLINGS = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"\\(?:text|math)(?:rm|bf|it|tt|sf)?\{([^{}]*+)\}", r"\1"),
        (r"\{,\}", ","),
        (r"\\%", "%"),
        (r"\\infty", "∞"),
        (r"\\[cdlv]?dots", "..."),
        (r" *+\\sqrt *+(?:\{([\d.]++)\}|(\d)(?![\d.]))", r"√\1\2"),
        (r"^([-+]?) *+\\[cdt]?frac *+(?:\{([^{}]++)\}|(\d)) *+(?:\{([^{}]++)\}|(\d))$", r"\1\2\3/\4\5"),
        (r"^([-+]?[\d.,]++) *+\\(?:times|cdot) *+10\^(?:\{([-+]?\d++)\}|(\d))$", r"\1e\2\3"),
        (r"^([-+]) ++", r"\1"),
    )
]


def is_latex(text: str) -> bool:
    return "\\" in text and bool(BEGIN.search(text) or BARE_ROW.search(text))


def read_latex(text: str, options: Options) -> Reading:
    body, titles = _inside(text, options)
    rows = [row for row in ROW_END.split(body) if LAYOUT.sub("", row).strip()]
    options.check_shape(len(rows) - 1, max((row.count("&") for row in rows), default=0) - 1)
    reading = read_grid([[_cell(cell) for cell in row.split("&")] for row in rows], options)
    return replace(reading, skipped=titles + reading.skipped)


def _inside(text: str, options: Options) -> tuple[str, tuple[str, ...]]:
    """The rows, and the titles above them."""
    begin = BEGIN.search(text)
    if not begin:
        return text, ()
    if second := BEGIN.search(text, begin.end()):
        raise InputError("another_matrix", text=excerpt(second[0]))
    end = END.search(text, begin.end())
    if not end:
        raise InputError("latex_unclosed", text=excerpt(begin[0]))
    before = _bare(text[: begin.start()]).replace("\\approx", "=").replace("&", " ").rstrip("[")
    # A new line separates nothing in LaTeX, so this would multiply the matrix.
    if not before.rstrip().endswith(("=", ":")) and "=" in before:
        raise InputError("factor", text=excerpt(before.rpartition("=")[2].strip()))
    titles = check_before(before, options)
    check_after(_bare(text[end.end() :]).lstrip("]").replace("\\\\", ""))
    return text[begin.end() : end.start()], titles


def _bare(text: str) -> str:
    return SPACE.sub(" ", LAYOUT.sub("", text))


def _cell(text: str) -> str:
    if is_number(text.strip()):
        return text.strip()
    cell = " ".join(_bare(text).split())
    if len(cell) < LONGEST_NUMBER:
        for pattern, replacement in SPELLINGS:
            cell = pattern.sub(replacement, cell)
    return cell.strip()
