"""The Streamlit side: it starts the server, and carries requests between the browser and `answer`."""
