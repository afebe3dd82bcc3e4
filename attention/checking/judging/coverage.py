"""Which of the student's lines never ran, of those that could have changed the numbers."""

import ast
import dis
import inspect
import re
import textwrap
from collections.abc import Iterator, Sequence
from contextlib import suppress
from types import CodeType

from attention.checking.judging.running import Line, Message, place, say

COMPLAINT = re.compile(r"(raise|assert|pass)\b|return \[\]$|([\w.]*\.)?(print|warn\w*|info|debug|error)\(")
STATE = re.compile(".*(cache|past).*", re.IGNORECASE)  # these may be changed in place, with no assignment
MOST_PLACES = 8


def unrun(lines: set[Line], settled: str = "", unsettled: Sequence[str] = ()) -> tuple[Message, ...]:
    """The first line of each branch that was never taken, in the functions that ran.

    A branch that only complains does not count. Nor does one that is shut by a setting, such as nanoGPT's
    `if self.flash`, since no input can open it. `settled` is a pattern for the variables that count as
    settings too, and `unsettled` lists the attributes that do not.
    """
    codes = sorted({code for code, _ in lines}, key=lambda code: (code.co_filename, code.co_firstlineno))
    steps = {code: list(dis.get_instructions(code)) for code in codes}
    done = [x for code in codes for x in steps[code] if x.positions and (code, x.positions.lineno) in lines]
    stored = {x.argval for x in done if x.opname in ("STORE_ATTR", "STORE_GLOBAL")}
    places = []
    for code in codes:
        ran = {line for other, line in lines if other.co_filename == code.co_filename}
        raising = {x.positions.lineno for x in steps[code] if x.positions and x.opname == "RAISE_VARARGS"}
        variables = {x for x in code.co_varnames + code.co_cellvars if not re.fullmatch(f"self|{settled}", x)}
        every = sorted({line for _, _, line in code.co_lines() if line})
        left = set(every) - ran - raising
        left -= set(_excused(code, ran, variables | stored | set(unsettled)) if left else ())
        firsts = [
            line
            for before, line in zip([0, *every], every, strict=False)
            if line in left and before not in left
        ]
        places += [place(code.co_filename, line) for line in firsts]
    return (say("unrun", places=tuple(places[:MOST_PLACES])),) if places else ()


def _excused(code: CodeType, ran: set[int], varying: set[str]) -> Iterator[int]:
    """The lines that do not count. Where the source is not to be had, there are none."""
    with suppress(OSError, SyntaxError):
        source, first = inspect.getsourcelines(code)
        tree = ast.increment_lineno(ast.parse("if 1:\n" + textwrap.indent("".join(source), " ")), first - 2)
        blocks = [
            getattr(node, name, None) for node in ast.walk(tree) for name in ("body", "orelse", "handlers")
        ]
        for block in (x for x in blocks if isinstance(x, list)):
            for index, node in enumerate(block):
                if _only_complains(node) or isinstance(block[-1], ast.Raise):
                    yield from _lines([node])
                elif isinstance(node, ast.If) and _is_setting(node.test, varying):
                    branches = map(_lines, (node.body, node.orelse, block[index + 1 :]))
                    yield from (line for branch in branches if not branch & ran for line in branch)


def _only_complains(node: ast.stmt) -> bool:
    if isinstance(node, ast.If | ast.ExceptHandler):
        blocks = [node.body, getattr(node, "orelse", [])]
        return all(all(map(_only_complains, x)) or isinstance(x[-1], ast.Raise) for x in blocks)
    return bool(COMPLAINT.match(ast.unparse(node)))


def _is_setting(condition: ast.expr, varying: set[str]) -> bool:
    names = {getattr(x, "id", getattr(x, "attr", "")) for x in ast.walk(condition)}
    return not (names & varying or any(map(STATE.fullmatch, names)))


def _lines(block: Sequence[ast.stmt]) -> set[int]:
    return {line for node in block for line in range(node.lineno, (node.end_lineno or node.lineno) + 1)}
