"""Numbers in, figures and HTML out. Nothing here imports Streamlit."""
