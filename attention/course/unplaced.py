"""Text that was typed into a cell or field which an earlier step had removed.

It stays in view until it is dismissed, since the next reply may come before anyone could read it.
"""

from attention.course.screen import Visit
from attention.render.blocks import Button, Code, Group, notice

NAME = "unplaced"  # names both the texts in the state, one a line, and the step that dismisses them


def keep(visit: Visit, text: str) -> None:
    if text.strip():
        visit.state[NAME] = visit.state.get(NAME, "") + text.strip("\r\n") + "\n"


def shown(visit: Visit) -> Group | None:
    t, texts = visit.t, visit.state.get(NAME)
    if not texts:
        return None
    dismiss = Button(NAME, t("unplaced.dismiss"))
    return Group([notice(t("unplaced.about"), "error"), Code(texts.rstrip("\n")), dismiss], "box", NAME)
