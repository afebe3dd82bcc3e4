"""What each control of Explore does to the draft."""

import re
from collections.abc import Mapping

from attention.base import limits
from attention.base.errors import InputError
from attention.course import unplaced
from attention.course.explore import own_weights, real, rows
from attention.course.explore.draft import SOURCES, Draft
from attention.course.screen import Visit
from attention.course.state import State, file_in, fill_box, forget, keep_view, refuse, under
from attention.parsing.box import ANSWER, VECTORS
from attention.pretrained.supply import Found
from attention.sentence import grid
from attention.sentence.examples import examples, opened_with
from attention.sentence.links import OWN, base_view, fits_link, linked_sentence, view_from
from attention.sentence.sentence import Sentence
from attention.sentence.settings import CHOICES
from attention.tensors.arrays import Tensors

# Steps that change the view, and no input.
SEEN_ONLY = (*CHOICES, "editor", "mode", "paste_from", "first_row", "first_column")
CELL = re.compile(
    rf"cell\.(x|w_[qkv]|[qkv])\.({rows.ID})\.([0-9]{{1,3}})"
)  # a step's name: the matrix, row and column


def named(visit: Visit) -> Mapping[str, str]:
    """As much of the draft as a link can hold. No link holds weights."""
    origin = real.origin(visit) or Draft(visit.state).origin
    return origin if fits_link(origin) and not under(visit.state, "shown.") else {"example": OWN}


def arrive(visit: Visit, link: Mapping[str, str]) -> bool:
    """Open a link. Its settings override the example's own, which override the defaults."""
    state, draft, before, current = visit.state, Draft(visit.state), _entered(visit.state), None
    try:
        current = named(visit)
    except InputError:  # a first visit, or an example that has since been removed
        forget(state, *SOURCES)
    if not (current and link.get("example") == current.get("example") == OWN):
        try:
            sentence, origin = linked_sentence(link, visit.t.lang, visit.problems)
        except InputError as problem:
            visit.problems.append(problem)
            sentence, origin = linked_sentence({}, visit.t.lang, visit.problems)
        if current is None or current.get("example") == OWN or origin != draft.origin:
            draft.follow(sentence, origin)
            forget(state, "editor")  # a link opens on its heatmap
            if visit.returning and "example" not in origin:
                state["borrowed"] = "1"
        # The text was refused, so put it in the field to be corrected.
        if "text" in link and "text" not in origin:
            draft.type("text", link["text"])
        real.arrive(visit, link)
    base = base_view(draft.sentence, draft.origin)
    length = limits.TOKENS if "model" in state else len(draft.sentence.q)  # a model has tokens of its own
    keep_view(state, view_from(link, base, length, visit.problems), base)
    return current is not None and _entered(state) != before


def step(visit: Visit, name: str, value: str) -> bool:
    state, before = visit.state, _entered(visit.state)
    if name in SEEN_ONLY:
        state[name] = value
        if name == "row":
            forget(state, "seek")
        return False
    if name in (*real.NAMES, "habit"):
        real.step(visit, name, value)
        return _entered(state) != before
    if name == "text" and "model" in state:
        state["seek"] = "1"
    kind = name.partition(".")[0]
    try:
        found = real.real_head(visit) if kind in ("cell", "add", "remove", "paste", "apply") else None
        _act(visit, Draft(state, found.sentence if isinstance(found, Found) else None), name, value)
    except InputError as error:
        refuse(state, kind if kind in ("weights", "open") else "grid", error)
    return _entered(state) != before


def _entered(state: State) -> State:
    no_input = (*SEEN_ONLY, unplaced.NAME)
    return {name: x for name, x in state.items() if name not in no_input and not name.startswith("refused.")}


def _act(visit: Visit, draft: Draft, name: str, value: str) -> None:
    match name.split("."):
        case ["example"]:
            _pick(draft, value)
        case ["text" | "vectors" | "d" | "seed"]:
            draft.type(name, value)
        case ["cell", matrix, id, column] if CELL.fullmatch(name):
            row = _row(visit, draft, matrix, id)
            if row is not None and grid.has(draft.sentence, (matrix, row, int(column))):
                draft.edit(matrix, row, int(column), value)
            else:
                unplaced.keep(visit, value)
        case ["add", "k" | "q" as matrix] if _has_grid(visit, draft):
            draft.add_token("x" if draft.sentence.inputs else matrix)
        case ["remove", "k" | "q" as matrix]:
            matrix = "x" if draft.sentence.inputs else matrix
            row = _row(visit, draft, matrix, value)
            if row is None:
                raise InputError("token_gone")
            draft.remove_token(matrix, row)
        case ["paste", matrix, *_] if matrix in grid.AXES:
            if fill_box(draft.state, f"paste.{matrix}", name, value, VECTORS):
                draft.apply_pastes(matrix)
        case ["paste", "tokens" | "queries" as which]:
            draft.state[name] = value
            draft.apply_pastes(which)
        case ["apply"]:
            draft.apply_pastes()
        case ["open"]:
            draft.open_file(*file_in(value))
        case ["drop_inputs"]:
            draft.drop_inputs()
        case ["restore"]:
            draft.restore()
        case ["weights", *_]:
            _weights(draft, name, value)


def _row(visit: Visit, draft: Draft, matrix: str, id: str) -> int | None:
    """Where the row with this ID is now. None if an earlier step has taken it out of the grid."""
    has_matrix = _has_grid(visit, draft) and matrix in draft.sentence.matrices
    ids = list(map(str, draft.row_ids(matrix))) if has_matrix else []
    return ids.index(id) if id in ids else None


def _has_grid(visit: Visit, draft: Draft) -> bool:
    """Weights have no vectors to edit, and nor has a model's head that has not arrived."""
    lacks_head = bool(real.origin(visit)) and draft.real is None
    return not lacks_head and not under(draft.state, "shown.")


def _pick(draft: Draft, name: str) -> None:
    """Open an example with its file's settings.

    Those that the file leaves out stay as the visitor set them.
    """
    if name == OWN:
        draft.state["editor"] = "1"
    elif sentence := examples().get(name):
        draft.follow(sentence, {"example": name})
        forget(draft.state, *opened_with(sentence))


def _weights(draft: Draft, name: str, value: str) -> None:
    """Apply a step of the Weights tab.

    The board shows the last input that gave weights, which is copied under `shown.`.
    """
    state, axes = draft.state, [f"weights.{axis}" for axis in own_weights.AXES]
    forget(state, "refused.weights")
    if name.startswith("weights.table"):
        fill_box(state, "weights.table", name, value, ANSWER)
        if own_weights.tensors_in({x: text for x, text in state.items() if x != "weights.arrays"}) is None:
            return
        forget(state, "weights.arrays", *axes)
    elif name == "weights.arrays":
        own_weights.tensors_in({name: value})
        forget(state, *axes)
        state[name] = value
    elif name in (*axes, "weights.tokens", "weights.queries"):
        state[name] = value

    head = own_weights.head_in(state)
    if isinstance(head, Sentence):  # with Q, K and V it is a sentence like any other
        draft.follow(head, {})
    elif isinstance(head, Tensors):
        forget(state, "shown")
        state |= {f"shown.weights.{x}": text for x, text in under(state, "weights.").items()}
