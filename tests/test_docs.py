"""The manual's examples work, and its tables are complete."""

import doctest
import re
from importlib.util import find_spec

import pytest

from attention.checking.slips import SLIPS
from attention.course.exercises.catalogue import EXERCISES
from attention.sentence.file import read_sentence
from attention.sentence.settings import CHOICES, own_view
from tests.support import ROOT, need

DOCS = ROOT / "docs"


@pytest.mark.parametrize(
    "page", [x for x in sorted(DOCS.glob("*.md")) if ">>>" in x.read_text("utf-8")], ids=lambda x: x.name
)
def test_the_examples(page):
    failed, tried = doctest.testfile(str(page), module_relative=False, encoding="utf-8")
    assert tried and not failed


def test_the_readmes_notebook_lines_run():
    code, names = re.search(r"```python\n(.*?)```", (ROOT / "README.md").read_text("utf-8"), re.DOTALL)[1], {}
    exec(code, names)
    assert "√d" in str(names["check"](names["my_attention"]))


def test_the_readmes_capture_lines_run():
    need(find_spec("torch"), "PyTorch")
    code, names = (
        re.findall(r"```python\n(.*?)```", (ROOT / "README.md").read_text("utf-8"), re.DOTALL)[1],
        {},
    )
    exec(code, names)
    assert [layer.weights.shape for layer in names["run"].layers] == [(1, 4, 4, 4)]


def test_the_example_sentence_file_opens():
    text = re.search(r"```json\n(.*?)```", (DOCS / "links-and-files.md").read_text("utf-8"), re.DOTALL)[1]
    assert own_view(read_sentence(text.encode())).mask == "causal"


@pytest.mark.parametrize(
    ("page", "names"), [("links-and-files", [*CHOICES, *EXERCISES]), ("checking", SLIPS)]
)
def test_public_names_are_listed(page, names):
    assert [name for name in names if f"`{name}`" not in (DOCS / f"{page}.md").read_text("utf-8")] == []


def test_links_between_pages_lead_somewhere():
    for page in (ROOT / "README.md", *DOCS.glob("*.md")):
        prose = re.sub(r"(?s)```.*?```|`.*?`", "", page.read_text("utf-8"))
        for target in re.findall(r"\]\((?!http)([^)#]+)", prose):
            assert (page.parent / target).exists(), (page.name, target)
