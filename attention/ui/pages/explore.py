"""Explore: pick a sentence, flip the switches, read a row."""

import streamlit as st

from attention.board.desk import Desk, open_link
from attention.inputs.examples import examples
from attention.links import OWN, read_typed
from attention.text import label
from attention.ui import explorer
from attention.ui.editor import Draft, editor
from attention.ui.state import arrival, link_problems, remembered, translator
from attention.ui.widgets import menu

LINKED = "/"  # the picker's entry for a sentence that came by link; no file can have this name

t = translator()
draft = remembered("draft", Draft)
link = arrival("explore")
if link or "desk" not in st.session_state:
    st.session_state.desk = open_link(link, t.lang, link_problems(), st.session_state.get("desk"))
    if "text" in link:
        draft.typed, draft.mode = read_typed(link, []), "type"
    # A link opens on its heatmap, unless its text was refused and needs mending.
    refused = "text" in link and "text" not in st.session_state.desk.origin
    draft.open = refused or (draft.open and st.session_state.desk.is_own)
    if st.session_state.desk.is_own and not draft.kept:  # as after a reload
        draft.kept = st.session_state.desk.sentence, st.session_state.desk.origin
desk: Desk = st.session_state.desk


def choose(name: str) -> None:
    draft.open, draft.error = name == OWN, None
    if name != OWN and name in examples():
        desk.open_example(name)


def restore() -> None:
    if draft.kept:
        desk.show(*draft.kept)
    if "text" in desk.origin:
        draft.typed = read_typed(desk.origin, [])


with st.container(key="top"):
    titles: dict[str, str] = {}
    linked = {} if draft.open or desk.origin.get("example") in examples() else {LINKED: desk.sentence}
    for name, sentence in (linked | examples()).items():
        title = t.pick(sentence.title) or label(" ".join(sentence.tokens), 50)
        titles[name] = f"{title} ({name})" if title in titles.values() else title
    titles[OWN] = t("own.entry")
    with st.container(horizontal=True, vertical_alignment="center", key="toolbar"):
        chosen = OWN if draft.open else LINKED if linked else desk.origin["example"]
        menu(t("example.label"), "example", titles, chosen, choose, label_visibility="collapsed")
    if draft.open:
        editor(desk, draft)
        if draft.kept and draft.kept[1] != desk.origin:
            st.button(t("own.restore"), on_click=restore)

explorer.board(desk)
