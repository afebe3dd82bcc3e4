"""Find out how to call a student's code, so that judging/ can treat it as a function of Q, K and V."""
