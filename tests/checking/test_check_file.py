"""What `attention-explorer check FILE [NAME]` makes of a file."""

import inspect
import json
import runpy
import sys

import pytest

import attention
from attention.checking.files.command import STATUS
from attention.checking.files.process import outcome_of
from attention.course.lab.tasks import source
from tests import students
from tests.support import EN, ROOT

RIGHT = students.as_file(students.additive)
HELPERS = "\n".join(map(inspect.getsource, (students.softmax, students.scores, students.future)))
MINE = "def my_attention(q, k, v):\n    return softmax(scores(q, k) + future(q) * FILL) @ v\n"
SETTINGS = f"""import numpy as np
{inspect.getsource(students.softmax)}
SCALE = True
BLOCKED = np.triu(np.ones((40, 40)))
OPTIONS = {{"fill": -1e9}}
def causal_attention(q, k, v):
    s = q @ k.T / (np.sqrt(q.shape[1]) if SCALE else 1)
    return softmax(s + BLOCKED[: len(q), : len(k)] * OPTIONS["fill"]) @ v
"""
MEND = "np.fill_diagonal(BLOCKED, 0)\n"


@pytest.fixture
def check(tmp_path, monkeypatch):
    """The command's work on one file, without the process around it."""
    monkeypatch.setattr(sys, "path", [*sys.path])

    def run(source, name=None, **options):
        if isinstance(source, list):
            cells = [{"cell_type": "code", "source": cell.splitlines(keepends=True)} for cell in source]
            file, source = tmp_path / "mine.ipynb", json.dumps({"cells": cells})
        else:
            file = tmp_path / "mine.py"
        file.write_text(source, "utf-8")
        outcome = outcome_of(file, name, {"lang": "en", **options})
        return STATUS[outcome.verdict], " ".join(outcome.text.split())

    return run


@pytest.mark.parametrize("function", students.RIGHT, ids=lambda function: function.__name__)
def test_right_solutions_pass(check, function):
    status, report = check(students.as_file(function))
    assert status == 0 and "7 of 7" in report


@pytest.mark.parametrize("function", students.WRONG, ids=lambda function: function.__name__)
def test_no_slip_passes(check, function):
    status, report = check(students.as_file(function))
    assert status == 1 and f"[{students.slip_id(function)}]" in report


@pytest.mark.parametrize(
    "pair", ["additive(Q, K), additive(Q, K) @ V", "[additive(Q, K) @ V, additive(Q, K)]"]
)
def test_the_output_may_come_with_the_weights(check, pair):
    assert check(RIGHT.replace("additive(Q, K) @ V", pair))[0] == 0


@pytest.mark.parametrize(
    ("source", "status", "cause"),
    [
        ("x = 1", 2, "no function named causal_attention"),
        ("def causal_attention(Q, K, V)\n  pass", 2, "line 1"),
        (RIGHT.replace("numpy", "nunpy"), 2, "ModuleNotFoundError"),
        (f"{SETTINGS}SCALE = input()", 2, "waits for the keyboard at line 12"),
        ("def causal_attention(Q, K, V):\n  breakpoint()", 1, "waits for the keyboard at line 2"),
        ("def causal_attention(Q, K, V):\n  raise SystemExit(0)", 1, "SystemExit"),
        ("def causal_attention(Q, K, V):\n  raise ValueError('\\x1b[2J')", 1, "ValueError: \\x1b[2J"),
        ("def causal_attention(Q, K, V):\n  return Q.sofmax()", 1, "line 2 (`return Q.sofmax()`)"),
        ("def causal_attention(Q, K, V):\n  pass", 1, "returned None"),
        ("def causal_attention(Q, K):\n  pass", 1, "three arguments"),
        ("def causal_attention(Q, K, V):\n  return V[0]", 1, "returned shape"),
        (RIGHT.replace("(Q, K) @ V", "(Q, K) @ V + 0 * Q"), 1, "V wider than Q and K"),
        (RIGHT.replace("(Q, K) @ V", "(Q, K)"), 1, "multiply them by V"),
    ],
)
def test_a_broken_file_keeps_its_exit_code_and_is_explained(check, source, status, cause):
    found, report = check(source)
    assert found == status and cause in report and "Traceback" not in report


@pytest.mark.parametrize(
    ("ending", "passes"),
    [
        ("", False),
        (MEND, True),
        (f"{MEND}SCALE = False", False),
        (f"SCALE = False\n{MEND}SCALE = True", True),
        (f"{MEND}if len(BLOCKED) > 3:\n    SCALE = False", False),
        (f"def build():\n    {MEND}build()", True),
        (f"def build():\n    {MEND}", False),
        (f"def inner():\n    {MEND}def outer():\n    return inner()\ndone = outer()", True),
        (f"{MEND}def off():\n    global SCALE\n    SCALE = False\noff()", False),
        ("def clear(m):\n    m[np.diag_indices(40)] = 0\n    return 1\nok = clear(BLOCKED)", True),
        ("view = BLOCKED.reshape(-1)\nview[::41] = 0", True),
        ("for i, row in enumerate(BLOCKED):\n    row[i] = 0", True),
        ("same = BLOCKED\nsame -= np.eye(40)", True),
        ("np.subtract(BLOCKED, np.eye(40), out=BLOCKED)", True),
        ("where = []\nwhere.extend(range(40))\nBLOCKED[where, where] = 0", True),
        (f"{MEND}OPTIONS.update(fill=0)", False),
        (f"{MEND}globals()['SCALE'] = False", False),
        (f"{MEND}def softmax(x):\n    return x", False),
        (f"{MEND}if __name__ == '__main__':\n    SCALE = False", False),
    ],
)
def test_the_verdict_is_that_of_check_after_running_the_file(check, tmp_path, ending, passes):
    status, _ = check(SETTINGS + ending)
    code = runpy.run_path(str(tmp_path / "mine.py"), run_name="__main__")["causal_attention"]
    assert (status == 0, attention.check(code).passed) == (passes, passes)


def test_what_only_reads_is_skipped_and_listed(check, tmp_path):
    reading = f"np.save({str(tmp_path / 'saved')!r}, BLOCKED)\nprint(BLOCKED, SCALE)"
    status, report = check(f"{SETTINGS}import no_such_module\n{MEND}{reading}")
    assert status == 0 and report.endswith("depends on it: line 12; line 14–15.")
    assert not (tmp_path / "saved.npy").exists()


def test_the_starter_runs_and_does_not_pass_yet(check):
    status, report = check(source("causal", EN))
    assert status == 1 and "does not depend on V" in report


def test_the_report_is_translated(check):
    assert "掩码" in check(students.as_file(students.no_mask), lang="zh")[1]


def test_attention_that_is_not_meant_to_be_causal(check):
    assert check(students.as_file(students.no_mask), causal=False)[0] == 0


def test_a_notebook_runs_only_what_the_definition_needs(check):
    cells = [
        "%matplotlib inline\n!pip install nothing\nimport numpy as np, no_such_module\nfiles = !ls",
        "%%bash\nexit 1",
        "def softmax(x):\n    return x  # mended below",
        "FILL = -1e9\ntext = open('absent.txt').read()",
        f"%%time\n{MINE}\nmy_attention(*text)",
        HELPERS,
        "for step in range(10**9):\n    loss.backward()",
        "this cell is not Python",
    ]
    status, report = check(cells)
    assert status == 0 and report.startswith("my_attention: right")
    assert "cell 4, line 2; cell 5, line 5; cell 7, line 1–2; cell 2; cell 8." in report


def test_an_exception_in_a_notebook_gives_its_cell_and_line(check):
    status, report = check(["import numpy as np", HELPERS, f"%time pass\n{MINE}"])
    assert status == 1 and "cell 3, line 3 (`return softmax(" in report and "'FILL' is not defined" in report


def test_a_script_is_not_trained(check):
    assert check(f"import numpy as np\nFILL = -1e9\n{HELPERS}\n{MINE}\nraise SystemExit('training')")[0] == 0


def test_with_several_candidates_it_asks_and_takes_a_name(check):
    old = MINE.replace("my_", "old_").replace("FILL", "0")
    source = f"import numpy as np\nFILL = -1e9\n{HELPERS}\n{MINE}\n{old}"
    status, question = check(source)
    assert status == 2 and "my_attention, old_attention. Name one" in question
    assert [check(source, name)[0] for name in ("my_attention", "old_attention", "other")] == [0, 1, 2]


@pytest.mark.parametrize("name", ["Nano", "Raschka(3, 4, 6, 0.0, 2)", "layer"])
def test_a_class_a_call_or_an_instance(check, name):
    pytest.importorskip("torch")
    assert check((ROOT / "tests/idioms.py").read_text("utf-8") + "\nlayer = Head(8)", name)[0] == 0


def test_a_file_that_is_no_notebook(tmp_path):
    (tmp_path / "x.ipynb").write_text("[1]")
    assert "not a Jupyter notebook" in outcome_of(tmp_path / "x.ipynb", None, {"lang": "en"}).text


def test_a_training_script_is_neither_trained_nor_saved(check):
    pytest.importorskip("torch")
    script = """
import os
from torch.nn import functional as G
model = Head(8)
def evaluate(model):
    model.eval()
    return open("absent.txt")
for i in range(10**9):
    loss = G.mse_loss(model(torch.ones(1, block_size, n_embd)), evaluate(model))
    loss += 1
    nn.utils.clip_grad_norm_(model.parameters(), 1)
os.remove("absent.txt")
"""
    assert check((ROOT / "tests/idioms.py").read_text("utf-8") + script, "model")[0] == 0


def test_a_sibling_and_a_folder_on_the_path_can_be_imported(check, tmp_path):
    (tmp_path / "more").mkdir()
    (tmp_path / "more/far_fill.py").write_text("FILL = -1e9")
    (tmp_path / "near_helpers.py").write_text(f"import numpy as np\n{HELPERS}")
    imports = f"sys.path.append({str(tmp_path / 'more')!r})\nfrom far_fill import FILL\n"
    assert check(f"import sys\n{imports}from near_helpers import *\n{MINE}")[0] == 0


PACKAGE = {
    "hw/__init__.py": "",
    "hw/helpers.py": f"import numpy as np\n{HELPERS}",
    "hw/layers/__init__.py": "",
    "attention.py": f"import numpy as np\n{HELPERS}",
}


@pytest.mark.parametrize(
    ("file", "module"),
    [
        ("hw/mine.py", ".helpers"),
        ("hw/layers/mine.py", "..helpers"),
        ("hw/layers/mine.py", "hw.helpers"),
        ("mine.py", "attention"),
    ],
)
def test_a_file_imports_from_its_package_and_from_its_own_attention(tmp_path, monkeypatch, file, module):
    monkeypatch.setattr(sys, "path", [*sys.path])
    mine = f"from {module} import future, scores, softmax\nFILL = -1e9\n{MINE}"
    for name, text in (PACKAGE | {file: mine}).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    for name in [x for x in sys.modules if x.startswith(("hw", "student_code"))]:
        monkeypatch.delitem(sys.modules, name)
    assert outcome_of(tmp_path / file, None, {"lang": "en"}).verdict == "right"
    assert sys.modules["attention"] is attention


@pytest.mark.parametrize(
    ("ending", "status"),
    [
        ("mend(BLOCKED)", 0),
        ("menders.mend(table=BLOCKED)", 0),
        ("done = mend(BLOCKED)", 2),
        ("show_and_mend(BLOCKED)", 2),
        ("np.logical_and(BLOCKED, 1 - np.eye(40), BLOCKED)", 2),
        ("print(BLOCKED.sum(), causal_attention(BLOCKED, BLOCKED, BLOCKED))", 1),
    ],
)
def test_no_fail_rests_on_a_statement_that_was_skipped(check, tmp_path, ending, status):
    helper = "import numpy as np\ndef mend(table):\n    np.fill_diagonal(table, 0)\nshow_and_mend = mend"
    (tmp_path / "menders.py").write_text(helper)
    found, report = check(f"{SETTINGS}import menders\nfrom menders import mend, show_and_mend\n{ending}")
    assert found == status and (status != 2 or f"line 14 (`{ending}`) did not run" in report)
