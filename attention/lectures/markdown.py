"""The Markdown of lectures, where it differs from the standard. Every line keeps its number."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock, lheading, reference
from markdown_it.rules_inline import StateInline
from mdit_py_plugins.dollarmath import dollarmath_plugin

from attention.base.errors import InputError
from attention.base.i18n import Translator

# Markdown treats neither as a space, and they come with text from a web page or a Chinese keyboard.
SPACES = str.maketrans("\xa0\u3000", "  ")
# A pasted slide also begins with ---, so only lines of YAML make front matter.
FRONT_MATTER = re.compile(
    r"\A--- *\n(?:[a-z][\w-]*|Title):(?: .*)?\n(?>(?:[\w -]+:.*|[ \t#].*|- .*|)\n)*?(?:---|\.\.\.) *$",
    re.MULTILINE,
)
IN_PARAGRAPH = r"(?:(?!\n\s*?(?:\n|---)|\\\[|\$\$)(?:\\.|[^\\]))+?"
MARKED = re.compile(
    rf"""(?P<comment><!--)
    | \$\$(?P<dollars>{IN_PARAGRAPH})\$\$ | \\\[(?P<brackets>{IN_PARAGRAPH})\\\]
    | \\. | (?<!`)(?P<ticks>`++)[^\n]*?(?<!`)(?P=ticks)(?!`)  # an escape or code hides the others""",
    re.VERBOSE | re.DOTALL,
)
# Maths needs one of these signs, because \[CLS\] and \[1\] are how Markdown escapes brackets.
FORMULA = re.compile(r"^\s|[\\^_=+<>/]")
PARENTHESES = re.compile(r"\\\(((?:\\[^(]|[^\\])+?)\\\)")
DEFINED_VIEW = re.compile(r"\[[^\[\]\n]+\]: *\S*(?:\?|\.json)")


class LineError(InputError):
    def __init__(self, line: int, problem: InputError) -> None:
        super().__init__("lecture_line", line=line)
        self.problem = problem

    def message(self, t: Translator) -> str:
        return t("error.lecture_line", problem=self.problem.message(t), **self.details)


@contextmanager
def at_line(line: int) -> Iterator[None]:
    try:
        yield
    except InputError as problem:
        raise LineError(line, problem) from None


def _heading_unless_dashes(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """In Markdown, --- right under text would make that text a heading. Here it starts the next slide."""
    before = len(state.tokens)
    found = lheading(state, start, end, silent)
    if found and state.tokens[-1].markup == "-":
        del state.tokens[before:]
        state.line = start
        return False
    return found


def _defined_view(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """Accept a view's `[label]: address` even with no blank line above it."""
    begins = state.bMarks[start] + state.tShift[start]
    return bool(DEFINED_VIEW.match(state.src, begins)) and reference(state, start, end, silent)


def _maths_in_parentheses(state: StateInline, silent: bool) -> bool:
    found = PARENTHESES.match(state.src, state.pos, state.posMax)
    if not found:
        return False
    if not silent:
        state.push("math_inline", "math", 0).content = found[1]
    state.pos = found.end()
    return True


# This preset has tables, and shows raw HTML as text.
MARKDOWN = MarkdownIt("js-default", {"inline_definitions": True, "store_labels": True})
MARKDOWN.use(dollarmath_plugin, allow_labels=False, allow_space=False, allow_digits=False, double_inline=True)
MARKDOWN.block.ruler.at("lheading", _heading_unless_dashes)
MARKDOWN.block.ruler.before("reference", "defined_view", _defined_view, {"alt": ["paragraph"]})
MARKDOWN.inline.ruler.before("escape", "math_parentheses", _maths_in_parentheses)


def prepared(text: str) -> str:
    """The text without front matter or comments, and with all displayed maths between $$."""
    text = re.sub(r"\r\n?", "\n", text).translate(SPACES)
    text = FRONT_MATTER.sub(lambda found: "\n" * found[0].count("\n"), text)
    blocks = (token.map for token in MARKDOWN.parse(text) if token.type in ("fence", "code_block"))
    code = {line for lines in blocks if lines for line in range(*lines)}
    parts, done, line = [], 0, 0
    while found := MARKED.search(text, done):
        start, end = found.span()
        line += text.count("\n", done, start)
        formula = found["dollars"] or found["brackets"]
        if line in code:
            end, new = start + 1, text[start]
        elif found["comment"]:
            if (closing := text.find("-->", start)) < 0:
                raise LineError(line + 1, InputError("lecture_comment"))
            end = closing + len("-->")
            new = "\n" * text.count("\n", start, end)
        elif found["dollars"] or (formula and (FORMULA.search(formula) or _fills_line(found))):
            # Indent the formula's lines, so that one such as "+ b" cannot start a list.
            new = "$$" + re.sub(r"\n[ >]*", r"\g<0>" + " " * 8, formula) + "$$"
        else:
            new = found[0]
        parts += [text[done:start], new]
        line += text.count("\n", start, end)
        done = end
    return "".join(parts) + text[done:]


def _fills_line(found: re.Match[str]) -> bool:
    before, after = (
        found.string[found.start() - 1 : found.start()],
        found.string[found.end() : found.end() + 1],
    )
    return not (before + after).strip("\n")
