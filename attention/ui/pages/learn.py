"""Learn: a course of ten short lessons, each made of live experiments."""

import streamlit as st

from attention.ui.lessons import course
from attention.ui.lessons.course import LESSONS, Place
from attention.ui.lessons.parts import Lesson, lab
from attention.ui.state import arrival, from_link, translator, write_address
from attention.ui.widgets import link_notices

if link := arrival("learn"):
    name = from_link(link, "lesson", list(LESSONS), "start")
    course.go(Place(name, from_link(link, "part", range(1, len(LESSONS[name]) + 1), 1)))
    course.present(from_link(link, "present", (False, True), False))
link_notices()

place = course.here()
lesson = Lesson(place.lesson, translator(), place.part, lab().get("present", False))
address = {"lesson": lesson.id}
if lesson.part > 1:
    address["part"] = str(lesson.part)
if lesson.present:
    address["present"] = "1"
write_address(address)

course.top(lesson)
with st.container(key=f"experiment_{lesson.id}_{lesson.part}"):
    LESSONS[lesson.id][lesson.part - 1](lesson)
course.bottom(lesson)
