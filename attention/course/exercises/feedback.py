"""Words and pictures for a diagnosis."""

from dataclasses import replace

import numpy as np

from attention.base.i18n import Translator, catalogue
from attention.base.text import short
from attention.checking.answers.causes import Cause
from attention.checking.answers.diagnosis import Diagnosis
from attention.render.heatmap import SOFT, Heatmap, Panel, magnitude


def explained(
    diagnosis: Diagnosis, t: Translator, first_row: int = 0, on_paper: bool = False
) -> tuple[str, ...]:
    """The diagnosis in words, a sentence a line.

    Unless there is exactly one cause, it names the first wrong cell.
    """
    if diagnosis.correct:
        return (t("verdict.right", kind=t(f"verdict.{diagnosis.kind}")),)
    row, column = np.argwhere(diagnosis.wrong)[0] + (first_row, 0)
    has_cells = diagnosis.wrong.size > 1 and diagnosis.kind != "shape"
    lines = [t("verdict.cell_wrong", row=row, column=column) if has_cells else t("verdict.wrong")]
    reasons = [_about(cause, row, t, on_paper) for cause in diagnosis.causes]
    if diagnosis.rival:
        reasons.append(t(f"verdict.{diagnosis.rival}"))
    if len(reasons) > 1:
        lines += [t("verdict.several"), *(f"• {reason}" for reason in reasons)]
    else:
        lines = [t("verdict.one", about=reasons[0])] if diagnosis.causes else lines + reasons
    if np.isnan(diagnosis.answer).any():
        rows = np.flatnonzero(np.isnan(diagnosis.answer).any(axis=1))[:10] + first_row
        lines.append(t("verdict.nan", rows=", ".join(map(str, rows))))
    return tuple(lines)


def by_hand(slip: str) -> str:
    """The key of the words for a slip, without any advice about code."""
    return f"slip.{slip}.by_hand" if f"slip.{slip}.by_hand" in catalogue("en") else f"slip.{slip}.about"


def _about(cause: Cause, row: int, t: Translator, on_paper: bool) -> str:
    divisor = short(round(cause.divisor, 3))
    keys = {x: by_hand(x) if on_paper else f"slip.{x}.about" for x in cause.slips}
    return " ".join(t(key, row=cause.rows.get(x, row), divisor=divisor) for x, key in keys.items())


def side_by_side(diagnosis: Diagnosis, t: Translator) -> list[Panel]:
    """Someone's own result beside the right one, on one colour scale."""
    answer, expected, row = diagnosis.answer, diagnosis.expected, int(diagnosis.wrong.any(axis=1).argmax())
    rows, columns = ([str(i) for i in range(size)] for size in answer.shape)
    plot = Heatmap(expected, rows, columns, t(f"stage.{diagnosis.kind}.name"), t("verdict.expected"))
    if diagnosis.kind == "output":
        plot = replace(plot, limit=SOFT * magnitude(answer, expected), colour_key=False)
    yours = replace(plot, values=answer, title=t("verdict.yours"), marked=diagnosis.wrong)
    return [replace(yours, mark_means=t("verdict.differs")).panel(t, row), plot.panel(t, row)]
