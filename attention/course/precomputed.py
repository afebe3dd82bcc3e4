"""Replies computed at build time, for pages that have no Python. web/hosts/precomputed.js looks them up."""

import json
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any
from urllib.parse import urlencode

from attention.base.errors import InputError, excerpt
from attention.base.i18n import Translator
from attention.course.answer import answer
from attention.course.learn import PLACE, projected
from attention.course.screen import Visit
from attention.pretrained.supply import Supply
from attention.render.blocks import described
from attention.sentence.settings import CHOICES

Described = Mapping[str, Any]  # a block, as a reply holds it
Answer = dict[str, Any]  # a reply, with the language and the state that it is for
LONG = 24  # characters of JSON
Key = tuple[tuple[str, str], ...]


def opening(page: str, link: Mapping[str, str], lang: str, models: Supply) -> Answer:
    """The first screen of a link."""
    reply = answer(
        {"page": page, "lang": lang, "state": {}, "steps": [["link", urlencode(link)]]}, models=models
    )
    state = {name: text for step in reply.pop("steps") for name, text in step["changes"].items()}
    return reply | {"lang": lang, "when": link, "state": state, "quiet": quiet(reply["blocks"])}


def lesson_screens(link: Mapping[str, str], lang: str, models: Supply) -> list[Answer]:
    """One experiment at every setting of its controls, on its page and in Present."""
    found = {}
    for place in (link, {**link, "present": "1"}):

        def shown(settings: Mapping[str, str], place: Mapping[str, str] = place) -> Answer:
            return opening("learn", {**place, **settings}, lang, models)

        for reply in _every_setting(shown).values():
            settings = _settings(reply["blocks"])
            usual = {name: value for name, value in settings.items() if name not in reply["details"]}
            when = {**place, **settings}
            found[_key(when)] = reply | {"when": when, "usual": usual, "state": {}}
    # A fold that was opened on the page stays in the state in Present, where it may not be shown.
    folds = sorted({name for reply in found.values() for name in reply["quiet"]})
    return [reply | {"quiet": folds} for reply in found.values()]


def experiment(link: Mapping[str, str], lang: str) -> dict[str, Any]:
    """One experiment for a slide, at every setting that its controls can reach from the link's."""

    def shown(settings: Mapping[str, str]) -> Answer:
        visit = Visit(Translator(lang), {**link, **settings})
        blocks = _without_links(described(projected(visit)))
        if visit.problems:
            raise visit.problems[0]
        return {"lang": lang, "blocks": blocks, "quiet": quiet(blocks)}

    state = _settings(shown({})["blocks"])
    if unknown := link.keys() - {"lesson", "part", *state}:
        raise InputError("lecture_parameter", name=excerpt(min(unknown)))
    answers = [reply | {"when": dict(key)} for key, reply in _every_setting(shown).items()]
    is_set = bool(link.keys() & state.keys())  # a link that sets a control opens uncovered
    return {"state": state | {"predict": "skip" if is_set else ""}, "replies": pooled(answers)}


def pooled(answers: Sequence[Answer]) -> dict[str, Any]:
    """The answers, with each long part that is repeated written once. {"": 7} stands for `pool[7]`."""
    repeats: Counter[str] = Counter()

    def count(value: Any) -> None:
        repeats[text := json.dumps(value)] += 1
        if repeats[text] == 1 and isinstance(value, dict | list | tuple):
            for part in value.values() if isinstance(value, dict) else value:
                count(part)

    pool: list[Any] = []
    places: dict[str, int] = {}

    def shortened(value: Any) -> Any:
        text = json.dumps(value)
        if text in places:
            return {"": places[text]}
        if isinstance(value, dict):
            value = {name: shortened(part) for name, part in value.items()}
        elif isinstance(value, list | tuple):
            value = list(map(shortened, value))
        if len(text) < LONG or repeats[text] < 2:
            return value
        places[text] = len(pool)
        pool.append(value)
        return {"": places[text]}

    count([answer["blocks"] for answer in answers])
    return {"answers": [answer | {"blocks": shortened(answer["blocks"])} for answer in answers], "pool": pool}


def _every_setting(shown: Callable[[Mapping[str, str]], Answer]) -> dict[Key, Answer]:
    """What is shown for each of the settings that steps can reach, beginning with the first screen."""
    first = shown({})
    found, waiting = {_key(_settings(first["blocks"])): first}, [first]
    while waiting:
        for settings in _reachable(waiting.pop()["blocks"]):
            if _key(settings) not in found:
                found[_key(settings)] = shown(settings)
                waiting.append(found[_key(settings)])
    return found


def _key(settings: Mapping[str, str]) -> Key:
    return tuple(sorted(settings.items()))


def _controls(blocks: Sequence[Described]) -> list[Described]:
    others = {*quiet(blocks), *PLACE}
    return [block for block in within(blocks) if "value" in block and block["name"] not in others]


def _settings(blocks: Sequence[Described]) -> dict[str, str]:
    return {control["name"]: control["value"] for control in _controls(blocks)}


def _reachable(blocks: Sequence[Described]) -> Iterator[dict[str, str]]:
    """The settings that one more step can reach. This mirrors the steps of web/blocks/controls.js."""
    now = _settings(blocks)
    for control in _controls(blocks):
        values = [value for value, _ in control.get("options", [])] or ["0", "1"]
        if control["kind"] == "Button":
            onward, last = int(control["value"]) + 1, control["up_to"]
            values = [str(onward if onward <= last else 0 if control["wraps"] else last)]
        for value in values:
            yield now | dict.fromkeys(control.get("resets", ()), "") | {control["name"]: value}


def _without_links(blocks: Sequence[Described]) -> list[dict[str, Any]]:
    """Drop the links, because a lecture in one file has no Explore page to open."""
    kept = [block for block in blocks if block["kind"] != "Link"]
    return [{**x, "blocks": _without_links(x["blocks"])} if "blocks" in x else dict(x) for x in kept]


def quiet(blocks: Sequence[Described]) -> list[str]:
    """The controls that the browser handles alone, because they change nothing else on this screen."""
    names: list[str] = []
    for block in within(blocks):
        if block["kind"] == "Board":
            names += CHOICES
        elif (
            block["kind"] in ("Fold", "Prediction") or block.get("quiet") or block.get("style") == "expander"
        ):
            names.append(block["name"])
    return names


def within(blocks: Sequence[Described]) -> Iterator[Described]:
    for block in blocks:
        yield block
        yield from within(block.get("blocks", ()))
