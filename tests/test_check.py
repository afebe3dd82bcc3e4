"""`attention-explorer check FILE.py`."""

import pytest

from attention.cli import main
from attention.text import render
from tests import students
from tests.support import EN

pytestmark = pytest.mark.usefixtures("own_path")


@pytest.fixture
def own_path(monkeypatch):
    monkeypatch.syspath_prepend("")  # so that what `check` adds to sys.path is undone


@pytest.fixture
def check(tmp_path, capsys):
    def run(source, *flags):
        (tmp_path / "mine.py").write_text(source, "utf-8")
        status = main(["check", str(tmp_path / "mine.py"), *flags])
        return status, "".join(capsys.readouterr())

    return run


@pytest.mark.parametrize("function", students.RIGHT, ids=lambda function: function.__name__)
def test_right_solutions_pass(check, function):
    status, report = check(students.as_file(function))
    assert status == 0 and "5 of 5" in report


@pytest.mark.parametrize("function", students.WRONG, ids=lambda function: function.__name__)
def test_no_slip_passes(check, function):
    status, report = check(students.as_file(function))
    assert status == 1 and f"[{students.slip_id(function)}]" in report


def test_the_output_may_come_with_the_weights(check):
    source = students.as_file(students.additive).replace("(Q, K) @ V", "(Q, K), additive(Q, K) @ V")
    assert check(source)[0] == 0


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("x = 1", "no function named causal_attention"),
        ("def causal_attention(Q, K, V)\n  pass", "line 1"),
        ("import no_such_module", "ModuleNotFoundError"),
        ("raise SystemExit(0)", "SystemExit"),
        ("def causal_attention(Q, K, V):\n  return Q.softmax()", "line 2 (`return Q.softmax()`)"),
        ("def causal_attention(Q, K, V):\n  pass", "returned None"),
        ("def causal_attention(Q, K):\n  pass", "TypeError"),
        ("def causal_attention(Q, K, V):\n  return V[0]", "returned shape"),
    ],
)
def test_a_broken_file_is_explained_briefly(check, source, cause):
    status, report = check(source)
    assert status != 0 and cause in report
    assert "Traceback" not in report and len(report.splitlines()) < 14


def test_a_missing_file(tmp_path, capsys):
    assert main(["check", str(tmp_path / "absent.py")]) == 2
    assert "absent.py" in capsys.readouterr().err


def test_the_starter_runs_and_does_not_pass_yet(check):
    status, report = check(render("starter.py.jinja", t=EN))
    assert status == 1 and "0 of 5" in report and "stopped" not in report


def test_the_report_is_translated(check):
    assert "掩码" in check(students.as_file(students.no_mask), "--lang", "zh")[1]
