"""A typed sentence through one head of a real model. Until that head is there, no numbers are shown.

The state names the head as a link does, by `model`, `layer` and `head`. It holds `download` once the
visitor has agreed to one. What a link leaves open is chosen when the head arrives: until then the state
holds `seek` for a row worth seeing, and `trained_mask` for the mask that the model was trained with.
"""

import math
from collections.abc import Mapping
from urllib.parse import parse_qsl, urlencode

import numpy as np

from attention.base.errors import InputError, excerpt
from attention.base.i18n import LANGUAGES, Translator
from attention.course.explore.draft import SOURCES
from attention.course.screen import Visit
from attention.course.state import State, forget
from attention.pretrained.featured import FeaturedHead, featured_heads, opening_head
from attention.pretrained.offered import offered_name
from attention.pretrained.run import Head
from attention.pretrained.supply import Found, Missing, with_short_name
from attention.render.blocks import (
    Button,
    Choice,
    Counter,
    Group,
    Link,
    Progress,
    Shown,
    notice,
    plain,
    problem,
    row,
)
from attention.sentence.links import typed_origin
from attention.sentence.settings import CHOICES, Settings
from attention.sentence.typed import Typed

NAMES = ("model", "layer", "head")
WAITING = ("download", "seek", "trained_mask")
MOST = range(1000)  # the layers and heads that a link may name before the model's real size is known
PRONOUNS = {word for lang in LANGUAGES for word in Translator(lang)("real.pronouns").split()}
Real = Found | Missing | InputError | None


def arrive(visit: Visit, link: Mapping[str, str]) -> None:
    """Take the model and head from a link. A link without `model` keeps its constructed numbers."""
    state = visit.state
    forget(state, *NAMES, *WAITING)
    if not link.get("model"):
        return
    state |= {name: link[name] for name in NAMES if name in link}
    state["model"] = offered_name(link["model"], visit.models.names()) or excerpt(link["model"], 100)
    if "row" not in link:
        state["seek"] = "1"
    if "mask" not in link:
        state["trained_mask"] = "1"
    if "made" not in state:  # the link has no text that can be used, so the model reads the usual one
        if "text" not in link or "data" in link:
            visit.problems.append(InputError("model_needs_text"))
        usual = Typed(visit.t("models.sentence"))
        forget(state, *SOURCES)
        state["made"] = urlencode(typed_origin(usual))
        state.setdefault("text", usual.text)


def step(visit: Visit, name: str, value: str) -> None:
    state, models = visit.state, visit.models
    if name == "model" and value in models.names():
        models.start(value)
        state["download"] = "1"
        if value != state.get("model"):  # loading the model that a link names keeps that link's view
            forget(state, "layer", "head")
            state |= {"model": value, "seek": "1"}
    elif name == "model" and value == "cancel":
        if state.get("model") in models.names():
            models.cancel(state["model"])
        forget(state, "download")
    elif name == "model":
        forget(state, *NAMES, *WAITING, "row")
    elif name == "habit":
        state["layer"], _, state["head"] = value.partition(".")
        state["seek"] = "1"
    else:
        state |= {name: value, "seek": "1"}


def chosen(visit: Visit) -> Head:
    layer, head = opening_head(visit.state.get("model") or visit.models.usual)
    return visit.read("layer", MOST, layer), visit.read("head", MOST, head)


def origin(visit: Visit) -> dict[str, str]:
    """The link parameters of the head that is asked for, if one is."""
    state = visit.state
    if "made" not in state or "model" not in state:
        return {}
    text, (layer, head) = dict(parse_qsl(state["made"])).get("text", ""), chosen(visit)
    return {"text": text, "model": state["model"], "layer": str(layer), "head": str(head)}


def real_head(visit: Visit) -> Real:
    if not (link := origin(visit)):
        return None
    if link["model"] not in visit.models.names():
        key = "model_not_offered" if visit.models.on_server else "model_not_packed"
        return InputError(key, model=link["model"])
    try:
        return visit.models.head(link["model"], link["text"], chosen(visit), "download" in visit.state)
    except InputError as error:
        if error.key != "model_head" or chosen(visit) == opening_head(link["model"]):
            return error.kept()
        visit.problems.append(error.kept())
        forget(visit.state, "layer", "head")
        return real_head(visit)


def complete_view(visit: Visit, found: Found) -> None:
    """Choose the row and the mask, where that was left until the head had arrived."""
    if visit.state.pop("seek", ""):
        visit.state["row"] = str(_featured_row(visit, found))
    if visit.state.pop("trained_mask", ""):
        visit.state["mask"] = found.mask


def linked_view(state: State) -> dict[str, str]:
    """The view as link parameters.

    A model's link leaves a missing row or mask open, so both are written even at their defaults.
    """
    view = {"mask": "none", "row": "0"} | {name: state[name] for name in CHOICES if name in state}
    if "seek" in state:
        del view["row"]
    if "trained_mask" in state:
        del view["mask"]
    return view


def _featured_row(visit: Visit, found: Found) -> int:
    """A row worth seeing.

    On the pronouns' head it is the last pronoun, and otherwise the token that looks hardest at another word.
    """
    tokens, weights = found.sentence.tokens, Settings(found.mask).run(found.sentence).weights
    habits = [x.habit for x in featured_heads(visit.state["model"]) if x.head == chosen(visit)]
    pronouns = [i for i, token in enumerate(tokens) if token.strip().lower() in PRONOUNS]
    if pronouns and "pronoun" in habits:
        return pronouns[-1]
    is_word = np.array([x not in found.special and any(map(str.isalnum, x)) for x in tokens])
    between_words = is_word[:, None] & is_word[None, :] & ~np.eye(len(tokens), dtype=bool)
    return int(np.where(between_words, weights, 0).max(axis=1).argmax())


def panel(visit: Visit, real: Found | None) -> Shown:
    """What stands above the board: the choice of a real head, or the offer of one."""
    if real:
        return _heads(visit, real)
    t, usual = visit.t, visit.models.usual
    return row(plain(t("real.no_meaning"), "note"), _offer(visit, usual) if usual else None, name="real")


def absence(visit: Visit, real: Missing | InputError) -> Shown:
    """What stands in the board's place: why the head has no numbers, and what can be done."""
    t, models, name = visit.t, visit.models, visit.state["model"]
    constructed = Button("model", t("real.constructed"), "", style="plain")
    if isinstance(real, InputError):
        reason = problem(with_short_name(real), t)
        if name in models.names() or not models.usual:
            return Group([reason, row(constructed)], name="absent")
        instead = plain(t("real.instead", model=models.usual))
        return Group([reason, instead, row(_offer(visit, models.usual), constructed)], name="absent")
    if real.done is not None:
        size = real.megabytes and math.ceil(real.megabytes)
        label = t("models.progress", done=real.done, size=size or "?")
        progress = Progress(label, real.done / (size or math.inf))
        return Group([progress, row(Button("model", t("models.cancel"), "cancel"))], name="absent")
    forget(visit.state, "download")
    reason = problem(with_short_name(real.error), t) if real.error else notice(t("real.linked", model=name))
    load = Button("model", _load_label(visit, real), name, style="primary")
    return Group([reason, row(load, constructed)], name="absent")


def _offer(visit: Visit, name: str) -> Button:
    layer, _ = opening_head(name)
    return Button("model", _load_label(visit, visit.models.to_download(name, layer)), name)


def _load_label(visit: Visit, missing: Missing | None) -> str:
    if not missing:
        return visit.t("real.use")
    if not missing.megabytes:
        return visit.t("real.unsized")
    where = "real.on_server" if visit.models.on_server else "real.on_site"
    return visit.t(where, size=math.ceil(missing.megabytes))


def _heads(visit: Visit, found: Found) -> Shown:
    t, link, (layer, head) = visit.t, origin(visit), chosen(visit)
    view = linked_view(visit.state)
    heads = {f"{x.head[0]}.{x.head[1]}": x for x in featured_heads(link["model"])}
    names = {
        key: t("real.habit", name=t(f"real.{x.habit}.name"), hits=x.hits, tries=x.tries)
        for key, x in heads.items()
    }
    featured = heads.get(f"{layer}.{head}")
    habit = Choice(
        "habit",
        t("real.tends" if featured else "real.other"),
        names,
        f"{layer}.{head}" if featured else None,
        "menu",
        labelled=False,
    )
    controls = row(
        habit if heads else None,
        Counter("layer", t("weights.layer"), layer, 0, found.shape[0] - 1),
        Counter("head", t("weights.head"), head, 0, found.shape[1] - 1),
        Button("model", t("real.back"), "", style="plain"),
        Link(t("real.models"), "models", link | view, name="to_models"),
    )
    notes = [_record(featured, t) if featured else "", t("real.caution")]
    return Group([controls, plain(" ".join(filter(None, notes)), "note")], name="real_head")


def _record(featured: FeaturedHead, t: Translator) -> str:
    scores = {lang: "{}/{}".format(*featured.scores[lang]) for lang in LANGUAGES}
    counts = {"hits": featured.hits, "tries": featured.tries, "misses": featured.tries - featured.hits}
    return t("real.record", rule=t(f"real.{featured.habit}.rule"), **counts, **scores)
