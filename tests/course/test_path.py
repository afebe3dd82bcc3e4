"""The order of the course, and the ways along it."""

from urllib.parse import urlencode

import pytest

from attention.base.i18n import LANGUAGES
from attention.course import path
from attention.course.exercises.catalogue import EXERCISES
from attention.course.lessons import COURSE
from tests.support import EN
from tests.visitor import Visitor

LESSONS = (
    "start why-scale why-mask learning why-minus-infinity generation heads order padding variants cross "
    "block cost modern"
)


def test_each_lesson_has_its_experiments_and_then_its_exercises():
    stops = list(path.PATH.values())
    assert list(dict.fromkeys(stop.lesson for stop in stops)) == LESSONS.split()
    assert [stop.id for stop in stops[3:6]] == ["start.4", "projection", "why-scale.1"]
    assert {*map(str, COURSE), *EXERCISES} <= path.PATH.keys()


def test_next_and_previous_join_the_course_page_every_stop_and_the_end():
    places = [
        ("learn", {}),
        *((x.page, x.parameters) for x in path.PATH.values()),
        ("learn", {"lesson": "end"}),
    ]
    for index, stop in enumerate(path.PATH):
        links = path.onward(stop, EN).blocks
        assert [(link.page, link.parameters) for link in links] == [places[index], places[index + 2]]


def test_going_on_finishes_an_experiment_but_not_an_exercise():
    assert [path.onward(stop, EN).blocks[1].finishes for stop in ("start.4", "projection")] == ["start.4", ""]


def test_an_open_answer_finishes_an_experiment_except_on_a_projector():
    assert [x["name"] for x in Visitor("learn", "lesson=order&part=2")["answer"]["blocks"][1:]] == ["order.2"]
    assert not Visitor("learn", "lesson=order&part=2&present=1").blocks("Done")


@pytest.mark.parametrize("lang", LANGUAGES)
def test_a_bare_link_is_the_course_page_with_every_stop(lang):
    visitor = Visitor("learn", "lesson=order", lang).do("link", "")
    assert [link["stop"] for link in visitor.blocks("Link") if link["stop"]] == list(path.PATH)
    assert visitor.reply["place"] == {}


def test_a_lessons_minutes_count_its_exercises():
    assert Visitor("learn").words("min").split(" min")[0].endswith(f"about {4 * 4 + 6}")


@pytest.mark.parametrize("lang", LANGUAGES)
def test_the_end_has_a_line_for_each_lesson_and_ways_on(lang):
    visitor = Visitor("learn", urlencode({"lesson": "end"}), lang)
    assert sum(text["html"].count("<li>") for text in visitor.blocks("Text")) == len(LESSONS.split())
    assert {link["page"] for link in visitor.blocks("Link")} == {"learn", "explore", "practice", "models"}
