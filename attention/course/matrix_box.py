"""A place to paste or upload one matrix, which echoes what it read. Its steps go to `fill_box`."""

from attention.base.i18n import Translator
from attention.base.text import label
from attention.course.screen import Visit
from attention.course.state import box_in, refusal
from attention.parsing.cells import Options, Reading
from attention.render.blocks import Button, Field, Shown, Switch, Upload, notice, plain, problem, row, table

ECHO_ROWS, ECHO_COLUMNS = 6, 5


def matrix_box(
    visit: Visit, name: str, title: str, options: Options, placeholder: str = "", *, alone: bool = False
) -> list[Shown]:
    """The blocks of one paste box. With `alone`, it takes no file and does not echo what it read."""
    t, state, box = visit.t, visit.state, box_in(visit.state, name, options)
    file, are_decimal = state.get(f"{name}.file"), state.get(f"{name}.comma") == "1"
    clear = Button(name, t("paste.clear"), "", style="plain")
    return [
        Field(name, title, state.get(name, ""), placeholder, lines=4),
        None if alone else Upload(f"{name}.upload", t("paste.upload", name=title)),
        row(plain(t("paste.from_file", name=file)), clear) if file else None,
        notice(t("paste.ambiguous"), "warning")
        if box.ambiguous and box.reading and not are_decimal
        else None,
        Switch(f"{name}.comma", t("paste.decimal"), are_decimal, style="checkbox") if box.ambiguous else None,
        problem(refusal(state, name, t) or box.error, t),
        *(_echo(box.reading, t) if box.reading and not alone else []),
    ]


def _echo(reading: Reading, t: Translator) -> list[Shown]:
    rows, columns = reading.values.shape
    more = ["…"] if columns > ECHO_COLUMNS else []
    body = [
        [label(reading.labels[i]) if reading.labels else str(i), *(f"{x:.6g}" for x in line), *more]
        for i, line in enumerate(reading.values[:ECHO_ROWS, :ECHO_COLUMNS])
    ]
    if rows > ECHO_ROWS:
        body.append(["…"])
    header = ["", *map(str, range(min(columns, ECHO_COLUMNS))), *more]
    skipped = t("paste.skipped", lines=" / ".join(reading.skipped[:5]))
    return [
        table(header, body, t("paste.read", rows=rows, columns=columns)),
        plain(skipped, "note") if reading.skipped else None,
    ]
