"""The guided experiment on the Models page.

It stores no step of its own: the heads that are off show how far the visitor has come, so a link reopens it.
Every number and verdict comes from the model's passes.
"""

from collections.abc import Sequence
from dataclasses import replace

from attention.base.i18n import Translator
from attention.base.text import label, render
from attention.course.models.selection import Selection, spell_heads
from attention.course.screen import Visit
from attention.pretrained import induction, offered, passes
from attention.pretrained.induction import Setup
from attention.pretrained.model import Model, short_name
from attention.pretrained.passes import Pass, Waiting
from attention.pretrained.run import Head
from attention.render.blocks import Button, Group, Shown, Text, row
from attention.render.overview import chance


def offer(selection: Selection, model: Model, visit: Visit) -> Shown:
    """The button that starts the experiment. If the chosen model predicts nothing, distilgpt2 is used."""
    name = selection.model if model.generates else short_name(offered.GPT2)
    is_open = selection.experiment and model.generates
    return (
        Button("experiment", visit.t("experiment.start"), name)
        if name in visit.models.names() and not is_open
        else None
    )


def guide(asked: Pass, t: Translator, waiting: Waiting) -> Shown:
    setup = induction.set_up(passes.run(replace(asked, off=()), waiting)) if asked.model.generates else None
    cannot = t("experiment.needs_repeat" if asked.model.generates else "experiment.needs_next")
    if setup and not setup.best:
        setup, cannot = None, t("experiment.cannot_show")
    steps = _steps(asked, setup, t, waiting) if setup else []
    end = Button("experiment", t("experiment.end"), "", style="plain")
    found = Text(render("experiment.html", title=t("experiment.title"), steps=steps, otherwise=cannot))
    return Group([found, row(*(_buttons(asked, setup, t) if setup else []), end)], "box", "guide")


def _steps(asked: Pass, setup: Setup, t: Translator, waiting: Waiting) -> list[str]:
    """What has been found so far, and the question that leads on."""
    tokens = asked.model.vocabulary.labels(asked.ids)
    words = {"word": label(tokens[-1]), "answer": label(tokens[setup.answer]), "count": len(setup.best)}

    def without(heads: tuple[Head, ...]) -> float:
        return float(passes.next_chances(replace(asked, off=heads), waiting)[asked.ids[setup.answer]])

    before = without(())
    seen = t("experiment.seen", before=chance(before), heads=_listed(setup.best), **words)
    if before < induction.FAINT:
        seen += " " + t("experiment.faint")
    if not asked.off:
        return [f"{seen} {t('experiment.guess')}"]

    after = without(setup.best)
    effect = f"experiment.effect.{induction.effect(before, after)}"
    lost = t(effect, before=chance(before), after=chance(after), **words)
    if asked.off == setup.best:
        return [seen, f"{lost} {t('experiment.doubt', **words)}"]

    other = without(asked.off)
    compared = t("experiment.other", heads=_listed(asked.off), other=chance(other), **words)
    is_fair = len(asked.off) == len(setup.best) and set(asked.off).isdisjoint(setup.best)
    verdict = induction.verdict(before, after, other) if is_fair else "unfair"
    return [seen, lost, f"{compared} {t(f'experiment.verdict.{verdict}')}"]


def _buttons(asked: Pass, setup: Setup, t: Translator) -> list[Button]:
    count, is_best = len(setup.best), asked.off == setup.best
    best = Button("off", t("experiment.best_off", count=count), spell_heads(setup.best), enabled=not is_best)
    again = t("experiment.random_off" if is_best or not asked.off else "experiment.again", count=count)
    if asked.off:
        return [best, Button("random", again, style="primary")]
    return [replace(best, style="primary"), Button("random", again, enabled=False)]


def _listed(heads: Sequence[Head]) -> str:
    return ", ".join(f"({layer},\N{NO-BREAK SPACE}{head})" for layer, head in heads)
