"""A file for each task, with `judged(report, code)`.

A task declares how a case becomes its function's arguments. checking/judging/ then judges that
function as it does for `check`.
"""
