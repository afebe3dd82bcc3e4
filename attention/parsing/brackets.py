"""A matrix in brackets: JSON, MATLAB, or what NumPy, PyTorch, JAX and TensorFlow print. Nothing is run."""

import re
from dataclasses import replace
from itertools import pairwise

from attention.base import limits
from attention.base.errors import InputError, excerpt
from attention.parsing.cells import Options, Reading, to_numbers
from attention.parsing.named import names_between
from attention.parsing.rows import split_rows
from attention.parsing.titles import check_after, check_before

# Only calls that leave the numbers as they are may be ignored; np.exp([...]) must not be.
CALL = re.compile(
    r"""(?P<after_label>(?<=\w)\ {1,9})? \b(?:\w{1,12}\.){0,2}
    (?:as|device)?(?:array|matrix|(?:as_|float|double|convert_to_)?tensor|constant|variable)(?=\()""",
    re.IGNORECASE | re.VERBOSE,
)
SCALAR = re.compile(r"""\b(?:\w{1,8}\.)?(?:float\d*+|int\d*+|tensor)\(\s*+['"]?([-+.\w]{1,40})['"]?\s*+\)""")
DETAILS = re.compile(
    r"""<tf\.\w++:? (?:\ '[\w:/]*+')? | \bnumpy= | \b(?:shape|size)=\([\d, ]*+\) | \bParameter\ containing:
    | \b(?:dtype|device|grad_fn|requires_grad|name|weak_type)\ ?=\ ?[\w.<>:'"]++
    | \b(?:j?np|numpy|math|torch)\.(?=inf|nan)""",
    re.IGNORECASE | re.VERBOSE,
)
# A bracket that opens numbers, unlike those of [CLS], x[0] or "Table [1]".
OPENING = re.compile(
    r"""(?<![a-z_\]]) (\[) (?: \s*+\[\s*+[-+.\d] | \ *+[-+.\d/e]++ [,; ] [-+.,;/\de\s]++ \] )
    | (?:^|[=:(\[→>]) [ \t]*+ (\[) \s*+
        (?: [\[\]] | (?:array|tensor)\( | "?[-+]?(?:\.?\d|inf|nan|true|false|∞|√|np\.|float) )""",
    re.IGNORECASE | re.MULTILINE | re.VERBOSE,
)
ROW = re.compile(r"(?<![A-Za-z_])\[(\s*+[-+]?(?:\.?\d|√|inf|nan|true|false)[^\[\]]*+)\]", re.IGNORECASE)
COMMENT = re.compile(r"(?<![\"'#])#(?!#?\w*+ *+(?:[:=→]|->) *+\[).*")  # ##ur: [1, 2] is a token's row
WRAPS_AT = 60  # NumPy breaks a long row after about 75 characters; a shorter line ended on purpose


def has_brackets(text: str) -> bool:
    return "[" in text and OPENING.search(text) is not None


def read_brackets(written: str, options: Options) -> Reading:
    limits.check_depth(written)
    # halved, since a token such as [CLS] also has a bracket.
    options.check_shape(written.count("[") // 2 - limits.DEPTH, 0)
    text = SCALAR.sub(r"\1", COMMENT.sub("", written))
    text = DETAILS.sub("", CALL.sub(lambda call: ":" if call["after_label"] else "", text))

    parts = ROW.split(text)
    gaps, rows = parts[::2], parts[1::2]
    if len(rows) > 1 and (named := names_between(gaps)):
        labels, before, after = named
        shape = [len(rows), 0]
    else:
        opening = OPENING.search(text)
        start, end = (opening.start(opening.lastindex or 0) if opening else -1), text.rfind("]") + 1
        if not 0 <= start < end:
            raise InputError("brackets")
        before, after = text[:start], text[end:]
        rows, shape = _innermost(text[start:end])
        labels = ()

    if "[" in before and ROW.search(before):  # a row that no rule above accounted for
        raise InputError("outside_brackets", text=excerpt(before.strip()))
    reading = _numbers(rows, shape, options)
    titles = check_before(_without_shape(before, shape, reading), options)
    check_after(_without_shape(after, shape, reading))
    return replace(reading, labels=labels, skipped=titles)


def _numbers(rows: list[str], shape: list[int], options: Options) -> Reading:
    flat = len(shape) == 1
    if flat:
        rows = _rows_of_one_bracket(rows[0])
    options.check_shape(len(rows), 0)
    grid, separator = split_rows([" ".join(row.split()).removesuffix(",") for row in rows], options)
    if any(size != 1 for size in shape[:-2]):
        raise InputError("several_matrices", shape=(*shape[:-1], len(grid[0])))
    if flat and len(grid) == 1:
        options.check_shape(len(grid[0]), 1)
        grid = [[cell] for cell in grid[0]]  # a flat list is a column
    return to_numbers(grid, options, commas_are_decimal=separator == ";")


def _without_shape(text: str, shape: list[int], reading: Reading) -> str:
    """Remove a bare (3, 2) if it is this matrix's shape. Any other tuple could be one more row."""
    last = reading.values.size if len(shape) == 1 else reading.values.shape[1]
    return text.replace(str((*shape[:-1], last)), "")


def _innermost(text: str) -> tuple[list[str], list[int]]:
    """The text inside each innermost pair of brackets, and the shape, with 0 for the length of a row."""
    rows, depths, depth, previous = [], set(), 0, ""
    opened: dict[int, int] = {}
    parts = re.split(r"([\[\]])", text)
    for between, bracket in zip(parts[::2], parts[1::2], strict=False):
        if previous + bracket == "[]":
            rows.append(between)
            depths.add(depth)
        elif stray := between.strip(" \t\n,;()"):
            raise InputError("cut_short" if stray == "..." else "outside_brackets", text=excerpt(stray))
        if bracket == "[":
            opened[depth] = opened.get(depth, 0) + 1
        depth += 1 if bracket == "[" else -1
        previous = bracket
        if depth < 0:
            break
    if depth != 0 or len(depths) != 1:
        raise InputError("brackets")
    counts = [1, *opened.values()]
    shape = [-(-inner // outer) for outer, inner in pairwise(counts)]
    return rows, [*(shape[1:] if shape[0] == 1 else shape), 0]  # rows may come without an outer bracket


def _rows_of_one_bracket(text: str) -> list[str]:
    """[1 2; 3 4] has two rows, and so has [1 2 ⏎ 3 4], but a long list that wrapped has one."""
    lines = [line.strip() for line in text.replace(";", "\n").split("\n") if line.strip()]
    if ";" in text or len(lines) < 2:
        return lines or [""]
    if all(line.endswith(",") for line in lines[:-1]):
        return [text]
    if max(map(len, lines)) < WRAPS_AT:
        return lines
    if len({len(line.split()) for line in lines}) == 1:
        raise InputError("wrapped_or_rows")
    return [text]
