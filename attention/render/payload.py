"""What the board is sent: a sentence, and what `attend` makes of it at each position of the switches.

web/board/types.js describes the same shapes for the scripts.
"""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict
from functools import cache
from typing import Any, TypedDict

from attention.base.i18n import LOCALES, Localised, texts_in
from attention.base.spreadsheet import as_text
from attention.base.text import label
from attention.render.tables import Tables, digest
from attention.sentence.sentence import Sentence
from attention.sentence.settings import PROJECTIONS, STAGES, Settings, View
from attention.sentence.typed import basis_of

AHEAD_UP_TO = 128  # tokens; for a longer sentence the app sends only the result on screen


class Tokens(TypedDict):
    labels: list[str]
    cells: list[str]  # the same tokens, made safe for a spreadsheet


class Result(TypedDict):
    sentence: str
    settings: dict[str, Any]
    tables: dict[str, str]  # by the names of `Trace`'s fields


class Payload(TypedDict):
    id: str
    title: Localised
    notice: Localised
    source: Localised
    warning: Localised
    basis: str  # all that a constructed head's Q and K go by, such as "position"; otherwise empty
    keys: Tokens
    queries: Tokens
    padded: list[int]
    vectors: dict[str, str]
    inputs: dict[str, str]  # the tables of X and the W's, if the sentence has them
    stages: Sequence[str]
    results: list[Result]
    ahead: bool  # whether `results` covers every position of the switches
    only: dict[str, Any] | None  # the settings that Q, K and V depend on, if they depend on any
    link: Mapping[str, str]  # the link parameters that name the sentence
    portable: Mapping[str, str] | None  # those that name it on any host, if `link` does so only on this one
    base: dict[str, Any]  # what a link means by the parameters that it leaves out


def payload(sentence: Sentence, wanted: Iterable[Settings], tables: Tables) -> Payload:
    """The sentence with a result for each of `wanted`. Their tables join `tables`."""
    vectors = {name: tables.add(getattr(sentence, name)) for name in "qkv"}
    inputs = {name: tables.add(values) for name, values in sentence.inputs.items()}
    sent = identified(outline(sentence.tokens, sentence.queries), [*vectors.values(), *inputs.values()])
    if inputs:
        sent["inputs"], sent["stages"] = inputs, (PROJECTIONS, *STAGES)
    for settings in dict.fromkeys(wanted):
        names = {name: tables.add(values) for name, values in vars(settings.run(sentence)).items()}
        sent["results"].append({"sentence": sent["id"], "settings": asdict(settings), "tables": names})
    sent["vectors"], sent["padded"] = vectors, [j for j, is_pad in enumerate(sentence.is_pad) if is_pad]
    sent["title"], sent["notice"], sent["source"] = sentence.title, sentence.notice, sentence.source
    sent["basis"] = basis_of(sentence)
    return sent


def board_payload(sentence: Sentence, view: View, tables: Tables, fixed_vectors: bool = True) -> Payload:
    """The app's payload.

    `fixed_vectors` is false where a switch also changes Q, K and V, as in a whole model.
    """
    ahead = fixed_vectors and max(len(sentence.q), len(sentence.k)) <= AHEAD_UP_TO
    sent = payload(sentence, positions(view) if ahead else sides(view), tables)
    return sent | {"ahead": ahead, "only": None if fixed_vectors else asdict(view.settings)}


def identified(blank: Payload, numbers: Iterable[str]) -> Payload:
    """A copy of the payload with no results, whose id also depends on the tables named in `numbers`."""
    return blank | {"id": digest(json.dumps([blank["id"], *numbers]).encode()), "results": []}


def outline(keys: Sequence[str], queries: Sequence[str]) -> Payload:
    """A payload that holds the tokens, and no numbers yet."""
    return {
        "id": digest(json.dumps([keys, queries]).encode()),
        "title": {},
        "notice": {},
        "source": {},
        "warning": {},
        "basis": "",
        "keys": _tokens(keys),
        "queries": _tokens(queries),
        "padded": [],
        "vectors": {},
        "inputs": {},
        "stages": STAGES,
        "results": [],
        "ahead": False,
        "only": None,
        "link": {},
        "portable": None,
        "base": asdict(View()),
    }


def sides(view: View) -> list[Settings]:
    """The settings on screen: one, or two in a comparison."""
    return [settings for settings in (view.settings, view.other) if settings]


def positions(view: View) -> list[Settings]:
    """The settings on screen, and then all that the two switches can lead to."""
    flipped = [view.change(mask=mask, scale=on) for mask in ("none", view.variant) for on in (True, False)]
    return [settings for position in (view, *flipped) for settings in sides(position)]


@cache
def words(lang: str) -> dict[str, str]:
    """The board's texts in one language, with their blanks still to be filled."""
    return texts_in(LOCALES / lang / "board.toml")


def _tokens(tokens: Sequence[str]) -> Tokens:
    return {"labels": [label(token) for token in tokens], "cells": [as_text(token) for token in tokens]}
