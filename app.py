"""Attention Explorer. Start it with `attention-explorer` or `streamlit run app.py`."""

import streamlit as st

from attention.ui import component, failures, frame, state

failures.hide_tracebacks()
state.choose_language()
t = state.translator()
st.set_page_config(page_title=t("app.name"), page_icon=frame.HERE / "icon.svg", layout="wide")
component.install()

pages = {
    name: st.Page(script, title=t(f"page.{name}"), url_path=name, default=name == "explore")
    for name, script in frame.PAGES.items()
}
page = st.navigation(list(pages.values()), position="hidden")
frame.header(pages, page)
page.run()
failures.rerun_on_reconnect()
