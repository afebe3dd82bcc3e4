"""A lecture as one page: each slide's text, and the numbers for its board."""

import base64
import gzip
import re
from collections.abc import Iterable
from dataclasses import asdict
from pathlib import Path
from urllib.parse import urlencode

from attention.base.errors import InputError
from attention.base.i18n import LOCALES, Translator
from attention.course import precomputed
from attention.lectures.markdown import at_line
from attention.lectures.slides import LectureSlide, read_slides
from attention.lectures.views import BoardView, Experiment
from attention.render import blocks, page
from attention.render.payload import words
from attention.render.scripts import APP_STYLES, HOSTS
from attention.render.tables import Tables

SHIPPED = ("causal-mask", "whole-layer", "block-and-cost")
APP_LINK = re.compile(
    r'href="(?P<host>http://(?:localhost|127\.0\.0\.1):8501)?/(?P<page>learn|practice|models)?(?P<query>\?[^"]*)?"'
)


def shipped(name: str, lang: str) -> Path:
    return LOCALES / lang / "lectures" / f"{name}.md"


def lecture_page(file: Path, lang: str | None = None) -> str:
    """A lecture file as one page. With no `lang`, it uses the language of the first view that names one."""
    return slides_page(read_slides(file, lang or "en"), lang, file.stem)


def slides_page(
    slides: Iterable[LectureSlide],
    lang: str | None,
    name: str,
    *,
    plotly: page.Plotly | None = None,
    site: str = "",
    runtime: object = None,
) -> str:
    """Slides as one page.

    `name` is the title if they have none, and `site` is the relative path to the site that holds the page.
    """
    tables, kept = Tables(), []
    views: list[object] = []
    for slide in slides:
        kept.append(slide)
        lang = lang or (slide.shown.lang if slide.shown else None)
        with at_line(slide.line):
            views.append(_board(slide.shown, tables) if isinstance(slide.shown, BoardView) else None)
            if tables.size > page.MOST_BYTES:
                raise InputError("lecture_numbers", limit=page.MEGABYTES)

    t = Translator(lang or "en")
    # Keyed by link, since a question's slide and its answer's may share one.
    experiments: dict[str, object] = {}
    for index, slide in enumerate(kept):
        if isinstance(slide.shown, Experiment):
            views[index] = key = urlencode(slide.shown.link)
            with at_line(slide.line):
                experiments[key] = experiments.get(key) or precomputed.experiment(slide.shown.link, t.lang)
    data = {
        "lang": t.lang,
        "words": words(t.lang),
        "tables": tables.named,
        "views": views,
        "experiments": experiments,
        "site": {"top": site, "runtime": runtime} if site else None,  # its Python draws the QR code
    }
    packed = gzip.compress(page.script_json(data).encode(), compresslevel=6, mtime=0)  # slides repeat a lot
    home = site and f"{site}index.html?lang={t.lang}"
    return page.document(
        HOSTS / "lecture.js",
        {"packed": base64.b64encode(packed).decode()},
        t,
        kept[0].title or name,
        template="lecture.html",
        styles=APP_STYLES,
        plotly=plotly or page.packed_plotly(level=9),
        slides=blocks.slides([_described(slide, t, site) for slide in kept], t, home),
        home=home,
    )


def _board(shown: BoardView, tables: Tables) -> object:
    view = shown.view.change(present=False)
    return {"payload": page.precomputed_payload(shown.sentence, view, tables), "view": asdict(view)}


def _described(slide: LectureSlide, t: Translator, site: str) -> blocks.Slide:
    def relinked(link: re.Match[str]) -> str:
        if site:
            return f'href="{site}{link["page"] + "/" if link["page"] else ""}index.html{link["query"] or ""}"'
        # A link with no host would lead nowhere, so only its text stays.
        return link[0] if link["host"] else ""

    html = APP_LINK.sub(relinked, slide.html)
    if isinstance(slide.shown, BoardView):
        source = t.pick(slide.shown.sentence.source) or t("source.own")
        return blocks.Slide(html, True, [f"{t('source.vectors')} {source}", t("present.keys_slide")])
    return blocks.Slide(
        html, bool(slide.shown), [t("lecture.keys_answer" if slide.shown else "lecture.keys")]
    )
