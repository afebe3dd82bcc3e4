"""The one path through the course: each lesson's experiments, then its exercises.

Learn and Practice both follow it. Only the browser knows which stops are done: see web/blocks/path.js.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Literal

from attention.base.i18n import Translator
from attention.course.exercises.catalogue import EXERCISES, exercise
from attention.course.lessons import COURSE, LESSONS, Place
from attention.render.blocks import Done, Group, Link, Shown, row

END = "end"  # stands in a link in place of a lesson's name, for the page that ends the course
TASKS = {  # each coding task, and the lesson that it follows
    "softmax": "why-scale",
    "causal": "why-minus-infinity",
    "backward": "learning",
    "cache": "generation",
    "heads": "heads",
    "rope": "order",
    "padding": "padding",
}


@dataclass(frozen=True, eq=False)
class Stop:
    id: str  # browsers store it with the progress, so it must never change
    lesson: str
    page: Literal["learn", "practice"]
    parameters: Mapping[str, str]
    name: Callable[[Translator], str]


def _experiment(place: Place) -> Stop:
    return Stop(str(place), place.lesson, "learn", place.link, place.name)


def _exercise(id: str, lesson: str, **parameters: str) -> Stop:
    return Stop(id, lesson, "practice", parameters, lambda t: t(f"exercise.{id}.title"))


_STOPS = [
    *map(_experiment, COURSE),
    *(_exercise(name, exercise(name).lesson, exercise=name) for name in EXERCISES),
    *(_exercise(f"code.{task}", lesson, exercise="code", task=task) for task, lesson in TASKS.items()),
]
PATH = {stop.id: stop for lesson in LESSONS for stop in _STOPS if stop.lesson == lesson}


def done(id: str) -> Done:
    """The block that ticks a stop off. Show it once the visitor has finished that stop."""
    return Done(PATH[id].id)


def stops(lesson: str, t: Translator, current: str = "") -> Group:
    """A lesson's experiments and exercises, with a tick on those that are done."""
    links = [
        Link(x.name(t), x.page, x.parameters, "here" if x.id == current else "chip", x.page, x.id)
        for x in PATH.values()
        if x.lesson == lesson
    ]
    return row(*links, name="stops")


def above(id: str, t: Translator, *more: Shown) -> Group:
    """The line above a stop, which shows where it is in the course."""
    lesson = PATH[id].lesson
    title = Link(Place(lesson).title(t), "learn", Place(lesson).link, name="lesson")
    return row(
        Link(t("path.course"), "learn", {}, name="course"), title, stops(lesson, t, id), *more, name="course"
    )


def onward(id: str, t: Translator) -> Group:
    """The links Previous and Next. Next ticks off an experiment, but an exercise needs a right answer."""
    here, order = PATH[id], list(PATH.values())
    index = order.index(here)

    def to(stop: Stop) -> tuple[str, str, Mapping[str, str]]:
        name = stop.name(t) if stop.page == "learn" else t("path.exercise", name=stop.name(t))
        same = stop.lesson == here.lesson or stop.page == "practice"
        return name if same else Place(stop.lesson).title(t), stop.page, stop.parameters

    name, page, parameters = to(order[index - 1]) if index else (t("path.course"), "learn", {})
    back = Link(t("path.previous", name=name), page, parameters, "button", "previous")
    name, page, parameters = (
        to(order[index + 1]) if order[index + 1 :] else (t("path.end"), "learn", {"lesson": END})
    )
    finishes = id if here.page == "learn" else ""
    forth = Link(t("path.next", name=name), page, parameters, "primary", "next", finishes=finishes)
    return row(back, forth, name="onward")


def for_teachers(t: Translator) -> Link:
    return Link(t("practice.teachers"), "practice", {"exercise": "teachers"}, name="teachers")
