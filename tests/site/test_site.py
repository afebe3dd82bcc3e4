"""Building the site, and the experiments that a lecture carries. Nothing here needs the network."""

import base64
import gzip
import hashlib
import json
import re

import pytest

from attention.base.i18n import LANGUAGES
from attention.cli import main
from attention.course import precomputed
from attention.lectures.lecture import SHIPPED, lecture_page, shipped
from attention.lectures.slides import read_slides
from attention.lectures.views import BoardView, Experiment
from attention.render.scripts import plotly_file
from attention.site import build as site
from attention.site import fetching, screens
from tests.support import ROOT, refusal
from tests.visitor import Visitor


@pytest.fixture
def no_node(monkeypatch, tmp_path):
    """With only one lesson and no shipped lecture, which is much quicker."""
    monkeypatch.setenv("PATH", "")
    monkeypatch.setattr(fetching, "cache", lambda: tmp_path / "cache")
    monkeypatch.setattr(site, "SHIPPED", ())
    monkeypatch.setattr(screens, "COURSE", screens.COURSE[1:2])


@pytest.fixture
def course(tmp_path):
    (tmp_path / "course").mkdir()
    return tmp_path / "course"


def unpooled(value, pool):
    def filled(part):
        return unpooled(pool[part[""]], pool) if "" in part else part

    return json.loads(json.dumps(value), object_hook=filled)


def data_of(html):
    return json.loads(re.search(r'id="data">(.*?)</script>', html)[1])


def test_without_npm_it_builds_a_teachers_carried_part_and_says_what_is_missing(
    no_node, course, tmp_path, capsys
):
    (course / "Ours.JSON").write_bytes((ROOT / "sentences" / "kucing.json").read_bytes())
    link = "[Homework](http://localhost:8501/practice?exercise=window)"
    (course / "week.md").write_text(
        f"# Week\n\n<!-- secret -->\n\n[v](?example=Ours)\n\n---\n\nDo the {link}."
    )
    (course / "README.md").write_text("Not a lecture")
    assert main(["site", str(tmp_path / "site"), "--from", str(course)]) == 0
    assert "npm was not found. Install Node.js" in capsys.readouterr().err
    data = data_of((tmp_path / "site" / "index.html").read_text("utf-8"))
    explore = data["pages"]["explore"]
    assert (data["runtime"], next(iter(explore["files"])), explore["first"]["zh"]) == (None, "Ours", "Ours")
    assert data["routes"] == ["explore", "learn", "practice"]
    assert (tmp_path / "site" / data["plotly"]).read_bytes().endswith(plotly_file().read_bytes())
    assert data["lectures"]["id"] == [{"title": "Week", "href": "lectures/week.html"}]
    [lecture] = [x.read_text("utf-8") for x in (tmp_path / "site" / "lectures").iterdir()]
    assert 'href="../practice/index.html?exercise=window"' in lecture and "secret" not in lecture


def test_a_site_that_must_be_whole_fails_without_npm(no_node, tmp_path):
    assert main(["site", str(tmp_path / "site"), "--whole"]) == 2 and not (tmp_path / "site").exists()


@pytest.mark.parametrize(("name", "text"), [("a.json", "{"), ("a.md", "# A\n\n[v](?row=99)")])
def test_a_teachers_broken_file_is_named(no_node, course, tmp_path, capsys, name, text):
    (course / name).write_text(text)
    assert main(["site", str(tmp_path / "site"), "--from", str(course)]) == 2
    assert str(course / name) in capsys.readouterr().err and not (tmp_path / "site").exists()


def test_a_download_is_used_only_if_it_is_the_pinned_file_and_then_from_the_cache(no_node, monkeypatch):
    pin, sent = fetching.Pin("npm", "x", "1", hashlib.sha256(b"right").hexdigest()), [b"right", b"wrong"]
    monkeypatch.setattr(fetching, "_download", lambda pin: sent.pop())
    assert "not the pinned file" in refusal(fetching.fetch, [pin], list) and not pin.file.exists()
    for _ in range(2):
        fetching.fetch([pin], list)
    assert pin.file.read_bytes() == b"right"


def test_a_slides_experiment_carries_the_lessons_answer_for_every_choice():
    replies = precomputed.experiment({"lesson": "start", "part": "3"}, "id")["replies"]
    found = unpooled(replies["answers"], replies["pool"])
    assert len({json.dumps(x["when"]) for x in found}) == 9  # three matrices for each of three words
    for one in found:
        lesson = Visitor("learn", {"lesson": "start", "part": "3", "present": "1", **one["when"]}, "id")
        plots = [x for x in precomputed.within(one["blocks"]) if x["kind"] == "Plots"]
        assert plots == lesson.blocks("Plots")


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("[v](/learn?lesson=padding)", Experiment),
        ("http://localhost:8501/learn?lesson=padding&present=1", Experiment),
        ("[v](/learn?lesson=padding)\n\n[v](?example=kucing)", BoardView),
        ("- [v](/learn?lesson=padding)", type(None)),
        ("See [v](/learn?lesson=padding).", type(None)),
    ],
)
def test_a_lesson_on_a_line_of_its_own_is_a_view_unless_the_slide_has_a_board(tmp_path, text, kind):
    (tmp_path / "a.md").write_text(f"# A\n\n{text}")
    [slide] = read_slides(tmp_path / "a.md", "en")
    assert type(slide.shown) is kind


@pytest.mark.parametrize("link", ["lesson=none", "lesson=padding&part=9", "lesson=padding&sied=left"])
def test_an_experiment_that_is_not_there_is_refused_with_its_line(tmp_path, link):
    (tmp_path / "a.md").write_text(f"# A\n\n[v](/learn?{link})")
    assert refusal(lecture_page, tmp_path / "a.md").startswith("Line 3: ")


@pytest.mark.slow
@pytest.mark.parametrize("lang", LANGUAGES)
@pytest.mark.parametrize("name", SHIPPED)
def test_no_shipped_slide_links_to_localhost_and_each_lecture_has_a_live_experiment(name, lang):
    page = lecture_page(shipped(name, lang))
    assert "localhost" not in shipped(name, lang).read_text("utf-8") and 'href="/' not in page
    assert json.loads(gzip.decompress(base64.b64decode(data_of(page)["packed"])))["experiments"]
