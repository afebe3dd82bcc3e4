"""Attention Explorer. Start it with `attention-explorer` or `streamlit run app.py`."""

import streamlit as st
from streamlit import config

from attention.base.paths import PACKAGE
from attention.course import PAGES
from attention.ui.transport import carry

# This is set in code because Community Cloud overrides config.toml.
st.set_option("client.showErrorDetails", "none")
# With fast reruns, two runs can use one session's state at once, and the newer one can die unanswered.
config.set_option("runner.fastReruns", False)

st.set_page_config(page_title="Attention Explorer", page_icon=PACKAGE / "ui" / "icon.svg", layout="wide")

# The browser draws every page. These only give each one its address.
pages = [st.Page(lambda: None, title="Attention Explorer", url_path=x, default=x == PAGES[0]) for x in PAGES]
st.navigation(pages, position="hidden")
carry()
