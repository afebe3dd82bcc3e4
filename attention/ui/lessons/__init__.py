"""One module a lesson, each with a `show` function. The words are in locales/*/lessons/."""
