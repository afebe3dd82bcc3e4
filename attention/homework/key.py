"""The answer key to Practice, on the teachers' page."""

from attention.base.errors import InputError
from attention.base.spreadsheet import spreadsheet
from attention.course.exercises.catalogue import EXERCISES, VARIANTS, answer_key
from attention.course.screen import Screen, Visit, download
from attention.render.blocks import Choice, Counter, Download, Group, Shown, Switch, problem, prose, row
from attention.sentence.settings import SWITCH

MOST_VARIANTS = 200


def screen(visit: Visit) -> Screen:
    t = visit.t
    name = visit.read("key.exercise", list(EXERCISES), next(iter(EXERCISES)))
    first, last = visit.read("key.first", VARIANTS, 1), visit.read("key.last", VARIANTS, 40)
    # Indonesian Excel expects 0,5;1,5 where the English and Chinese ones expect 0.5,1.5.
    comma = visit.read("key.comma", SWITCH, t.lang == "id")
    variants, file = range(first, last + 1), f"{name}-key.csv"
    error = None if 0 < len(variants) <= MOST_VARIANTS else InputError("key_range", limit=MOST_VARIANTS)

    def key() -> dict[str, str]:
        if error:
            raise error
        return download(file, spreadsheet(answer_key(name, variants, t), comma))

    titles = {x: t(f"exercise.{x}.title") for x in EXERCISES}
    form: list[Shown] = [
        prose(t("practice.key_about")),
        Choice("key.exercise", t("practice.exercise"), titles, name, "menu"),
        row(
            Counter("key.first", t("practice.first"), first, VARIANTS[0], VARIANTS[-1]),
            Counter("key.last", t("practice.last"), last, VARIANTS[0], VARIANTS[-1]),
        ),
        Switch("key.comma", t("practice.comma"), comma, style="checkbox"),
        problem(error, t) or Download("key", t("practice.save_key", first=first, last=last), file),
    ]
    return Screen([prose(t("practice.not_exam")), Group(form, "box")], {}, files={"key": key})
