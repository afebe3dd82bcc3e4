"""Why long texts are costly: what attention costs in real models, and how it runs without its table."""

import inspect
import sys
from dataclasses import dataclass, replace

import numpy as np

from attention.base.text import number, short
from attention.core import attend
from attention.course.lessons.lesson import Lesson, constructed, controls, links, only_row
from attention.online import online_attention
from attention.render.blocks import Button, Shown, table
from attention.render.charts import line_chart
from attention.render.typeset import paragraphs

LENGTHS = tuple(2**power for power in range(3, 21))
# Heads that share one K and V, as in Llama 3 8B; the window of Mistral 7B; and the bytes of one number.
GROUP, WINDOW, BYTES = 4, 4096, 2
RAISED = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")

SCORES = np.array([1, 0, 0.5, -1, 3, 1, 2, 0])  # with d = 1 and a query of 1, each key is its own score
VALUES = np.array([2.0, 4, 6, 1, 10, 8, 4, 2])
TILE = 2


@dataclass(frozen=True)
class ModelSizes:
    name: str
    layers: int
    heads: int
    kv_heads: int
    d: int
    longest: int  # the longest text that it was trained on, in tokens
    window: int = sys.maxsize

    def cells(self, n: int) -> int:
        """How many cells of one head's table the causal mask and the window allow."""
        seen = min(n, self.window)
        return seen * (seen + 1) // 2 + (n - seen) * seen

    def operations(self, n: int) -> int:
        """A cell takes d multiplications and d additions for its score, and as many to mix its value."""
        return 4 * self.d * self.cells(n) * self.heads * self.layers

    def cache(self, n: int) -> int:
        return 2 * self.layers * self.kv_heads * self.d * BYTES * min(n, self.window)


MODELS = {
    "gpt2": ModelSizes("GPT-2 small", layers=12, heads=12, kv_heads=12, d=64, longest=1024),
    "llama2": ModelSizes("Llama 2 7B", layers=32, heads=32, kv_heads=32, d=128, longest=4096),
    "llama3": ModelSizes("Llama 3 8B", layers=32, heads=32, kv_heads=8, d=128, longest=8192),
}


def grouped(count: int) -> str:
    """Write a count with spaces between the thousands, since no language takes a space for a decimal sign."""
    return f"{count:,}".replace(",", "\N{NARROW NO-BREAK SPACE}")


def scientific(count: int) -> str:
    mantissa, exponent = f"{count:.1e}".split("e")
    return f"{mantissa}\N{NO-BREAK SPACE}×\N{NO-BREAK SPACE}10{str(int(exponent)).translate(RAISED)}"


def memory(size: int) -> str:
    power = (size.bit_length() - 1) // 10
    return f"{size / 1024**power:g}\N{NO-BREAK SPACE}{('B', 'KiB', 'MiB', 'GiB', 'TiB')[power]}"


def slide_the_length(lesson: Lesson) -> list[Shown]:
    n, slider = lesson.choice("tokens", {x: grouped(x) for x in LENGTHS}, 1024, style="slider")
    name, choice = lesson.choice("model", {key: x.name for key, x in MODELS.items()}, labelled=False)
    model = MODELS[name]
    plain, shared = replace(model, kv_heads=model.heads), replace(model, kv_heads=model.heads // GROUP)
    windowed = replace(shared, window=WINDOW)
    designs = zip(
        lesson.lines("designs", group=GROUP, window=grouped(WINDOW)), (plain, shared, windowed), strict=True
    )
    rows = [
        [
            f"{title} ({x.name})" if x == model else title,
            grouped(x.cells(n)),
            scientific(x.operations(n)),
            memory(x.cache(n)),
        ]
        for title, x in designs
    ]
    without, within = lesson.lines("lines")
    work = {
        without: [plain.operations(x) for x in LENGTHS],
        within: [windowed.operations(x) for x in LENGTHS],
    }
    chart = line_chart(
        lesson.text("work"), lesson.text("tokens"), LENGTHS, work, marker=n, log_x=True, log_y=True
    )
    sizes = {"layers": model.layers, "heads": model.heads, "d": model.d, "name": model.name}
    beyond = (
        lesson.text("beyond", name=model.name, longest=grouped(model.longest)) if n > model.longest else ""
    )
    return [
        lesson.predict(2),
        controls(slider, choice),
        table(
            ["", *lesson.lines("measures")], rows, lesson.text("whole", n=grouped(n), cells=grouped(n * n))
        ),
        lesson.plots(chart, height=200),
        paragraphs(f"{lesson.text('method', **sizes)} {beyond}", "note"),
        lesson.answer(
            "answer",
            "window-saves" if n > WINDOW else "window-idle",
            n=grouped(n),
            growth=number(plain.operations(2 * n) / plain.operations(n)),
            group=GROUP,
            window=grouped(WINDOW),
            saving=number(shared.operations(n) / windowed.operations(n), 1),
        ),
    ]


def rescaled(old: float, shrink: float, new: float) -> str:
    """A running sum's arithmetic at a tile that raises the maximum."""
    return f"{number(old)} × {number(shrink, 3)} + {number(new - old * shrink)} ≈ {number(new)}"


def a_tile_at_a_time(lesson: Lesson) -> list[Shown]:
    tokens, m = lesson.text("sentence").split(), len(SCORES)
    q, k, v = np.ones((1, 1)), SCORES[:, None], VALUES[:, None]
    states, whole = list(online_attention(q, k, v, np.ones((1, m), bool), TILE)), attend(q, k, v)
    last = len(states) - 1
    step = lesson.read("step", range(last + 1), 0)
    onward = Button(
        "step", lesson.text("again" if step == last else "next"), step, last, wraps=True, style="primary"
    )

    so_far, names = states[: step + 1], [lesson.text("tile", number=i + 1) for i in range(step + 1)]
    unseen = np.arange(m) >= TILE * np.arange(1, step + 2)[:, None]
    shares = np.where(unseen, 0, [np.exp(SCORES - x.top.item()) / x.total.item() for x in so_far])
    plot = lesson.weights(
        np.r_[shares, whole.weights],
        [*names, lesson.text("whole-row")],
        lesson.text("shares"),
        ~np.r_[unseen, [[False] * m]],
        columns=tokens,
        x_title="",
        y_title="",
        legend=False,
        colour_key=False,
        marked=only_row(step, step + 2),
    )
    rows = [
        [
            name,
            short(x.top.item()),
            number(x.shrink.item(), 3) if i else "–",
            *map(number, np.r_[x.total, x.blend, x.output].flat),
        ]
        for i, (name, x) in enumerate(zip(names, so_far, strict=True))
    ]
    running = table(
        ["", *lesson.lines("running")],
        [*rows, [lesson.text("whole-row"), "", "", "", "", number(whole.output.item())]],
    )

    now, before, keys = states[step], states[max(step - 1, 0)], slice(TILE * step, TILE * (step + 1))
    event = "first" if step == 0 else "rises" if now.top > before.top else "holds"
    given = {name: ", ".join(map(short, x[keys])) for name, x in (("scores", SCORES), ("values", VALUES))}
    change = {
        "old": short(before.top.item()),
        "top": short(now.top.item()),
        "shrink": number(now.shrink.item(), 3),
        "total": rescaled(before.total.item(), now.shrink.item(), now.total.item()),
        "blend": rescaled(before.blend.item(), now.shrink.item(), now.blend.item()),
    }
    rise = next(i for i, x in enumerate(states) if i and x.shrink < 1)
    return [
        lesson.predict(1, "predict-tiles", tile=TILE),
        controls(onward),
        paragraphs(f"{lesson.text('brings', number=step + 1, **given)} {lesson.text(event, **change)}"),
        lesson.plots(plot, side=running.html, height=230),
        lesson.answer(
            "answer-tiles",
            number=rise + 1,
            shrink=number(states[rise].shrink.item(), 3),
            output=number(states[last].output.item()),
        ),
        links(lesson.explore(constructed(tokens, q, k, v, tokens[-1:]), mask="none", stage="output")),
        lesson.code(inspect.getsource(online_attention)),
    ]


PARTS = (slide_the_length, a_tile_at_a_time)
