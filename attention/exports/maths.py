"""LaTeX as MathML, which browsers draw with no script."""

import html
import re
from xml.etree import ElementTree

from latex2mathml.converter import convert_to_element

from attention.errors import InputError, excerpt

ALIGNED = re.compile(r"(?<=\\begin\{)aligned|(?<=\\end\{)aligned")  # the library knows it only as align*
UNREAD = re.compile(r"\\[A-Za-z]+|[&}]")  # what the library passes through where it is lost
BRACKETS = (("(", ")"), ("[", "]"), ("{", "}"), ("|", "|"), ("‖", "‖"))
NOT_MATHS = ("href", "style", "class", "id")


def mathml(latex: str, *, block: bool) -> str:
    refusal = InputError("lecture_maths", maths=excerpt(latex.strip(), 60))
    try:
        formula = convert_to_element(ALIGNED.sub("align*", latex), display="block" if block else "inline")
    except Exception:  # the library's errors share no other base
        raise refusal from None
    for element in formula.iter():
        if element.tag == "mi" and UNREAD.fullmatch(element.text or ""):
            raise InputError("lecture_command", command=excerpt(element.text))
        if element.tag == "mfrac" and len(element) != 2:
            raise refusal
        # The library's own way to text undoes all escaping, so \text{<b>} would become markup.
        element.text = html.unescape(element.text or "")
        element.attrib = {name: value for name, value in element.attrib.items() if name not in NOT_MATHS}
    for row in formula.findall(".//mtable/.."):
        _group_brackets(row)
    return ElementTree.tostring(formula, encoding="unicode", short_empty_elements=False)


def _group_brackets(row: ElementTree.Element) -> None:
    """Give each matrix and its brackets a group of their own, or all stretch to the tallest in the line."""
    for at in reversed(range(len(row) - 2)):
        trio = row[at : at + 3]
        if [x.tag for x in trio] == ["mo", "mtable", "mo"] and (trio[0].text, trio[2].text) in BRACKETS:
            group = ElementTree.Element("mrow")
            group.extend(trio)
            row[at : at + 3] = [group]
