"""One script a page, each read from top to bottom on every rerun."""
