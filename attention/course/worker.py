"""What web/python/worker.js calls, in Pyodide."""

import json
from collections.abc import Callable
from dataclasses import asdict
from importlib import import_module
from typing import Any

from attention.base.i18n import LANGUAGES, Translator, catalogue
from attention.base.paths import ROOT
from attention.course import answer as course
from attention.course.screen import OnProgress
from attention.pretrained.packed.in_browser import InBrowser
from attention.pretrained.packed.manifest import MANIFEST
from attention.pretrained.packed.reader import read_manifest
from attention.render.blocks import described
from attention.sentence import examples

examples.FOLDERS.insert(0, ROOT / "course")  # the teacher's own sentences
models = InBrowser(read_manifest((ROOT / MANIFEST).read_bytes()) if (ROOT / MANIFEST).exists() else None)


def call(name: str, message: str, report: OnProgress) -> str:
    """Call one of the functions below, with JSON in and out."""
    return json.dumps({"result": CALLS[name](json.loads(message), report)}, ensure_ascii=False)


def rehearse(request: Any, report: OnProgress) -> None:
    """Answer a request for nobody, so that the visitor's own finds its imports and templates ready."""
    course.answer(request, report, InBrowser(None))


def answer(sent: Any, report: OnProgress) -> Any:
    """Answer one request.

    `sent` also says how the model's download stands, and the result lists the model's files to fetch.
    """
    models.download, models.has_failed = sent["download"], sent["has_failed"]
    models.wanted, models.may_download = [], False
    reply = course.answer(sent["request"], report, models)
    wanted = {"files": [asdict(file) for file in models.wanted], "may_download": models.may_download}
    return {"reply": reply, "wanted": wanted}


def lab_ready(_sent: Any, _report: OnProgress) -> None:
    """Prepare the lab's worker, which is separate from the one that answers screens."""
    import_module("attention.course.lab.verdict")
    for lang in LANGUAGES:
        catalogue(lang)


def lab_run(sent: Any, report: OnProgress) -> Any:
    """Grade the code that is sent.

    The first report starts the time limit, and each later one holds what the code has printed.
    """
    lab_ready(sent, report)
    from attention.course.lab.grading import grade_source
    from attention.course.lab.verdict import blocks

    report("", 0)
    verdict = grade_source(sent["task"], sent["code"], lambda printed: report(printed, 0))
    spoken = {lang: described(blocks(verdict, Translator(lang))) for lang in LANGUAGES}
    return {"blocks": spoken, "line": verdict.report.line}


def receive(name: str, data: Any) -> None:
    """`data` is a JavaScript array of bytes."""
    models.receive(name, data.to_bytes())


CALLS: dict[str, Callable[[Any, OnProgress], Any]] = {
    function.__name__: function for function in (rehearse, answer, lab_ready, lab_run)
}
