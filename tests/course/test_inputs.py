"""A teacher's own example, from X and the W's. The expected products are worked out on paper."""

import json
from urllib.parse import urlencode

import numpy as np
import pytest

from attention.lectures.slides import read_slides
from attention.render.program import program
from attention.sentence import examples
from attention.sentence.file import read_sentence, write_sentence
from attention.sentence.settings import View, own_view
from tests.support import DATA, EN, refusal
from tests.visitor import Visitor

FILE = (DATA / "saved" / "format-2.json").read_bytes()
LINK = json.loads((DATA / "saved" / "format-2-links.json").read_text())["data"]
PRODUCTS = {"q": [[1, 2], [1, 0]], "k": [[2, 1], [-1, 2]], "v": [[5], [-2]]}
PASTES = {"x": "1 2 0\n0 -1 0.5", "w_q": "1 0\n0 1\n2 2", "w_k": "0 1\n1 0\n0 4", "w_v": "3\n1\n-2"}


def products(visitor):
    return {name: visitor.table(name).tolist() for name in "qkv"}


def test_a_format_2_file_and_link_open_whole():
    sentence = read_sentence(FILE)
    assert {name: getattr(sentence, name).tolist() for name in "qkv"} == PRODUCTS
    assert write_sentence(sentence, own_view(sentence)).encode().count(b"w_") == 3
    assert own_view(sentence) == View("causal", stage="projections", row=1)
    visitor = Visitor(link=LINK[1:])
    assert (products(visitor), visitor.tokens, visitor.reply["notices"]) == (PRODUCTS, ["cats", "猫"], [])


def test_a_sentence_without_x_is_still_written_for_older_releases():
    assert json.loads(write_sentence(examples.examples()["kucing"], View()))["format"] == 1


def test_pasted_inputs_are_multiplied_and_a_change_of_w_moves_the_weights():
    visitor = Visitor(link="example=equal-scores&mask=none").do("editor")
    visitor.send(*([f"paste.{name}", text] for name, text in PASTES.items()))
    assert products(visitor) == PRODUCTS
    visitor.do("cell.w_q.0.1", "0")  # Q becomes [[0, 2], [0, 0]] + [[0, 0], [1, 0]]
    assert products(visitor)["q"] == [[0, 2], [1, 0]]
    first = np.exp(np.array([2, 4]) / 2**0.5)
    assert visitor.table("weights")[0] == pytest.approx(first / first.sum())

    again = Visitor(link=urlencode(visitor.board["payload"]["link"])).do("editor")
    assert again["cell.w_q"]["rows"][0][1:] == ["0", "0"]
    assert json.loads(visitor.state["numbers"])["x"] == [[1, 2, 0], [0, -1, 0.5]]


def test_a_token_comes_and_goes_with_its_row_of_x_and_the_products_can_stay_alone():
    visitor = Visitor(link=LINK[1:]).do("editor").do("add.k").do("remove.k", 0)
    assert products(visitor)["v"] == [[-2], [0]]
    visitor.do("drop_inputs")
    assert products(visitor)["v"] == [[-2], [0]] and not visitor.named("cell.x")
    assert visitor.do("restore").named("cell.x")


@pytest.mark.parametrize(
    ("changes", "cause"),
    [({"w_k": [[1, 0]]}, "W_K"), ({"w_v": None}, "no “w_v”"), ({"q": [[1], [2]]}, "“q”")],
)
def test_inputs_that_do_not_fit_are_refused_by_name(changes, cause):
    assert cause in refusal(read_sentence, json.dumps(json.loads(FILE) | changes).encode())


def test_the_exported_program_starts_from_x():
    code = program("numpy", read_sentence(FILE), View(stage="scores"), EN)
    names = {}
    exec(code, names)
    assert "X @ W_Q" in code and names["Q"].tolist() == PRODUCTS["q"]


def test_a_slide_copied_from_a_published_sentence_opens_with_or_without_its_file(tmp_path):
    (tmp_path / "mine.json").write_bytes(FILE)
    with examples.also_from(tmp_path):
        portable = Visitor(link="example=mine").board["payload"]["portable"]
    (tmp_path / "elsewhere").mkdir()
    for file, link in (("class.md", {"example": "mine"}), ("elsewhere/class.md", portable)):
        (tmp_path / file).write_text(f"[view](https://school.example/?{urlencode(link)}&mask=causal)")
        [slide] = read_slides(tmp_path / file, "en")
        assert slide.shown.sentence.inputs["w_v"].tolist() == [[3], [1], [-2]]
