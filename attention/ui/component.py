"""The one component that draws every chart.

st.plotly_chart reports no click on a heatmap cell, and goes blank while it remounts on each change.
"""

import hashlib
import json
from collections.abc import Callable, Mapping
from functools import cache
from pathlib import Path
from typing import Any

import streamlit as st
from streamlit.components.v1 import declare_component

from attention.board.heatmap import Panel
from attention.board.offline import PLOTLY, SCRIPTS, STATIC
from attention.ui.state import translator

BRIDGE = (Path(__file__).parent / "component.js").read_text("utf-8")
FOLDERS = {"plotly": (PLOTLY, ("plotly.min.js",)), "static": (STATIC, SCRIPTS)}


def install() -> None:
    """Once a visit: serve the scripts from this server, as pages make no third-party request."""
    if "board_component" not in st.session_state:
        for name, (folder, _) in FOLDERS.items():
            declare_component(name, path=folder)  # used only for the route that this gives the folder
        st.session_state.board_component = st.components.v2.component(
            "board", js=BRIDGE, isolate_styles=False
        )


def show(key: str, data: Mapping[str, Any], on_pick: Callable[[dict[str, Any]], None] | None = None) -> None:
    def picked() -> None:
        pick = st.session_state[key].get("pick")
        if on_pick and isinstance(pick, dict):
            st.session_state[f"{key}_seen"] = pick.get("sent")
            on_pick(pick)

    extra = {"scripts": _scripts(), "lang": translator().lang, "seen": st.session_state.get(f"{key}_seen", 0)}
    # As bytes: given a dictionary, Streamlit would search it for tables and serialise it twice.
    payload = json.dumps({**data, **extra}, ensure_ascii=False, separators=(",", ":")).encode()
    st.session_state.board_component(key=key, data=payload, on_pick_change=picked)


def plots(key: str, *panels: Panel, height: int = 280, side: str = "", large: bool = False) -> None:
    """Charts in a row, with no row to pick. `large` sizes their text for a projector."""
    show(key, {"panels": panels, "height": height, "side": side, "large": large})


@cache
def _scripts() -> list[str]:
    """Each address changes with its file, so that no browser keeps an old copy after an upgrade."""
    return [
        f"component/{__name__}.{name}/{file}?v={hashlib.sha256((folder / file).read_bytes()).hexdigest()[:8]}"
        for name, (folder, files) in FOLDERS.items()
        for file in files
    ]
