"""Build the static site, and the Python that runs in its visitors' browsers."""
