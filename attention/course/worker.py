"""What web/python/worker.js calls, in Pyodide."""

import json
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


def ready(_argument: str, _report: OnProgress) -> str:
    """Import the pages now, so that the first control does not wait for them."""
    for page in ("explore", "learn", "practice"):
        import_module(f"attention.course.{page}")
    return "null"


def answer(message: str, report: OnProgress) -> str:
    """Answer one request.

    The message also says how the model's download stands, and the reply lists the files to fetch.
    """
    sent = json.loads(message)
    models.download, models.has_failed = sent["download"], sent["has_failed"]
    models.wanted, models.may_download = [], False
    reply = course.answer(sent["request"], report, models)
    wanted = {"files": [asdict(file) for file in models.wanted], "may_download": models.may_download}
    return json.dumps({"reply": reply, "wanted": wanted}, ensure_ascii=False)


def lab_ready(_argument: str, _report: OnProgress) -> str:
    """Prepare the lab's worker, which is separate from the one that answers screens."""
    import_module("attention.course.lab.verdict")
    for lang in LANGUAGES:
        catalogue(lang)
    return "null"


def lab_run(message: str, report: OnProgress) -> str:
    """Grade the code in the message.

    The first report starts the time limit, and each later one holds what the code has printed.
    """
    lab_ready(message, report)
    from attention.course.lab.grading import grade_source
    from attention.course.lab.verdict import blocks

    sent = json.loads(message)
    report("", 0)
    verdict = grade_source(sent["task"], sent["code"], lambda printed: report(printed, 0))
    spoken = {lang: described(blocks(verdict, Translator(lang))) for lang in LANGUAGES}
    return json.dumps({"blocks": spoken, "line": verdict.report.line})


def receive(name: str, data: Any) -> None:
    """`data` is a JavaScript array of bytes."""
    models.receive(name, data.to_bytes())
