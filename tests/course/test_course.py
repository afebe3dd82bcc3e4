"""The Learn page with no browser: its order, its address, and each experiment at its controls' ends."""

import json
import re
from fractions import Fraction
from html import unescape
from urllib.parse import urlencode

import numpy as np
import pytest

from attention.base.i18n import LANGUAGES
from attention.course.answer import answer
from attention.course.learn import projected
from attention.course.lessons import COURSE, Place, order, start
from attention.course.lessons.tiny import training
from attention.course.screen import Visit
from attention.render.blocks import described
from attention.render.drawings import Plane
from attention.sentence.file import unpack
from attention.sentence.settings import View, read_view
from tests.support import EN, decoded
from tests.visitor import Visitor, within

CONSTRUCTED = [place for place in COURSE if place.lesson in ("start", "heads", "order", "cross")]


class Tab(Visitor):
    def __init__(self, lang="en", **link):
        super().__init__("learn", link, lang)

    def follow(self, name):
        return self.do("follow", urlencode(self[name]["parameters"]))

    @property
    def address(self):
        return self.reply["place"] | self.reply["details"]

    @property
    def experiment(self):
        return next(x for x in self.blocks("Group") if x["name"].startswith("experiment"))

    @property
    def answer(self):
        return unescape(re.sub(r"<.*?>", "", self["answer"]["blocks"][0]["html"]))


def settings(tab):
    """The page as it opens, then at both ends of each slider, at each choice, and after each button."""
    yield tab
    for control in list(within([tab.experiment])):
        if "options" in control:
            values = [value for value, _ in control["options"]]
            for value in (values[0], values[-1]) if control.get("style", "slider") == "slider" else values:
                yield tab.do(control["name"], value)
        elif control["kind"] == "Switch":
            yield tab.do(control["name"], 1 - int(control["value"]))
        elif control["kind"] == "Button":
            yield tab.do(control["name"], control["up_to"])


def test_every_experiment_asks_a_question_of_its_own():
    assert len({Tab(**place.link).words("<h2") for place in COURSE}) == len(COURSE)


def test_previous_leads_to_the_last_experiment_of_the_lesson_before():
    assert Tab(lesson="block").follow("previous").address == {"lesson": "cross", "part": "2"}


@pytest.mark.parametrize(("link", "place"), [({"part": 3}, "start.3"), ({"present": 1}, "start.1")])
def test_a_link_with_no_lesson_but_a_part_or_present_means_the_first(link, place):
    assert Tab(**link).experiment["name"] == f"experiment {place}"


def test_present_is_in_the_link_until_it_is_left():
    tab = Tab(lesson="order", present=1)
    tab.do("experiment", tab.blocks("Deck")[0]["current"] + 1)
    assert tab.address == {"lesson": "order", "part": "2", "present": "1"}
    assert tab.do("present", 0).address == {"lesson": "order", "part": "2"}


def test_a_lecture_gets_the_experiment_that_present_shows():
    link = {"lesson": "heads", "part": "3", "code": "join"}
    sent = json.dumps(described(projected(Visit(EN, link))))
    assert json.loads(sent) == [Tab(**link, present=1).experiment]


def test_only_a_changed_control_is_in_the_address():
    tab = Tab(lesson="heads").do("matrix", "V").do("owner", 1).do("owner", 0)
    assert tab.address == {"lesson": "heads", "matrix": "V"}


def test_a_control_waits_for_the_way_back_but_yields_to_a_link():
    tab = Tab(lesson="order", part=2).do("offset", 7)
    assert tab.follow("next").address == {"lesson": "order", "part": "3"}
    assert tab.follow("previous").address == {"lesson": "order", "part": "2", "offset": "7"}
    assert tab.do("link", "lesson=order&part=2").address == {"lesson": "order", "part": "2"}


@pytest.mark.parametrize("bad", [{"lesson": "nothing"}, {"part": "5"}, {"query": "0.1,0"}, {"present": "2"}])
def test_a_bad_value_is_named_once_and_gives_the_default(bad):
    tab = Tab(**{"lesson": "start"} | bad)
    [(name, value)], [notice] = bad.items(), tab.reply["notices"]
    assert name in notice and value in notice and tab.reply["details"] == {}
    assert tab.do("query", "1,1").reply["notices"] == []


def test_training_reports_its_progress_and_no_link_adds_a_seed(monkeypatch):
    monkeypatch.setattr(training, "_kept", {})
    link, reports = f"lesson=why-mask&part=2&seed={training.SEEDS}", []
    answer(
        {"page": "learn", "lang": "en", "state": {}, "steps": [["link", link]]}, lambda *x: reports.append(x)
    )
    assert reports[-1] == ("Training two tiny models…", 1) and reports == sorted(reports)
    assert list(training._kept) == [("en", 0)]


@pytest.mark.parametrize(("d", "slows"), [(1, False), (4, False), (8, False), (16, True), (512, True)])
def test_why_scale_says_that_learning_slows_only_where_it_does(d, slows):
    text = Tab(lesson="why-scale", d=d).answer
    assert ("learning slows" in text) == slows
    assert text.count("d = 512") <= 1  # so that the widest is never compared with itself


def test_the_printed_terms_of_the_lookup_add_up_to_the_printed_output():
    for query in start.QUERIES:
        sums = re.search(r"values: (.*) ≈ (.*?\])", Tab(lesson="start", query=query).answer)
        terms, output = ([Fraction(x) for x in re.findall(r"[\d.]+", side)] for side in sums.groups())
        weights, *values = np.reshape(terms, (4, 3)).T
        assert all(abs(weights @ v - x) < Fraction("0.005") for v, x in zip(values, output, strict=True)), (
            query
        )


def test_the_answer_on_the_query_says_which_numbers_go_in():
    assert Tab(lesson="start", part=3).answer.startswith("Only the row of “sleep” in X, and WQ")


def test_the_change_in_the_answer_is_the_largest_between_the_two_printed_tables():
    for offset in order.OFFSETS[1:]:
        tab = Tab(lesson="order", part=2, offset=offset)
        _, *tables = tab.blocks("Plots")[0]["panels"]
        first, slid = (np.char.replace(x["texts"], "−", "-").astype(float) for x in tables)
        assert f"as much as {np.abs(slid - first).max():.2f}." in tab.answer


def test_the_leak_follows_the_slider():
    plots = Tab(lesson="why-minus-infinity").do("fill", "-inf").blocks("Plots")
    assert plots[0]["panels"][0]["title"] == "With −∞, row 0 leaks 0%"


def test_generation_grows_by_a_row_and_a_cache_entry():
    for step in (1, 2):
        [plots] = Tab(lesson="generation", part=2, step=step).blocks("Plots")
        assert len(plots["panels"][0]["rows"]) == step + 1
        assert f"KV cache entries: {step + 1}" in plots["side"]


@pytest.mark.slow
@pytest.mark.parametrize("lang", LANGUAGES)
@pytest.mark.parametrize("place", COURSE, ids=str)
def test_every_setting_has_an_answer_with_numbers_and_a_link_that_gives_it_again(place, lang):
    for tab in settings(Tab(lang, **place.link)):
        assert re.search(r"\d", tab.answer) and not re.search(r"[{}]|\*\*|\bnan\b|np\.|\de-\d", tab.answer)
        assert not re.search(r"W_[QKVO]|\]\([qkv]\)", json.dumps(tab.experiment))  # all is typeset
        assert not tab.reply["notices"]
        assert Tab(lang, **tab.address).experiment == tab.experiment


@pytest.mark.parametrize("place", [x for x in CONSTRUCTED if x != Place("heads", 2)], ids=str)
def test_every_head_opens_in_explore_with_the_numbers_on_screen(monkeypatch, place):
    planes, draw = [], Plane.panel
    monkeypatch.setattr(Plane, "panel", lambda plane: planes.append(plane) or draw(plane))
    for tab in settings(Tab(**place.link)):
        panels = [panel for plots in tab.blocks("Plots") for panel in plots["panels"]]
        drawn = [decoded(panel["values"]) for panel in panels if "values" in panel]
        drawn += [plane.weights[None] for plane in planes if plane.weights is not None]
        links = [link["parameters"] for link in tab.blocks("Link") if link["page"] == "explore"]
        assert links
        for link in links:
            sentence = unpack(link["data"])
            trace = read_view(link, View())[0].run(sentence)
            opened = (trace.weights, trace.scores, sentence.q, sentence.k, sentence.v)
            assert any(a.shape == b.shape and np.allclose(a, b) for a in opened for b in drawn)
        planes.clear()
