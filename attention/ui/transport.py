"""Carry requests between web/hosts/streamlit.js and `answer`. Nothing is kept here that a restart could lose.

The app lives in one component, which also draws every chart: st.plotly_chart reports no click on a heatmap
cell, and goes blank while it remounts on each change.
"""

import json
import logging
from functools import cache
from itertools import count
from typing import Any

import streamlit as st
from streamlit.components.v1 import declare_component

from attention.course import PAGES
from attention.course.answer import Reply, answer
from attention.course.screen import OnProgress
from attention.render.page import script_json
from attention.render.scripts import APP_STYLES, HOSTS, app_words, bundle, plotly_file
from attention.render.tables import digest
from attention.ui.lab_runtime import HostedRuntime

RUNTIME = HostedRuntime()  # shared by all visitors
MOST_REQUESTS = 8  # the most that are answered from one message
OUTBOX = """export default ({ data }) =>
  window.attentionHost?.hear(JSON.parse(new TextDecoder().decode(data)));"""


def carry() -> None:
    """Answer the browser's latest message or, if there is none yet, send it the app's scripts."""
    if "components" not in st.session_state:
        # This component is declared only so that Streamlit serves the folder of plotly.js.
        declare_component("plotly", path=plotly_file().parent)
        register = st.components.v2.component
        st.session_state.components = (
            register("inbox", js=(HOSTS / "inbox.js").read_text("utf-8"), isolate_styles=False),
            register("outbox", js=OUTBOX),
            register("scripts", js=_scripts()),
        )
    inbox, outbox, scripts = st.session_state.components
    message = inbox(key="inbox", on_message_change=lambda: None).get("message")
    if not message:
        return scripts(key="scripts")
    place, numbers = st.empty(), count()

    def post(**news: object) -> None:
        news["to"] = message["count"]  # Streamlit would drop a reply that equals the last
        # The reply goes as bytes, because Streamlit would search a dictionary for tables and serialise it
        # twice.
        data = json.dumps(news, ensure_ascii=False, separators=(",", ":")).encode()
        with place:  # Streamlit stops the run here if a newer message has arrived
            outbox(key=f"outbox {next(numbers)}", data=data)

    requests, missing = _requests(message)
    if missing:
        return post(missing=missing)
    replies = {
        id: _reply(request, lambda label, share: post(progress=[label, share]))
        for id, request in list(requests.items())[:MOST_REQUESTS]
    }
    if RUNTIME.served.is_dir():  # checked after answering, as a reply may be the first to name its files
        declare_component("lab", path=RUNTIME.served)
    post(replies=replies)


def _requests(message: dict[str, Any]) -> tuple[dict[str, Any], list[str]]:
    """The message's requests, and the names of the long texts that this session lacks.

    The browser sends a long text once, and only its name from then on.
    """
    known, used = st.session_state.get("texts", {}) | message["texts"], {}

    def lengthened(found: dict[str, Any]) -> object:
        match found:
            case {"long": [str(name)]}:
                used[name] = known.get(name)
                return used[name]
        return found

    requests = json.loads(message["requests"], object_hook=lengthened)
    st.session_state.texts = {name: text for name, text in used.items() if text is not None}
    return requests, [name for name, text in used.items() if text is None]


def _reply(request: object, report: OnProgress) -> Reply:
    """Answer one request. On a bug, the traceback goes to the log and the visitor gets one sentence."""
    try:
        return answer(request, report, runtime=RUNTIME)
    except Exception:
        logging.getLogger(__name__).exception("A request failed")
        return {}


@cache
def _scripts() -> str:
    """The app's scripts, styles and words. plotly.js's address holds its hash, so browsers may keep it."""
    plotly = f"component/{__name__}.plotly/{plotly_file().name}?v={digest(plotly_file().read_bytes())}"
    styles = "".join(path.read_text("utf-8") for path in (*APP_STYLES, HOSTS / "streamlit.css"))
    data = script_json(
        {
            "plotly": plotly,
            "lab": f"component/{__name__}.lab/",
            "pages": PAGES,
            "styles": styles,
            "words": app_words(),
        }
    )
    return f"const APP = {data};\n{bundle(HOSTS / 'streamlit.js')}\nexport default () => {{}};"
