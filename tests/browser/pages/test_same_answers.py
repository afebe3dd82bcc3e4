"""The same requests get the same answers natively, in Pyodide, and from the site's precomputed replies."""

import json
import os
import random
import re
import subprocess
from urllib.parse import urlencode, urlsplit

import pytest
from numpy.testing import assert_allclose

from attention.base.i18n import LANGUAGES
from attention.course.answer import answer
from attention.course.exercises.catalogue import EXERCISES
from attention.course.lessons import COURSE
from attention.pretrained.packed.in_browser import InBrowser
from attention.pretrained.packed.reader import read_manifest
from attention.render.scripts import rules
from tests.support import DATA, ROOT, decoded
from tests.visitor import Visitor, within

pytestmark = pytest.mark.slow
ASK_THE_WORKER = """async ([top, requests]) => {
    const { runtime } = JSON.parse(document.getElementById("data").textContent);
    const worker = new Worker(top + runtime.worker, { type: "module" });
    worker.postMessage({ top, ...runtime });
    const replies = [];
    for (const argument of JSON.parse(requests)) {
        worker.postMessage({ id: 0, name: "answer", argument });
        replies.push(await new Promise(done => {
            worker.onmessage = ({ data }) => "result" in data && done(data.result);
        }));
    }
    return JSON.stringify(replies);
}"""


def request(page, link, *steps, lang="en"):
    return {"page": page, "lang": lang, "state": {}, "steps": [["link", link], *map(list, steps)]}


def lesson_requests():
    """Each control at its ends and in the middle."""
    for index, place in enumerate(COURSE):
        link, lang = urlencode(place.link), LANGUAGES[index % 3]
        yield request("learn", link, lang=lang)
        for control in Visitor("learn", link, lang).blocks():
            if "value" in control and control["name"] not in ("lesson", "experiment", "present"):
                values = [value for value, _ in control.get("options", [])] or ["0", "1"]
                for value in dict.fromkeys([values[0], values[len(values) // 2], values[-1]]):
                    yield request("learn", link, (control["name"], value), lang=lang)


def exercise_requests():
    """Each with a wrong answer checked, and then its solution."""
    for name in EXERCISES:
        for variant in range(20):
            link = f"exercise={name}&variant={variant}"
            blocks = Visitor("practice", link).blocks()
            cells = [(f"{x['name']}.0.1", "1") for x in blocks if x["kind"] == "Cells"]
            fields = [(x["name"], "1") for x in blocks if x["kind"] == "Field"]
            buttons = [(x["name"], x["value"]) for x in blocks if x["kind"] == "Button"]
            yield request("practice", link, *cells, *fields, *buttons, lang=LANGUAGES[variant % 3])


def saved_requests():
    saved = json.loads((DATA / "saved" / "format-1-links.json").read_text("utf-8"))
    links = [saved["data"], *(saved["text"].replace("untrained", head) for head in saved["vectors"])]
    return [request("explore", urlsplit(link).query) for link in links]


def with_tables(reply):
    """A table is named by its bytes, and so is a sentence, but a last bit may differ between machines."""
    for board in (x for x in within(reply["blocks"]) if x["kind"] == "Board"):
        tables, payload = board.pop("tables"), board["payload"]
        del payload["id"]
        for names in (payload["vectors"], *(result["tables"] for result in payload["results"])):
            names |= {part: tables[name] for part, name in names.items()}
        for result in payload["results"]:
            del result["sentence"]
    return reply


def assert_same(ours, theirs, where):
    """Every word and printed digit is equal, and the numbers behind them nearly."""
    if isinstance(ours, dict) and "bdata" in ours:
        assert_allclose(decoded(theirs), decoded(ours), rtol=1e-6, atol=1e-6, err_msg=where)
    elif isinstance(ours, dict | list):
        assert len(ours) == len(theirs), where
        for key in ours if isinstance(ours, dict) else range(len(ours)):
            assert_same(ours[key], theirs[key], f"{where} {key}")
    else:
        assert theirs == (pytest.approx(ours, rel=1e-6, abs=1e-6) if isinstance(ours, float) else ours), where


def test_pyodide_answers_as_python_does(bare, site, site_folder):
    requests = [*lesson_requests(), *exercise_requests(), *saved_requests()]
    page = bare(site)
    replies = json.loads(page.evaluate(ASK_THE_WORKER, [site, json.dumps(requests)]))
    models = InBrowser(read_manifest((site_folder / "model" / "manifest.json").read_bytes()))
    for asked, theirs in zip(requests, replies, strict=True):
        ours = json.loads(json.dumps(answer(asked, models=models)))
        assert not ours["notices"], asked
        assert_same(with_tables(ours), with_tables(theirs), str(asked["steps"]))


def steps_offered(visitor, rng):
    """A step for each control on screen that should need no Python, and one for a link within the page."""
    links = [x["parameters"] for x in visitor.blocks("Link") if x["page"] == visitor.page]
    if links:
        yield [rng.choice(["follow", "follow", "link"]), urlencode(rng.choice(links))]
    for block in visitor.blocks():
        name, kind = block.get("name"), block["kind"]
        if visitor.page != "learn" and name not in ("example", "exercise"):
            continue
        if kind in ("Choice", "Point"):
            yield [name, rng.choice([value for value, _ in block["options"] if value != "own"])]
        elif kind in ("Switch", "Fold"):
            yield [name, rng.choice("01")]
        elif kind == "Deck":
            yield rng.choice([[name, str(rng.randrange(len(COURSE)))], ["present", "0"]])
        elif kind == "Button" and visitor.page == "learn":
            last, onward = block["up_to"], int(block["value"]) + 1
            value = (
                block["value"]
                if last is None
                else onward
                if onward <= last
                else 0
                if block["wraps"]
                else last
            )
            yield [*([other, ""] for other in block["resets"]), [name, str(value)]]


@pytest.mark.parametrize(
    ("page", "lang", "count"),
    [("learn", "zh", 12), ("learn", "en", 12), ("practice", "id", 40), ("explore", "en", 20)],
)
def test_a_random_walk_needs_no_python_and_gets_the_apps_replies(site_folder, page, lang, count):
    host = {"models": InBrowser(None)} if page == "practice" else {}  # For teachers says where files go
    rng, visitor = random.Random(lang), Visitor(page, "", lang, **host)
    steps, replies = [[["link", ""]]], [visitor.reply]
    starts = {
        "learn": [urlencode(x.link) for x in COURSE],
        "practice": [
            "exercise=one-row&variant=1",
            "exercise=cost&variant=1",
            "exercise=cost&variant=0",
            "exercise=one-row",
        ],
        "explore": [""],
    }
    for link in starts[page]:
        for turn in range(1 if "variant=" in link else count):  # other exercises would open at that variant
            chosen = rng.choice(list(steps_offered(visitor, rng))) if turn else ["link", link]
            batch = chosen if isinstance(chosen[0], list) else [chosen]
            steps.append(batch)
            replies.append(visitor.send(*batch).reply)
    pages = json.loads(
        re.search(r'id="data">(.*?)</script>', (site_folder / "index.html").read_text("utf-8"))[1]
    )["pages"]
    walk = json.dumps(
        {"folder": str(site_folder), "pages": pages, "page": page, "lang": lang, "requests": steps}
    )
    printed = subprocess.check_output(
        ["node", ROOT / "tests" / "site" / "replay.js"],
        input=walk.encode(),
        env=os.environ | {"RULES": json.dumps(rules())},
    )
    for index, (ours, line) in enumerate(zip(replies, printed.splitlines(), strict=True)):
        ours = json.loads(json.dumps(ours), parse_int=float)  # JavaScript has no other numbers
        theirs, recent = json.loads(line, parse_int=float), steps[max(index - 5, 0) : index + 1]
        assert theirs, recent
        for part in ("blocks", "place", "details", "notices"):
            assert theirs[part] == ours[part], (part, recent)
