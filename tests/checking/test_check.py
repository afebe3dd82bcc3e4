"""`check` on functions and modules."""

import copy
import runpy
from functools import partial

import numpy as np
import pytest

from attention.base.i18n import LANGUAGES
from attention.checking.check import check
from tests import students
from tests.support import DATA, refusal

torch = pytest.importorskip("torch")

from tests import idioms, slipped  # noqa: E402

REFERENCE = runpy.run_path(str(DATA / "student_code.py"))["CASES"]
FURTHER = slipped.FUNCTIONS + slipped.MODULES + slipped.STYLES


def edited(*change):
    return slipped.Case(*change).build()


def words(code, **options):
    return " ".join(str(check(code, **options)).split())


@pytest.mark.parametrize(("code", "stage", "names"), REFERENCE, ids=map(str, range(len(REFERENCE))))
def test_each_reference_case_gets_its_verdict_stage_and_names(code, stage, names):
    report = check(code)
    assert (report.passed, report.stage, report.mistakes) == (stage is None, stage, names)


@pytest.mark.slow
@pytest.mark.parametrize("case", [x for x in FURTHER if x.stage is None], ids=str)
def test_right_code_passes_in_every_idiom(case):
    assert check(case.build(), causal=case.causal).passed


@pytest.mark.slow
def test_wrong_code_gets_no_false_verdict_or_name_and_mostly_its_stage():
    reports = {x: check(x.build(), causal=x.causal) for x in FURTHER if x.stage}
    assert [
        str(x) for x, report in reports.items() if report.passed or report.mistakes != x.names.split()
    ] == []
    assert [str(x) for x, report in reports.items() if report.results and all(report.results.values())] == []
    unlisted = [report.stage == x.stage for x, report in reports.items() if not x.names]
    assert len(unlisted) > 50 and sum(unlisted) >= 0.8 * len(unlisted)


@pytest.mark.parametrize("change", [("self.key(x)", "self.query(x)"), ("q @ k.transpose", "q @ q.transpose")])
def test_a_layer_that_uses_q_as_k_is_told_so(change):
    assert "`query` makes K, which needs a projection of its own." in words(edited("Head(16)", *change))


def test_a_slip_with_no_name_gets_what_is_right_and_what_is_not():
    text = words(edited("homework", "k=1", "k=2"))
    assert "Right so far: scores, scale. Your mask lets row 0 see token 1. Hint:" in text


def test_the_smallest_failing_input_really_fails_as_shown():
    code = edited("homework", "S / np.sqrt(d)", "S")
    trial = check(code).example.trial
    q, k, v = (x[0, 0] for x in (trial.case.q, trial.case.k, trial.case.v))
    assert q.shape == (2, 2) and np.allclose(trial.got, code(q, k, v))
    rows = (students.with_a_loop(q, k) @ v)[1], code(q, k, v)[1]
    assert " | ".join(" ".join(f"{x:.2f}".removesuffix(".00") for x in row) for row in rows) in words(code)


@pytest.mark.parametrize(
    ("code", "phrase"),
    [
        (idioms.homework, "NumPy function of Q, K and V, each (tokens, d); no mask argument"),
        (idioms.pico, "`mask` with 0 for allowed and −∞ for blocked"),
        (idioms.with_bmm, "each (batch, tokens, d); `blocked` with True for blocked"),
        (idioms.Grouped(), "4 heads with d = 6; K and V heads: 2"),
    ],
)
def test_it_says_how_it_called_the_code(code, phrase):
    assert phrase in words(code)


def test_an_exception_is_shown_with_its_own_line_and_the_inputs():
    text = words(edited("homework", "A @ V", "V @ A"))
    assert "line 8 (`out = V @ A`) with ValueError" in text and "shape (5, 7), as (tokens, d)" in text


def test_the_module_is_left_as_it_was():
    module = idioms.Harvard(4, 32).train()
    module(*[torch.randn(2, 3, 32)] * 3)  # it now holds a tensor that is part of a graph
    weights, kept, seed = copy.deepcopy(module.state_dict()), module.attn, torch.get_rng_state()
    assert check(module).passed
    assert module.training and module.attn is kept and torch.equal(seed, torch.get_rng_state())
    assert all(torch.equal(x, weights[name]) for name, x in module.state_dict().items())


@pytest.mark.parametrize("dtype", [torch.bfloat16, torch.float64])
def test_a_module_in_another_precision(dtype):
    assert check(idioms.Nano(idioms.Config()).to(dtype)).passed


@pytest.mark.parametrize("name", ["Head", "ListOfHeads", "Nano", "Raschka", "Harvard", "Stanford"])
def test_a_class_is_built_from_the_names_of_its_parameters(name):
    report = check(getattr(idioms, name))
    assert report.passed and report.name.startswith(f"{name}(")


def test_a_function_of_x_and_weights():
    def layer(x, w_q, w_k, w_v, w_o, n_heads):
        return idioms.many_heads(x @ w_q.T, x @ w_k.T, x @ w_v.T, n_heads) @ w_o.T

    assert words(layer).startswith("layer: right.")
    assert check(lambda X, Wq, Wk, Wv: students.no_mask(X @ Wq, X @ Wk) @ X @ Wv).mistakes == ["no-mask"]


def test_dropout_by_hand_is_told_from_other_randomness():
    rng = np.random.default_rng(0)
    assert check(
        lambda q, k, v: (students.additive(q, k) * (rng.random((len(q),) * 2) > 0.2) / 0.8) @ v
    ).mistakes == ["dropout-on"]
    noisy = check(lambda q, k, v: students.additive(q @ rng.random((q.shape[1],) * 2), k) @ v)
    assert not noisy.passed and noisy.mistakes == []


def test_all_nan_is_named_only_if_a_product_made_it():
    report = check(edited("homework", "S[np.triu_indices(n, k=1)]", "S[:]"))
    assert (report.stage, report.mistakes) == ("mask", []) and "E = np.exp" in str(report)


def test_where_d_is_also_the_root_of_the_width_it_says_so():
    report = check(edited("Raschka(16, 16, 8, 0.0, 4)", "keys.shape[-1] ** 0.5", "self.d_out**0.5"))
    assert report.mistakes == ["wrong-scale"] and "cannot tell" in " ".join(str(report).split())


def test_what_matters_only_elsewhere_is_a_note():
    assert "not counted against you: [empty-row-leaks]" in words(idioms.annotated)
    assert "not counted against you: [no-offset]" in words(idioms.built_in)


def test_a_head_count_that_is_not_kept_is_worked_out():
    module = idioms.Harvard(4, 32)  # it keeps only `h`, which could be anything
    assert "4 heads with d = 8" in words(module)


@pytest.mark.parametrize(
    ("code", "options", "question"),
    [
        (lambda q, k, v, window: v, {}, "What should `window` be?"),
        (lambda x: x, {}, "does not start with Q, K and V"),
        (lambda x, c_attn, c_proj, n_head: x, {}, "does not start with Q, K and V"),
        (lambda query, keys, values: keys @ query, {}, "no usual way of calling"),
        (lambda q, k, v: idioms.built_in(*(x.movedim(0, 2) for x in (q, k, v))).movedim(2, 0), {}, "order"),
        (torch.nn.MultiheadAttention(16, 2, kdim=8, vdim=8), {}, "no usual way of calling"),
        (np.eye(3), {}, "without calling it"),
        (idioms.homework, {"lang": "fr"}, "en, id, zh"),
        (idioms.homework, {"heads": 0}, "at least 1"),
        (idioms.Nano(idioms.Config()), {"heads": 5}, "right number of heads"),
        (idioms.Temperature, {}, "Give an instance"),
        (torch.nn.Sequential(torch.nn.Embedding(9, 24), idioms.Block()), {}, "whole model"),
    ],
)
def test_what_cannot_be_worked_out_is_asked(code, options, question):
    assert question in refusal(check, code, **options)


def test_the_answer_to_a_question_settles_it():
    assert check(partial(lambda q, k, v, block: idioms.online(q, k, v, block), block=3)).passed


def test_a_change_to_the_scores_that_may_be_meant_is_left_untested():
    module = edited("Head(16)", "* k.shape[-1] ** -0.5", "* self.heat.exp()")
    module.heat = torch.nn.Parameter(torch.tensor([0.5]))
    assert check(module).passed and "but the layer uses heat" in words(module)


def test_the_report_is_in_each_language_and_keeps_code_as_text():
    code = edited("homework", "out = A @ V", "out = A @ V if n < 0 else '<img src=x>' + n")
    pages = {check(code, lang=lang)._repr_html_() for lang in LANGUAGES}
    assert len(pages) == 3 and all("&lt;img" in page and "<img" not in page for page in pages)
