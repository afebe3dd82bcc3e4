"""One HTML file that needs no server: every state is computed here, and the page only picks one to draw."""

import base64
import hashlib
import json
from dataclasses import replace
from importlib.resources import files
from itertools import product
from pathlib import Path
from typing import Any

from attention.board import board, breakdown
from attention.board.breakdown import Result
from attention.board.stages import mask_name
from attention.i18n import Translator
from attention.sentence import Sentence
from attention.settings import STAGES, View
from attention.text import label, render

STATIC = Path(__file__).parent / "static"
PLOTLY = Path(str(files("plotly"))) / "package_data"
SCRIPTS = ("fit.js", "hover.js", "keys.js", "board.js")
ALL_STAGES_UP_TO = 32  # tokens; a longer sentence keeps only the stage on screen, to keep the file small


def offline_page(sentence: Sentence, view: View, t: Translator) -> str:
    view = replace(view, compare="off", present=False, hide=False)
    small = max(len(sentence.q), len(sentence.k)) <= ALL_STAGES_UP_TO
    stages = STAGES if small else (view.stage,)
    states: dict[str, Any] = {}
    for masked, scale in product((False, True), repeat=2):
        state = view.change(mask=view.variant if masked else "none", scale=scale)
        result = Result.of(sentence, state.settings)
        states[f"{masked:d}{scale:d}"] = {
            "stages": {stage: board.board(sentence, replace(state, stage=stage), t) for stage in stages},
            "rows": [breakdown.breakdown(sentence, result, row, t) for row in range(len(sentence.q))],
        }
    sources = [PLOTLY / "plotly.min.js", *(STATIC / name for name in (*SCRIPTS, "offline.js"))]
    scripts = [source.read_text("utf-8") for source in sources]
    return render(
        "offline.html",
        t=t,
        title=t.pick(sentence.title) or label(" ".join(sentence.tokens), 80),
        view=view,
        mask=t("switch.mask") if view.variant == "causal" else mask_name(view.change(mask=view.variant), t),
        stages=[(STAGES.index(stage) + 1, stage) for stage in stages],
        states=json.dumps(states, ensure_ascii=False).replace("<", "\\u003c"),  # no token can end the script
        scripts=scripts,
        hashes=[base64.b64encode(hashlib.sha256(script.encode()).digest()).decode() for script in scripts],
        styles=[(STATIC / name).read_text("utf-8") for name in ("board.css", "offline.css")],
    )
