"""The Streamlit side: state, links, controls and pages."""
