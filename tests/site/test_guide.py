"""The teacher's guide fits the lectures, and its homework commands work as they are written."""

import re
import shlex
import shutil

import pytest

from attention.base.i18n import LANGUAGES
from attention.cli import main
from attention.lectures.lecture import SHIPPED, shipped
from attention.lectures.slides import read_slides
from tests.support import ROOT

GUIDE = (ROOT / "docs" / "teaching.md").read_text("utf-8")


@pytest.mark.parametrize("name", SHIPPED)
def test_a_class_goes_through_every_slide_in_fifty_minutes(name):
    section = GUIDE.partition(f"`lectures/en/{name}.html`")[2].partition("\n#")[0]
    steps = [tuple(map(int, step)) for step in re.findall(r"\| (\d+) \| (\d+)–(\d+) \|", section)]
    assert sum(minutes for minutes, _, _ in steps) == 50
    for lang in LANGUAGES:
        slides = [number for number, _ in enumerate(read_slides(shipped(name, lang), lang), 1)]
        assert [number for _, first, last in steps for number in range(first, last + 1)] == slides


def test_the_homework_is_set_and_marked(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    setting, marking = map(shlex.split, re.findall(r"attention-explorer ((?:homework|mark) .*)", GUIDE))
    (tmp_path / "roster.csv").write_text("ID,Name\n1,Ani\n")
    assert main(setting) == 0
    shutil.copy("week-1/key.csv", "responses.csv")
    assert main(marking) == 0
    assert [file for file in re.findall(r"`(week-1/[\w.]+)`", GUIDE) if not (tmp_path / file).exists()] == []
    assert "1,Ani,8,8" in (tmp_path / "week-1" / "marks.csv").read_text("utf-8")
