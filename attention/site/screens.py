"""The site's screens that need no Python: every example, every lesson's setting and each exercise's question.

Each is a script, because a page on disk may run a script but not fetch. web/hosts/steps.js finds the one
that a visitor's steps lead to.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from attention.base.i18n import LANGUAGES
from attention.base.workers import on_every_core
from attention.course import learn, precomputed
from attention.course.lessons import COURSE
from attention.course.path import END, PATH
from attention.course.practice.page import TOOLS
from attention.pretrained.packed.in_browser import InBrowser
from attention.pretrained.packed.manifest import Manifest
from attention.render.page import script_json
from attention.render.tables import digest
from attention.sentence import examples
from attention.sentence.settings import CHOICES

Link = Mapping[str, str]
MENU = {
    **{name: dict(stop.parameters) for name, stop in PATH.items() if stop.page == "practice"},
    **{name: {"exercise": name} for name in TOOLS},
}


def screens(
    folder: Path | None, manifest: Manifest | None, exercises: Iterable[Link]
) -> tuple[dict[str, Any], dict[str, str]]:
    """What web/hosts/steps.js must know of each page, and the scripts by file name.

    `folder` has the teacher's sentences, and `exercises` are the lectures' links to Practice.
    """
    with examples.also_from(folder):
        pages, links = _pages(), _links(exercises)
    jobs = [(page, name, lang) for page, name in links for lang in LANGUAGES]
    arguments = zip(*((page, links[page, name], lang) for page, name, lang in jobs), strict=True)
    files = {}
    with on_every_core(partial(_script, folder, manifest), *arguments) as scripts:
        for (page, name, lang), script in zip(jobs, scripts, strict=True):
            files[f"precomputed/{digest(script.encode())}.js"] = script
            pages[page].setdefault("files", {}).setdefault(name, {})[lang] = digest(script.encode())
    return pages, files


def _pages() -> dict[str, Any]:
    sentences = examples.examples()
    explore = {
        "place": ["example", "editor", *CHOICES],
        "first": {lang: examples.default_example(lang) for lang in LANGUAGES},
        "picks": {x: dict.fromkeys(examples.opened_with(sentences[x])) | {"example": x} for x in sentences},
    }
    return {
        "explore": explore,
        "learn": {"course": [place.link for place in COURSE], "folds": learn.FOLDS},
        "practice": {"menu": MENU},
    }


def _links(exercises: Iterable[Link]) -> dict[tuple[str, str], list[Link]]:
    """The links that each script answers, by its page and its name there."""
    links: dict[tuple[str, str], list[Link]] = defaultdict(list)
    for name in examples.examples():
        links["explore", name].append({"example": name})
    for link in ({}, {"lesson": END}, *(place.link for place in COURSE)):
        links["learn", ".".join(link.values())].append(link)
    for other in ({}, {"exercise": "code"}, {"exercise": "teachers"}, *MENU.values(), *exercises):
        if other not in (listed := links["practice", other.get("exercise", "")]):
            listed.append(other)
    return links


def _script(
    folder: Path | None, manifest: Manifest | None, page: str, links: Sequence[Link], lang: str
) -> str:
    models = InBrowser(manifest)
    with examples.also_from(folder):
        if page == "learn" and links[0] in [place.link for place in COURSE]:
            answers = precomputed.lesson_screens(links[0], lang, models)
        else:
            opened = [precomputed.opening(page, link, lang, models) for link in links]
            answers = [reply for reply in opened if not reply["notices"]]  # a teacher's link may be mistyped
    return f"document.currentScript.answers={script_json(precomputed.pooled(answers))};\n"
