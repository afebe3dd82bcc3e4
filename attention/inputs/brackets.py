"""A matrix in brackets: JSON, MATLAB, or what NumPy, PyTorch and TensorFlow print. Nothing is evaluated."""

import re
from itertools import pairwise

from attention.errors import InputError, excerpt
from attention.inputs.cells import Options, Reading, is_number, to_numbers
from attention.inputs.rows import split_rows

# Only calls that leave the numbers as they are may be ignored; np.exp([...]) must not be.
CALL = (
    r"\b(?:\w{1,12}\.){0,2}(?:as)?(?:array|matrix|(?:as_|float|double|convert_to_)?tensor|constant|variable)"
)
SCALAR = re.compile(r"""\b(?:\w{1,8}\.)?(?:float\d*|int\d*|tensor)\(\s*['"]?([-+.\w]{1,40})['"]?\s*\)""")
CONSTANT = re.compile(r"\b(?:np|numpy|math|torch)\.(?=inf|nan)")
WRAPPERS = re.compile(
    rf"""{CALL}(?=\() | <tf\.\w+:? (?:\ '[\w:/]*')? | \bOut\ ?\[\d+\]: | \bnumpy=
    | \b(?:shape|size)=\([\d, ]*\) | \b(?:dtype|device|grad_fn|requires_grad|name)\ ?=\ ?[\w.<>:'"]+""",
    re.IGNORECASE | re.VERBOSE,
)
OPENING = re.compile(
    r"""(?:^|[=:(\[]) [ \t]* \[ \s*
    (?: [\[\]] | (?:array|tensor)\( | "?[-+]?(?:\.?\d|inf|nan|true|false|∞|np\.|float) )""",
    re.IGNORECASE | re.MULTILINE | re.VERBOSE,
)
BEFORE = re.compile(r"""(?:>>>|[{\s])*(?:[^\W\d][^=:]*[=:]|"[^"]*"\s*:)?[\s(]*""")  # Q =, "q":
AFTER = re.compile(r"[\s,;)>}]*")
WRAPS_AT = 60  # NumPy breaks a long row after about 75 characters; a shorter line ended on purpose


def has_brackets(text: str) -> bool:
    """A label such as [CLS] does not count."""
    return "[" in text and OPENING.search(text) is not None


def read_brackets(text: str, options: Options) -> Reading:
    text = CONSTANT.sub("", SCALAR.sub(r"\1", re.sub(r"#.*|```\w*", "", text)))
    text = WRAPPERS.sub("", text)
    start, end = text.find("["), text.rfind("]") + 1
    if not 0 <= start < end:
        raise InputError("brackets")
    _check_outside(text[:start], text[end:])
    rows, shape = _innermost(text[start:end], options)

    flat = len(shape) == 1
    if flat:
        rows = _rows_of_one_bracket(rows[0])
    grid, separator = split_rows([" ".join(row.split()).removesuffix(",") for row in rows], options)
    if any(size != 1 for size in shape[:-2]):
        raise InputError("several_matrices", shape=(*shape[:-1], len(grid[0])))
    if flat and len(grid) == 1:
        grid = [[cell] for cell in grid[0]]  # a flat list is a column
    return to_numbers(grid, options, commas_are_decimal=separator == ";")


def _check_outside(before: str, after: str) -> None:
    """Titles and a name are harmless. Anything else, such as `* 2` or `.T`, could change the numbers."""
    *titles, same_line = before.rstrip("( \t\n").split("\n")
    is_title = before[len(before.rstrip("( \t\n")) :].lstrip(" \t").startswith("\n")
    for line in [*titles, same_line]:
        words = re.split(r"[\s,;]+", line.strip())
        if is_number(words[0]) or line.rstrip().endswith(("*", "-", "+", "@", "/")):
            raise InputError("outside_brackets", text=excerpt(line.strip()))
    if not is_title and not BEFORE.fullmatch(same_line):
        raise InputError("outside_brackets", text=excerpt(same_line.strip()))
    if not AFTER.fullmatch(after):
        raise InputError("outside_brackets", text=excerpt(after.strip(" \t\n,;)")))


def _innermost(text: str, options: Options) -> tuple[list[str], list[int]]:
    """The text inside each innermost pair of brackets, and the shape, with 0 for the length of a row."""
    if options.largest:
        options.check_shape(text.count("[") - 8, 0)
    rows, depths, depth, previous = [], set(), 0, ""
    opened: dict[int, int] = {}
    parts = re.split(r"([\[\]])", text)
    for between, bracket in zip(parts[::2], parts[1::2], strict=False):
        if previous + bracket == "[]":
            rows.append(between)
            depths.add(depth)
        elif stray := between.strip(" \t\n,;()"):
            raise InputError("outside_brackets", text=excerpt(stray))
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
    lines = [line.strip() for line in re.split(r"[;\n]", text) if line.strip()]
    if ";" in text or len(lines) < 2:
        return lines or [""]
    if all(line.endswith(",") for line in lines[:-1]):
        return [text]
    if max(map(len, lines)) < WRAPS_AT:
        return lines
    if len({len(line.split()) for line in lines}) == 1:
        raise InputError("wrapped_or_rows")
    return [text]
