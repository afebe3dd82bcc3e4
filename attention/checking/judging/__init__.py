"""Measure a plain function of Q, K and V, and find its first wrong stage. Nothing here guesses how to call code."""
