"""A file for each task, with two functions: `inputs()`, and `fault(code, attempts)` for code that fails one.

The inputs alone decide the verdict. `fault` only explains it, by the measurements of checking/judging/.
"""
