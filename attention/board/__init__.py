"""The board: what Python sends to it, and the scripts in static/ that draw it. No Streamlit here."""
