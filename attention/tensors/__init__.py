"""A user's own arrays, as layers of heads."""
