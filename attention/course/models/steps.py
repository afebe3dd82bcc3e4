"""What each control of Models does. The state spells the selection as a link does."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from attention.base.errors import InputError
from attention.base.i18n import Translator
from attention.course.models.running import passing
from attention.course.models.selection import EXPERIMENT, Selection, read_selection, spell_heads
from attention.course.screen import Visit
from attention.course.state import forget
from attention.pretrained import induction, passes
from attention.pretrained.model import Model
from attention.pretrained.supply import Missing
from attention.sentence.links import OWN
from attention.sentence.settings import CHOICES

# In a link, any of these asks for a run.
RUN = ("model", "text", "layer", "head", "whole", "generated", "off", "experiment")
RANKING = ("habit", "query", "key")
FALLBACK = Translator("en")("models.sentence")  # is shown while the visitor's own text is refused


def selected(visit: Visit) -> Selection:
    return read_selection(visit.state, visit.t.lang, [], visit.models.names())


def whole_model(visit: Visit, name: str) -> Model | Missing:
    """An offered model, ready for the text on screen and for one that has just been typed."""
    text = selected(visit).text
    return visit.models.whole(
        name, [text, visit.state.get("typed", text), FALLBACK], "download" in visit.state
    )


def arrive(visit: Visit, link: Mapping[str, str]) -> None:
    state = visit.state
    state.clear()
    state |= {name: link[name] for name in (*RUN, *RANKING, *CHOICES, "example") if name in link}
    if link.get("example") == OWN:
        del state["example"]
        visit.problems.append(InputError("link_without_input"))
    if link.get("model"):
        forget(state, "example")  # a recording is not that model's run
    if read_selection(link, visit.t.lang, visit.problems, visit.models.names()).experiment:
        state.setdefault("habit", "induction")


def step(visit: Visit, name: str, value: str) -> None:
    state, selection = visit.state, selected(visit)
    if name in (*CHOICES, *RANKING):
        state[name] = value
        return
    if name == "example":
        forget(state, *CHOICES)
        state[name] = value
        return
    if state.pop("example", None) or not any(x in state for x in RUN):
        forget(state, *CHOICES)  # that was a recording's view
    # The defaults are written down, or they would change with the language.
    state |= {"model": selection.model or state.get("model", ""), "text": selection.text}
    match name.split("."):
        case ["model"]:  # the same text and view, but a model brings its own mask, heads and tokens
            forget(state, "layer", "head", "generated", "off", "mask", "row")
            state[name] = value
        case ["text"]:
            state["typed"] = value
        case ["open"]:
            state["layer"], _, state["head"] = value.partition(".")
        case ["off", _, _]:
            head = set(read_selection({"off": name.removeprefix("off.")}, visit.t.lang, [], []).off)
            state["off"] = spell_heads(
                sorted(set(selection.off) | head if value == "1" else set(selection.off) - head)
            )
        case ["off"]:
            state[name] = value
        case ["whole"]:
            forget(state, "experiment")  # the experiment describes the model as trained
            state[name] = value
        case ["experiment"] if value:
            # The experiment describes the last row of a head as trained.
            forget(state, *RUN, *CHOICES, "typed")
            state |= {"model": value, "text": induction.WORDS, "experiment": EXPERIMENT, "habit": "induction"}
        case ["experiment"]:
            forget(state, "experiment", "off")
        case ["shorten"]:
            state["generated"] = ".".join(map(str, selection.generated[:-1]))
        case ["download" | "run"] if selection.model:
            visit.models.start(selection.model)
            state["download"] = "1"
        case ["cancel"] if selection.model:
            visit.models.cancel(selection.model)
            forget(state, "download")
    if state["model"] not in visit.models.names():
        return
    try:
        if isinstance(model := whole_model(visit, state["model"]), Model):
            _with_model(visit, model, name)
    except InputError:
        pass  # the screen meets the same refusal, and shows it


def take_text(visit: Visit, model: Model) -> None:
    """What was typed becomes the text once a model accepts it."""
    state = visit.state
    if "typed" in state and not model.refusal(state["typed"]):
        if state["typed"] != state.get("text"):
            forget(state, "generated")
        state["text"] = state.pop("typed")


def _with_model(visit: Visit, model: Model, name: str) -> None:
    take_text(visit, model)
    if name not in ("generate", "random"):
        return
    selection, _, asked = passing(selected(visit), visit.state, model, [])
    if name == "generate" and model.generates and len(asked.ids) < model.token_limit:
        likeliest = int(passes.next_chances(asked).argmax())
        visit.state["generated"] = ".".join(map(str, (*selection.generated, likeliest)))
    if name == "random" and (setup := induction.set_up(passes.run(replace(asked, off=())))):
        heads = induction.random_heads(model.shape, setup.best, np.random.default_rng())
        visit.state["off"] = spell_heads(heads)
