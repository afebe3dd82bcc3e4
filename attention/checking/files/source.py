"""Get the code to check out of a Python file or a notebook."""

import ast
import builtins
import json
import linecache
import re
from collections.abc import Iterator
from contextlib import suppress
from importlib.util import decode_source
from itertools import groupby
from pathlib import Path
from typing import Any

from attention.base.errors import InputError, excerpt
from attention.base.saving import read_limited
from attention.checking.adapting.names import STARTER, role_of
from attention.checking.files.dependencies import DEFINITIONS, Statement, doubtful, needed, statements_of
from attention.checking.files.imports import as_module, is_neighbour
from attention.checking.judging.running import Message, guarded, place, say

NOTEBOOK_MEGABYTES = 100  # most of a notebook is its pictures
PYTHON_CELL_MAGICS = ("%%time", "%%capture", "%%writefile", "%%prun")
MAGIC = re.compile(
    r"^([ \t]*)(?:[%!?]|\w+[ \t]*=[ \t]*[%!]|[\w.]+\?+[ \t]*$|pip install)(?:.*\\\n)*.*", re.MULTILINE
)


def load(file: Path, name: str | None) -> tuple[Any, tuple[Message, ...], tuple[Message, ...]]:
    """The object that `name` stands for, the places that were not run, and those that may have mattered.

    `name` may be a call, such as "Head(16)".
    """
    statements, unread = _notebook(file, name) if is_notebook(file) else (_script(file), [])
    name = name or _only_candidate(statements, file)
    try:
        wanted = statements_of(ast.parse(f"checked = ({name}\n)"), "<NAME>")[0]
    except SyntaxError:
        wanted = None
    first_word = re.split(r"[.(\[]", name)[0].strip()
    if wanted is None or not any(x.binds & {first_word, "*"} for x in statements):
        found = ", ".join(_definitions(statements)) or "–"
        raise InputError("check_no_name", file=file.name, name=excerpt(name), found=found)

    foreign = _foreign(statements, file)
    chosen = needed(statements, wanted, foreign)
    with as_module(file, [x.node for x in statements]) as module:
        for statement in [*chosen, wanted]:
            harmless = [ImportError] if "*" in statement.binds else []  # a failed `import *` may not matter
            with guarded(), suppress(*harmless):
                exec(statement.code, vars(module))
    doubts = doubtful([x for x in statements if x not in chosen], vars(module), foreign)
    skipped = (*_skipped(statements, chosen), *(say("cell", cell=cell) for cell in unread))
    return module.checked, skipped, tuple(place(x.code.co_filename, x.node.lineno) for x in doubts)


def _foreign(statements: list[Statement], file: Path) -> set[str]:
    """The names that come from the student's other files, whose code we do not read."""
    found = {name for x in statements for name in x.uses} - set(dir(builtins))  # `import *` may give any
    for statement in statements:
        is_own = any(not name or is_neighbour(name, file) for name in _imported(statement))
        found -= set() if is_own else statement.binds
    return found


def _imported(statement: Statement) -> Iterator[str]:
    """The modules that a statement imports, with "" for a relative import."""
    for node in ast.walk(statement.node):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield "" if node.level else node.module or ""


def is_notebook(file: Path) -> bool:
    return file.suffix.lower() == ".ipynb"


def notebook_imports(file: Path, name: str) -> set[str]:
    """The packages that a notebook imports anywhere, whether or not `name` needs them."""
    statements, _ = _notebook(file, name)
    return {module.partition(".")[0] for statement in statements for module in _imported(statement)}


def _skipped(statements: list[Statement], chosen: list[Statement]) -> Iterator[Message]:
    """The ranges of lines that were not run, leaving out definitions, docstrings and `pass`."""
    quiet = {x for x in statements if isinstance(x.node, DEFINITIONS) or set(x.code.co_names) <= {"__doc__"}}
    acting = [x for x in statements if x in chosen or x not in quiet]
    for (file, ran), run in groupby(acting, lambda x: (x.code.co_filename, x in chosen)):
        nodes = [x.node for x in run]
        lines = "–".join(map(str, dict.fromkeys([nodes[0].lineno, nodes[-1].end_lineno])))
        _, notebook, cell = file.rpartition(".ipynb#")
        if not ran:
            yield say("cell_line" if notebook else "line", cell=cell, line=lines)


def _script(file: Path) -> list[Statement]:
    content = read_limited(file)
    with guarded():
        return statements_of(ast.parse(decode_source(content), str(file)), str(file))


def _notebook(file: Path, name: str | None) -> tuple[list[Statement], list[int]]:
    """A notebook's statements, and the numbers of the cells that are not Python."""
    content = read_limited(file, NOTEBOOK_MEGABYTES)
    try:
        cells = [(x["cell_type"], "".join(x["source"])) for x in json.loads(content)["cells"]]
    except (ValueError, KeyError, TypeError, RecursionError):
        raise InputError("check_not_notebook", file=file.name) from None
    statements, unread = [], []
    for number, (kind, source) in enumerate(cells, 1):
        if kind != "code":
            continue
        where = f"{file}#{number}"
        linecache.cache[where] = (len(source), None, source.splitlines(keepends=True), where)
        try:
            statements += _cell(source, where)
        except SyntaxError:
            # A broken cell matters only if it was to define the thing to check.
            word = re.escape(re.split(r"\W", name)[0]) if name else r"\w*(atten|attn|head)\w*"
            if re.search(rf"^(def|class) {word}\b", source, re.MULTILINE | re.IGNORECASE):
                with guarded():
                    raise
            unread.append(number)
    return statements, unread


def _cell(source: str, where: str) -> list[Statement]:
    try:
        # Magics are removed only on failure, as Python may start a line with % or !=.
        tree = ast.parse(source, where)
    except SyntaxError:
        if source.lstrip().startswith("%%") and not source.lstrip().startswith(PYTHON_CELL_MAGICS):
            raise
        source = re.sub(r"(?m)^([ \t]*)%time ", r"\1", source)
        tree = ast.parse(MAGIC.sub(lambda x: x[1] + "pass" + "\n" * x[0].count("\n"), source), where)
    return statements_of(tree, where)


def _definitions(statements: list[Statement]) -> dict[str, Statement]:
    return {x.node.name: x for x in statements if isinstance(x.node, DEFINITIONS)}


def _only_candidate(statements: list[Statement], file: Path) -> str:
    if any(STARTER in x.binds for x in statements):
        return STARTER
    found = {name: x for name, x in _definitions(statements).items() if _looks_like_attention(x.node)}
    outermost = [
        name for name in found if not any(name in x.uses for x in found.values() if x is not found[name])
    ]
    if len(outermost) == 1:
        return outermost[0]
    if not found:
        raise InputError("check_no_function", file=file.name)
    raise InputError("check_which", file=file.name, found=", ".join(found), first=next(iter(found)))


def _looks_like_attention(node: Any) -> bool:
    by_name = bool(re.search("atten|attn|head|mha|sdpa", node.name, re.IGNORECASE))
    if isinstance(node, ast.ClassDef):
        return by_name and any(getattr(x, "name", "") in ("forward", "call", "__call__") for x in node.body)
    names = [x.arg for x in (*node.args.posonlyargs, *node.args.args, *node.args.kwonlyargs)]
    helper = re.match("test|plot|show|draw|visuali|print|split|merge", node.name)
    return not helper and len(names) >= 3 and (by_name or {role_of(x) for x in names[:3]} == set("qkv"))
