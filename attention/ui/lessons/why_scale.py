"""Why √d: wider vectors spread the scores, which sharpens the rows and starves the gradient."""

from dataclasses import replace

import streamlit as st

from attention import attend, limits, tokenize
from attention.board.charts import line_chart
from attention.board.heatmap import weights_heatmap
from attention.inputs.heads import Typed
from attention.lessons.experiments import KEYS, ROWS, WIDTHS, sharpness
from attention.links import typed_origin
from attention.text import number, percent
from attention.ui import component
from attention.ui.lessons.parts import Lesson, slider


def raise_the_width(lesson: Lesson) -> None:
    t, text = lesson.t, lesson.text("sentence")
    lesson.predict()
    d = slider(lesson.text("width"), "lesson_d", WIDTHS, 16, width=520)
    names = {False: t("setting.scale_off"), True: t("setting.scale_on")}

    tokens = tokenize(text)
    q, k, v = Typed(text, "untrained", d).matrices(tokens)
    plots = [
        weights_heatmap(attend(q, k, v, scale=on).weights, tokens, tokens, t, title=names[on]) for on in names
    ]
    component.plots(
        "lesson",
        *(replace(plot, x_title="", y_title="", colour_key=False).panel(t) for plot in plots),
        height=150,
    )

    charts = []
    for measure in ("spread", "top", "gradient"):
        lines = {names[on]: [getattr(sharpness(width, on), measure) for width in WIDTHS] for on in names}
        charts.append(line_chart(lesson.text(measure), "d", WIDTHS, lines, marker=d, log_x=True))
    component.plots("curves", *charts, height=175)
    st.caption(lesson.text("method", rows=ROWS, keys=KEYS))

    off, on = sharpness(d, False), sharpness(d, True)
    numbers: dict[str, object] = {
        "d": d,
        "root": number(d**0.5),
        "off_spread": number(off.spread),
        "on_spread": number(on.spread),
    }
    numbers |= {"off_top": percent(off.top), "on_top": percent(on.top)}
    numbers |= {"off_gradient": f"{off.gradient:.2g}", "on_gradient": f"{on.gradient:.2g}"}
    numbers |= {"widest": WIDTHS[-1], "widest_gradient": f"{sharpness(WIDTHS[-1], False).gradient:.2g}"}
    lesson.answer(lesson.text("answer-one" if d == 1 else "answer", **numbers))
    widest = lesson.text("widest", limit=limits.WIDTH) if d > limits.WIDTH else ""
    link = typed_origin(Typed(text, "untrained", min(d, limits.WIDTH)))
    lesson.explore(link | {"scale": 0, "compare": "scale"}, widest)


PARTS = (raise_the_width,)
