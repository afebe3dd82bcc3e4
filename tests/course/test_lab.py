"""The coding tasks. The right answers here are written apart from the lab's own solutions, with loops."""

import json
import subprocess
import sys

import numpy as np
import pytest

from attention import check, grade
from attention.base.i18n import LANGUAGES, Translator
from attention.cli import main
from attention.course.lab.grading import grade_source
from attention.course.lab.notebook import notebook
from attention.course.lab.tasks import TASKS, source
from attention.course.lab.verdict import blocks
from attention.render.blocks import described
from tests import students
from tests.support import EN, FULL, ROOT, need
from tests.visitor import Visitor

LOOPS = """
import math
import numpy as np

def row(scores):
    top = max(scores)
    powers = [math.exp(s - top) for s in scores]
    return [p / sum(powers) for p in powers]

def softmax(x):
    return np.apply_along_axis(row, -1, x)

def attend(Q, K, V, may_see):
    output = np.zeros((len(Q), V.shape[1]))
    for i, q in enumerate(Q):
        if keys := [j for j in range(len(K)) if may_see(i, j)]:
            for j, weight in zip(keys, row([q @ K[j] / math.sqrt(len(q)) for j in keys])):
                output[i] += weight * V[j]
    return output

def causal_attention(Q, K, V):
    return attend(Q, K, V, lambda i, j: j <= i)

def padded_attention(Q, K, V, is_pad):
    return [attend(*x, lambda i, j: j <= i and not pad[j]) for *x, pad in zip(Q, K, V, is_pad)]

def multi_head_attention(X, W_Q, W_K, W_V, W_O, heads):
    each = zip(*(np.hsplit(X @ W, heads) for W in (W_Q, W_K, W_V)))
    return np.hstack([causal_attention(*head) for head in each]) @ W_O

def cached_attention(Q, K, V, past_K, past_V):
    K, V = np.vstack([past_K, K]), np.vstack([past_V, V])
    return attend(Q, K, V, lambda i, j: j <= len(past_K) + i), K, V

def attention_backward(Q, K, V, G):
    found = [np.zeros_like(x) for x in (Q, K, V)]
    for x, slopes in zip((Q, K, V), found):
        for cell in np.ndindex(x.shape):
            for sign in (1, -1):
                x[cell] += sign * 1e-5
                slopes[cell] += sign * (causal_attention(Q, K, V) * G).sum() / 2e-5
                x[cell] -= sign * 1e-5
    return found

def rope(x, offset):
    pairs = x.view(complex)
    for i, p in np.ndindex(pairs.shape):
        pairs[i, p] *= np.exp(1j * (i + offset) / 10_000 ** (p / pairs.shape[1]))
    return x
"""
# A task, a change to its solution, and the first stage that this makes wrong.
SLIPS = [
    ("softmax", "x - x.max(axis=-1, keepdims=True)", "x", "range"),
    ("softmax", "x.max(axis=-1, keepdims=True)", "x.max()", "range"),
    ("softmax", "np.exp(x)", "2**x", "exp"),
    ("softmax", "powers.sum(axis=-1, keepdims=True)", "powers.sum()", "sum"),
    ("softmax", "powers.sum(axis=-1,", "powers.sum(axis=min(1, x.ndim - 1),", "axes"),
    ("causal", "Q @ K.T", "K @ Q.T", "scores"),
    ("causal", "scores / d**0.5", "scores", "scale"),
    ("causal", "d**0.5", "d", "scale"),
    ("causal", "-np.inf", "0", "mask"),
    ("causal", "np.tri(n, dtype=bool)", "np.tri(n, dtype=bool).T", "mask"),
    ("causal", "powers.sum(axis=-1,", "powers.sum(axis=0,", "weights"),
    ("causal", "weights @ V", "weights.T @ V", "output"),
    ("padding", " & ~is_pad[:, None, :]", "", "mask"),
    ("padding", "~is_pad[:, None, :]", "is_pad[:, None, :]", "mask"),
    ("padding", "is_pad[:, None, :]", "is_pad[:1, None, :]", "mask"),
    ("padding", "is_pad[:, None, :]", "is_pad[:, :, None]", "mask"),
    ("padding", "softmax(np.where(has_key, scores, 0)) * has_key", "softmax(scores)", "weights"),
    ("heads", "X @ W_K", "X @ W_K.T", "projections"),
    ("heads", ".reshape(n, heads, d).swapaxes(0, 1)", ".reshape(heads, n, d)", "heads"),
    ("heads", "d**0.5", "width**0.5", "scale"),
    ("heads", "joined @ W_O", "joined", "output"),
    ("cache", "[past_K, K]", "[K, past_K]", "cache"),
    ("cache", "k=past, ", "", "mask"),
    ("cache", " / d**0.5", "", "scale"),
    ("backward", "W.T @ G", "W @ G", "dV"),
    ("backward", "(dW - (W * dW).sum(axis=-1, keepdims=True))", "dW", "dS"),
    ("backward", "dS.T @ Q", "dS @ Q", "dK"),
    ("backward", "dS @ K / d**0.5", "dS @ K", "dQ"),
    ("rope", "a * cos - b * sin", "a * cos + b * sin", "turn"),
    ("rope", " + offset", "", "offset"),
    ("rope", "x[:, 0::2], x[:, 1::2]", "np.hsplit(x, 2)", "pairs"),
    ("rope", "10_000", "1000", "speeds"),
]


def slipped(task, right, wrong):
    solution = source(task, EN, solved=True)
    assert right in solution
    return solution.replace(right, wrong)


def shown(verdict, lang="en"):
    return json.dumps(described(blocks(verdict, Translator(lang))), ensure_ascii=False, allow_nan=False)


@pytest.mark.parametrize("task", TASKS)
def test_the_starter_fails_and_the_solution_and_another_right_answer_pass(task):
    assert grade_source(task, LOOPS).report.passed
    for lang in LANGUAGES:
        starter, solution = (
            grade_source(task, source(task, Translator(lang), solved=x)) for x in (False, True)
        )
        assert (starter.report.passed, solution.report.passed) == (False, True)
        assert '"Done"' in shown(solution, lang) and '"Done"' not in shown(starter, lang)


@pytest.mark.parametrize(("task", "right", "wrong", "stage"), SLIPS)
def test_a_slip_gets_its_stage_and_a_picture_with_the_differing_cells(task, right, wrong, stage):
    verdict = grade_source(task, slipped(task, right, wrong))
    assert (verdict.report.passed, verdict.report.stage) == (False, stage)
    picture = verdict.picture
    assert picture.wrong.any() and not np.isclose(picture.got, picture.wanted, atol=1e-6)[picture.wrong].any()
    assert len({shown(verdict, lang) for lang in LANGUAGES}) == len(LANGUAGES)


def test_the_students_heatmap_holds_their_own_weights():
    verdict = grade_source("causal", slipped("causal", "scores / d**0.5", "scores"))
    given = verdict.given.arguments
    powers = np.tril(np.exp(given["Q"] @ given["K"].T))
    np.testing.assert_allclose(verdict.picture.got, powers / powers.sum(axis=1, keepdims=True), atol=1e-6)


@pytest.mark.parametrize(
    ("code", "line", "said"),
    [
        ("def softmax(x):\n    y = 1\n    return x +", 3, "SyntaxError"),
        ("def softmax(x):\n    y = 1\n    return 1 / 0", 3, "ZeroDivisionError"),
        ("\nimport torch", 2, "PyTorch notebook"),
        ("input()", 1, "EOFError"),
        ("raise SystemExit", 1, "SystemExit"),
        ("def soft_max(x): ...", None, "softmax(x)"),
        ("def softmax(x): pass", None, "return weights"),
        ("#" * 20_001, None, "20000"),
    ],
    ids=lambda x: str(x)[:20],
)
def test_code_that_gives_no_numbers_is_told_where_and_why(code, line, said, monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)  # as in a browser
    report = grade_source("softmax", code).report
    assert (report.passed, report.line) == (False, line) and said in str(report).replace(",000", "000")


def test_prints_are_kept_short_and_stay_text():
    code = "print('<b>')\nfor i in range(9999): print(i)\nraise ValueError('<img src=x>')"
    verdict = grade_source("softmax", code)
    assert verdict.printed.splitlines()[:2] == ["<b>", "0"] and len(verdict.printed.splitlines()) == 61
    assert "&lt;img" in shown(verdict) and "<img" not in shown(verdict)


def test_a_run_that_breaks_numpy_does_not_break_the_next():
    grade_source("softmax", "import numpy as np\nnp.exp = None\nnp.random.seed = None")
    assert grade_source("softmax", source("softmax", EN, solved=True)).report.passed


def test_the_command_passes_and_fails(tmp_path):
    file = tmp_path / "softmax.py"
    for code, status in ((LOOPS, 0), (source("softmax", EN), 1)):
        file.write_text(code, "utf-8")
        assert main(["lab", "softmax", str(file)]) == status


def test_a_task_opens_by_its_link_and_the_starter_is_in_the_visitors_language():
    visitor = Visitor("practice", "exercise=code&task=cache", "id")
    [lab] = visitor.blocks("Lab")
    assert "def cached_attention" in lab["starter"] and "Score every" not in lab["starter"]
    assert visitor.saved("starter").decode() == lab["starter"]


def test_the_shipped_notebook_is_the_one_that_the_lab_saves():
    assert (ROOT / "docs" / "lab.ipynb").read_text("utf-8") == notebook(EN)


@pytest.mark.slow
def test_the_notebook_fails_with_its_starters_and_passes_with_its_solutions(tmp_path, monkeypatch):
    need(FULL, "PyTorch and Jupyter, which .ci/run installs")
    book = json.loads((ROOT / "docs" / "lab.ipynb").read_text("utf-8"))
    cells = {cell["id"]: cell for cell in book["cells"]}
    for task in TASKS:
        solution = "".join(cells[f"{task}-help"]["source"]).split("```python")[1].split("```")[0]
        verdict = "".join(cells[f"{task}-grade"]["source"])
        lines = f"assert not {verdict}.passed\n{solution}\nassert {verdict}.passed"
        book["cells"].append(cells[f"{task}-code"] | {"id": f"{task}-solved", "source": lines})
    (tmp_path / "lab.ipynb").write_text(json.dumps(book), "utf-8")
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    run = [sys.executable, "-m", "nbconvert", "--execute", "--to=notebook", "--stdout", "lab.ipynb"]
    subprocess.run(run, cwd=tmp_path, check=True, capture_output=True)


def test_grade_takes_a_function():
    names = {}
    exec(LOOPS, names)
    assert grade("causal", names["causal_attention"]).passed
    assert grade("causal", lambda Q, K, V: V, lang="zh").stage


@pytest.mark.parametrize("function", students.RIGHT + students.WRONG, ids=lambda function: function.__name__)
def test_grade_and_check_are_one_judge(function):
    """test_lab.py in tests/browser runs the same cases in Pyodide."""
    names = {}
    exec(students.as_file(function), names)
    slips = [students.slip_id(function)] if function in students.WRONG else []
    checked, graded = check(names["causal_attention"]), grade("causal", names["causal_attention"])
    assert (graded.passed, graded.mistakes) == (checked.passed, checked.mistakes) == (not slips, slips)
    assert graded.stage == checked.stage


def test_a_pass_names_a_branch_that_never_ran():
    verdict = grade_source(
        "causal",
        slipped("causal", "    return output", "    if n > 99:\n        return V\n    return output"),
    )
    assert verdict.report.passed and "<code>return V</code>), which never ran" in shown(verdict)
