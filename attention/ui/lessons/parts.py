"""The pieces that every lesson is made of."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar

import numpy as np
import streamlit as st

from attention.i18n import Translator
from attention.lessons.cheating import Pair, shared_pair
from attention.lessons.tiny_model import Parameters, forward
from attention.sentence import Sentence
from attention.ui.frame import PAGES
from attention.ui.state import remembered, translator
from attention.ui.widgets import bound, segments

T = TypeVar("T")


@dataclass(frozen=True)
class Lesson:
    id: str
    t: Translator

    def text(self, section: str, /, **numbers: object) -> str:
        return self.t(f"lesson.{self.id}.{section}", **numbers)

    def predict(self, section: str = "predict", **numbers: object) -> None:
        st.markdown(f"**{self.t('learn.predict')}** {self.text(section, **numbers)}")

    def answer(self, text: str) -> None:
        """Closed at first, or there would be nothing to predict."""
        with st.expander(self.t("learn.answer"), key=f"solution_{self.id}_{lab().get(f'part_{self.id}', 1)}"):
            st.markdown(text)

    def explore(self, link: Mapping[str, object], label: str = "") -> None:
        parameters = {name: str(value) for name, value in link.items()} | {"lang": self.t.lang}
        st.page_link(
            PAGES["explore"], label=f"**{label or self.t('learn.explore')} →**", query_params=parameters
        )


def lab() -> dict[str, Any]:
    """The experiments' controls, which outlast a change of lesson or language."""
    return remembered("lab", dict)


def choice(label: str, key: str, names: Mapping[T, str], **options: Any) -> T:
    segments(
        label,
        key,
        names,
        lab().setdefault(key, next(iter(names))),
        partial(lab().__setitem__, key),
        **options,
    )
    return lab()[key]


def slider(label: str, key: str, values: Sequence[T], start: T, **options: Any) -> T:
    bound(
        st.select_slider,
        label,
        key,
        lab().setdefault(key, start),
        partial(lab().__setitem__, key),
        options=values,
        **options,
    )
    return lab()[key]


def trained_pair() -> Pair:
    t, bar = translator(), st.empty()
    pair = shared_pair(t.lang, lab().get("seed", 0), lambda share: bar.progress(share, t("learn.training")))
    bar.empty()
    return pair


def learned_sentence(pair: Pair, p: Parameters, ids: Sequence[int]) -> Sentence:
    """A tiny model's own vectors, rounded so that they fit in a link."""
    t, f = translator(), forward(p, np.array(ids), causal=True)  # with one layer, no mask changes Q, K or V
    q, k, v = (x + 0.0 for x in (f.q.round(2), f.k.round(2), f.v.round(1)))
    return Sentence(pair.grammar.spell(ids), q, k, v, source={t.lang: t("learn.tiny_source")})
