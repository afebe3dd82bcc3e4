"""The two ends of the path: the course page, and what was learned."""

from attention.base.i18n import Translator
from attention.course.lessons import COURSE, LESSONS, Place
from attention.course.path import PATH, for_teachers, stops
from attention.render.blocks import (
    Asking,
    Backup,
    Group,
    Link,
    Missed,
    Shown,
    Tally,
    columns,
    plain,
    prose,
    row,
)
from attention.render.typeset import paragraphs

MINUTES = {"learn": 4, "practice": 6}  # an estimate for one experiment, and for one exercise
BACKUP_WORDS = ("save", "open", "opened", "kept", "not_progress", "newer")


def course_page(t: Translator) -> list[Shown]:
    return [
        plain(t("path.heading"), "heading"),
        prose(t("path.about", lessons=len(LESSONS))),
        _tally(t),
        Group([_card(lesson, t) for lesson in LESSONS], "columns", "lessons"),
        Asking(t("predict.asking")),
        plain(t("path.ticks"), "note"),
        Backup({key: t(f"backup.{key}", ticks="{ticks}", tasks="{tasks}") for key in BACKUP_WORDS}),
        for_teachers(t),
    ]


def _card(lesson: str, t: Translator) -> Group:
    place = Place(lesson)
    minutes = sum(MINUTES[stop.page] for stop in PATH.values() if stop.lesson == lesson)
    title = Link(place.title(t), "learn", place.link, name="lesson")
    top = row(title, plain(t("path.minutes", count=minutes), "note"), name="title")
    return Group([top, plain(place.question(t)), stops(lesson, t)], "box")


def _tally(t: Translator) -> Tally:
    words = {key: t(f"path.{key}") for key in ("start", "resume", "review", "clear", "restore")}
    words["count"] = t("path.count", done="{done}", total=len(PATH))
    return Tally([(x.id, x.page, x.parameters) for x in PATH.values()], words)


def end_page(t: Translator, has_models: bool) -> list[Shown]:
    learned = "\n".join(f"1. {t(f'lesson.{lesson}.learned')}" for lesson in LESSONS)
    further: list[Shown] = [
        Link(t("path.further.explore"), "explore", None, "button"),
        Link(t("path.further.code"), "practice", {"exercise": "code"}, "button"),
        Link(t("path.further.models"), "models", None, "button") if has_models else None,
        prose(t("path.further.reading")),
    ]
    return [
        row(Link(t("path.course"), "learn", {}, name="course"), name="course"),
        columns(
            [plain(t("path.end"), "heading"), paragraphs(learned)],
            [plain(t("path.further.heading"), "heading"), *further],
            name="end",
        ),
        Missed([(str(x), x.question(t), x.link) for x in COURSE], t("predict.missed")),
        _tally(t),
    ]
