"""The Practice screen, through `answer`. by_hand.py and the worked examples supply the answers."""

import csv
import json
import re

import numpy as np
import pytest

from attention.base.i18n import LANGUAGES
from attention.course.exercises.catalogue import EXERCISES, exercise
from attention.course.practice.page import TOOLS
from tests import by_hand
from tests.support import EN, HOSTILE, worked
from tests.visitor import Visitor

HOMEWORK = worked("homework")


def opened(name, variant=0, lang="en"):
    return Visitor("practice", {"exercise": name, "variant": variant}, lang)


def cells(visitor, part="output"):
    return [row[1:] for row in visitor[f"answer.{part}"]["rows"]]


def checked(visitor, text, cell="output.0.1"):
    return visitor.send([f"answer.{cell}", text], ["check", "1"])


def press(visitor, name):
    return visitor.do(name, visitor[name]["value"])


@pytest.mark.parametrize("lang", LANGUAGES)
@pytest.mark.parametrize("name", EXERCISES)
def test_every_exercise_is_typeset_and_keeps_the_teachers_things_away(name, lang):
    visitor = press(opened(name, 3, lang), "solution")
    assert not re.search(r"W_|\[\[|\*\*", visitor.words())
    assert not visitor.blocks("Download") and not visitor.reply["notices"]
    assert visitor.named("previous") and visitor.named("next")


def test_matrices_have_their_tokens_and_colours():
    visitor = opened("homework")
    assert visitor.words("ae-matrix").startswith("Q 0 · A 1 0 1 · B 0 1 2 · C 1 1 K 0 · A 1 0 1 · B 0 2")
    assert all(visitor.words(f'<caption><span class="ae-{x}">') for x in "qkv")
    assert opened("projection").words("W<sub>Q</sub>") and "0 · <pad>" in opened("padding").words()
    assert opened("one-row", 2)["answer.weights"]["rows"] == [["2 · C", "", "", ""]]


@pytest.mark.parametrize("name", [name for name in EXERCISES if name != "spot-the-slip"])
def test_the_right_answer_cell_by_cell_finishes_the_exercise(name):
    x, visitor = exercise(name, 7), opened(name, 7)
    answers = by_hand.answers(name, {m.name: m.values for m in x.given}, x.blanks)
    steps = []
    for block, answer in zip(
        [x for x in visitor.blocks() if x["kind"] in ("Cells", "Field")], answers, strict=True
    ):
        if block["kind"] == "Field":
            steps.append([block["name"], by_hand.typed(answer, 0)])
        else:
            steps += [[f"{block['name']}.{i}.{j + 1}", f"{y:.2f}"] for (i, j), y in np.ndenumerate(answer)]
    assert not visitor.send(*steps).blocks("Done")
    assert [x["name"] for x in press(visitor, "check").blocks("Done")] == [name] and not visitor.errors


def test_a_wrong_answer_gets_marks_a_hint_and_a_lesson_but_the_numbers_only_on_request():
    visitor = checked(opened("homework"), "3 0 0")
    assert visitor["answer.output"]["marked"] == [[1, 1], [2, 1]]
    assert "Row 0 has one allowed key" in visitor.words("ae-info") and not visitor.blocks("Done")
    assert "5.41" not in json.dumps(visitor.reply) and "5.41" in press(visitor, "solution").words()
    assert "5.41" not in press(visitor, "solution").words()

    checked(visitor, str(HOMEWORK["mistakes"]["no scaling"]))
    assert "did not divide the scores by √d" in visitor.errors
    assert (visitor["review"]["page"], visitor["review"]["parameters"]) == ("learn", {"lesson": "why-scale"})


def test_a_verdict_is_never_taken_for_that_of_a_changed_answer():
    visitor = checked(opened("homework"), "3 0 0").do("answer.output.1.1", "5.41")
    assert visitor["answer.output"]["marked"] == [[2, 1]]
    assert not visitor.errors and "Before your change" in visitor.words()
    assert checked(visitor, "7.31", "output.2.1").words("ae-success") == "Correct."
    assert not visitor.do("answer.output.2.1", "7").words("ae-notice ae-success") and not visitor.blocks(
        "Done"
    )


def test_hints_come_one_at_a_time():
    visitor = press(opened("average"), "hint")
    assert visitor.words("ae-info") == f"Hint: {EN('exercise.average.hint1')}"
    assert EN("exercise.average.hint2") in press(visitor, "hint").words() and not visitor["hint"]["enabled"]


@pytest.mark.parametrize(
    "text",
    [
        "3\r\n5,41\r\n7,31\r\n",
        "3\t5.41\t7.31",
        "token\tout\nA\t3\nB\t5.41\nC\t7.31",
        "3; 5,41; 7,31",
        "3 5,41 7,31",
        "[3,5.41,7.31]",
        "tensor([[3.  ],\n        [5.41],\n        [7.31]])",
        r"\begin{bmatrix} 3 \\ 5.41 \\ 7.31 \end{bmatrix}",
    ],
)
def test_a_whole_answer_pasted_into_any_cell_fills_them_all(text):
    visitor = checked(opened("homework"), text, "output.1.1")
    assert cells(visitor) == [["3"], ["5.41"], ["7.31"]] and visitor.blocks("Done")


@pytest.mark.parametrize("middle", ["4,5", "4,500", "9/2", "9 / 2", "４．５", " 4.50 "])
def test_a_cell_takes_a_number_as_people_write_it(middle):
    visitor = opened("average").do("answer.output.0.1", "3.0 0 6")
    assert checked(visitor, middle, "output.1.1").blocks("Done")


def test_a_paste_keeps_fractions_infinities_and_the_decimals_that_were_given():
    visitor = opened("one-row").do("answer.weights.0.1", "1/3 0.2500 -inf")
    assert cells(visitor, "weights") == [["1/3", "0.2500", "-inf"]]


@pytest.mark.parametrize(("yes", "no"), [("T", "F"), ("True", "False"), ("0", "−∞"), ("0", "-1e9")])
def test_a_mask_in_cells_or_pasted(yes, no):
    rows = [[yes if j <= i else no for j in range(4)] for i in range(4)]
    steps = [[f"answer.mask.{i}.{j + 1}", x] for (i, j), x in np.ndenumerate(np.array(rows, object))]
    assert opened("causal-mask").send(*steps, ["check", "1"]).blocks("Done")
    assert checked(opened("causal-mask"), "\n".join(map(" ".join, rows)), "mask.0.1").blocks("Done")


def test_a_row_or_a_smaller_block_goes_where_it_is_put():
    visitor = opened("padding").do("answer.weights.0.3", "1 2 3 4").do("answer.weights.2.2", "0,5\t6\n7\t8")
    assert cells(visitor, "weights") == [list("1234"), [""] * 4, ["", "0.5", "6", ""], ["", "7", "8", ""]]
    assert cells(visitor.do("answer.weights.0.1", "0, 5"), "weights")[0] == ["0, 5", "2", "3", "4"]


def test_a_block_that_does_not_fit_changes_nothing_and_says_why():
    visitor = opened("homework").do("answer.output.0.1", "3").do("answer.output.0.1", "1\t2\n3\t4")
    assert cells(visitor) == [["3"], [""], [""]] and "2 × 2, but 3 × 1" in visitor.words("ae-warning")
    assert not visitor.do("answer.output.1.1", "1").words("ae-warning")


@pytest.mark.parametrize(
    ("text", "cause", "marked"),
    [
        ("", "Give an answer first", []),
        ("3", "Fill in the marked cells", [[1, 1], [2, 1]]),
        ("[3, 5.41, 7, 8]", "3 × 1 is needed", [[0, 1]]),
        *((text, f"“{text}” is not", [[0, 1]]) for text in ("3..", *HOSTILE[:3], "**a**")),
    ],
)
def test_what_cannot_be_read_stays_as_typed_and_is_not_marked_wrong(text, cause, marked):
    visitor = checked(opened("homework"), text)
    assert cause in visitor.words("ae-warning") and not visitor.errors
    assert (cells(visitor)[0], visitor["answer.output"]["marked"]) == ([text], marked)


def test_each_part_has_its_own_verdict():
    visitor = opened("shapes").send(["answer.d", "64"], ["answer.w_k", "512 x 512"])
    checked(visitor, "lots", "parameters")
    assert visitor.words("ae-success") == "Correct." and "every head its own K and V" in visitor.errors
    assert "not one whole number" in visitor.words("ae-warning") and not visitor.blocks("Done")


def test_a_wrong_guess_shows_what_that_slip_would_give():
    x, visitor = exercise("spot-the-slip"), opened("spot-the-slip")
    given = {m.name: m.values for m in x.given}
    unmasked = by_hand.answers(x.id, given, x.blanks, "no-mask")[0]
    shown = checked(visitor, "no-mask", "weights").blocks("Plots")[1]["panels"][0]["texts"]
    assert visitor.errors and shown == [line.split() for line in by_hand.typed(unmasked).split("\n")]
    assert checked(visitor, "mask-after-softmax", "weights").blocks("Done")


def test_answers_survive_a_change_of_exercise_variant_and_language():
    visitor = checked(opened("homework"), "3 5.41 7.31")
    for away, back in [
        (["exercise", "average"], ["exercise", "homework"]),
        (["variant", "1"], ["variant", "0"]),
    ]:
        assert cells(visitor.send(away)) == [[""]] * 3 and visitor.send(back).blocks("Done")
    visitor.lang = "zh"
    visitor.do("link", "exercise=debug").do("link", "exercise=homework")
    assert cells(visitor) == [["3"], ["5.41"], ["7.31"]] and visitor.words("ae-success") == "正确。"


def test_links():
    assert Visitor("practice").reply["place"] == {"exercise": "average"}
    assert opened("window", 12).reply["details"] == {"variant": "12"}
    assert [opened(name).reply["place"] for name in TOOLS] == [{"exercise": name} for name in TOOLS]
    assert len(opened("nothing", 10_000).reply["notices"]) == 2


@pytest.mark.parametrize(("lang", "separator"), [("en", ","), ("id", ";")])
def test_the_teachers_key(lang, separator):
    visitor = opened("teachers", lang=lang).send(["key.exercise", "homework"], ["key.first", "0"])
    text = visitor.do("key.last", 6).saved("key").decode()
    assert visitor.file("key")["name"] == "homework-key.csv" and text.startswith("\ufeff")
    _, *rows = csv.reader(text.splitlines(), delimiter=separator)
    assert [row[0] for row in rows] == list("0123456") and "5.4" in rows[0][-1].replace(",", ".")


@pytest.mark.parametrize("last", [0, 201])
def test_a_key_of_too_few_or_too_many_variants_is_refused(last):
    visitor = opened("teachers").do("key.last", last)
    assert visitor.errors == visitor.ask(want="key")["refusal"] == EN("error.key_range", limit=200)


def test_the_starter_file_is_what_the_editor_opens_on():
    visitor = opened("code")
    assert (
        "def causal_attention(Q, K, V)" in visitor.saved("starter").decode() == visitor["causal"]["starter"]
    )


def test_debugging_ones_own_result():
    visitor = opened("debug").send(*([f"debug.{x}", f"tensor({HOMEWORK[x]})"] for x in "qkv"))
    assert EN("practice.debug_waiting") in visitor.words()
    visitor.do("debug.result", HOMEWORK["mistakes"]["softmax down the columns"])
    assert "down the columns" in visitor.errors and len(visitor.blocks("Plots")[0]["panels"]) == 2
    assert visitor.upload("debug.result.upload", "out.csv", b"3\n5.41\n7.31").words("ae-success")
    assert visitor.do("debug.scale", 0).errors and "is needed" in visitor.do("debug.result", "1 2").errors


def test_debugging_a_cached_query_and_an_empty_row():
    texts = {"q": "[[0]]", "k": "[[0], [0], [0]]", "v": "[[3], [6], [9]]", "result": "3"}
    visitor = opened("debug").send(*([f"debug.{name}", text] for name, text in texts.items()))
    assert "as if the first stood at position 0" in visitor.errors
    assert visitor.do("debug.cached", 0).words("ae-success")
    visitor.send(["debug.q", texts["k"]], ["debug.padding", "1"], ["debug.result", "[6, 6, 7.5]"])
    assert "Row 0 has no allowed key" in visitor.errors


@pytest.mark.parametrize(
    ("name", "cell", "hints"), [("homework", "output.0.1", [1]), ("block", "Y.0.1", [1, 2])]
)
def test_a_wrong_answer_opens_the_first_hint_first(name, cell, hints):
    rows = "99\n99\n99" if name == "homework" else "99\t99\n99\t99"
    visitor = Visitor("practice", {"exercise": name}).do(f"answer.{cell}", rows).do("check")
    assert [n for n in (1, 2) if f"work.{name}.0.hint{n}" in visitor.state] == hints
