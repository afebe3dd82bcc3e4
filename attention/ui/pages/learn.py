"""Learn: six short lessons, each a live experiment."""

import streamlit as st

from attention.ui.lessons import generation, padding, variants, why_mask, why_minus_infinity, why_scale
from attention.ui.lessons.parts import Lesson, choice, lab
from attention.ui.state import arrival, from_link, translator, write_address
from attention.ui.widgets import link_notices

LESSONS = {
    "why-mask": why_mask.PARTS,
    "why-minus-infinity": why_minus_infinity.PARTS,
    "why-scale": why_scale.PARTS,
    "generation": generation.PARTS,
    "padding": padding.PARTS,
    "variants": variants.PARTS,
}

t = translator()
if link := arrival("learn"):
    name = lab()["lesson_id"] = from_link(link, "lesson", list(LESSONS), "why-mask")
    lab()[f"part_{name}"] = from_link(link, "part", range(1, len(LESSONS[name]) + 1), 1)
link_notices()

titles = {name: f"{i} {t(f'lesson.{name}.title')}" for i, name in enumerate(LESSONS, 1)}
lesson = Lesson(choice(t("page.learn"), "lesson_id", titles, label_visibility="collapsed"), t)
parts, part = LESSONS[lesson.id], 1
with st.container(horizontal=True, vertical_alignment="center"):
    st.header(lesson.text("question"), anchor=False, width="content")
    if len(parts) > 1:
        names = dict(enumerate(lesson.text("parts").split("\n"), 1))
        part = choice(t("learn.part"), f"part_{lesson.id}", names, label_visibility="collapsed")
write_address({"lesson": lesson.id} | ({"part": str(part)} if part > 1 else {}))
with st.container(key=f"experiment_{lesson.id}_{part}"):
    parts[part - 1](lesson)
