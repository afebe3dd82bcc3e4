"""One module a lesson, whose PARTS draw its experiments. The words are in locales/*/lessons/."""
