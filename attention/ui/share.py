"""Every way to take the view along: a link, files, pictures, code, and a QR code for the room."""

from functools import partial

import streamlit as st

from attention import limits
from attention.board.desk import Desk
from attention.board.offline import offline_page
from attention.board.poster import poster
from attention.exports import qr
from attention.exports.program import LIBRARIES, program
from attention.exports.spreadsheet import stage_csv
from attention.inputs.files import write_sentence
from attention.settings import STAGES
from attention.ui import component
from attention.ui.state import full_link, remembered, translator
from attention.ui.widgets import bound, notice, segments

LONGEST_SHOWN = 20_000  # characters of code; more is only offered as a file


def menu(desk: Desk) -> None:
    t = translator()
    popover = st.popover(t("share.menu"), key="share", on_change="rerun")
    if not popover.open:
        return
    with popover, st.container(width=440):
        link, picture, files, code = st.tabs(
            [t(f"share.{tab}") for tab in ("link", "picture", "files", "code")],
            key="share_tab",
            on_change="rerun",
        )
        for tab, content in ((link, _link), (picture, _picture), (files, _files), (code, _code)):
            if tab.open:
                with tab:
                    content(desk)


def too_long_for_link(desk: Desk, key: str) -> None:
    if not desk.fits_link:
        notice(translator()("share.too_long", limit=limits.LINK_CHARACTERS), "warning")
        sentence_file(desk, key)


def sentence_file(desk: Desk, key: str) -> None:
    # Made on the click, so that it holds the view as it is then.
    st.download_button(
        translator()("share.sentence"),
        lambda: write_sentence(desk.sentence, desk.view),
        "sentence.json",
        "application/json",
        key=key,
        on_click="ignore",
    )


def room(desk: Desk) -> None:
    """Hand the view to the room's phones."""
    t = translator()
    popover = st.popover(t("present.qr"), key="qr", on_change="rerun")
    if popover.open:
        with popover:
            link = full_link({name: value for name, value in desk.link().items() if name != "present"})
            if qr.is_local(link):
                st.markdown(t("present.local"))
                st.code("attention-explorer --server.address 0.0.0.0", language=None)
            elif not desk.fits_link:
                too_long_for_link(desk, "room_file")
            else:
                st.html(qr.code(link, t))
            st.caption(t("present.keys"))


def _link(desk: Desk) -> None:
    link = full_link(desk.link())
    st.code(link, language=None, wrap_lines=True, height=160 if len(link) > 300 else "content")
    too_long_for_link(desk, "link_file")
    if qr.is_local(link):
        st.caption(translator()("share.local"))


def _picture(desk: Desk) -> None:
    t = translator()
    st.caption(t("share.picture_about"))
    figure = poster(desk.sentence, desk.view, t, desk.revealed)
    formats = {kind: t("share.save", kind=kind.upper()) for kind in ("png", "svg")}
    component.show("poster", {"poster": figure, "name": f"attention-{desk.view.stage}", "formats": formats})


def _files(desk: Desk) -> None:
    t, sentence, view = translator(), desk.sentence, desk.view
    sentence_file(desk, "sentence_file")
    st.caption(t("share.sentence_about"))
    page = partial(offline_page, sentence, view, t)
    st.download_button(t("share.page"), page, "attention.html", "text/html", on_click="ignore")
    st.caption(t("share.page_about"))

    comma = decimal_comma()
    for side, settings in zip(("A", "B") if view.other else ("",), (view.settings, view.other), strict=False):
        with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
            st.markdown(f"CSV {side}", width="content")
            for stage in STAGES:
                table = partial(stage_csv, sentence, view.change(**vars(settings), stage=stage), comma)
                name, key = f"attention-{stage}{side}.csv", f"csv_{stage}{side}"
                st.download_button(t(f"stage.{stage}.name"), table, name, "text/csv", key, on_click="ignore")


def decimal_comma() -> bool:
    """Indonesian Excel expects 0,5;1,5 where the English and Chinese ones expect 0.5,1.5."""
    t = translator()
    chosen = st.session_state.get("wants_comma", t.lang == "id")
    bound(
        st.checkbox, t("share.comma"), "comma", chosen, partial(st.session_state.__setitem__, "wants_comma")
    )
    return chosen


def _code(desk: Desk) -> None:
    t = translator()
    library = remembered("code_library", lambda: "numpy")
    choose = partial(st.session_state.__setitem__, "code_library")
    segments(t("share.code"), "library", LIBRARIES, library, choose, label_visibility="collapsed")
    code = program(library, desk.sentence, desk.view, t)
    st.download_button(
        t("share.save", kind=".py"), code, f"attention_{library}.py", "text/x-python", on_click="ignore"
    )
    if len(code) <= LONGEST_SHOWN:
        st.code(code, height=300)
