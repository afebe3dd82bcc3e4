"""Find the first wrong stage of a plain function of Q, K and V. Nothing here guesses how to call code."""
