"""The yardstick: the plain Streamlit app that anyone would write first. ?n=32 sets the token count."""

import numpy as np
import plotly.express as px
import streamlit as st

n, d = int(st.query_params.get("n", 6)), 16
q, k = np.random.default_rng(0).normal(size=(2, n, d))
tokens = [f"t{i}" for i in range(n)]

causal = st.toggle("Causal mask")
scaled = st.toggle("Scale by sqrt(d)", value=True)

scores = q @ k.T / (np.sqrt(d) if scaled else 1)
if causal:
    scores = np.where(np.tri(n, dtype=bool), scores, -np.inf)
weights = np.exp(scores - scores.max(axis=1, keepdims=True))
weights /= weights.sum(axis=1, keepdims=True)

st.plotly_chart(px.imshow(weights, x=tokens, y=tokens, text_auto=".2f"))
