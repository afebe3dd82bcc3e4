"""Take off what a console, a notebook or a chat puts around a printed matrix."""

import re

from attention.base.errors import InputError, excerpt
from attention.parsing.cells import is_number
from attention.parsing.titles import is_transposed

OUTPUT_MARK = re.compile(r"```\w*+|\bOut ?\[\d++\]:")
# `> cat 0.5 1` is a row, not R's prompt.
PROMPT = re.compile(r" *+(?:>>>|In ?\[[\d ]++\]:|>>?(?= [^\W\d]\w*+(?![ ,;\t]++[-\d.]))) ?")
CONTINUATION = re.compile(r" *+\.\.\.:?(?: |$)")
COMMENT_MARK = re.compile(r" *+(?:#{1,2}>?|//|%)(?: |$|(?=\[|\w++\())")
A_NUMBER = re.compile(r"(?<![\w.])\.?\d|\b(?:true|false|inf|nan)\b", re.IGNORECASE)
SIZE = r"(?:torch\.Size|TensorShape)\(\[[\d, ]*+\]\)"
PRINTED_SIZE = re.compile(
    rf"^[\w .:=]{{0,40}}{SIZE} *+$|{SIZE}|^ *+\[\d++ rows x \d++ columns\]", re.MULTILINE
)
# A stated shape stands on its own line or after the last bracket. Words may surround it, but no bare number.
BEFORE_SHAPE = r"""(?: ^[-*#\ \t]*+ (?!\d)[\w .()]{0,30}? | (?<=[\])])[,\ ]++\(? )
    (?<![a-z])(?:shape|size|bentuk|形状) [\w ()]{0,20}? [:=*\ \t]*+"""
AFTER_SHAPE = r"(?:[^\n\[\d]|(?<=[\w=])\d|\d++(?=\ [^\W\d])){0,80}+ $"
STATED_SHAPE = re.compile(
    rf"{BEFORE_SHAPE} (?:\([\d, ]++\)|\d++\ ?[x×]\ ?\d++) {AFTER_SHAPE}",
    re.IGNORECASE | re.MULTILINE | re.VERBOSE,
)
# `Shape: [3, 2]` looks like a word with its vector, so `unwrap` leaves it for matrices.py to decide.
LISTED_SHAPE = re.compile(
    rf"{BEFORE_SHAPE} \[(?P<sizes>(?:\d{{1,6}}+[, ]{{0,2}}+){{1,8}}+)\] {AFTER_SHAPE}",
    re.IGNORECASE | re.MULTILINE | re.VERBOSE,
)
TUPLE_AT_END = re.compile(r"\([-+.\d, ]++\),? *+$", re.MULTILINE)
R_COLUMNS = re.compile(r"^ *+(?:\[,\d++\] *+)++$", re.MULTILINE)
R_ROW = re.compile(r"^ *+\[\d++,\](?= ++[-\w])", re.MULTILINE)
R_VECTOR = re.compile(r"^ *+\[\d++\](?= ++[-\w])", re.MULTILINE)
# How MATLAB and pandas say that the other columns follow below.
COLUMN_BLOCK = re.compile(
    r"^ *+Columns \d++ (?:through|and|to) \d++:? *+$|^[^\n\\]*+(?<=  )\\ *+$", re.MULTILINE
)


def unwrap(text: str) -> str:
    text = _without_shapes(_without_quotes(OUTPUT_MARK.sub("", text)))
    text = "\n".join(_uncommented(_without_prompts(text.split("\n"))))
    if block := COLUMN_BLOCK.search(text):
        raise InputError("wrapped_columns", text=excerpt(" ".join(block[0].split())))
    return _from_r(text)


def _without_quotes(text: str) -> str:
    """Remove quotes around the whole text, as Python prints a string.

    Quotes around one cell are left to the csv module.
    """
    whole = text.strip()
    for quote in ('"""', "'''", '"', "'"):
        inside = whole[len(quote) : -len(quote)]
        if whole == quote + inside + quote and quote not in inside and not is_number(inside):
            return inside
    return text


def _without_prompts(lines: list[str]) -> list[str]:
    """What a console printed, or if it printed no numbers, what was typed into it."""
    typed: list[str] = []
    printed: list[str] = []
    everything, follows_prompt = [], False
    for line in lines:
        prompt = PROMPT.match(line) or (CONTINUATION.match(line) if follows_prompt else None)
        follows_prompt = prompt is not None
        everything.append(line[prompt.end() :] if prompt else line)
        is_title = prompt and "=" not in line and is_transposed(everything[-1])  # >>> K.T
        (typed if prompt and not is_title else printed).append(everything[-1])
    code = "".join(typed)
    # With an open bracket, the other lines continue the typed code.
    is_whole = code.count("[") == code.count("]")
    return printed if is_whole and any(map(A_NUMBER.search, printed)) else everything


def _uncommented(lines: list[str]) -> list[str]:
    """Uncomment the lines if only comments hold numbers, as where a tutorial shows a printed result."""
    marks = [COMMENT_MARK.match(line) for line in lines]
    if any(A_NUMBER.search(line) for line, mark in zip(lines, marks, strict=True) if not mark):
        return lines
    return [line[mark.end() :] if mark else line for line, mark in zip(lines, marks, strict=True)]


def _without_shapes(text: str) -> str:
    """Remove stated shapes. `size: (3, 2)` stays if it is one of several words that each have a vector."""
    text = PRINTED_SIZE.sub("", text)
    rest = STATED_SHAPE.sub(lambda line: line[0] if is_transposed(line[0]) else "", text)
    return text if "[" not in rest and TUPLE_AT_END.search(rest) else rest


def _from_r(text: str) -> str:
    """R numbers its columns [,1], its rows [1,] and the lines of a vector [1]."""
    headers = R_COLUMNS.findall(text)
    if len(headers) > 1:
        if headers[1].split()[0] == "[,1]":
            raise InputError("another_matrix", text="[,1]")
        raise InputError("wrapped_columns", text=excerpt(headers[1].strip()))
    if text.lstrip().startswith("[1] "):
        return f"[{R_VECTOR.sub('', text).replace(chr(10), ' ')}]"
    return R_ROW.sub("", R_COLUMNS.sub("", text))
