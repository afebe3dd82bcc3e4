"""The Models page's panels: the download, all the heads, and the next token."""

from functools import partial

import streamlit as st

from attention.arrays import Floats
from attention.board.overview import next_tokens, tiles
from attention.pretrained import checkpoint, offered
from attention.pretrained.desk import ModelDesk, most_tokens
from attention.pretrained.model import Model, Run
from attention.pretrained.offered import Result
from attention.pretrained.ranking import HABITS, best_heads, head_scores
from attention.text import number, numbered
from attention.ui import component
from attention.ui.state import translator
from attention.ui.widgets import html_table, menu, problem, setter

RANKED = 5


def download(short_name: str, name: str) -> None:
    t, size = translator(), offered.MEGABYTES.get(name)
    running = offered.downloads.get(name)

    @st.fragment(run_every=0.5)
    def progress(job: offered.Download) -> None:
        if not job.thread.is_alive():
            st.rerun()
        share = min(job.megabytes / size, 1.0) if size else 0.0
        st.progress(share, t("models.progress", done=job.megabytes, size=size or "?"))

    if running and (running.thread.is_alive() or checkpoint.is_ready(name)):
        return progress(running)
    if running and running.error:
        problem(running.error)
    st.markdown(t("models.download_about"))
    label = t("models.download" if size else "models.download_unsized", model=short_name, size=size)
    st.button(label, key="download", type="primary", on_click=offered.start_download, args=(name,))


def overview(state: ModelDesk, model: Model, trained: Result, now: Result) -> None:
    t, run = translator(), now.run
    n = len(run.ids)
    state.pair = min(state.pair[0], n - 1), min(state.pair[1], n - 1)
    scores = head_scores(run, state.habit, state.pair)

    picture, ranks, *rest = st.columns([2.6, 1, 1] if model.generates else [3.6, 1], gap="medium")
    with picture:
        habit = t(f"models.habit.{state.habit}")
        notes = None if scores is None else [[f"{habit}: {number(x)}" for x in row] for row in scores]
        grid = tiles(run.weights, run.allowed, (state.layer, state.head), notes=notes)
        component.heads("heads", grid, partial(_open, state), jump="toolbar")
    with ranks:
        ranking(state, run, scores)
    for column in rest:
        with column:
            next_token(state, model, trained, now)


def ranking(state: ModelDesk, run: Run, scores: Floats | None) -> None:
    t = translator()
    habits = {habit: t(f"models.habit.{habit}") for habit in HABITS}
    menu(t("models.rank"), "habit", habits, state.habit, setter(state, "habit"))
    if state.habit == "pair":
        tokens, (query, key) = dict(enumerate(numbered(run.tokens))), state.pair
        menu(t("models.query"), "pair_query", tokens, query, lambda i: setattr(state, "pair", (i, key)))
        menu(t("models.key"), "pair_key", tokens, key, lambda j: setattr(state, "pair", (query, j)))
    if scores is None:
        st.caption(t("models.cannot_rank"))
        return
    with st.container(gap="xsmall"):
        for rank, (layer, head) in enumerate(best_heads(scores, RANKED)):
            label = f"{t('models.which', layer=layer, head=head)} · {number(scores[layer, head])}"
            st.button(label, key=f"rank_{rank}", width="stretch", on_click=_open, args=(state, layer, head))


def _open(state: ModelDesk, layer: int, head: int) -> None:
    state.layer, state.head = layer, head


def next_token(state: ModelDesk, model: Model, trained: Result, now: Result) -> None:
    t, ids = translator(), now.run.ids
    if trained.next_chances is None or now.next_chances is None:
        return
    chances = {t("models.as_trained"): trained.next_chances}
    if now is not trained:
        chances[t("models.with_switches")] = now.next_chances
    html_table(next_tokens(chances, lambda i: model.labels([*ids[-3:], i])[-1], t))
    generate, full = setter(state, "generated"), len(ids) >= most_tokens(model)
    with st.container(horizontal=True, gap="xsmall"):
        longer, shorter = (*state.generated, int(now.next_chances.argmax())), state.generated[:-1]
        st.button(t("models.generate"), key="generate", on_click=generate, args=(longer,), disabled=full)
        st.button(
            t("models.undo"), key="undo", on_click=generate, args=(shorter,), disabled=not state.generated
        )
    if state.generated:
        text = "".join(now.run.tokens[-len(state.generated) :]).strip(" ").replace("\n", "↵")
        st.text(f"{t('models.generated')} {text}")
    st.caption(t("models.bytes"))
