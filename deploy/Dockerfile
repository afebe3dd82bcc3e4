# From the project's folder: docker build -f deploy/Dockerfile -t attention-explorer .
FROM python:3.12-slim-trixie

# Node prepares the lab's Python for the browser.
RUN apt-get update && apt-get install -y --no-install-recommends nodejs npm && rm -rf /var/lib/apt/lists/*

COPY pyproject.toml requirements.txt README.md app.py /source/
COPY .streamlit/config.toml /source/.streamlit/
COPY sentences /source/sentences
COPY attention /source/attention
RUN pip install --no-cache-dir /source && useradd --create-home explorer

USER explorer
EXPOSE 8501
# Variables, not flags, so that `docker run -e` can change them.
ENV STREAMLIT_SERVER_ADDRESS=0.0.0.0 STREAMLIT_SERVER_HEADLESS=true
ENTRYPOINT ["attention-explorer"]
