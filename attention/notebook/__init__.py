"""`show`: the board in a notebook, on one's own tensors."""
