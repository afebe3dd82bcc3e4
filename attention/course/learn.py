"""Learn: the course page, or one experiment of one lesson, on a page or on a projector.

The state is the link's parameters: `lesson`, `part`, `present`, and each control under its own name.
The site's lessons need no Python, so web/hosts/steps.js mirrors `arrive` and `step`.
"""

from collections.abc import Mapping
from urllib.parse import parse_qsl, urlencode

from attention.course import path
from attention.course.lessons import COURSE, LESSONS, Place
from attention.course.lessons.lesson import Lesson
from attention.course.overview import course_page, end_page
from attention.course.screen import Screen, Visit
from attention.course.state import forget
from attention.render.blocks import Button, Deck, Group, Shown, Slide, plain, slides
from attention.sentence.settings import SWITCH, choose

PLACE = ("lesson", "part", "present")
FOLDS = ("answer", "gradient", "predict")
LEFT = "left."  # the prefix under which the state keeps the controls of other experiments


def arrive(visit: Visit, link: Mapping[str, str]) -> None:
    """Open the link's experiment. The one that is left keeps its controls, for when the visitor returns."""
    state, place = visit.state, here(visit)
    shown = {name: state.pop(name) for name in list(state) if not name.startswith(LEFT)}
    if place:
        state.pop(key := LEFT + urlencode(place.link), None)
        if controls := {name: value for name, value in shown.items() if value and name not in PLACE}:
            state[key] = urlencode(controls)
    state |= _as_left(link, visit) if visit.returning else link


def step(visit: Visit, name: str, value: str) -> None:
    if name == "present":  # what was opened in a rehearsal must be shut in class
        forget(visit.state, *FOLDS)
    if name != "experiment":
        visit.state[name] = value
    elif (place := COURSE[choose(name, value, range(len(COURSE)))]) != here(visit):
        arrive(visit, _as_left(place.link, visit) | {"present": visit.state.get("present", "")})
        forget(visit.state, *FOLDS)


def here(visit: Visit) -> Place | None:
    """The experiment that the state names, or None for the course page and the end.

    With only a part or Present, it is in the first lesson.
    """
    first = "start" if any(visit.state.get(name) for name in ("part", "present")) else ""
    name = visit.read("lesson", [*LESSONS, path.END], first)
    return Place(name, visit.read("part", range(1, len(LESSONS[name]) + 1), 1)) if name in LESSONS else None


def screen(visit: Visit) -> Screen:
    t, place = visit.t, here(visit)
    if not place:
        if not visit.read("lesson", [path.END], ""):
            return Screen(course_page(t), {})
        has_models = visit.models.on_server or bool(visit.models.names())
        return Screen(end_page(t, has_models), {"lesson": path.END})
    present = visit.read("present", SWITCH, False)
    lesson = Lesson(place.lesson, visit, present, path.done(str(place)), "" if present else str(place))
    experiment = _experiment(place, lesson)
    if lesson.present:
        every_slide = [Slide(plain(x.question(t), "heading").html, True, [t("learn.keys")]) for x in COURSE]
        deck = Deck("experiment", slides(every_slide, t, can_leave=True), COURSE.index(place), [experiment])
        return Screen([deck], place.link | {"present": "1"}, lesson.changed)
    blocks: list[Shown] = [
        path.above(str(place), t, Button("present", t("present.start"))),
        plain(place.question(t), "heading"),
        experiment,
        path.onward(str(place), t),
    ]
    return Screen(blocks, place.link, lesson.changed)


def projected(visit: Visit) -> list[Shown]:
    """Just the experiment that the state names, as it stands on a slide under `Place.question`."""
    visit.read("lesson", list(LESSONS), "")  # this reports a link to the path's end, which is no experiment
    place = here(visit) or COURSE[0]
    return [_experiment(place, Lesson(place.lesson, visit, present=True))]


def _experiment(place: Place, lesson: Lesson) -> Group:
    return Group(LESSONS[place.lesson][place.part - 1](lesson), name=f"experiment {place}")


def _as_left(link: Mapping[str, str], visit: Visit) -> dict[str, str]:
    return {**link, **dict(parse_qsl(visit.state.get(LEFT + urlencode(link), "")))}
