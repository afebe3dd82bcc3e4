"""The standalone page: one HTML file that needs no server, and offers the results that it carries."""

import base64
import gzip
import hashlib
import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from functools import cache
from pathlib import Path
from typing import Any

from attention.base.i18n import Translator, in_every_language
from attention.base.text import label, render
from attention.render.payload import Payload, payload, positions, words
from attention.render.scripts import HOSTS, STYLES, bundle, plotly_file
from attention.render.tables import Tables
from attention.sentence.sentence import Sentence
from attention.sentence.settings import COMPARISONS, View, own_view

MEGABYTES = 25  # the most numbers that one page may hold
MOST_BYTES = MEGABYTES * 10**6
ROOMY = 10**6  # up to this many bytes of numbers, a page also holds every comparison


@dataclass(frozen=True)
class Plotly:
    """plotly.js for a page: packed inside it, or at an address."""

    allowed: str  # for the page's content security policy
    packed: str = ""
    address: str = ""


def saved_page(sentence: Sentence, view: View, t: Translator) -> str:
    tables = Tables()
    title = t.pick(sentence.title) or label(" ".join(sentence.tokens), 80)
    sent = precomputed_payload(sentence, view, tables)
    if tables.size > MOST_BYTES and view.other:  # the largest sentence fits once, but not always twice
        return saved_page(sentence, view.change(compare="off"), t)
    return heads_page([[[sent]]], tables, view, t, title)


def precomputed_payload(sentence: Sentence, view: View, tables: Tables) -> Payload:
    """One sentence's payload for a page with no server, with results for both switches and for Compare."""
    wanted = positions(view)
    if len(sentence.q) * len(sentence.k) * 8 * 20 <= ROOMY:  # some twenty tables in all
        wanted += [settings for kind in COMPARISONS for settings in positions(view.change(compare=kind))]
    sent = payload(sentence, wanted, tables)
    sent["base"] = asdict(own_view(sentence))
    return sent


def heads_page(
    heads: Sequence[Sequence[Sequence[Payload]]],
    tables: Tables,
    view: View,
    t: Translator,
    title: str,
    *,
    group: int = 1,
    off: Sequence[tuple[int, int]] = (),
    names: Sequence[str] = (),
    plotly: Plotly | None = None,
) -> str:
    """A page of many heads, indexed by item of the batch, layer and head.

    `group` heads share one K and V, and `names` are those of the layers' modules.
    """
    shared: Mapping[str, object] = heads[0][0][0]
    own = [
        [[{name: x for name, x in head.items() if x != shared[name]} for head in layer] for layer in item]
        for item in heads
    ]
    data = {
        "lang": t.lang,
        "words": words(t.lang),
        "tables": tables.named,
        "view": asdict(view),
        "shared": shared,
        "heads": own,
        "group": group,
        "off": off,
        "names": names,
    }
    return document(HOSTS / "page.js", data, t, title, plotly=plotly)


def document(
    entry: Path,
    data: Mapping[str, Any],
    t: Translator,
    title: str,
    *,
    template: str = "page.html",
    styles: Sequence[Path] = (),
    plotly: Plotly | None = None,
    **values: object,
) -> str:
    """A page that runs the script `entry` on `data`. No other script can run in it."""
    script, plotly = bundle(entry), plotly or packed_plotly()
    age_check = (HOSTS / "too_old.js").read_text("utf-8")
    return render(
        template,
        t=t,
        title=title,
        data=script_json(data),
        script=script,
        plotly=plotly,
        age_check=age_check,
        too_old=in_every_language("app.too_old"),
        allowed=f"{_fingerprint(age_check)} {_fingerprint(script)} {plotly.allowed}",
        styles=[path.read_text("utf-8") for path in dict.fromkeys([HOSTS / "page.css", *STYLES, *styles])],
        **values,
    )


def script_json(data: object) -> str:
    """JSON for a script element. With < escaped, no token can end that element."""
    return json.dumps(data, ensure_ascii=False, separators=(",", ":")).replace("<", "\\u003c")


@cache
def packed_plotly(level: int = 4) -> Plotly:
    """plotly.js as gzip in base64, which takes two fifths of the room. standalone.js unpacks it.

    The highest `level` would save another 4%, but would double the time of a notebook's first output.
    """
    code = plotly_file().read_bytes()
    packed = base64.b64encode(gzip.compress(code, compresslevel=level, mtime=0)).decode()
    return Plotly(_fingerprint(code.decode()), packed=packed)


def cdn_plotly() -> Plotly:
    """The installed version of plotly.js, at its address on Plotly's own host."""
    with plotly_file().open(encoding="utf-8") as file:
        version = re.findall(r"plotly\.js v([\d.]+)", file.read(200))[0]
    address = f"https://cdn.plot.ly/plotly-{version}.min.js"
    return Plotly(address, address=address)


def _fingerprint(script: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()}'"
