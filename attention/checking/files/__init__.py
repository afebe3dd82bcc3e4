"""Students' files: what to run from each, the process that runs it within limits, and a class's folder."""
