"""Line charts, as Plotly figures, and bar charts, as tables."""

from collections.abc import Mapping, Sequence
from typing import Any

from attention.base.text import for_plotly, number, render, short, table
from attention.render.heatmap import Panel

# Both colour and dash tell the lines apart. The first style is for the line that goes wrong. Neither colour
# is that of Q, K or V.
STYLES = (("#e0452f", "solid"), ("#1f8ad0", "dash"))
KEY = (("──", "second"), ("– –", "first"), ("····", "plain"))  # the legend: two lines, then the floor
NEUTRAL = "#8a8f98"
GRID = "rgba(138,143,152,0.25)"
AXIS = {"fixedrange": True, "gridcolor": GRID, "zeroline": False, "ticklabelstandoff": 4, "automargin": True}

Series = dict[str, Any]  # what Plotly calls a trace


def line_chart(
    title: str,
    x_title: str,
    x: Sequence[float],
    lines: Mapping[str, Sequence[float]],
    *,
    marker: float | None = None,
    floor: tuple[str, float] | None = None,
    log_x: bool = False,
    log_y: bool = False,
) -> Panel:
    """A chart of up to two lines.

    `marker` adds a vertical line at one x, and `floor` a named horizontal one.
    """
    data: list[Series] = [
        {
            "type": "scatter",
            "mode": "lines",
            "x": list(x),
            "y": [float(f"{value:.5g}") for value in y],  # more than any pixel or hover shows
            "line": {"color": colour, "dash": dash, "width": 2.5},
            "hovertemplate": "%{x}: %{y:.3~g}<extra></extra>" if log_y else "%{x}: %{y:.3f}<extra></extra>",
        }
        for y, (colour, dash) in zip(lines.values(), STYLES, strict=False)
    ]
    guide = {"color": NEUTRAL, "width": 1.5, "dash": "dot"}
    if floor:
        level = {"x": [x[0], x[-1]], "y": [floor[1]] * 2, "hoverinfo": "skip"}
        data.append({"type": "scatter", "mode": "lines", "line": guide} | level)
    layout: dict[str, Any] = {
        "xaxis": AXIS | {"title": {"text": for_plotly(x_title), "standoff": 6}},
        "yaxis": AXIS | {"rangemode": "tozero"},
        "showlegend": False,
        "dragmode": False,
    }
    if x[0] > x[-1]:
        layout["xaxis"]["autorange"] = "reversed"
    if log_x:
        layout["xaxis"] |= {
            "type": "log",
            "tickvals": list(x)[::3],
            "tickformat": "d",
            "ticklabeloverflow": "allow",
        }
    if log_y:
        layout["yaxis"] |= {"type": "log", "exponentformat": "power"}
    if marker is not None:
        upright = {"x0": marker, "x1": marker, "yref": "paper", "y0": 0, "y1": 1}
        layout["shapes"] = [{"type": "line", "line": guide} | upright]
    spoken = range(0, len(x), max(1, len(x) // 10))
    rows = [[short(x[i]), *(number(y[i], 3) for y in lines.values())] for i in spoken]
    named = [*zip(lines, KEY, strict=False), *([(floor[0], KEY[-1])] if floor else [])]
    key = [(f"{sign} {name}", tone) for name, (sign, tone) in named]
    return {
        "title": title,
        "key": key if len(key) > 1 else [],
        "figure": {"data": data, "layout": layout},
        "table": table([x_title, *lines], rows),
    }


def bars(caption: str, header: Sequence[str], rows: Sequence[tuple[str, Sequence[tuple[float, str]]]]) -> str:
    """A bar chart as an HTML table.

    A row is a name and its bars; a bar is a length from 0 to 1, and a label.
    """
    return render("bars.html", caption=caption, header=header, rows=rows)
