"""Where Explore and Models get a real model: from this server, or from a site's packed files."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Protocol

from attention.base.errors import InputError
from attention.base.i18n import in_every_language
from attention.pretrained import downloads, offered, passes, store
from attention.pretrained.model import Model, short_name
from attention.pretrained.passes import Pass, Waiting
from attention.pretrained.run import Head, Run
from attention.sentence.sentence import Sentence
from attention.sentence.tokens import LETTER


@dataclass(frozen=True)
class Found:
    sentence: Sentence
    shape: tuple[int, int]  # the model's layers, and heads in each
    special: frozenset[str]
    mask: str  # the one that the model was trained with


@dataclass(frozen=True)
class Missing:
    """A model that must be downloaded first."""

    megabytes: float | None  # None if the size is not known
    done: float | None = None  # the megabytes received; None unless a download is running
    error: InputError | None = None
    is_queued: bool = False  # whether it waits for another model's download


class Supply(Protocol):
    """A source of real heads. Each `name` is a model's short name."""

    on_server: bool
    usual: str  # the model that Explore offers; empty if there is none

    def names(self) -> list[str]: ...
    def to_download(self, name: str, layer: int) -> Missing | None: ...
    def start(self, name: str) -> None: ...
    def cancel(self, name: str) -> None: ...
    def head(self, name: str, text: str, head: Head, may_download: bool) -> Found | Missing: ...
    def whole(self, name: str, texts: Sequence[str], may_download: bool) -> Model | Missing:
        """The model with every layer, ready for each of `texts` that it accepts."""

    def run(self, asked: Pass, waiting: Waiting) -> Run: ...


class OnServer:
    """The app's `Supply`. One download serves every visitor, and begins only when `start` is called."""

    on_server = True

    def __init__(self) -> None:
        self.sources = offered.offered()
        self.usual = short_name(offered.PARAPHRASE) if short_name(offered.PARAPHRASE) in self.sources else ""

    def names(self) -> list[str]:
        return list(self.sources)

    def to_download(self, name: str, layer: int) -> Missing | None:
        source = self.sources[name]
        job, size = downloads.latest.get(source), offered.MEGABYTES.get(source)
        if job and job.active:
            return Missing(size, job.megabytes, is_queued=job.process is None)
        return None if store.is_ready(source) else Missing(size, None, job.error if job else None)

    def start(self, name: str) -> None:
        if not store.is_ready(self.sources[name]):
            downloads.start(self.sources[name])

    def cancel(self, name: str) -> None:
        if job := downloads.latest.get(self.sources[name]):
            job.cancel()

    def head(self, name: str, text: str, head: Head, may_download: bool) -> Found | Missing:
        if missing := self.to_download(name, head[0]):
            return missing
        model = offered.shared_model(self.sources[name])
        sentence = readable(passes.head(model, text, *head))
        return Found(sentence, model.shape, model.special_tokens, model.trained_with.mask)

    def whole(self, name: str, texts: Sequence[str], may_download: bool) -> Model | Missing:
        return self.to_download(name, 0) or offered.shared_model(self.sources[name])

    def run(self, asked: Pass, waiting: Waiting) -> Run:
        return passes.run(asked, waiting)


def with_short_name(error: InputError) -> InputError:
    """The error with the model's short name, so that no visitor sees the operator's folders."""
    if not (error.key.startswith("model_") and "name" in error.details):
        return error
    return InputError(error.key, **error.details | {"name": short_name(str(error.details["name"]))})


def readable(sentence: Sentence) -> Sentence:
    """The sentence with hyphens between the pieces of a word, as in trop- -hy. WordPiece has its own ##."""
    tokens = sentence.tokens
    joins = [bool(re.match(LETTER, a[-1:]) and re.match(LETTER, b)) for a, b in pairwise(tokens)]
    if not any(joins) or not any(token.startswith(" ") for token in tokens):
        return sentence
    hyphens = ["", *("-" if joined else "" for joined in joins), ""]
    pieces = (before + x + after for x, (before, after) in zip(tokens, pairwise(hyphens), strict=True))
    notice = {
        x: f"{sentence.notice.get(x, '')} {text}".strip()
        for x, text in in_every_language("real.pieces").items()
    }
    return replace(sentence, tokens=tuple(pieces), notice=notice)
