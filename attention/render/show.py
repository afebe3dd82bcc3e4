"""`show`, and the page that it returns."""

import html
import os
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from numpy.typing import ArrayLike

from attention.base.arrays import check_scale
from attention.base.errors import InputError, excerpt
from attention.base.i18n import LANGUAGES, Translator
from attention.base.saving import sealed, write_page
from attention.layer import Layer
from attention.pretrained.run import Run
from attention.render.captured import captured_page
from attention.render.heads import payloads
from attention.render.page import MOST_BYTES, Plotly, cdn_plotly, heads_page
from attention.render.page_size import check_room
from attention.render.tables import Tables
from attention.sentence.settings import FILLS, choose
from attention.tensors.arrays import Given, Tensors, given
from attention.tensors.capture import CapturedRun
from attention.tensors.captured import CapturedLayer

FIRST_HEIGHT = 720  # px, until the page sets its own


@dataclass(frozen=True)
class Page:
    """One self-contained page. A notebook shows it as an iframe, which needs no kernel."""

    html: str = field(repr=False)
    title: str

    def save(self, path: str | os.PathLike[str]) -> None:
        write_page(path, self.html)

    def _repr_html_(self) -> str:
        source = html.escape(self.html, quote=False).replace("'", "&#39;")  # ' is rarer in the page than "
        size = f"width: 100%; height: {FIRST_HEIGHT}px; border: 0"
        return f"<iframe title='{html.escape(self.title)}' style='{size}' srcdoc='{source}'></iframe>"


def show(
    q: Any = None,
    k: Any = None,
    v: Any = None,
    allowed: ArrayLike | None = None,
    *,
    weights: Any = None,
    tokens: Any = None,
    query_tokens: Any = None,
    scale: bool = True,
    lang: str = "en",
    include_plotlyjs: bool | Literal["cdn"] = True,
) -> Page:
    """The board for q, k and v; for `weights` alone; for a `multi_head` layer; or for a run.

    Leading axes, from the right, are heads and batch. A list or tuple of such arrays is layers, and
    `weights` may also be the steps of transformers' generate().
    """
    t = Translator(choose("lang", lang, LANGUAGES))
    if include_plotlyjs not in (True, "cdn"):
        raise InputError("bad_value", name="include_plotlyjs", value=excerpt(include_plotlyjs))
    check_scale(scale)
    plotly = cdn_plotly() if include_plotlyjs == "cdn" else None
    if (layers := _captured(q)) is not None:
        if any(x is not None for x in (k, v, allowed, weights)) or not scale:
            raise InputError("capture_arguments")
        return Page(sealed(captured_page(layers, tokens, query_tokens, t, plotly)), t("show.title"))
    tensors = _tensors_of(q, k, v, weights)
    tensors = replace(
        tensors,
        allowed=tensors.allowed if allowed is None else given("allowed", allowed),
        tokens=tensors.tokens if tokens is None else tokens,
        query_tokens=query_tokens,
        scale=tensors.scale and bool(scale),
    )
    return page_of(tensors, t, plotly)


def page_of(tensors: Tensors, t: Translator, plotly: Plotly | None = None) -> Page:
    check_room(tensors)
    tables = Tables()
    heads, view = payloads(tensors, tables)
    if tables.size > MOST_BYTES:  # some tables had to stay float64
        check_room(tensors, widest=True)
    title = t("show.title")
    page = heads_page(heads, tables, view, t, title, group=tensors.group, off=tensors.off, plotly=plotly)
    return Page(sealed(page), title)


def _captured(value: Any) -> list[CapturedLayer] | None:
    """The layers of a captured run, or some that were picked from one. None for anything else."""
    if isinstance(value, CapturedRun):
        return value.layers
    layers = list(value) if isinstance(value, list | tuple) else [value]
    return layers if layers and all(isinstance(x, CapturedLayer) for x in layers) else None


def _tensors_of(q: Any, k: Any, v: Any, weights: Any) -> Tensors:
    if hasattr(q, "named_modules"):
        raise InputError("show_model")
    named = [name for name, x in (("q", q), ("k", k), ("v", v), ("weights", weights)) if x is not None]
    if named == ["q"] and isinstance(q, Layer):
        return _of_layer(q)
    if named == ["q"] and isinstance(q, Run):
        return _of_run(q)
    if named == ["q", "k", "v"]:
        return Tensors({"q": given("q", q), "k": given("k", k), "v": given("v", v)})
    if named in (["weights"], []):
        table = given("weights", weights)
        return Tensors({"weights": table}, cross=not table.steps.causal if table.steps else None)
    raise InputError("show_arguments", found=", ".join(named))


def _of_layer(layer: Layer) -> Tensors:
    trace = layer.heads
    blocked = trace.masked[~trace.allowed]
    fills = [name for name, fill in FILLS.items() if not blocked.size or blocked[0] == fill]
    if not fills:
        raise InputError("bad_value", name="fill", value=blocked[0])
    return Tensors(
        {name: given(f"layer.{name}", getattr(layer, name)) for name in "qkv"},
        given("allowed", trace.allowed) if blocked.size else None,
        scale=trace.scaled is not trace.scores,
        fill=fills[0],
        cross=layer.cross,
        has_heads=True,
    )


def _of_run(run: Run) -> Tensors:
    arrays: dict[str, Given] = {name: given(f"run.{name}", list(getattr(run, name))) for name in "qkv"}
    allowed = None if run.allowed.all() else given("allowed", run.allowed)
    return Tensors(
        arrays,
        allowed,
        run.tokens,
        cross=False,
        has_heads=True,
        off=run.off,
        source=lambda layer, head: run.head(layer, head).source,
    )
