"""LaTeX as MathML, which browsers draw with no script."""

import html
import re
from itertools import groupby
from xml.etree import ElementTree

from latex2mathml.converter import convert_to_element
from latex2mathml.symbols_parser import convert_symbol

from attention.base.errors import InputError, excerpt

ALIGNED = re.compile(r"(?<=\\begin\{)aligned|(?<=\\end\{)aligned")  # the library knows it only as align*
# A % starts a comment only if no number stands before it and the formula goes on below.
PERCENT = re.compile(r"(\\.|(?<!\S)(?<!\d )%.*\n)|%")
ROW_GAP = re.compile(r"(?<=\\\\)\[-?[\d.]+ *[a-z]{2}\]")  # the library would print the [2pt] of \\[2pt]
ESCAPED = re.compile(r"\\([%_&#$])")
ALPHABETS = {"double-struck": r"\mathbb", "script": r"\mathcal", "fraktur": r"\mathfrak"}
# What the library leaves in its output when it cannot parse something.
UNREAD = re.compile(r"\\[A-Za-z]+|[&}]")
BRACKETS = (("(", ")"), ("[", "]"), ("{", "}"), ("|", "|"), ("‖", "‖"))
NOT_MATHS = ("href", "style", "class", "id")


def mathml(latex: str, *, block: bool) -> str:
    refusal = InputError("lecture_maths", maths=excerpt(latex.strip(), 60))
    latex = PERCENT.sub(lambda found: found[1] or r"\%", ROW_GAP.sub("", ALIGNED.sub("align*", latex)))
    try:
        formula = convert_to_element(latex, display="block" if block else "inline")
    except Exception:  # the library's errors share no other base
        raise refusal from None
    for element in formula.iter():
        if element.tag == "mi" and UNREAD.fullmatch(element.text or ""):
            raise InputError("lecture_command", command=excerpt(element.text))
        if element.tag == "mfrac" and len(element) != 2:
            raise refusal
        # The library's own serialiser undoes all escaping, so \text{<b>} would become markup.
        element.text = ESCAPED.sub(r"\1", html.unescape(element.text or ""))
        element.attrib = {name: value for name, value in element.attrib.items() if name not in NOT_MATHS}
        _restyle(element)
    for row in formula.findall(".//mspace[@linebreak]/.."):
        if row.tag != "mrow" or row.find("mo[@fence='true']") is not None:
            raise refusal
        _stack_lines(row, block=block)
    for row in formula.findall(".//mtable/.."):
        _group_brackets(row)
    return ElementTree.tostring(formula, encoding="unicode", short_empty_elements=False)


def _restyle(element: ElementTree.Element) -> None:
    """Chromium draws only MathML Core, so turn the rest into Unicode letters or attributes for CSS."""
    if command := ALPHABETS.get(element.get("mathvariant", "")):
        codes = [(letter, convert_symbol(f"{command}{{{letter}}}")) for letter in element.text or ""]
        element.text = "".join(chr(int(code, 16)) if code else letter for letter, code in codes)
    if element.tag == "menclose":
        element.tag, element.attrib = "mrow", {"data-notation": element.attrib["notation"]}
    for row, rule in zip(element, element.attrib.pop("rowlines", "").split(), strict=False):
        row.set("data-below", rule)
    for column, rule in enumerate(element.attrib.pop("columnlines", "").split(), 1):
        for cell in element.findall(f"mtr/mtd[{column}]"):
            cell.set("data-right", rule)


def _stack_lines(row: ElementTree.Element, *, block: bool) -> None:
    """Browsers ignore a line break in a formula, so each line becomes a row of a table."""
    table = ElementTree.Element("mtable", displaystyle=str(block).lower())
    for is_break, line in groupby(row, lambda element: "linebreak" in element.attrib):
        if not is_break:
            ElementTree.SubElement(ElementTree.SubElement(table, "mtr"), "mtd").extend(list(line))
    row[:] = [table]


def _group_brackets(row: ElementTree.Element) -> None:
    """Give each matrix and its brackets a group of their own, or all stretch to the tallest in the line."""
    for at in reversed(range(len(row) - 2)):
        trio = row[at : at + 3]
        if [x.tag for x in trio] == ["mo", "mtable", "mo"] and (trio[0].text, trio[2].text) in BRACKETS:
            group = ElementTree.Element("mrow")
            group.extend(trio)
            row[at : at + 3] = [group]
