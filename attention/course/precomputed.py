"""Replies computed at build time, for pages that have no Python. web/hosts/precomputed.js looks them up."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any
from urllib.parse import urlencode

from attention.base.errors import InputError, excerpt
from attention.base.i18n import LANGUAGES, Translator
from attention.course.answer import answer
from attention.course.learn import projected
from attention.course.screen import Visit
from attention.render.blocks import described
from attention.sentence.settings import CHOICES

Described = Mapping[str, Any]  # a block, as a reply holds it


def openings(page: str, links: Sequence[Mapping[str, str]]) -> list[dict[str, Any]]:
    """The first screen of each link, in every language."""
    found = []
    for lang in LANGUAGES:
        for link in links:
            reply = answer({"page": page, "lang": lang, "state": {}, "steps": [["link", urlencode(link)]]})
            state = {name: text for step in reply.pop("steps") for name, text in step["changes"].items()}
            found.append(
                reply | {"lang": lang, "when": link, "state": state, "quiet": quiet(reply["blocks"])}
            )
    return found


def experiment(link: Mapping[str, str], lang: str) -> dict[str, Any]:
    """One experiment for a slide, at every setting that its controls can reach from the link's."""

    def shown(settings: Mapping[str, str]) -> list[dict[str, Any]]:
        visit = Visit(Translator(lang), {**link, **settings})
        blocks = _without_links(described(projected(visit)))
        if visit.problems:
            raise visit.problems[0]
        return blocks

    first = shown({})
    opening = _settings(first)
    if unknown := link.keys() - {"lesson", "part", *opening}:
        raise InputError("lecture_parameter", name=excerpt(min(unknown)))
    found, asked, waiting = {_key(opening): first}, {_key(opening)}, [first]
    while waiting:
        for settings in _reachable(waiting.pop()):
            if _key(settings) not in asked:
                asked.add(_key(settings))
                found[_key(settings)] = shown(settings)
                waiting.append(found[_key(settings)])
    answers = [{"lang": lang, "when": dict(key), "blocks": x, "quiet": quiet(x)} for key, x in found.items()]
    return {"state": opening, "answers": answers}


def _key(settings: Mapping[str, str]) -> tuple[tuple[str, str], ...]:
    return tuple(sorted(settings.items()))


def _controls(blocks: Sequence[Described]) -> list[Described]:
    return [block for block in within(blocks) if "value" in block and block["name"] not in quiet(blocks)]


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
        elif block["kind"] == "Fold" or block.get("quiet") or block.get("style") == "expander":
            names.append(block["name"])
    return names


def within(blocks: Sequence[Described]) -> Iterator[Described]:
    for block in blocks:
        yield block
        yield from within(block.get("blocks", ()))
