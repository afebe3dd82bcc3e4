"""A lecture as one page: each slide's text, and the numbers for its board."""

import base64
import gzip
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass
from html import unescape
from pathlib import Path
from urllib.parse import parse_qsl, urlencode

from attention.base.errors import InputError
from attention.base.i18n import LOCALES, Translator
from attention.course import PAGES, precomputed
from attention.course.practice.page import PLACE
from attention.lectures.markdown import at_line
from attention.lectures.slides import LectureSlide, read_slides
from attention.lectures.views import BoardView, Experiment
from attention.render import blocks, page
from attention.render.payload import words
from attention.render.scripts import APP_STYLES, HOSTS
from attention.render.tables import Tables

SHIPPED = ("causal-mask", "whole-layer", "block-and-cost", "learning-and-today")
APP_LINK = re.compile(
    r'href="(?P<host>http://(?:localhost|127\.0\.0\.1):8501)?/(?P<page>learn|practice|models)?(?P<query>\?[^"]*)?"'
)


@dataclass(frozen=True)
class OnSite:
    """The site that holds a lecture."""

    top: str  # the way from the lecture to the site's folder
    routes: Sequence[str]  # the pages that it has
    runtime: object  # its Python, which draws the QR code


def exercise_links(slides: Iterable[LectureSlide]) -> Iterator[dict[str, str]]:
    """The exercise that each link to Practice names."""
    for slide in slides:
        for link in APP_LINK.finditer(slide.html):
            if link["page"] == "practice":
                parameters = dict(parse_qsl(unescape(link["query"] or "").lstrip("?")))
                yield {name: parameters[name] for name in PLACE if name in parameters}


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
    site: OnSite | None = None,
) -> str:
    """Slides as one page. `name` is the title if they have none."""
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
        "site": asdict(site) if site else None,
    }
    packed = gzip.compress(page.script_json(data).encode(), compresslevel=6, mtime=0)  # slides repeat a lot
    home = f"{site.top}index.html?lang={t.lang}" if site else ""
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


def _described(slide: LectureSlide, t: Translator, site: OnSite | None) -> blocks.Slide:
    def relinked(link: re.Match[str]) -> str:
        if site and (link["page"] or PAGES[0]) in site.routes:
            folder = f"{link['page']}/" if link["page"] else ""
            return f'href="{site.top}{folder}index.html{link["query"] or ""}"'
        # Of a link that would lead nowhere, only the text stays.
        return link[0] if link["host"] and not site else ""

    html = APP_LINK.sub(relinked, slide.html)
    if isinstance(slide.shown, BoardView):
        source = t.pick(slide.shown.sentence.source) or t("source.own")
        return blocks.Slide(html, True, [f"{t('source.vectors')} {source}", t("present.keys_slide")])
    return blocks.Slide(
        html, bool(slide.shown), [t("lecture.keys_answer" if slide.shown else "lecture.keys")]
    )
