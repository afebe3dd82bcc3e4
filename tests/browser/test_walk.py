"""A seeded walk through the editor that never waits for a reply, against notes of what was entered.

It uses the raw mouse and keyboard on whatever is on screen, however out of date that is.
"""

import random
from contextlib import ExitStack
from copy import deepcopy
from dataclasses import dataclass
from dataclasses import field as default

import numpy as np
import pytest
from playwright.sync_api import expect

from attention.sentence.examples import examples
from attention.sentence.sentence import Sentence
from attention.sentence.typed import Typed
from benchmarks.harness import serve
from benchmarks.line import line_to
from tests.browser.screen import (
    NO_STORAGE,
    back_and_forward,
    choose,
    expect_cells,
    expect_link,
    field,
    grid,
    grid_cell,
    labels,
    mouse_down,
    open_page,
    paste_here,
    raw_click,
    settle,
    type_over,
    upload,
    widget,
)
from tests.plain import plain_trace

MOST_TOKENS = 9
NOTE_THE_CHOICE = """menu => {
    menu.chosen = "";
    menu.oninput = () => { menu.chosen = menu.value; };
    menu.focus();
}"""


@dataclass
class Notes:
    """All that Undo takes back."""

    tokens: list
    numbers: dict
    example: str = ""
    text: str = ""
    refused_cells: dict = default(default_factory=dict)  # by matrix and row; all are in the first column
    refused_pastes: dict = default(default_factory=dict)
    ids: list = default(default_factory=lambda: list(range(99)))  # of the rows, and of those that may come


def notes_on(sentence, **others):
    return Notes(list(sentence.tokens), {name: getattr(sentence, name).copy() for name in "qkv"}, **others)


class Walk:
    """Each move leaves its text unsent in its field, for the next click to send."""

    def __init__(self, page, seed):
        self.page, self.rng, self.count = page, random.Random(seed), 0
        self.notes, self.earlier = notes_on(examples()["kucing"], example="kucing"), []
        self.lang, self.scale = "en", True
        self.unplaced = []  # the numbers and words that were typed in rows which had already gone

    def word(self):
        self.count += 1
        return f"w{self.count}"

    def number(self):
        self.count += 1
        return round(
            self.count / 16 - 2.001, 4
        )  # the grid abbreviates a number that is too long for its cell

    def step(self):
        self.earlier.append(deepcopy(self.notes))
        self.notes.example = ""
        return self.notes

    def rename(self, tokens):
        self.notes.tokens = tokens
        self.notes.text = self.notes.text and " ".join(tokens)

    def grow(self, rows):
        old = len(self.notes.tokens)
        if rows > old:
            self.notes.numbers = {
                x: np.pad(m, [(0, rows - old), (0, 0)]) for x, m in self.notes.numbers.items()
            }
            self.rename(self.notes.tokens + [f"t{i}" for i in range(old, rows)])

    def start_over(self, sentence, **origin):
        old = self.step()
        self.notes = notes_on(sentence, refused_pastes=old.refused_pastes, ids=old.ids, **origin)

    def open_tab(self, tab):
        editor = widget(self.page, "editor")
        if editor.get_attribute("aria-expanded") == "false":
            raw_click(self.page, editor)
        raw_click(self.page, widget(self.page, "mode").locator(f"[value={tab}]"))

    def fill(self, name, text):
        raw_click(self.page, field(self.page, name))
        self.page.keyboard.press("Control+a")
        self.page.keyboard.insert_text(text)

    def row_of(self, id):
        """Where a row that is on screen stands once all the steps so far have arrived, if it is left."""
        ids = self.notes.ids[: len(self.notes.tokens)]
        return ids.index(int(id)) if int(id) in ids else None

    def click_any_row(self, name, column):
        self.open_tab("grid")
        cell = None
        while not cell:
            row = self.rng.randrange(widget(self.page, "cell.v").locator("tbody tr").count())
            cell = mouse_down(self.page, grid_cell(self.page, name, row, column))
        id = cell.evaluate("cell => cell.closest('tr').dataset.row")
        self.page.mouse.up()
        return self.row_of(id)

    def type_in_any_row(self, name, column, text):
        row = self.click_any_row(name, column)
        type_over(self.page, text)
        if row is None:
            self.unplaced.append(text)
        return row

    def edit_a_cell(self):
        name, number = self.rng.choice("qkv"), self.number()
        if (row := self.type_in_any_row(name, 1, str(number))) is not None:
            notes = self.step()
            notes.numbers[name][row, 0] = number
            notes.refused_cells.pop((name, row), None)

    def spoil_a_cell(self):
        name, word, example = self.rng.choice("qkv"), self.word(), self.notes.example
        if (row := self.type_in_any_row(name, 1, word)) is not None:
            self.step().refused_cells[name, row] = word
            self.notes.example = example

    def rename_a_token(self):
        word = self.word()
        if (row := self.type_in_any_row(self.rng.choice("qkv"), 0, word)) is not None:
            tokens = self.step().tokens
            self.rename([*tokens[:row], word, *tokens[row + 1 :]])

    def paste_cells(self):
        if len(self.notes.tokens) == MOST_TOKENS:
            return
        row, numbers = self.click_any_row("v", 1), [self.number(), self.number()]
        paste_here(self.page, [[x] for x in numbers])
        if row is None:
            self.unplaced += map(str, numbers)
            return
        notes = self.step()
        self.grow(row + 2)
        for i, number in enumerate(numbers, row):
            notes.numbers["v"][i, 0] = number
            notes.refused_cells.pop(("v", i), None)

    def add_a_token(self):
        if len(self.notes.tokens) < MOST_TOKENS:
            self.open_tab("grid")
            raw_click(self.page, widget(self.page, "add.k"))
            self.grow(len(self.step().tokens) + 1)

    def remove_a_token(self):
        if len(self.notes.tokens) < 3:
            return
        self.open_tab("grid")
        menu = widget(self.page, "remove.k").locator("select")
        menu.evaluate(NOTE_THE_CHOICE)
        self.page.keyboard.press(self.rng.choice("01"))  # each entry begins with its row's number
        id = menu.evaluate("menu => menu.chosen")
        if id and (row := self.row_of(id)) is not None:
            notes = self.step()
            notes.numbers = {name: np.delete(x, row, axis=0) for name, x in notes.numbers.items()}
            notes.refused_cells = {
                (x, i - (i > row)): t for (x, i), t in notes.refused_cells.items() if i != row
            }
            del notes.ids[row]
            self.rename(notes.tokens[:row] + notes.tokens[row + 1 :])

    def paste_values(self):
        notes = self.step()
        notes.numbers["v"] = np.array([[self.number()] for _ in notes.tokens])
        notes.refused_cells = {place: text for place, text in notes.refused_cells.items() if place[0] != "v"}
        notes.refused_pastes.pop("v", None)
        self.open_tab("paste")
        text = str(notes.numbers["v"].tolist())
        if self.rng.random() < 0.5:
            self.fill("paste.v", text)
        else:
            upload(self.page, "paste.v.upload", "v.txt", text.encode())

    def spoil_a_paste(self):
        name, text, example = self.rng.choice("qkv"), f"[1, {self.word()}, 3]", self.notes.example
        self.open_tab("paste")
        self.fill(f"paste.{name}", text)
        self.step().refused_pastes[name] = text
        self.notes.example = example

    def name_the_tokens(self):
        self.rename([self.word() for _ in self.step().tokens])
        self.open_tab("paste")
        self.fill("paste.tokens", " ".join(self.notes.tokens))

    def type_a_sentence(self):
        text = " ".join(self.word() for _ in range(self.rng.randint(3, 5)))
        self.open_tab("grid")
        self.fill("text", text)
        self.start_over(Typed(text).sentence(), text=text)

    def pick_an_example(self):
        name = "the-cat" if self.notes.example == "kucing" else "kucing"
        self.open_tab("file")
        widget(self.page, "example").locator("select").select_option(name, force=True)
        self.start_over(examples()[name], example=name)

    def undo(self):
        if self.earlier:
            self.open_tab("file")
            raw_click(self.page, widget(self.page, "undo"))
            self.notes = self.earlier.pop()

    def flip_a_switch(self):
        raw_click(self.page, self.page.locator('label[data-control="scale"]'))
        self.scale = not self.scale

    def change_language(self):
        self.lang, name = self.rng.choice([("en", "English"), ("id", "Indonesia"), ("zh", "中文")])
        choose(self.page, "language", name)

    def visit_another_page(self):
        for name in ("models", "explore"):
            open_page(self.page, name)

    def reload(self):
        self.page.reload()
        self.page.wait_for_selector(".ae-app", state="attached")  # for its script, not for a reply
        self.earlier = []

    def go_back_and_forward(self):
        back_and_forward(self.page)
        self.earlier = []

    def expect_nothing_lost(self):
        page, notes = self.page, self.notes
        self.open_tab("paste")
        settle(page)
        for name, text in notes.refused_pastes.items():
            expect(field(page, f"paste.{name}")).to_have_value(text)
        expect(field(page, "text")).to_have_value(notes.text)
        self.open_tab("grid")
        for name, numbers in notes.numbers.items():
            firsts = [notes.refused_cells.get((name, i), x) for i, x in enumerate(numbers[:, 0])]
            shown = [(token, x if x[0] == "w" else float(x)) for token, x, *_ in grid(page, name)]
            assert shown == list(zip(notes.tokens, firsts, strict=True))
        expect(labels(page)).to_have_text(notes.tokens)
        trace = plain_trace(Sentence(tuple(notes.tokens), *notes.numbers.values()), scale=self.scale)
        expect_cells(page, trace["output"].ravel())
        assert " ".join(page.locator("[data-group=unplaced] pre").all_inner_texts()).split() == self.unplaced
        expect_link(page, lang=self.lang, scale=int(self.scale))

    def type_a_sentence_and_edit_a_cell(self):
        self.type_a_sentence()
        self.edit_a_cell()

    def remove_a_token_and_rename_one(self):
        self.remove_a_token()
        self.rename_a_token()

    def play(self, moves):
        for move in self.rng.sample(moves, len(moves)):
            print(move)  # shown on a failure
            getattr(self, move)()


EDITS = "edit_a_cell spoil_a_cell rename_a_token paste_cells add_a_token remove_a_token paste_values"
OTHERS = "spoil_a_paste name_the_tokens type_a_sentence pick_an_example undo flip_a_switch change_language"
RACES = "type_a_sentence_and_edit_a_cell remove_a_token_and_rename_one"
MOVES = f"{EDITS} {OTHERS} {RACES} undo".split()
LEAVING = ["visit_another_page", "go_back_and_forward"]
START = ("/?example=kucing&stage=output", 1366, 1400)


def test_a_short_walk(visit):
    walk = Walk(visit(*START), 0)
    walk.play([*MOVES, "reload"])
    walk.expect_nothing_lost()


@pytest.mark.slow
@pytest.mark.parametrize(("seed", "script"), [(1, ""), (2, NO_STORAGE)], ids=["stored", "blocked"])
def test_a_long_walk(visit_by_line, seed, script):
    walk = Walk(visit_by_line(*START, first_script=script), seed)
    reload = [] if script else ["reload"]  # without storage, a reload after many steps can lose the last
    for moves in (MOVES + LEAVING + reload, MOVES):
        walk.play(moves)
        walk.expect_nothing_lost()


@pytest.mark.slow
def test_a_walk_before_during_and_after_a_restart(visit):
    with ExitStack() as running:
        first = running.enter_context(serve())
        line = running.enter_context(line_to(first.port, 0))
        walk, line.round_trip = Walk(visit(line.url + START[0], *START[1:]), 3), 0.8
        walk.play(MOVES)
        first.process.kill()
        walk.play(MOVES)
        running.enter_context(serve(port=first.port))
        walk.play(MOVES)
        walk.expect_nothing_lost()
