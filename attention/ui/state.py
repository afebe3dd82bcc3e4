"""What belongs to one visitor: their language, their page's state, and the address bar."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeVar
from urllib.parse import urlencode, urlsplit

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from attention.errors import InputError
from attention.i18n import LANGUAGES, Translator, language_for
from attention.settings import choose

T = TypeVar("T")


def translator() -> Translator:
    return Translator(st.session_state.lang)


def remembered(key: str, make: Callable[[], T]) -> T:
    if key not in st.session_state:
        st.session_state[key] = make()
    return st.session_state[key]


def choose_language() -> None:
    """On arrival: the link's language, or else the browser's."""
    if "lang" not in st.session_state or _went_back():
        fallback = st.session_state.get("lang") or language_for(st.context.locale)
        st.session_state.lang = from_link(st.query_params, "lang", LANGUAGES, fallback)


def arrival(page: str) -> dict[str, str]:
    """The link that this run arrives by. Empty on ordinary reruns, where the address may lag behind."""
    link = {name: value for name, value in st.query_params.items() if name != "lang"}
    moved, st.session_state.page = st.session_state.get("page") != page, page
    if _went_back():
        # Streamlit may put a page's parameters into the history before it has left the last page's path.
        return link if _written_by(link) in (page, None) else {}
    return link if moved else {}


def from_link(link: Mapping[str, str], name: str, choices: Sequence[Any], fallback: T) -> T:
    """One parameter of a link. A bad value falls back, with a notice."""
    try:
        return choose(name, link[name], choices) if name in link else fallback
    except InputError as problem:
        link_problems().append(problem)
        return fallback


def link_problems() -> list[InputError]:
    return remembered("link_problems", list)


def write_address(parameters: Mapping[str, str]) -> None:
    wanted = {**parameters, "lang": st.session_state.lang}
    if st.query_params.to_dict() != wanted:
        st.query_params.from_dict(wanted)


def full_link(parameters: Mapping[str, str]) -> str:
    page = urlsplit(st.context.url or "")
    query = urlencode({**parameters, "lang": st.session_state.lang})
    return page._replace(path=page.path or "/", query=query).geturl()


def _written_by(link: Mapping[str, str]) -> str | None:
    marks = {"lesson": "learn", "exercise": "practice", "model": "models", "stage": "explore"}
    return next((page for name, page in marks.items() if name in link), None)


def _went_back() -> bool:
    """Did the browser's Back or Forward button start this run?"""
    context = get_script_run_ctx()
    return bool(context and context.is_history_navigation)
