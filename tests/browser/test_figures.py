"""Figures for a teacher's own slides, and colours that show a pattern."""

import shutil
import subprocess
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest
from playwright.sync_api import expect

from attention.sentence.examples import examples
from attention.sentence.sentence import Sentence
from attention.sentence.settings import View
from attention.sentence.typed import Typed
from tests.browser.screen import download, press, segment, share, written
from tests.plain import plain_trace
from tests.support import need

TOKENS = ("<s>", r"\input{x}", "50%_&#", "$^~", "[a]--b", "猫")
AWKWARD = replace(examples()["kucing"], tokens=TOKENS)
DOCUMENT = r"""\documentclass{article}\usepackage{CJKutf8}
\begin{document}\begin{CJK}{UTF8}{gbsn}
%s
\end{CJK}\end{document}"""


def texts_of(data):
    root = ElementTree.fromstring(data)
    assert {x.tag.partition("}")[2] for x in root.iter()} <= {"svg", "path", "rect", "text"}  # no bitmap
    return [x.text for x in root.iter() if x.text]


def test_bare_figures_are_all_vector_and_hold_only_tokens_and_numbers(saved):
    page = saved(AWKWARD, View("causal", row=1))
    share(page, "Picture")
    weights = plain_trace(AWKWARD, "causal")["weights"]
    assert texts_of(download(page, "Bare heatmap")) == [
        *written(weights[np.tril_indices(6)]),
        *TOKENS,
        *TOKENS,
    ]
    arcs = texts_of(download(page, "Bare arcs"))
    assert (arcs[:6], sorted(arcs[6:])) == (list(TOKENS), sorted(f"{x:.0%}" for x in weights[1, :2]))


@pytest.mark.slow
@pytest.mark.parametrize("compare", ["off", "mask"])
def test_latex_compiles_at_every_stage_with_tokens_as_text(saved, tmp_path, compare):
    need(shutil.which("pdflatex"), "pdflatex, with the CJK package")
    page = saved(
        AWKWARD, View("causal", row=4, compare=compare), permissions=["clipboard-read", "clipboard-write"]
    )
    copied = []
    for stage in ("Scores", "Scale", "Mask", "Weights", "Output"):
        segment(page, "stage", stage)
        share(page, "Picture")
        for count, what in enumerate(("the table", "the row's arithmetic"), 1):
            press(page, f"Copy as LaTeX: {what}")
            expect(page.get_by_role("button", name="Copied")).to_have_count(count)
            copied.append(page.evaluate("navigator.clipboard.readText()"))
    last_row = " & ".join(written(plain_trace(AWKWARD, "causal")["weights"][5]))
    assert f"猫 & {last_row}" in copied[6] and r"\textbackslash{}input\{x\}" in copied[6]
    (tmp_path / "all.tex").write_text(DOCUMENT % "\n\n".join(copied), "utf-8")
    ran = subprocess.run(
        ["pdflatex", "-halt-on-error", "all.tex"], cwd=tmp_path, capture_output=True, input=b""
    )
    assert ran.returncode == 0, ran.stdout.decode(errors="replace")[-800:]


def resting():
    """Twelve tokens that each give token 0 nine tenths of their weight."""
    k = np.zeros((12, 1))
    k[0] = np.log(99)
    return Sentence(tuple("abcdefghijkl"), np.ones((12, 1)), k, k)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("sentence", "view", "is_logarithmic"),
    [
        (Typed(" ".join(f"w{i}" for i in range(200)), "untrained").sentence(), View(), True),
        (resting(), View(), True),
        (resting(), View(compare="mask"), False),
        (examples()["kucing"], View(), False),
    ],
    ids=["long", "resting", "compared", "small"],
)
def test_a_table_that_would_look_blank_gets_a_scale_that_the_legend_names(
    saved, sentence, view, is_logarithmic
):
    legend = saved(sentence, view).locator(".ae-legend").first
    assert ("logarithmic" in legend.inner_text()) == is_logarithmic
