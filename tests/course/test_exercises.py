"""The exercises, their variants, their marking and the teacher's key. by_hand.py supplies the answers."""

import csv
import hashlib

import numpy as np
import pytest
from hypothesis import given as for_any
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from attention.base.i18n import LANGUAGES, Translator, catalogue
from attention.base.spreadsheet import spreadsheet
from attention.course.exercises.catalogue import EXERCISES, answer_key, exercise
from attention.course.exercises.marking import LESSONS, mark
from attention.course.practice.matrices import typeset_matrices
from attention.parsing.matrices import parse_matrix
from tests import by_hand, students
from tests.support import EN, worked

COMPUTED = [name for name in EXERCISES if name != "spot-the-slip"]


def given(x):
    return {matrix.name: matrix.values for matrix in x.given}


def marked(name, variant, typed, part=-1):
    x = exercise(name, variant)
    return mark(x, x.parts[part], typed, EN)


def said(name, variant, typed, part=-1):
    return "\n".join(marked(name, variant, typed, part).messages)


def test_variant_0_is_the_worked_example():
    assert_allclose(exercise("average").parts[0].right.values, worked("equal-scores")["output"])
    assert_allclose(exercise("homework").parts[0].right.values, worked("homework")["output"], atol=5e-5)


@pytest.mark.parametrize("name", COMPUTED)
def test_each_variant_accepts_its_answer(name):
    for variant in (*range(10), 2**256 + 1):
        x = exercise(name, variant)
        for part, answer in zip(x.parts, by_hand.answers(name, given(x), x.blanks), strict=True):
            assert_allclose(part.right.values, answer, atol=1e-11)
            assert mark(x, part, by_hand.typed(answer, 0 if name == "shapes" else 2), EN).status == "right"


@pytest.mark.parametrize("name", by_hand.SLIPS)
def test_each_variant_tells_its_slips_apart(name):
    slips = set(by_hand.SLIPS[name]) - {"equal-weights"}
    for x in (exercise(name, variant) for variant in range(8)):
        for slip in slips:
            answer = by_hand.answers(name, given(x), x.blanks, slip)[-1]
            assert set(mark(x, x.parts[-1], by_hand.typed(answer), EN).suspects) & slips == {slip}


@pytest.mark.parametrize(
    "name", ["causal-mask", "projection", "two-heads", "shapes", "block", "cost", "gradient"]
)
def test_each_slip_in_whole_numbers_is_named_alone_in_every_language(name):
    for x in (exercise(name, variant) for variant in range(10)):
        for part, slip in [(each, slip) for each in x.parts for slip in each.slips]:
            typed = by_hand.typed(part.slips[slip], 2 if part.form == "numbers" else 0)
            verdicts = [mark(x, part, typed, Translator(lang)) for lang in LANGUAGES]
            assert verdicts[0].suspects == (slip,) and len({x.messages for x in verdicts}) == 3


def test_the_slip_to_spot_made_the_table_that_is_shown():
    for x in (exercise("spot-the-slip", variant) for variant in range(12)):
        (part,) = x.parts
        assert len(part.slips) == 6
        for slip in part.slips:
            weights = by_hand.answers(x.id, given(x), x.blanks, slip)[0]
            status = "right" if np.allclose(weights, given(x)["W"]) else "wrong"
            assert mark(x, part, slip, EN).status == status


def test_shapes_accepts_what_a_real_layer_has():
    torch = pytest.importorskip("torch")
    for x in (exercise("shapes", variant) for variant in range(10)):
        width, heads, kv_heads, n = (x.blanks[name] for name in ("width", "heads", "kv_heads", "n"))
        outputs = width, width * kv_heads // heads, width * kv_heads // heads, width
        layers = [torch.nn.Linear(width, size, bias=False, device="meta") for size in outputs]
        q, k, v = (layer(torch.empty(n, width, device="meta")) for layer in layers[:3])
        q = q.view(n, heads, -1).transpose(0, 1)
        answers = {
            "d": q.shape[-1],
            "w_k": tuple(layers[1].weight.T.shape),
            "weights": (heads, n, n),
            "parameters": sum(layer.weight.numel() for layer in layers),
            "cache": k.numel() + v.numel(),
        }
        assert {mark(x, part, str(answers[part.right.name]), EN).status for part in x.parts} == {"right"}


@pytest.mark.parametrize(
    "name", [name for name in EXERCISES if name not in ("causal-mask", "shapes", "cost", "gradient")]
)
def test_variants_differ_and_can_be_done_by_hand(name):
    numbers = [np.concatenate([m.values.ravel() for m in exercise(name, v).given[:3]]) for v in range(12)]
    assert len({x.tobytes() for x in numbers}) == 12
    assert np.isin(numbers, range(-1, 13)).all()


PUBLISHED = {  # digests of variants 0 to 11 and 0 to 299, as they were first released
    "average": ("393a1652fbda", "78ecf4ea70dc"),
    "causal-mask": ("edad4222fd85", "100df3c79069"),
    "one-row": ("2a35dfed5da5", "35fadc8e177b"),
    "homework": ("b071669304f2", "1c27427306db"),
    "padding": ("7741b733da88", "da864f0406ec"),
    "window": ("3108c19c4afb", "aac0ee467892"),
    "prefix": ("d77e8e6a6fb3", "8041d63f22fb"),
    "spot-the-slip": ("c3866ef8ab4f", "f46cf04c5f94"),
    "projection": ("c2125a01ec85", "d77df1090e8c"),
    "two-heads": ("de45abec62f7", "bc37f0f898ef"),
    "shapes": ("53673a46f7a3", "1af94e4cd19d"),
    "block": ("163064a15504", "b6663f063406"),
    "cost": ("669704544f17", "e9bd68916052"),
    "gradient": ("63dea1426bfe", "17abd19c4e4b"),
}
IN_WORDS = {"causal-mask": "n", "projection": "i j", "two-heads": "", "shapes": "width heads kv_heads n"}
IN_WORDS |= {"block": "", "gradient": "g", "cost": "layers heads kv_heads d n window old new"}


def numbers_in(x):
    if x.id not in IN_WORDS:
        return np.hstack([matrix.values for matrix in x.given[:3]]).astype(int).tolist()
    tenths = 10 if x.id == "gradient" else 1
    matrices = [(tenths * matrix.values).round().astype(int).tolist() for matrix in x.given]
    return matrices + [x.blanks[name] for name in IN_WORDS[x.id].split()]


@pytest.mark.parametrize("name", EXERCISES)
@pytest.mark.parametrize("count", [12, pytest.param(300, marks=pytest.mark.slow)])
def test_variants_keep_their_numbers(name, count):
    numbers = "".join(str(numbers_in(exercise(name, variant))) for variant in range(count))
    assert hashlib.sha256(numbers.encode()).hexdigest()[:12] in PUBLISHED[name]


@pytest.mark.parametrize(
    ("yes", "no"), [("True", "False"), ("T", "F"), ("1", "0"), ("0", "-inf"), ("0", "−∞")]
)
def test_a_mask_in_any_spelling(yes, no):
    def written(rule):
        text = "\n".join(" ".join(yes if rule(i, j) else no for j in range(4)) for i in range(4))
        return marked("causal-mask", 0, text)

    assert written(lambda i, j: j <= i).status == "right"
    assert written(lambda i, j: j >= i).slip == "mask-transposed"
    assert written(lambda i, j: j < i).slip == "diagonal-blocked"


@pytest.mark.parametrize(
    "text", ["3; 4,5; 6", "3 4,5 6", "3\n4,5\n6", "3, 4,5, 6", "[3,4.5,6]", "[[3], [9/2], [6]]"]
)
def test_the_shape_tells_what_the_commas_are(text):
    assert marked("average", 0, text).status == "right"


def test_one_number_with_a_decimal_comma():
    variant = next(v for v in range(200) if exercise("projection", v).parts[-1].right.values == -4)
    assert marked("projection", variant, "-2,83").slip == "score-scaled"


@pytest.mark.parametrize("text", ["655360", "655,360", "655.360", " 655 360 ", "６５５３６０"])
def test_a_count_with_any_separator(text):
    assert marked("shapes", 0, text, part=3).status == "right"


@pytest.mark.parametrize(
    "text", ["8x10x10", "8 × 10 × 10", "(8, 10, 10)", "[8,10,10]", "8 10 10", "（8，10，10）"]
)
def test_a_shape_in_any_spelling(text):
    assert marked("shapes", 0, text, part=2).status == "right"


@pytest.mark.parametrize(
    ("name", "part", "text", "cause"),
    [
        ("one-row", 0, "1 0 0; 0 1 0; 0 0 1", "is 3 × 3, but 1 × 3"),
        ("average", 0, "1 2", "but 3 × 1 is needed"),
        ("average", 0, " \n", "Give an answer"),
        ("causal-mask", 0, "0.5 0.5 0.5 0.5\n" * 4, "True and False"),
        ("spot-the-slip", 0, "no idea", "not one of the choices"),
        ("projection", 0, "1 1 1; 1 1 1", "is 2 × 3, but 3 × 2"),
        ("shapes", 0, "512 / 8", "not one whole number"),
        ("shapes", 1, "wide", "not a shape"),
    ],
)
def test_what_cannot_be_read_is_not_marked_wrong(name, part, text, cause):
    assert marked(name, 0, text, part).status == "unreadable" and cause in said(name, 0, text, part)


CELLS = st.sampled_from(
    ["0", "1", "-2,5", "0.3333", "1e308", "-1e308", "1e-400", "nan", "-inf", "1/0", "x", ""]
)


@pytest.mark.filterwarnings("error")
@for_any(st.sampled_from(list(EXERCISES)), st.data())
def test_any_cells_get_a_verdict(name, data):
    x = exercise(name)
    part = data.draw(st.sampled_from(x.parts))
    text = "\n".join(" ".join(data.draw(CELLS) for _ in row) for row in part.right.values)
    verdict = mark(x, part, text, EN)
    assert verdict.messages and bool(verdict.hint) == (verdict.status == "wrong")


def test_a_wrong_answer_gets_its_cells_a_hint_and_a_lesson_but_no_numbers():
    verdict = marked("homework", 0, "3 0 0")
    assert (verdict.status, verdict.cells, verdict.lesson) == ("wrong", ((1, 0), (2, 0)), "why-mask")
    assert (
        verdict.messages == (EN("verdict.cell_wrong", row=1, column=0),)
        and "Row 0 has one allowed key" in verdict.hint
    )
    verdict = marked("homework", 0, str(worked("homework")["mistakes"]["no scaling"]))
    assert (verdict.slip, verdict.lesson) == ("no-scaling", "why-scale")


def test_every_lesson_that_is_named_exists():
    lessons = {*LESSONS.values(), *(exercise(name).lesson for name in EXERCISES)}
    assert {f"lesson.{name}.title" for name in lessons} <= set(catalogue("en"))


@pytest.mark.parametrize("lang", LANGUAGES)
@pytest.mark.parametrize("name", EXERCISES)
def test_every_exercise_has_its_words_and_a_solution(name, lang):
    x, t = exercise(name, 3), Translator(lang)
    assert len({x.words(key, t) for key in ("title", "task", "hint1", "hint2")}) == 4
    assert len({x.label(part, t) for part in x.parts}) == len(x.parts)
    assert x.solution(t) and all(rows for _, rows, _ in x.solution(t))
    for matrix in (*x.given, *(part.right for part in x.parts)):
        assert len(matrix.rows) in (0, len(matrix.values)) and len(matrix.columns) in (
            0,
            len(matrix.values.T),
        )


def key(name, variants, t=EN, decimal_comma=False):
    text = spreadsheet(answer_key(name, variants, t), decimal_comma).decode("utf-8-sig")
    return list(csv.DictReader(text.splitlines(), delimiter=";" if decimal_comma else ","))


def test_the_key_holds_each_variant_with_its_answer():
    rows = key("homework", range(3, 6))
    assert [row["Variant"] for row in rows] == ["3", "4", "5"]
    for row in rows:
        q, k, v, answer = (parse_matrix(row[name]) for name in (*"QKV", "Answer"))
        assert_allclose(answer.ravel(), students.with_a_loop(q, k) @ v.ravel(), atol=5e-5)


@pytest.mark.parametrize(("name", "words"), [("one-row", "weights of row 1"), ("prefix", "first 3 tokens")])
def test_the_key_says_what_was_asked(name, words):
    assert words in key(name, [1])[0]["Task"]


@pytest.mark.parametrize(("lang", "decimal_comma"), [("en", False), ("id", True), ("zh", False)])
@pytest.mark.parametrize("name", EXERCISES)
def test_the_keys_answers_are_marked_right(name, lang, decimal_comma):
    t = Translator(lang)
    for variant, row in enumerate(key(name, range(4), t, decimal_comma)):
        x = exercise(name, variant)
        for part in x.parts:
            typed = row[x.label(part, t)]
            assert mark(x, part, typed, t).status == "right" and not (decimal_comma and "." in typed)


@pytest.mark.parametrize("name", EXERCISES)
def test_each_column_of_a_matrix_stands_under_its_label(name):
    x = exercise(name)
    for matrix in (*x.given, *(part.right for part in x.parts)):
        rows = typeset_matrices([matrix]).split("<tr>")[1:]
        assert len({row.count("</td>") + row.count("</th>") for row in rows}) == 1, matrix.name
