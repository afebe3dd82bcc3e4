"""Input that looks like something else gets its right reading, or a message that names the cause."""

import io
import json

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from attention import InputError, parse_matrix
from attention.parsing import labels
from attention.parsing.box import VECTORS, Box, read_box, uploaded_text
from attention.parsing.cells import Options, is_number
from attention.parsing.matrices import decode, read_matrix
from attention.sentence.file import read_sentence
from tests.support import refusal

ROWS = [[0.5, 1.25], [2, 3]]
PRINT = "[[0.5 1.25]\n [2.  3.  ]]"


@pytest.mark.parametrize("separator", [",", ";", "\t"])
@pytest.mark.parametrize("matrix", [ROWS, np.random.default_rng(0).normal(size=(3, 4))])
def test_the_column_numbers_of_pandas_are_no_row(matrix, separator):
    assert_array_equal(parse_matrix(pd.DataFrame(matrix).to_csv(index=False, sep=separator)), matrix)


@pytest.mark.parametrize(
    "text",
    [
        pd.DataFrame([[1, 2], [3, 4]]).to_csv(index=False),
        pd.DataFrame([0.5, 1.5]).to_csv(index=False),
        "0,1\n0.841,0.54",  # also the sinusoids of positions 0 and 1
        "| 1 | 0 |\n|---|---|\n| 1 | 1 |",
    ],
)
def test_a_first_line_that_could_be_either_is_refused(text):
    assert "could be a header or the first row" in refusal(parse_matrix, text)


@pytest.mark.parametrize(
    "text",
    ["0,1\n1,0", "0 1\n1 0\n", "0.0,1.0\n1.0,0.0\n", "a,b\n0,1\n1,0\n", "|a|b|\n|0|1|\n|--|--|\n|1|0|"],
)
def test_a_matrix_may_start_with_0_and_1(text):
    assert parse_matrix(text).tolist() == [[0, 1], [1, 0]]


@pytest.mark.parametrize(
    "text",
    [
        "| 0 | 1 |\n|---|---|\n| 0.5 | 1.25 |\n| 2 | 3 |",
        "Keys\n\n1 | 2\n--:|--:\n0.5 | 1.25\n2 | 3",
        '"V1" "V2"\n"1" 0.5 1.25\n"2" 2 3\n',
        '"V1"\t"V2"\n"7"\t0.5\t1.25\n"3"\t2\t3\n',
        '"1" 0.5 1.25\n"2" 2 3\n',
        '"Keys"\n"0.5","1.25"\n"2","3"',
        f"{PRINT} Shape: (2, 2)",
        f"{PRINT}\nShape: (2, 2), dtype: float32",
        f"{PRINT}\n- Shape: (2, 2) (2 tokens, d=2)",
        f"{PRINT}\nShape: 2 x 2",
        f"{PRINT}\nShape: [2, 2]",
        f"{PRINT} shape=[2,2]",
        f"tensor([{ROWS}])\nQ shape: [1, 2, 2], dtype: float32",
        f"Size: [2 2]\n{PRINT}",
        "0.5 1.25\n2 3\nShape: [2, 2]",
        "rain 0.5 1.25\nfell 2 3\n形状：[2, 2]",
        f">>> print(q)\n{PRINT}\nShape: (2, 2)",
        "0.5 1.25 <- the rain\n2 3",
        "a,b,notes\n0.5,1.25,fine\n2,3,",
        "token,a,b,Notes\nx,0.5,1.25,2nd try\ny,2,3",
        "token,about,a,b\nx,noun,0.5,1.25\ny,,2,3",
        "0.5\t1.25\tcheck this\n2\t3\t",
        f"Q @ K.T =\n{PRINT}",
        rf"\mathbf{{Q}}\mathbf{{K}}^\top = {ROWS}",
        f"K = X W^T\n{PRINT}",
        f"q_t = {ROWS}",
    ],
)
def test_what_stands_around_the_numbers_is_set_aside(text):
    assert parse_matrix(text).tolist() == ROWS


@pytest.mark.parametrize("mark", ["←", "<-", "#", "//"])
@pytest.mark.parametrize("form", ["0.5 1.25 @\n2 3 @", "0.5, 1.25 @\n2, 3 @", "[[0.5, 1.25], @\n [2, 3]] @"])
def test_a_word_remarked_after_each_row_is_its_token(form, mark):
    reading = read_matrix(form.replace("@", mark + " {}").format("rain", "fell"), Options())
    assert (reading.labels, reading.values.tolist()) == (("rain", "fell"), ROWS)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("V1\tV2\n1\t0.5\t1.25\n2\t2\t3", "row numbers or data"),
        ("NA,NA\n1,2\n3,4", "“NA” at row 0, column 0"),
        ("a\tn/a\t-\nb\t1\t2\nc\t3\t4", "“n/a” at row 0, column 0"),
        ("1 1/2\t2\n3\t4 1/2", "“1 1/2” could be one number or two"),
        ("a\t1 200\nb\t1 300", "“1 200” could be one number or two"),
        ("[[1 1/2, 2], [3 1/2, 4]]", "“1 1/2” could be one number or two"),
        ("1\u202f200\n1\u202f300", "could be one number or two"),
        ("1 2 ← ×1000\n3 4 ← ×1000", "factor"),
        ("[1, 2] ← rain [3, 4]", "outside"),
        ("np.array([[1, 2]]).reshape(2, 1)", "outside"),
        (f">>> K.T\n{PRINT}", "transposed"),
        (f"K.T shape: (2, 2)\n{PRINT}", "transposed"),
        (f"{PRINT}\nK.T shape: [2, 2]", "outside"),
        (f"{PRINT}\nShape: [3, 2]", "form a 2 × 2 matrix"),
        ("rain 0.5 1.25\nfell 2 3\nShape: [3, 2]", "form a 2 × 2 matrix"),
        ("rain: [1, 0]\nfell: [0, 1]\nShape: [2, 2]", "could state the shape, or be a token"),
    ],
)
def test_what_would_be_misread_is_refused_by_name(text, cause):
    assert cause in refusal(parse_matrix, text)


def test_a_token_may_be_called_size():
    reading = read_matrix("rain: [2, 1]\nsize: [2, 1]", Options())
    assert (reading.labels, reading.values.tolist()) == (("rain", "size"), [[2, 1], [2, 1]])
    assert parse_matrix("size: [3, 2]").tolist() == [[3], [2]]


def test_each_word_of_a_long_line_is_looked_at_only_a_few_times(monkeypatch):
    looks = []
    monkeypatch.setattr(labels, "is_number", lambda cell: looks.append(cell) or is_number(cell))
    assert "is not a number" in refusal(parse_matrix, "plain prose " * 500)
    assert 1000 <= len(looks) < 5000


@pytest.mark.parametrize("matrix", [PRINT, "\n1 2\n3 4", r"\begin{bmatrix} 1 & 2 \end{bmatrix}"])
@pytest.mark.parametrize(
    "name",
    [r"\mathbf{K}^\top", r"K^{\mathrm{T}}", "keys.T", "K_T", "k_t", "K'", "Step 2: K^T", "K.transpose(0, 1)"],
)
def test_a_transpose_is_refused_however_it_is_spelt(name, matrix):
    assert "is transposed" in refusal(parse_matrix, f"{name} = {matrix}")


def uploaded(name, data):
    try:
        return read_box(uploaded_text(name, data, VECTORS), VECTORS)
    except InputError as error:
        return Box(error=error)


@pytest.mark.parametrize(
    ("encoding", "text"), [("gbk", "一,1,0\n只,0,1\n猫,1,1"), ("gbk", "注意力,1,0"), ("cp1252", "café,1,0")]
)
def test_another_encoding_is_refused_with_how_to_save_the_file(encoding, text):
    assert "“CSV UTF-8”" in str(uploaded("q.csv", text.encode(encoding)).error)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be"])
def test_a_file_with_a_byte_order_mark_may_hold_any_token(encoding):
    data = "\ufeff猫,1\n\u0301,2".encode(encoding)
    assert decode(data)[0] == "猫" and uploaded("q.csv", data).reading.labels == ("猫", "\u0301")


def saved(save, *arrays, **named):
    file = io.BytesIO()
    save(file, *arrays, **named)
    return file.getvalue()


@pytest.mark.parametrize("shape", [(3, 2), (1, 3, 2), (6,)])
@pytest.mark.parametrize(("name", "save"), [("Q.npy", np.save), ("Q.NPZ", np.savez)])
def test_a_numpy_file_fills_a_box(name, save, shape):
    values = np.random.default_rng(0).normal(size=shape).astype(np.float32)
    box = uploaded(name, saved(save, values))
    assert_array_equal(box.reading.values, values.reshape(6, 1) if len(shape) == 1 else values.reshape(3, 2))


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (saved(np.save, np.ones((2, 3, 4))), "(2, 3, 4): several matrices"),
        (saved(np.save, np.ones((513, 1))), "512 rows"),
        (saved(np.save, np.array([{}])), "“Q.npy” holds object"),
        (saved(np.save, [[1, np.nan]]), "row 0, column 1"),
        (saved(np.savez, q=[1], k=[2]), "second matrix starts at “k”"),
        (b"1,2", "damaged"),
    ],
    ids=range(6),
)
def test_a_numpy_file_that_is_not_one_matrix_is_refused(data, cause):
    assert cause in str(uploaded("Q.npy", data).error)


@pytest.mark.parametrize(
    ("extra", "cause"),
    [
        ({"settings": {"maks": "causal"}}, "unknown key, “maks”"),
        ({"mask": "causal"}, "“mask” is a setting. Move it inside “settings”"),
        ({"query_token": ["b"]}, "unknown key, “query_token”"),
    ],
)
def test_a_sentence_file_with_a_stray_key_is_refused(extra, cause):
    content = {"format": 1, "tokens": ["a"], "q": [[1]], "k": [[1]], "v": [[1]]} | extra
    assert cause in refusal(read_sentence, json.dumps(content).encode())
