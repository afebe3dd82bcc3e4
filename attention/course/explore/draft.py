"""The sentence in Explore. The field, the grid, the paste boxes and a file are all views of this one draft.

The state holds one of `SOURCES`: the last valid sentence, which the board shows. Everything else is stored as
it was typed.
"""

import csv
import io
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from urllib.parse import parse_qsl, urlencode

import numpy as np

from attention.base import limits
from attention.base.errors import InputError, excerpt
from attention.course.explore import rows
from attention.course.state import State, box_in, forget, keep_view, refuse, under
from attention.parsing.box import VECTORS, Box, spelled_out
from attention.sentence import grid
from attention.sentence.file import read_sentence, write_sentence
from attention.sentence.links import data_origin, linked_sentence, read_typed, typed_origin
from attention.sentence.pasted import assemble, assemble_inputs
from attention.sentence.sentence import INPUTS, QKV, Sentence
from attention.sentence.settings import View, own_view, read_view
from attention.sentence.typed import Typed

SOURCES = ("example", "made", "numbers")  # a name, a typed sentence's link, or a sentence file's text
PASTED = (*grid.AXES, "tokens", "queries")  # each is stored under "paste."
WORK = (*SOURCES, "text", "vectors", "d", "seed", "cell", "paste", "waiting", "file", "shown", "refused")
CELL = re.compile(r"cell\.(x|w_[qkv]|[qkv])\.([0-9]{1,3})\.([0-9]{1,3})")
MOST_KEPT = 500  # the limit on cells whose typed text is kept beside the numbers


@dataclass(frozen=True)
class Draft:
    """The draft's methods change `state`. A method that raises has changed nothing."""

    state: State
    real: Sentence | None = None  # a model's head, which stands for the typed sentence on screen

    @property
    def sentence(self) -> Sentence:
        if "example" in self.state:
            return linked_sentence({"example": self.state["example"]}, "en", [])[0]
        if self.real and "made" in self.state:
            return self.real
        return _sentence(self.state.get("made", ""), self.state.get("numbers", ""))

    @property
    def origin(self) -> Mapping[str, str]:
        """The link parameters that name the sentence."""
        if "example" in self.state:
            return {"example": self.state["example"]}
        return dict(parse_qsl(self.state["made"])) if "made" in self.state else data_origin(self.sentence)

    @property
    def typed(self) -> Typed:
        return read_typed(self.state, [])

    @property
    def cells(self) -> dict[grid.CellPlace, str]:
        """The cells whose text was refused, or differs from how its number would be written."""
        found, sentence = filter(None, map(CELL.fullmatch, self.state)), self.sentence
        texts = {(x[1], int(x[2]), int(x[3])): self.state[x[0]] for x in found}
        return {place: text for place, text in texts.items() if grid.has(sentence, place)}

    @property
    def boxes(self) -> dict[str, Box]:
        return {name: box_in(self.state, f"paste.{name}", VECTORS) for name in grid.AXES}

    @property
    def waiting(self) -> set[str]:
        """The boxes and names that the sentence has not taken yet."""
        return set(under(self.state, "waiting."))

    @property
    def is_edited(self) -> bool:
        """Does the draft hold numbers that could not be made again from its text?"""
        return "numbers" in self.state or bool(under(self.state, "cell."))

    @property
    def is_own(self) -> bool:
        return self.is_edited or "made" in self.state or bool(self.typed.text)

    @property
    def is_borrowed(self) -> bool:
        """Did a lesson bring this sentence, with nothing changed since? Then it is no work to lose."""
        return "borrowed" in self.state and not under(self.state, "cell.")

    def row_ids(self, name: str) -> list[int]:
        return rows.ids(self.state, name, len(self.sentence.matrices[name]))

    def follow(self, sentence: Sentence, origin: Mapping[str, str]) -> None:
        """Replace the draft by a whole sentence: an example, a link's or a file's."""
        if self.is_own and not self.is_borrowed:
            self._set_aside()
        if "text" in origin:
            self._start_over("made", urlencode(origin))
            self.state.update(origin)
            return
        if "example" in origin:
            self._start_over("example", origin["example"])
        else:
            self._start_over("numbers", write_sentence(sentence, View()))
        forget(self.state, "text")

    def type(self, name: str, value: str) -> None:
        """Change the typed sentence's `text`, or its head: `vectors`, `d` or `seed`."""
        typed = read_typed(self.state | {name: value}, [])
        forget(self.state, "refused.text", "aside")
        try:
            if typed.text:  # an empty field was cleared to type another sentence
                made = urlencode(typed_origin(typed))
                _sentence(made, "")
                if self.is_edited and not self.is_borrowed:
                    self._set_aside()
                self._start_over("made", made)
        except InputError as error:
            refuse(self.state, "text", error)
        self.state[name] = value

    def open_file(self, name: str, data: bytes) -> None:
        sentence = read_sentence(data)
        self.follow(sentence, {})
        keep_view(self.state, own_view(sentence).change(present=False), View())
        self.state["file"] = excerpt(name)

    def edit(self, name: str, row: int, column: int, text: str) -> None:
        """Change one cell, or paste a spreadsheet's cells from there on. The grid grows to hold them."""
        block = _block(text)
        width = column + max(map(len, block)) - 1
        sentence = grid.grown(self.sentence, name, row + len(block), width)
        edits = {(name, row + i, column + j): x for i, line in enumerate(block) for j, x in enumerate(line)}
        sentence, refused = grid.edited(sentence, edits)
        kept = {place: edits[place] for place in refused}
        if len(edits) == 1 and column and not refused:
            number = float(sentence.matrices[name][row, column - 1])
            kept = {} if text == grid.shown_cell(number) else edits
        renamed = {(x, i, 0) for _, i, j in edits if j == 0 for x in grid.sharing_tokens(sentence, name)}
        others = {place: x for place, x in self.cells.items() if place not in edits and place not in renamed}
        if len(others) + len(kept) > MOST_KEPT:
            if refused:
                raise next(iter(refused.values()))
            kept = {}
        self._regrid(sentence, others | kept)

    def add_token(self, name: str) -> None:
        self._regrid(grid.grown(self.sentence, name, len(self.sentence.matrices[name]) + 1, 0), self.cells)

    def remove_token(self, name: str, row: int) -> None:
        cut = grid.sharing_tokens(self.sentence, name)
        staying = {(x, i, j): text for (x, i, j), text in self.cells.items() if x not in cut or i != row}
        moved_up = {(x, i - 1 if x in cut and i > row else i, j): text for (x, i, j), text in staying.items()}
        self._regrid(grid.without_token(self.sentence, name, row), moved_up)
        if cut != ["k", "v"]:
            rows.remove(self.state, "q", row)
        if cut != ["q"]:
            rows.remove(self.state, "k", row)

    def apply_pastes(self, *changed: str) -> None:
        """Apply every waiting paste. A box that cannot be read leaves its matrix as it is."""
        state, old, boxes = self.state, self.sentence, self.boxes
        state.update({f"waiting.{name}": "1" for name in changed})
        forget(state, "refused.pastes", "aside", *(f"waiting.{x}" for x in boxes if boxes[x] == Box()))
        names = self._pasting(changed)
        boxes = {name: boxes[name] for name in names}
        unread = {name for name, box in boxes.items() if box.error}
        taken, queries = (
            (self.waiting & {*names, "tokens", "queries"}) - unread,
            state.get("paste.queries", ""),
        )
        if taken.isdisjoint({"q", "queries"}):
            queries = queries or " ".join(old.query_tokens or ())
        try:
            readings = {name: box.reading for name, box in boxes.items() if box.reading}
            text = state.get("paste.tokens", "")
            if names == INPUTS:
                sentence = assemble_inputs(old, readings, text)
            else:
                sentence = assemble(old, readings, text, queries)
        except InputError as error:
            if not unread:  # an unreadable box may be the one that would make the others fit
                refuse(state, "pastes", error)
            return
        loses_matrices = self.is_edited and sentence.matrices.keys() != old.matrices.keys()
        if loses_matrices or any(name in taken for name, _, _ in self.cells) or self._loses_text(sentence):
            self._set_aside()
        forget(state, *(f"{kind}.{name}" for kind in ("cell", "waiting") for name in taken))
        self._drop_boxes(sentence)
        staying = {place: text for place, text in self.cells.items() if grid.has(sentence, place)}
        self._change(grid.edited(sentence, staying)[0])

    def drop_inputs(self) -> None:
        """Keep Q, K and V as they are, without the X and the W's that they came from."""
        old = self.sentence
        if old.inputs:
            self._set_aside()
            sentence = Sentence(old.tokens, old.q, old.k, old.v)
            self._drop_boxes(sentence)
            self._change(sentence)

    def _pasting(self, changed: Sequence[str]) -> Sequence[str]:
        """The boxes to apply: the kind that was just changed, or else that waits, or else that is in use."""
        for names in (changed, self.waiting, self.sentence.matrices):
            for kind in (INPUTS, QKV):
                if not set(kind).isdisjoint(names):
                    return kind
        return QKV

    def _drop_boxes(self, sentence: Sentence) -> None:
        """Empty the boxes that were applied, but of whose matrices `sentence` is no longer made."""
        forget(self.state, *(f"paste.{x}" for x in set(grid.AXES) - {*sentence.matrices, *self.waiting}))

    def restore(self) -> None:
        """Bring back the work that was set aside. A second click finds nothing to do."""
        if work := under(self.state, "aside."):
            forget(self.state, *WORK, "aside", "borrowed")
            self.state.update(work)

    def _set_aside(self) -> None:
        forget(self.state, "aside")
        work = {name: text for name, text in self.state.items() if name.partition(".")[0] in WORK}
        self.state.update({f"aside.{name}": text for name, text in work.items()})

    def _become(self, source: str, text: str) -> None:
        """Change the draft's source.

        The view stays as it is on screen, even where it came from an example's own settings.
        """
        if "example" in self.state and source != "example":
            keep_view(self.state, read_view(self.state, own_view(self.sentence))[0], View())
        forget(self.state, *SOURCES, "file", "shown", "borrowed")
        self.state[source] = text

    def _start_over(self, source: str, text: str) -> None:
        """Change the source and drop the old edits.

        Waiting pastes stay, since they were no part of the old sentence.
        """
        forget(self.state, "cell", "refused", *(f"paste.{x}" for x in PASTED if x not in self.waiting))
        self._become(source, text)

    def _loses_text(self, sentence: Sentence) -> bool:
        """Would `sentence` overwrite the typed text? A refused text never is, as it stays in its field."""
        is_refused = bool(under(self.state, "refused.text."))
        return bool(self.typed.text) and sentence.tokens != self.sentence.tokens and not is_refused

    def _change(self, sentence: Sentence) -> None:
        """The same draft with other numbers or tokens."""
        if sentence is not self.sentence:
            if self._loses_text(sentence):
                self.state["text"] = " ".join(sentence.tokens)
            self._become("numbers", write_sentence(sentence, View()))

    def _regrid(self, sentence: Sentence, cells: Mapping[grid.CellPlace, str]) -> None:
        """Take up an edit in the grid.

        The paste boxes are rewritten to match, so that they cannot bring back the old numbers.
        """
        state, old = self.state, self.sentence
        sentence = grid.edited(sentence, cells)[0]  # a number that overflowed may fit now
        for name, values in sentence.matrices.items():
            box, tokens, old_tokens = self.boxes[name], grid.labels(sentence, name), grid.labels(old, name)
            if box.reading and name not in self.waiting:
                labels = tuple(tokens) if box.reading.labels else ()
                if (labels and tokens != old_tokens) or not np.array_equal(values, old.matrices[name]):
                    forget(state, f"paste.{name}")
                    state[f"paste.{name}"] = spelled_out(values, labels)
        for name in {"tokens", "queries"} - self.waiting:
            if state.get(f"paste.{name}") and getattr(sentence, name) != getattr(old, name):
                state[f"paste.{name}"] = " ".join(getattr(sentence, name))
        self._change(sentence)
        forget(state, "cell", "aside", "refused.grid", "refused.pastes")
        state.update({f"cell.{name}.{i}.{j}": text for (name, i, j), text in cells.items()})


@lru_cache(maxsize=8)  # every request brings the same text again
def _sentence(made: str, numbers: str) -> Sentence:
    return read_sentence(numbers.encode()) if numbers else read_typed(dict(parse_qsl(made)), []).sentence()


def _block(text: str) -> list[list[str]]:
    """Split pasted cells. Spreadsheets put tabs between them, and quote those that hold one."""
    limits.check_size(text)
    if not re.search(r"[\t\r\n]", text):
        return [[text]]
    if sum(map(text.count, "\t\r\n")) > 2 * limits.TOKENS * limits.WIDTH:  # refuse before they are built
        raise InputError("too_many_numbers", rows=limits.TOKENS, columns=limits.WIDTH)
    try:
        lines = list(csv.reader(io.StringIO(text, newline=""), delimiter="\t"))
    except csv.Error:
        raise InputError("too_many_characters", count=len(text), limit=limits.CHARACTERS) from None
    while lines and not "".join(lines[-1]).strip():
        lines.pop()
    if any(len(line) > 1 for line in lines):  # a blank row would have its tabs, so an empty line is spacing
        return [line for line in lines if line]
    # In one column an empty line is a blank cell. Dropping it would move the rest up to other tokens.
    return [line or [""] for line in lines] or [[""]]
