"""Models: every head of a real GPT-2 or BERT, each one click from the full explorer."""

from collections.abc import Mapping
from pathlib import PurePath

import streamlit as st

from attention import limits
from attention.board.desk import Desk, open_link
from attention.errors import InputError, excerpt
from attention.i18n import catalogue
from attention.inputs.examples import RECORDED, default_example, examples
from attention.pretrained import checkpoint, offered
from attention.pretrained.desk import ModelDesk
from attention.settings import SWITCH
from attention.ui import explorer, model_panels
from attention.ui.frame import PAGES
from attention.ui.state import arrival, from_link, link_problems, translator
from attention.ui.widgets import bound, menu, notice, problem, setter

t = translator()
models = offered.offered() if checkpoint.has_extra() else {}


def read_link(link: Mapping[str, str]) -> ModelDesk:
    usual = PurePath(offered.GPT2 if t.lang == "en" else offered.MULTILINGUAL).name
    fallback = usual if usual in models else next(iter(models), "")
    state = ModelDesk(
        from_link(link, "model", list(models), fallback) if models else "",
        link.get("text", t("models.sentence")),
        link=link,
    )
    state.layer, state.head = (from_link(link, name, range(1000), 0) for name in ("layer", "head"))
    state.whole = from_link(link, "whole", SWITCH, False)
    generated = link["generated"].split(".") if "generated" in link else []
    if all(x.isdecimal() and len(x) < 8 for x in generated):
        state.generated = tuple(map(int, generated))
    else:
        link_problems().append(InputError("bad_value", name="generated", value=excerpt(link["generated"])))
    return state


def choose_model(name: str) -> None:
    st.session_state.model_desk = state.for_model(name)


def run_model(name: str) -> Desk | None:
    """Run the text through the model, and draw all that comes before the explorer."""
    problems: list[InputError] = []
    try:
        model = offered.shared_model(name)
        trained, now = state.results(model, state.ids(model, problems), link_problems())
    except InputError as error:
        problem(InputError(error.key, **error.details | {"name": state.model}))  # not the operator's path
        return None
    assert state.desk
    with st.container():
        for refusal in problems:
            problem(refusal)
    model_panels.overview(state, model, trained, now)
    return state.desk


def recorded_desk() -> Desk:
    if state.recorded is None:
        name = f"real-{t.lang}" if f"real-{t.lang}" in examples() else default_example(t.lang)
        link = {} if {"model", "text"} & set(state.link) else state.link  # that one waits for its model
        state.recorded = open_link({"example": name, **link}, t.lang, link_problems())
    return state.recorded


link = arrival("models")
if link or "model_desk" not in st.session_state:
    st.session_state.model_desk = read_link(link)
state: ModelDesk = st.session_state.model_desk
if link.get("example") in RECORDED and models and checkpoint.is_ready(models[state.model]):
    st.switch_page(PAGES["explore"], query_params={**link, "lang": t.lang})  # it names a recording

live = None
with st.container(key="top"):
    if not models:
        st.markdown(t("models.needs_extra") + ' `pip install ".[models]"`')
    else:
        with st.container(horizontal=True):
            names = {x: catalogue(t.lang).get(f"models.about.{x}", x) for x in models}
            menu(t("models.model"), "model", names, state.model, choose_model, width=330)
            label = t("models.text", limit=limits.MODEL_TOKENS)
            bound(st.text_input, label, "text", state.text, setter(state, "text"))
        if checkpoint.is_ready(models[state.model]):
            live = run_model(models[state.model])
        else:
            model_panels.download(state.model, models[state.model])

    desk = live or recorded_desk()
    with st.container(horizontal=True, vertical_alignment="center" if live else "bottom", key="toolbar"):
        if live:
            st.subheader(t("models.which", layer=state.layer, head=state.head), anchor=False, width="content")
            whole = setter(state, "whole")
            bound(st.toggle, t("models.whole"), "whole", state.whole, whole, help=t("models.whole_help"))
        else:
            shown = [name for name in examples() if name in RECORDED or name == desk.origin.get("example")]
            titles = {name: t.pick(examples()[name].title) or name for name in shown}
            menu(t("models.recorded"), "example", titles, desk.origin.get("example"), desk.open_example)
    if live and state.whole and state.layer and desk.view.other:
        notice(t("models.compare_whole"))

explorer.board(desk, fixed_vectors=not (live and state.whole))
