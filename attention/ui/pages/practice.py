"""Practice: exercises whose checker names the mistake."""

from dataclasses import dataclass, field
from functools import partial

import streamlit as st

from attention.practice.exercises import EXERCISES, VARIANTS, exercise
from attention.practice.feedback import answer_key
from attention.ui import debugging
from attention.ui.exercise import Work, show
from attention.ui.state import arrival, from_link, remembered, translator, write_address
from attention.ui.widgets import bound, link_notices, menu, notice, setter

TOOLS = {"debug": debugging.own_result, "code": debugging.own_function}
MOST_KEYS = 200


@dataclass
class Notebook:
    name: str = "average"
    variant: int = 0
    work: dict[str, Work] = field(default_factory=dict)
    first: int = 1  # the variants in the teacher's key
    last: int = 40


t, book = translator(), remembered("notebook", Notebook)
if link := arrival("practice"):
    book.name = from_link(link, "exercise", [*EXERCISES, *TOOLS], "average")
    book.variant = from_link(link, "variant", VARIANTS, 0)
link_notices()
write_address({"exercise": book.name, "variant": str(book.variant)})
variant_range = {"min_value": VARIANTS[0], "max_value": VARIANTS[-1], "width": 140}


def decimal_comma() -> bool:
    """Indonesian Excel expects 0,5;1,5 where the English and Chinese ones expect 0.5,1.5."""
    chosen = st.session_state.get("wants_comma", t.lang == "id")
    remember = partial(st.session_state.__setitem__, "wants_comma")
    bound(st.checkbox, t("practice.comma"), "comma", chosen, remember)
    return chosen


def teachers_key() -> None:
    bound(
        st.number_input, t("practice.first"), "key_first", book.first, setter(book, "first"), **variant_range
    )
    bound(st.number_input, t("practice.last"), "key_last", book.last, setter(book, "last"), **variant_range)
    variants = range(book.first, book.last + 1)
    if not 0 < len(variants) <= MOST_KEYS:
        return notice(t("practice.key_range", limit=MOST_KEYS), "error")
    key = partial(answer_key, book.name, variants, t, decimal_comma())
    st.download_button(t("practice.save_key"), key, f"{book.name}-key.csv", "text/csv", on_click="ignore")


with st.container(horizontal=True, vertical_alignment="bottom"):
    titles = {name: f"{i}. {t(f'exercise.{name}.title')}" for i, name in enumerate(EXERCISES, 1)}
    titles |= {name: t(f"practice.{name}") for name in TOOLS}
    menu(t("practice.exercise"), "exercise", titles, book.name, setter(book, "name"))
    if book.name in EXERCISES:
        bound(
            st.number_input,
            t("practice.variant"),
            "variant_number",
            book.variant,
            setter(book, "variant"),
            **variant_range,
        )
        teachers = st.popover(t("practice.key"), key="teachers", on_change="rerun")
        if teachers.open:
            with teachers:
                teachers_key()

if book.name in TOOLS:
    TOOLS[book.name]()
else:
    st.caption(t("practice.not_exam"))
    key = f"{book.name}_{book.variant}"
    show(exercise(book.name, book.variant), book.work.setdefault(key, Work()), key)
