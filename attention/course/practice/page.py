"""Which exercise or tool is open. The state is the link's parameters, and all that was entered on any.

So that a question shows before Python has come, web/hosts/steps.js mirrors how an exercise is opened.
"""

from collections.abc import Mapping
from dataclasses import replace
from types import ModuleType

from attention.base.i18n import Translator
from attention.course import path, unplaced
from attention.course.exercises.catalogue import EXERCISES, VARIANTS
from attention.course.practice import code, debug, solving
from attention.course.practice.work import STEPS, Work
from attention.course.screen import Screen, Visit
from attention.course.state import forget
from attention.render.blocks import Choice, Counter, Shown, plain, row

HANDOUT = ("title", "where", "set", "seed", "key")  # the parameters of a homework's link
PLACE = ("exercise", "variant", "task", *HANDOUT)
LEFT = "left."  # the prefix under which the state keeps the variant at which each exercise was left
TOOLS = {"debug": debug.screen}
HOMEWORK = ("teachers", "assigned")  # pages that the menu does not list


def arrive(visit: Visit, link: Mapping[str, str]) -> None:
    named = {name: link[name] for name in PLACE if name in link}
    if visit.returning:
        _open(visit, named)
    else:
        visit.arrive(named, PLACE)
    _remember_variant(visit)


def step(visit: Visit, name: str, value: str) -> None:
    if name.startswith(debug.PREFIX):
        debug.step(visit, name, value)
    elif name == code.FETCH:
        code.fetch(visit)
    elif name == "exercise":
        _open(visit, path.PATH[value].parameters if value in path.PATH else {name: value})
    elif _chosen(visit) in HOMEWORK:
        _homework(visit).step(visit, name, value)
    elif not name.startswith(STEPS):
        visit.state[name] = value
    elif _chosen(visit) in EXERCISES:
        _work(visit).step(name, value)
    elif name.startswith("answer."):
        unplaced.keep(visit, value)
    _remember_variant(visit)


def _open(visit: Visit, place: Mapping[str, str]) -> None:
    """An exercise opens at the variant at which it was left. A new one keeps the number that is on screen."""
    state = visit.state
    forget(state, "exercise", "task", *HANDOUT)
    if variant := state.get(LEFT + place.get("exercise", "")):
        state["variant"] = variant
    state.update(place)


def _remember_variant(visit: Visit) -> None:
    """Note the open variant, unless it is variant 0 and untouched."""
    if _chosen(visit) not in EXERCISES:
        return
    work = _work(visit)
    if work.variant or work.is_begun:
        visit.state[LEFT + work.name] = str(work.variant)
    else:
        forget(visit.state, LEFT + work.name)


def screen(visit: Visit) -> Screen:
    t, name = visit.t, _chosen(visit)
    if name in HOMEWORK:
        return _homework(visit).screen(visit)
    stop = f"code.{code.chosen(visit)}" if name == "code" else name
    menu = Choice("exercise", t("practice.exercise"), _titles(t), stop, "menu", labelled=False)
    if name == "code":
        lab, above = code.screen(visit), row(path.above(stop, t), row(menu, name="picker"), name="top")
        return replace(
            lab, blocks=[above, *lab.blocks, path.onward(stop, t)], place=path.PATH[stop].parameters
        )
    if name in TOOLS:
        tool = TOOLS[name](visit)
        top: list[Shown] = [
            row(row(menu, name="picker"), name="top"),
            plain(t(f"practice.{name}"), "heading"),
        ]
        return replace(tool, blocks=[*top, *tool.blocks], place={"exercise": name, **tool.place})
    work = _work(visit)
    variant = Counter("variant", t("practice.variant"), work.variant, VARIANTS[0], VARIANTS[-1])
    above = row(path.above(name, t), row(menu, variant, name="picker"), name="top")
    blocks: list[Shown] = [above, *solving.blocks(work), path.onward(name, t), path.for_teachers(t)]
    return Screen(blocks, {"exercise": name}, {"variant": str(work.variant)})


def _chosen(visit: Visit) -> str:
    return visit.read("exercise", [*EXERCISES, "code", *TOOLS, *HOMEWORK], next(iter(EXERCISES)))


def _homework(visit: Visit) -> ModuleType:
    """Imported late, so that a student's browser never downloads what marks a class."""
    if _chosen(visit) == "teachers":
        from attention.homework import teachers_page

        return teachers_page
    from attention.homework import students_page

    return students_page


def _work(visit: Visit) -> Work:
    return Work(visit, _chosen(visit), visit.read("variant", VARIANTS, 0))


def _titles(t: Translator) -> dict[str, str]:
    exercises = {name: stop.name(t) for name, stop in path.PATH.items() if stop.page == "practice"}
    return exercises | {name: t(f"practice.{name}") for name in TOOLS}
