"""Words around a matrix may be set aside only if they leave the meaning of its numbers alone."""

import re

from attention.base import limits
from attention.base.errors import InputError, excerpt
from attention.parsing.cells import ELLIPSES, NUMBER_LIKE, Options

LONGEST_TITLE = 300  # how many characters are examined at each end of a line
DECORATION = re.compile(r"([-=*_#~+/]{1,80}+) ?+(.*[^-=*_#~+/ ]) ?[-=*_#~+/]+:?")  # --- Keys ---, **Q**
SHAPE = re.compile(r"\d{1,4}[×x]\d{1,4}(?: [^\W\d][\w{},]*+){0,3}:?")  # MATLAB's 3×2, Julia's 3×2 Matrix
ARITHMETIC = re.compile(r"(?:[-+*×·/÷@^√(){}\d.,⁰¹²³⁴-⁹⁻ ]|(?<=\d)e|\bx\b|\\[a-z]*frac|\\sqrt|sqrt)++")
DATE = re.compile(r"\d{1,4}([-/.])\d\d?\1\d{1,4}\b")
NUMBERED = re.compile(r"\d+[.)] +[^\W\d]")  # 1. Queries
OPERATORS = tuple("*×·/÷@+-")
SCALED = re.compile(
    r"""(?:[×*·/÷]|\bx|\\times|\\cdot) \ ?\(? (?:10+[\^⁰¹²³⁴-⁹⁻]|1(?:\.0)?e[-+]?\d)
    | (?<![\w)])(?<![\w)]\ ) [×*÷/] \ ?√?\d | (?:[×*÷/]|\bx)\ ?1[,.]?00
    | (?:\btimes|(?:multiplied|divided|scaled)\ by|factor(?:\ of)?|dikali(?:kan)?|dibagi|乘以|除以)
      [ :=]{0,3}√?\d
    | ^(?:-[QKV]|[QKV]\ ?[×*÷/]\ ?[\d√]\w*+) \ ?[=:]?$
    | \bin\ (?:thousands|millions|percent) | \bdalam\ (?:ribuan|jutaan|persen) | \(%\)""",
    re.IGNORECASE | re.VERBOSE,
)
TYPEFACE = re.compile(r"\\(?:math|text|bold|bm|rm|bf|sf)[a-z]*+ ?|[{}]")
TRANSPOSE = re.compile(
    r"""[ᵀ⊤] | \\(?:top|intercal)\b | [\w)\]] (?:\^\(?[Tt]|\.m?T|_T|\.t(?=\()) \b | \bt\(
    | (?i: transpos | 转置 | \bk(?:eys?)?_?t\b ) | (?<![\w'])[QKV]'(?!\w)""",
    re.VERBOSE,
)
# In QKᵀ or x @ W.T, the transpose only says how the numbers were made.
PRODUCT = re.compile(
    r"""(?i: qk | \bq\w*+[ ,]*+k | matmul ) | @ | \b[A-Z](?:_\w)?\ ?[A-Z](?:_\w)?[\^ᵀ]
    | (?:[^\W\d]|_\d) \ ?(?:[·⋅×*]|\\cdot|\\times)\ ? [^\W\d]""",
    re.VERBOSE,
)
NAME = re.compile(r"(?:.*[=:])?(?:\W|\d+[.)] )*[^\W\d][^=:]*[=:][ (]*")  # Q =, "q":, Step 1: K =
LABEL = re.compile(r"(?:[^=:]*: ?)?(?:[^\W\d]\w*+,? ++(?:\d{1,3} ++)?)+")  # Keys, Head 0


def check_title(line: str, options: Options) -> None:
    """Refuse a title that changes what the numbers mean, by a factor or a transpose."""
    title = " ".join(_ends(line).split()).strip('",;|$ ')
    if title in ELLIPSES:
        raise InputError("cut_short")
    if decorated := DECORATION.fullmatch(title):
        title = decorated[2]
    if SCALED.search(title) or is_factor(title):
        raise InputError("factor", text=excerpt(title))
    if is_transposed(title) and not options.answer:
        raise InputError("transposed", text=excerpt(title))


def is_transposed(line: str) -> bool:
    """Does the line say that the matrix is transposed?"""
    name = TYPEFACE.sub("", _ends(line))
    return TRANSPOSE.search(name) is not None and not PRODUCT.search(name)


def is_factor(line: str) -> bool:
    """Is the line arithmetic that applies to the matrix, such as `1.0e+03 *`, `Q = 1/√2 ×` or `scale *`?"""
    name, _, value = _ends(line).rpartition("=")
    value = value.strip()
    if not any(character.isalnum() for character in value) or SHAPE.fullmatch(value.replace(" × ", "×")):
        return bool(name.strip("= ")) and value in OPERATORS
    # "d = 2" states a fact; "Q = 1/2" above a matrix multiplies it.
    states_a_fact = DATE.match(value) or (name and name.strip().upper() not in ("Q", "K", "V"))
    is_arithmetic = ARITHMETIC.fullmatch(value) is not None and not states_a_fact
    return is_arithmetic or (value.endswith(OPERATORS) and not value.endswith(("--", "**")))


def check_before(before: str, options: Options) -> tuple[str, ...]:
    """The titles above an opening bracket. On the bracket's own line only a name may stand."""
    text = before.rstrip("( \t\n")
    opens_its_own_line = before[len(text) :].lstrip(" \t").startswith("\n")
    lines = [line.strip() for line in text.split("\n") if line.strip()]
    if lines and not opens_its_own_line:
        same_line = before[text.rfind("\n") + 1 :].lstrip("{ \t").replace("\n", " ").replace("\t", " ")
        is_short = len(same_line) < LONGEST_TITLE
        if same_line.strip("( ") and not (
            is_short and (NAME.fullmatch(same_line) or LABEL.fullmatch(same_line))
        ):
            raise InputError("outside_brackets", text=excerpt(lines[-1]))
    limits.check("characters", len(text), limits.CHARACTERS)
    for line in lines:
        check_title(line, options)
        if NUMBER_LIKE.match(line) and not (
            NUMBERED.match(line) or DATE.match(line) or SHAPE.fullmatch(line)
        ):
            raise InputError("outside_brackets", text=excerpt(line))
    titles = lines if opens_its_own_line else lines[:-1]
    return tuple(excerpt(line) for line in titles if any(map(str.isalnum, line[:LONGEST_TITLE])))


def check_after(after: str) -> None:
    """Refuse anything but punctuation after the matrix, since `* 2` or `.T` would change the numbers."""
    if after.strip(" \t\n,;)>}.。"):
        raise InputError("outside_brackets", text=excerpt(after.strip(" \t\n,;)")))
    if "..." in after:
        raise InputError("cut_short")


def _ends(line: str) -> str:
    return line if len(line) <= 2 * LONGEST_TITLE else line[:LONGEST_TITLE] + line[-LONGEST_TITLE:]
