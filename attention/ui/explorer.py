"""The switches, the stages and the board: the part that Explore and Models share."""

from collections.abc import Callable
from functools import partial
from typing import Any

import streamlit as st

from attention import limits
from attention.board.board import vector_panels
from attention.board.desk import Desk
from attention.board.stages import describe
from attention.settings import COMPARISONS, FILLS, MASK_FORMS, MASKS, SIZED, STAGES, VARIANTS, Settings
from attention.text import short
from attention.ui import component, share
from attention.ui.state import translator, write_address
from attention.ui.widgets import bound, menu, segments

HIDDEN: dict[str, Any] = {"label_visibility": "collapsed"}


def toolbar(desk: Desk) -> None:
    t = translator()
    comparing = desk.view.compare != "off"
    st.button(
        t("compare.stop" if comparing else "compare.start"),
        key="compare_button",
        on_click=lambda: desk.change(compare="off" if comparing else "mask"),
    )
    st.button(t("present.start"), key="present_button", on_click=lambda: desk.change(present=True))
    share.menu(desk)


def explorer(desk: Desk, fixed_vectors: bool = True) -> None:
    """`fixed_vectors` is false where a switch also changes Q, K and V, as inside a whole model."""
    t, view = translator(), desk.view
    with st.container(
        key="presenting" if view.present else "controls", horizontal=True, vertical_alignment="center"
    ):
        switches(desk)
        names = {stage: f"{i + 1} {t(f'stage.{stage}.name')}" for i, stage in enumerate(STAGES)}
        segments(t("stage.label"), "stage", names, view.stage, _sets(desk, "stage"), **HIDDEN)
        if view.stage == "mask" and not view.present:
            forms = {form: t(f"form.{form}") for form in MASK_FORMS}
            segments(t("form.label"), "form", forms, view.form, _sets(desk, "form"), **HIDDEN)
        if view.compare != "off" and not view.present:
            comparison(desk)
        if view.present or view.hide:
            bound(st.toggle, t("present.hide"), "hide", view.hide, _sets(desk, "hide"))
        if view.present:
            share.room(desk)
            if st.button(t("present.stop"), key="exit_button"):
                desk.change(present=False)
                st.rerun()  # the whole page, not only this fragment

    component.show("board", desk.board(t, ahead=fixed_vectors), desk.pick)
    write_address(desk.link())


def vectors(desk: Desk) -> None:
    t = translator()
    details = st.expander(t("vectors.show"), key="vectors_open", on_change="rerun", type="compact")
    if details.open:
        with details:
            component.plots("vectors", *vector_panels(desk.sentence, t, desk.view.row), height=320)


def switches(desk: Desk) -> None:
    t, view = translator(), desk.view

    bound(st.toggle, t("switch.mask"), "mask", view.mask != "none", partial(desk.flip, "mask"))
    bound(st.toggle, t("switch.scale"), "scale", view.scale, partial(desk.flip, "scale"))
    with st.container(horizontal=True, vertical_alignment="center", width="content", gap="xsmall"):
        more = st.popover(t("switch.more"), key="more", on_change="rerun")
        if more.open:
            with more:
                _more(desk)
        # Name whatever is set behind the button, so that no setting acts unseen. Not in its label:
        # a popover closes when that changes.
        plain = Settings(mask="none" if view.mask == "none" else "causal", size=view.size, scale=view.scale)
        if view.settings != plain:
            st.markdown(describe(view.settings, desk.sentence, t, plain), width="content")


def _more(desk: Desk) -> None:
    t, view = translator(), desk.view
    segments(
        t("mask.label"), "variant", {x: t(f"mask.{x}") for x in VARIANTS}, view.variant, _sets(desk, "mask")
    )
    st.caption(t(f"mask.rule.{view.variant}", size=view.size))
    if view.variant in SIZED:
        _size(desk, "size", t("mask.size"))
    fills = {name: short(fill) for name, fill in FILLS.items()}
    segments(t("switch.fill"), "fill", fills, view.fill, _sets(desk, "fill"))
    bound(st.checkbox, t("switch.pad"), "pad", view.pad, _sets(desk, "pad"))
    if view.offset or len(desk.sentence.q) != len(desk.sentence.k):
        options = {"min_value": 0, "max_value": limits.TOKENS - 1, "help": t("switch.offset_help")}
        bound(st.number_input, t("switch.offset"), "offset", view.offset, _sets(desk, "offset"), **options)


def comparison(desk: Desk) -> None:
    t, view = translator(), desk.view

    def choose(kind: str) -> None:  # a fill shows only where something is blocked
        desk.change(compare=kind, **({"mask": view.variant} if kind in ("fill", "masks") else {}))

    with st.container(horizontal=True, vertical_alignment="center", width="content"):
        kinds = {kind: t(f"compare.{kind}") for kind in COMPARISONS[1:]}
        segments(t("compare.label"), "compare", kinds, view.compare, choose, **HIDDEN)
        if view.compare == "masks":
            names = {mask: f"B · {t(f'mask.{mask}')}" for mask in MASKS}
            menu(t("compare.second"), "mask2", names, view.mask2, _sets(desk, "mask2"), width=200, **HIDDEN)
            if view.mask2 in SIZED:
                _size(desk, "size2", t("mask.size"), width=130, **HIDDEN)


def _size(desk: Desk, name: str, label: str, **options: Any) -> None:
    size = getattr(desk.view, name)
    bound(
        st.number_input, label, name, size, _sets(desk, name), min_value=1, max_value=limits.TOKENS, **options
    )


def _sets(desk: Desk, name: str) -> Callable[[Any], None]:
    return lambda value: desk.change(**{name: value})
