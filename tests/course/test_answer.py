"""Whatever a request holds, it gets a screen, a file or a refusal, and a good state is never refused."""

import base64
import json
import random
import tracemalloc
from functools import cache

import numpy as np
import pytest

from attention.base import limits
from attention.base.i18n import LANGUAGES
from attention.course import PAGES
from attention.course.answer import answer
from attention.sentence.settings import CHOICES
from tests.support import DATA, EN, HOSTILE, saved_by
from tests.visitor import Visitor, upload

GOOD = {"page": "explore", "lang": "en", "state": {"example": "kucing"}, "steps": []}
ODD = ["", " ", "0", "1", "-1", "2", "511", "999", "1.1", "9" * 5000, "1e999", "nan", "٣", "²", "\ud800"]
ODD += ["a b c", "猫", "own", "[1, 2, 3]", "0,5\n1,5", "1\t2\n3\t4", '"', "{", "x\n!", "\0", "[" * 5000]
ODD += HOSTILE
MEGABYTES = 100


@cache
def files():
    square, ones = np.eye(3), np.ones((2, 3, 1))
    contents = {
        "a.json": (DATA / "saved" / "format-1.json").read_bytes(),
        "a.csv": b"a,1\nb,2\nc,3",
        "a.npy": saved_by(np.save, square),
        "b.npy": saved_by(np.save, np.full((2, 2, 2, 1, 3), np.nan)),
        "a.npz": saved_by(np.savez, q=ones, k=ones, v=ones),
        "b.npz": saved_by(np.savez, q=square + np.inf, k=square, v=square),
    }
    return [upload(name, data) for name, data in contents.items()]


@pytest.fixture(autouse=True)
def _models(tiny_gpt2, monkeypatch):
    monkeypatch.setenv("ATTENTION_MODELS", str(tiny_gpt2))


@pytest.mark.parametrize(
    "changes",
    [
        {"page": "../cli"},
        {"page": "answer"},
        {"lang": "fr"},
        {"state": []},
        {"state": {"example": 1}},
        {"state": dict.fromkeys(map(str, range(limits.STATE_NAMES + 1)), "")},
        {"state": dict.fromkeys(map(str, range(21)), "x" * limits.MEGABYTES * 2**20)},
        {"steps": [["text"]]},
        {"steps": [["text", None]]},
        {"steps": [["mask", "none"]] * (limits.STEPS + 1)},
        {"want": None},
    ],
    ids=lambda changes: next(iter(changes)),
)
def test_a_request_of_another_shape_or_size_is_refused(changes):
    assert answer(GOOD | changes) == answer(None) == {"refusal": EN("error.bad_request")}


def test_only_changes_come_back_and_the_request_stays_as_it_was():
    state = {"example": "kucing", "mode": "grid", "paste_from": "qkv"}
    request = GOOD | {"state": state, "steps": [["scale", "0"]]}
    sent = json.dumps(request)
    assert [step["changes"] for step in answer(request)["steps"]] == [{"scale": "0"}, {}]
    assert json.dumps(request) == sent


def test_half_a_character_in_a_field_loses_none_of_the_rest():
    assert Visitor().do("text", "one \ud83d two").tokens == ["one", "?", "two"]


def test_a_qr_code_holds_the_longest_link_and_refuses_a_longer_one():
    picture = answer(GOOD | {"want": "qr " + "a" * 2953})["file"]
    assert base64.b64decode(picture.partition(",")[2]).startswith(b"\x89PNG")
    for link in ("a" * 2954, "猫" * 1000, "a" * 10**7):
        assert "the limit is 2,953" in answer(GOOD | {"want": f"qr {link}"})["refusal"]


def offered_steps(block, rng):
    """What a visitor can do with a control."""
    name = block.get("name")
    match block["kind"]:
        case "Choice":
            return [[name, rng.choice(block["options"])[0]]]
        case "Switch":
            return [[name, rng.choice("01")]]
        case "Counter":
            return [[name, str(rng.choice([block["least"], block["most"]]))]]
        case "Field":
            return [[name, rng.choice(ODD)]]
        case "Upload":
            return [[name, rng.choice(files())]]
        case "Cells":
            return [[f"{name}.{rng.randrange(3)}.{rng.randrange(3)}", rng.choice(ODD)]]
        case "Button":
            return [[name, block["value"]]]
    return []


def damaged(text, rng):
    cut = rng.randrange(len(text) + 1)
    return rng.choice(
        [rng.choice(ODD), rng.choice(files()), text[:cut], text[:cut] + rng.choice(ODD) + text[cut:]]
    )


def damaged_request(visitor, steps, rng):
    state = dict(visitor.state)
    names = [*state, *(name for name, _ in steps), rng.choice(list(CHOICES)), "link"]
    for name in rng.sample(names, 2):
        name = damaged(name, rng)[:9000] if rng.random() < 0.2 else name
        state[name] = damaged(state.get(name, "1"), rng)
    state.pop(rng.choice(names), None)
    sent = [[rng.choice([name, damaged(name, rng)]), damaged(x, rng)] for name, x in rng.choices(steps, k=2)]
    sent.append(["link", f"{rng.choice(names)}={rng.choice(ODD)}"])
    request = {
        "page": visitor.page,
        "lang": rng.choice(LANGUAGES),
        "steps": rng.sample(sent, rng.randrange(3)),
    }
    request["state"] = rng.choice([state, state, visitor.state])
    return request | ({"want": rng.choice(["numpy", "qr", *ODD])} if rng.random() < 0.1 else {})


def bounded_answer(request):
    tracemalloc.start()
    try:
        reply = answer(request)
        assert tracemalloc.get_traced_memory()[1] < MEGABYTES * 2**20
        return reply
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("page", PAGES)
@pytest.mark.parametrize(("seeds", "steps"), [(1, 12), pytest.param(8, 30, marks=pytest.mark.slow)])
def test_any_walk_gives_screens_and_any_damage_a_screen_or_a_refusal(page, seeds, steps):
    for seed in range(seeds):
        visitor, rng = Visitor(page), random.Random(seed)
        for _ in range(steps):
            offered = [step for block in visitor.blocks() for step in offered_steps(block, rng)]
            offered.append(["link", ""])
            reply = bounded_answer(damaged_request(visitor, offered, rng))
            assert {"blocks", "file", "refusal"} & set(reply)
            assert json.dumps(reply, ensure_ascii=False, allow_nan=False).encode()
            visitor.send(rng.choice(offered))


def test_a_state_full_of_cells_costs_little():
    state = {"made": "text=" + "w+" * 128} | {f"cell.k.{i}.{j}": "7" for i in range(128) for j in range(33)}
    assert bounded_answer(GOOD | {"state": state})["blocks"]
