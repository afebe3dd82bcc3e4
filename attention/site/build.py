"""The static site: the whole course, as files that need no server."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import quote

from tqdm import tqdm

from attention.base.errors import InputError
from attention.base.i18n import LANGUAGES, Translator
from attention.base.saving import RECORD, read_limited, write_own
from attention.course import PAGES
from attention.course.lessons import COURSE
from attention.course.path import END, PATH
from attention.course.practice.page import TOOLS
from attention.course.precomputed import openings
from attention.lectures.lecture import SHIPPED, shipped, slides_page
from attention.lectures.slides import read_slides
from attention.pretrained.offered import offered
from attention.pretrained.packed.manifest import MANIFEST
from attention.pretrained.packed.packing import pack
from attention.render import page
from attention.render.scripts import APP_STYLES, HOSTS, app_words, plotly_file
from attention.render.tables import digest
from attention.sentence import examples
from attention.sentence.file import read_sentence
from attention.sentence.settings import CHOICES
from attention.site.publishing import check_nothing_private, published_files
from attention.site.runtime import STEPS, Runtime, licences, runtime

OWN_FILES = "'self' file:"  # for the content security policy; on disk, 'self' alone matches nothing
Files = dict[str, str | bytes]


@dataclass(frozen=True)
class Course:
    """A teacher's own files."""

    folder: Path | None = None
    lang: str | None = None  # of its lectures, unless their views name one

    def files(self, ending: str) -> list[Path]:
        found = sorted(self.folder.iterdir()) if self.folder else []
        listed = [x for x in found if x.suffix.lower() == ending and not x.name.startswith(".")]
        return [file for file in listed if file.stem.lower() != "readme"]

    def sentences(self) -> dict[str, bytes]:
        """The app would pass over a broken one. Here the teacher must hear of it."""
        contents = {}
        for file in self.files(".json"):
            try:
                content = read_limited(file)
                read_sentence(content)
            except InputError as problem:
                raise InFile(file, problem) from None
            contents[f"course/{file.name}"] = content
        return contents


@dataclass(frozen=True)
class Built:
    no_python: InputError | None  # why the site has none
    others: list[Path]  # in its folder, and so published with it, but no part of it


class InFile(InputError):
    def __init__(self, file: Path, problem: InputError, key: str = "in_file") -> None:
        super().__init__(key, file=file)
        self.problem = problem

    def message(self, t: Translator) -> str:
        return t(f"error.{self.key}", problem=self.problem.message(t), **self.details)


def build_site(folder: Path, course: Course, model: str | None, whole: bool, t: Translator) -> Built:
    """A site is built even if Python cannot be had, unless it must be `whole` or has Python already."""
    check_nothing_private(folder, course.files(".md"))
    own = course.sentences()
    packed: dict[str, bytes] = {}
    if model:
        pack(offered().get(model, model), lambda name, data: packed.update({f"model/{name}": data}))
        own[MANIFEST] = packed[f"model/{MANIFEST}"]
    python, missing = None, None
    with tqdm(desc=t("cli.site_building"), total=STEPS + 1, bar_format="{l_bar}{bar}|") as bar:
        try:
            python = runtime(bar.update, own)
        except InputError as error:
            if whole:
                raise
            if any(folder.glob("python/worker-*.js")):
                raise InFile(folder, error, "site_keeps_python") from None
            missing = error
        files = site_files(course, python, packed if python else {})
        write_own(folder, files, earlier=list(published_files(folder)))
        bar.update(STEPS + 1 - bar.n)
    ours = {folder / name for name in (*files, RECORD)}
    return Built(missing, [file for file in published_files(folder) if file not in ours])


def site_files(course: Course, python: Runtime | None, model: Mapping[str, bytes]) -> Files:
    """The front page comes last, so that it never names a missing file."""
    plotly = plotly_file().read_bytes()
    plotly_name = f"plotly-{digest(plotly)}.js"
    credit = "".join(
        f"==== {name}\n\n{data.decode()}" for name, data in model.items() if name.endswith(".txt")
    )
    files: Files = {
        plotly_name: plotly,
        "licences.txt": licences(bool(python)) + credit,
        ".nojekyll": "",
        **model,
    }
    listing = None
    if python:
        files |= python.files
        listing = python.listing | {"files": python.listing["files"] | {"plotly": {"name": plotly_name}}}

    lectures = {
        lang: [_shipped(name, lang, plotly_name, listing, files) for name in SHIPPED] for lang in LANGUAGES
    }
    with examples.also_from(course.folder):
        own = [_own(file, course.lang, plotly_name, listing, files) for file in course.files(".md")]
        replies = {name: _precomputed(name, spelling, links, files) for name, spelling, links in _pages()}
    data = {
        "words": app_words(),
        "routes": PAGES,
        "pages": replies,
        "lectures": {lang: [*own, *listed] for lang, listed in lectures.items()},
        "runtime": listing,
    }
    for route in PAGES[1:]:
        files[f"{route}/index.html"] = _page(data | {"top": "../"}, f"../{plotly_name}")
    for lang in LANGUAGES[1:]:  # published links lead to id.html and zh.html
        files[f"{lang}.html"] = _page(data | {"top": "./", "lang": lang}, plotly_name)
    return files | {"index.html": _page(data | {"top": "./"}, plotly_name)}


def _shipped(name: str, lang: str, plotly: str, listing: object, files: Files) -> dict[str, str]:
    slides, path = list(read_slides(shipped(name, lang), lang)), f"lectures/{lang}/{name}"
    shared = page.Plotly(OWN_FILES, address=f"../../{plotly}")
    files[f"{path}.html"] = slides_page(slides, lang, name, plotly=shared, site="../../", runtime=listing)
    files[f"{path}.md"] = shipped(name, lang).read_bytes()
    return {"title": slides[0].title, "href": f"{path}.html", "source": f"{path}.md"}


def _own(file: Path, lang: str | None, plotly: str, listing: object, files: Files) -> dict[str, str]:
    """Its Markdown is not published, as its comments may hold answers."""
    path, shared = f"lectures/{file.stem}.html", page.Plotly(OWN_FILES, address=f"../{plotly}")
    try:
        slides = list(read_slides(file, lang or "en"))
        files[path] = slides_page(slides, lang, file.stem, plotly=shared, site="../", runtime=listing)
    except InputError as problem:
        raise InFile(file, problem) from None
    return {"title": slides[0].title or file.stem, "href": quote(path)}


def _pages() -> Iterator[tuple[str, dict[str, Any], list[dict[str, str]]]]:
    """Each page, how it reads a link, and the links whose answers are precomputed."""
    sentences = examples.examples()
    picks = {x: dict.fromkeys(examples.opened_with(sentences[x])) | {"example": x} for x in sentences}
    explore = {
        "by": "example",
        "place": ["example", "editor", *CHOICES],
        "usual": {},
        "first": {lang: examples.default_example(lang) for lang in LANGUAGES},
        "steps": {"example": picks},
    }
    yield "explore", explore, [{"example": name} for name in sentences]
    learn = {
        "by": "lesson",
        "place": ["lesson", "part", "present", "answer", "gradient"],
        "usual": {"part": "1", "present": "0"},
    }
    yield "learn", learn, [{}, {"lesson": END}, *(place.link for place in COURSE)]
    menu = {name: dict(stop.parameters) for name, stop in PATH.items() if stop.page == "practice"}
    menu |= {name: {"exercise": name} for name in TOOLS}
    practice = {
        "by": "exercise",
        "place": ["exercise", "variant", "task"],
        "usual": {"variant": "0"},
        "steps": {"exercise": {name: {"task": None} | link for name, link in menu.items()}},
    }
    yield "practice", practice, [{}, {"exercise": "code"}, *menu.values()]


def _precomputed(
    name: str, spelling: dict[str, Any], links: Sequence[Mapping[str, str]], files: Files
) -> object:
    """A script for each example, lesson or exercise. A page on disk may run a script, but not fetch."""
    by, scripts = spelling["by"], {}
    for value in dict.fromkeys(link.get(by, "") for link in links):
        answers = openings(name, [link for link in links if link.get(by, "") == value])
        script = f"document.currentScript.answers={page.script_json(answers)};\n"
        scripts[value] = f"precomputed/{digest(script.encode())}.js"
        files[scripts[value]] = script
    return spelling | {"files": scripts}


def _page(data: Mapping[str, Any], plotly: str) -> str:
    t, shared = Translator(LANGUAGES[0]), page.Plotly(OWN_FILES, address=plotly)
    styles = [*APP_STYLES, HOSTS / "site.css"]
    return page.document(HOSTS / "site.js", data, t, "", template="site.html", styles=styles, plotly=shared)
