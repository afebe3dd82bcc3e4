"""Which top-level statements can matter to a definition. The rest, such as a training loop, is never run.

A statement matters if it binds or changes something that is used later, by itself or through any function
that it may call.
"""

import __future__

import ast
import builtins
import dis
import inspect
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import product
from types import CodeType
from typing import Any

from attention.checking.adapting.members import blocks

DEFINITIONS = (ast.FunctionDef, ast.ClassDef)
# The names of methods that change their object, and of functions that change their first argument. PyTorch's
# end in an underscore.
CHANGING = re.compile(
    r"append|extend|insert|update|add|pop\w*|clear|remove|sort|reverse|resize|fill\w*|put\w*|place|copyto|at"
    r"|shuffle|assign\w*|set\w+|delattr|register_\w+|add_module|__(set|del|i)\w+__|(?!clip_grad)\w*[^_]_"
)
# The names of calls that are made for the sake of an output or of training.
READING = re.compile(
    r"(?i).*(print|show|plot|draw|save|dump|write|log(?!ic|it)|assert|test|train|fit|main|heatmap|display).*"
)
SETTINGS = re.compile(r"\bsys\.path\b|\bos\.(chdir|environ\[.*\] =)|\.set_(default_\w+|floatx)\(")
LIBRARIES = ("torch", "numpy", "scipy", "tensorflow", "keras", "jax", "flax")
UNSEEN = {"globals", "exec"}  # a statement that calls one of these may change any name


@dataclass(frozen=True, eq=False)
class Statement:
    node: ast.stmt
    code: CodeType

    @cached_property
    def binds(self) -> set[str]:
        star = {x.name for x in ast.walk(self.node) if isinstance(x, ast.alias)} & {"*"}
        return _names([self.code], "STORE_NAME", "STORE_GLOBAL", "DELETE_NAME") | star

    @cached_property
    def uses(self) -> set[str]:
        loops = [x.target for x in ast.walk(self.node) if isinstance(x, ast.For)]
        counters = {x.id for target in loops for x in ast.walk(target) if isinstance(x, ast.Name)}
        return _names(blocks(self.code), "LOAD_NAME") - counters | self.uses_when_called

    @cached_property
    def uses_when_called(self) -> set[str]:
        return _names(blocks(self.code), "LOAD_GLOBAL")


def statements_of(tree: ast.Module, file: str) -> list[Statement]:
    postponed = any(isinstance(x, ast.ImportFrom) and x.module == "__future__" for x in tree.body)
    flags = __future__.annotations.compiler_flag if postponed else 0
    parts = [part for node in tree.body for part in _parts(node)]
    return [Statement(x, compile(ast.Module([x], []), file, "exec", flags, dont_inherit=True)) for x in parts]


def _parts(node: ast.stmt) -> list[ast.stmt]:
    # Split `import torch, matplotlib`, as one may be unused and not installed.
    if isinstance(node, ast.Import):
        return [ast.copy_location(ast.Import([x]), node) for x in node.names]
    is_main = isinstance(node, ast.If) and ast.unparse(node.test) == "__name__ == '__main__'"
    return [part for x in node.body for part in _parts(x)] if is_main else [node]  # type: ignore[attr-defined]


def needed(statements: Sequence[Statement], wanted: Statement, foreign: set[str]) -> list[Statement]:
    """`foreign` are the names that come from the student's other files."""
    changed = _change_finder(statements, foreign)
    direct = {x: x.binds | changed(_run_at_once(x.node)) for x in [*statements, wanted]}
    sources: dict[str, list[Statement]] = {}
    for statement in statements:
        for name in direct[statement]:
            sources.setdefault(name, []).append(statement)

    @cache
    def when_called(name: str) -> tuple[set[str], set[str]]:
        """The names that are used, and those that are changed, by the functions that `name` may hold."""
        names, found = [name], set()
        for source in (x for name in names for x in sources.get(name, ()) if x not in found):
            found.add(source)
            names += source.uses
        used = {name for x in found for name in x.uses_when_called}
        return used, {name for x in found for name in changes_when_called(x)}

    @cache
    def changes_when_called(x: Statement) -> set[str]:
        functions = [node for node in ast.walk(x.node) if isinstance(node, ast.FunctionDef | ast.Lambda)]
        unseen = {"*"} if x.uses_when_called & UNSEEN else set()
        return changed(functions) & x.uses_when_called | _names(blocks(x.code), "STORE_GLOBAL") | unseen

    live: set[str] = set()
    chosen = []
    for statement in reversed([*statements, wanted]):
        defines = isinstance(statement.node, DEFINITIONS)
        uses = _names(blocks(statement.code), "LOAD_NAME") if defines else statement.uses
        effects = direct[statement].union(*(when_called(name)[1] for name in uses))
        anything = ("*" in effects or uses & UNSEEN) and live - set(dir(builtins))
        is_setting = not defines and SETTINGS.search(ast.unparse(statement.node))
        if statement is wanted or effects & live or anything or is_setting:
            chosen.append(statement)
            if defines or isinstance(statement.node, ast.Assign | ast.ImportFrom):
                live -= statement.binds
            live |= uses.union(*(when_called(name)[0] for name in uses))
    return chosen[:0:-1]


def doubtful(
    skipped: Sequence[Statement], values: Mapping[str, Any], foreign: set[str]
) -> Iterator[Statement]:
    """Those that hand one of the code's tables to a call that we cannot see into, which may change it."""
    tables = {name for name, x in values.items() if hasattr(x, "__setitem__")}
    for statement in skipped:
        nodes: list[Any] = list(_walk(_run_at_once(statement.node)))
        calls = [x for x in nodes if isinstance(x, ast.Call) and _root(x.func) in foreign]
        calls += [
            x.value
            for x in nodes
            if _is_for_effect(x) and not inspect.isfunction(values.get(_root(x.value.func)))
        ]
        if tables & {
            _root(part)
            for call in calls
            for part in (call.func, *call.args, *(x.value for x in call.keywords))
        }:
            yield statement


def _is_for_effect(node: Any) -> bool:
    """Is it a call whose result is dropped, and whose name does not say that it only reads?"""
    return (
        isinstance(node, ast.Expr)
        and isinstance(node.value, ast.Call)
        and not READING.fullmatch(ast.unparse(node.value.func))
    )


def _change_finder(
    statements: Sequence[Statement], foreign: set[str]
) -> Callable[[Sequence[ast.AST]], set[str]]:
    """Build a function that, given some code, returns the names whose objects it may change in place."""
    libraries = {name for x in statements if _imports_library(x.node) for name in x.binds}
    outer = [pair for x in statements for pair in _aliases(_run_at_once(x.node))]
    changers: set[str] = set()  # the student's functions that change their arguments

    def changed(nodes: Sequence[ast.AST]) -> set[str]:
        found = {_root(x) for node in _walk(nodes) for x in _targets(node, changers, libraries)}
        # A helper from another file is taken to change what it is handed, or else its own file's names.
        for call in (x.value for x in _walk(nodes) if _is_for_effect(x) and _root(x.value.func) in foreign):
            found |= {_root(x) for x in (*call.args, *(x.value for x in call.keywords))} - {""} or foreign
        aliases = outer + list(_aliases(nodes))
        while more := {whole for alias, whole in aliases if alias in found} - found - libraries:
            found |= more
        return found - {""}

    functions = [x for x in _walk(x.node for x in statements) if isinstance(x, ast.FunctionDef)]
    while more := {x.name for x in functions if changed(x.body) & {a.arg for a in x.args.args}} - changers:
        changers |= more
    return changed


def _targets(node: ast.AST, changers: set[str], libraries: set[str]) -> Sequence[ast.AST]:
    if isinstance(node, ast.Attribute | ast.Subscript) and not isinstance(node.ctx, ast.Load):
        return [node]
    if isinstance(node, ast.AugAssign):
        return [node.target]
    if not isinstance(node, ast.Call):
        return []
    name = getattr(node.func, "attr", None) or getattr(node.func, "id", "")
    owner = [node.func] if isinstance(node.func, ast.Attribute) else []
    if name in changers:
        return [*owner, *node.args, *(x.value for x in node.keywords)]
    out = [x.value for x in node.keywords if x.arg == "out"]
    if not CHANGING.fullmatch(name):
        return out
    return [*out, *(owner if owner and _root(node.func) not in libraries else node.args[:1])]


def _aliases(nodes: Sequence[ast.AST]) -> Iterator[tuple[str, str]]:
    """After `row = mask[0]` or `for row in mask`, a change to `row` is a change to `mask`."""
    for node in _walk(nodes):
        if isinstance(node, ast.Assign | ast.For):
            targets = node.targets if isinstance(node, ast.Assign) else [node.target]
            parts = [x for target in targets for x in getattr(target, "elts", [target])]
            value: Any = node.value if isinstance(node, ast.Assign) else node.iter
            wrapped = isinstance(value, ast.Call) and getattr(value.func, "id", "") in ("enumerate", "zip")
            wholes = value.args if wrapped else getattr(value, "elts", [value])
            yield from product([x.id for x in parts if isinstance(x, ast.Name)], map(_root, wholes))


def _imports_library(node: ast.stmt) -> bool:
    """Does the statement import a library? A name from the student's other files may be an array."""
    is_from = isinstance(node, ast.ImportFrom) and (node.module or "").startswith(LIBRARIES)
    return is_from or isinstance(node, ast.Import)


def _walk(nodes: Iterable[ast.AST]) -> Iterator[Any]:
    return (part for node in nodes for part in ast.walk(node))


def _root(node: ast.AST) -> str:
    """The variable that an expression starts from: `mask` for mask.T[0] and for mask.view(-1)."""
    if isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute):
        return _root(node.func)
    return _root(node.value) if isinstance(node, ast.Attribute | ast.Subscript) else getattr(node, "id", "")


def _run_at_once(node: ast.stmt) -> Sequence[ast.AST]:
    if not isinstance(node, DEFINITIONS):
        return [node]
    # A decorator may change its argument, as @add_to_class(Attention) does.
    given = [x for call in node.decorator_list for x in getattr(call, "args", ())]
    body = [x for x in node.body if isinstance(node, ast.ClassDef) and not isinstance(x, DEFINITIONS)]
    return [*body, *(ast.Attribute(x, node.name, ast.Store()) for x in given)]


def _names(codes: Iterable[CodeType], *operations: str) -> set[str]:
    return {x.argval for code in codes for x in dis.get_instructions(code) if x.opname in operations}
