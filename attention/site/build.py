"""The static site: the whole course, as files that need no server."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import quote

from tqdm import tqdm

from attention.base.errors import InputError
from attention.base.i18n import LANGUAGES, Translator
from attention.base.saving import RECORD, read_limited, write_own
from attention.course import PAGES
from attention.lectures.lecture import SHIPPED, OnSite, exercise_links, shipped, slides_page
from attention.lectures.slides import LectureSlide, read_slides
from attention.pretrained.offered import offered
from attention.pretrained.packed.manifest import MANIFEST
from attention.pretrained.packed.packing import pack
from attention.pretrained.packed.reader import read_manifest
from attention.render import page
from attention.render.scripts import APP_STYLES, HOSTS, app_words, plotly_file
from attention.render.tables import digest
from attention.sentence import examples
from attention.sentence.file import read_sentence
from attention.site.fetching import PLOTLY, fetch, npm_files
from attention.site.offline import released
from attention.site.publishing import check_nothing_private, published_files
from attention.site.runtime import COMPILE_EARLY, STEPS, Runtime, licences, runtime
from attention.site.screens import screens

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
    """The pages come after the files that they name, so that none ever names a missing one."""
    plotly = _plotly()
    plotly_name = f"plotly-{digest(COMPILE_EARLY + plotly)}.js"
    credit = "".join(
        f"==== {name}\n\n{data.decode()}" for name, data in model.items() if name.endswith(".txt")
    )
    files: Files = {
        plotly_name: COMPILE_EARLY + plotly,
        "licences.txt": licences(plotly, bool(python)) + credit,
    }
    listing = None
    if python:
        files |= python.files
        listing = python.listing | {"files": python.listing["files"] | {"plotly": {"name": plotly_name}}}
    routes = [route for route in PAGES if route != "models" or model]

    with examples.also_from(course.folder):
        own = [_own(file, course.lang) for file in course.files(".md")]
    listed = {lang: [*own, *(_shipped(name, lang) for name in SHIPPED)] for lang in LANGUAGES}
    lectures = {lecture.path: lecture for some in listed.values() for lecture in some}
    exercises = [link for lecture in lectures.values() for link in exercise_links(lecture.slides)]
    manifest = read_manifest(model[f"model/{MANIFEST}"]) if model else None
    pages, scripts = screens(course.folder, manifest, exercises)
    files |= scripts
    with examples.also_from(course.folder):
        for lecture in lectures.values():
            files |= _lecture_files(lecture, plotly_name, listing, routes)

    data = {
        "words": app_words(),
        "routes": routes,
        "pages": pages,
        "lectures": {lang: [lecture.entry for lecture in some] for lang, some in listed.items()},
        "plotly": plotly_name,
        "runtime": listing,
    }
    for route in PAGES[1:]:  # where there is no Models page, a link to it opens Explore
        files[f"{route}/index.html"] = _page(data | {"top": "../"})
    for lang in LANGUAGES[1:]:  # published links lead to id.html and zh.html
        files[f"{lang}.html"] = _page(data | {"top": "./", "lang": lang})
    files["index.html"] = _page(data | {"top": "./"})
    # The model is not saved for offline with the course. The browser keeps the parts of it that were used.
    saved = released({name: x.encode() if isinstance(x, str) else x for name, x in files.items()})
    return {".nojekyll": "", **model, **saved}


def _plotly() -> bytes:
    """plotly.js with only its cartesian charts, a third of the size. Without npm, the package's own."""
    try:
        fetch([PLOTLY], lambda: None)
    except InputError:
        return plotly_file().read_bytes()
    return npm_files(PLOTLY, "plotly-cartesian.min.js")[0]


@dataclass(frozen=True)
class Lecture:
    file: Path
    lang: str | None
    slides: list[LectureSlide]
    path: str  # in the site, with no ending
    is_shipped: bool  # only then is its Markdown published, since a teacher's comments may hold answers

    @property
    def entry(self) -> dict[str, str]:
        """Its entry in the site's list of lectures."""
        entry = {"title": self.slides[0].title or self.file.stem, "href": quote(f"{self.path}.html")}
        return entry | {"source": f"{self.path}.md"} if self.is_shipped else entry


def _shipped(name: str, lang: str) -> Lecture:
    file = shipped(name, lang)
    return Lecture(file, lang, list(read_slides(file, lang)), f"lectures/{lang}/{name}", is_shipped=True)


def _own(file: Path, lang: str | None) -> Lecture:
    try:
        slides = list(read_slides(file, lang or "en"))
    except InputError as problem:
        raise InFile(file, problem) from None
    return Lecture(file, lang, slides, f"lectures/{file.stem}", is_shipped=False)


def _lecture_files(lecture: Lecture, plotly: str, listing: object, routes: Sequence[str]) -> Files:
    top = "../" * lecture.path.count("/")
    try:
        html = slides_page(
            lecture.slides,
            lecture.lang,
            lecture.file.stem,
            plotly=page.Plotly(OWN_FILES, address=top + plotly),
            site=OnSite(top, routes, listing),
        )
    except InputError as problem:
        raise InFile(lecture.file, problem) from None
    source = {f"{lecture.path}.md": lecture.file.read_bytes()} if lecture.is_shipped else {}
    return {f"{lecture.path}.html": html, **source}


def _page(data: Mapping[str, Any]) -> str:
    return page.document(
        HOSTS / "site.js",
        data,
        Translator(data.get("lang", LANGUAGES[0])),
        "",
        template="site.html",
        styles=[*APP_STYLES, HOSTS / "site.css"],
        plotly=page.Plotly(OWN_FILES),
        top=data["top"],
        late_plotly=data["plotly"],
    )
