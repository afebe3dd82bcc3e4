"""The Models page's panels: all the heads, their ranking, the next token, and the open head's switches."""

from dataclasses import dataclass, replace
from functools import partial

from attention.base.arrays import Floats
from attention.base.i18n import Translator
from attention.base.text import label, number, numbered
from attention.course.models.selection import Selection
from attention.course.screen import Visit
from attention.pretrained import passes
from attention.pretrained.model import Model
from attention.pretrained.passes import Pass, Waiting
from attention.pretrained.ranking import HABITS, best_heads, head_scores
from attention.pretrained.run import Head, Run
from attention.render import blocks
from attention.render.blocks import Button, Group, Heads, Shown, Switch, Text, plain, row
from attention.render.overview import chance, next_tokens, tiles

RANKED = 5
USUAL_HABIT = "previous"
# Each next token's chance, by column heading. The last column is the run on screen.
Chances = dict[str, Floats]


@dataclass(frozen=True)
class Ranking:
    habit: str
    query: int  # with `key`, the cell that the habit "pair" ranks by
    key: int


def compared_chances(asked: Pass, t: Translator, waiting: Waiting) -> Chances:
    """The chances as trained and, if this pass differs, after its changes.

    Empty if the model predicts nothing.
    """
    trained = replace(asked, settings=asked.model.trained_with, off=())
    if not asked.model.generates:
        return {}
    headings = {t("models.as_trained"): trained}
    if asked.settings != trained.settings:
        headings[t("models.with_switches")] = asked
    elif asked.off:
        headings[t("models.with_off", count=len(asked.off))] = asked
    return {heading: passes.next_chances(one, waiting) for heading, one in headings.items()}


def read_ranking(visit: Visit, model: Model, run: Run) -> Ranking:
    last = len(run.ids) - 1
    query, key = (min(visit.read(name, range(model.token_limit), 0), last) for name in ("query", "key"))
    return Ranking(visit.read("habit", list(HABITS), USUAL_HABIT), query, key)


def spell_ranking(ranking: Ranking, selection: Selection) -> dict[str, str]:
    """A ranking as link parameters. During the experiment, a link that names no habit means induction."""
    if ranking.habit == "pair":
        return {"habit": "pair", "query": str(ranking.query), "key": str(ranking.key)}
    return {"habit": ranking.habit} if ranking.habit != USUAL_HABIT or selection.experiment else {}


def overview(
    by: Ranking, selection: Selection, model: Model, run: Run, chances: Chances, t: Translator
) -> Shown:
    habit, query, key = by.habit, by.query, by.key
    scores = head_scores(run, habit, (query, key))

    habits, tokens = {x: t(f"models.habit.{x}") for x in HABITS}, dict(enumerate(numbered(run.tokens)))
    ranking: list[Shown] = [blocks.Choice("habit", t("models.rank"), habits, habit, "menu")]
    if habit == "pair":
        ranking.append(blocks.Choice("query", t("models.query"), tokens, query, "menu"))
        ranking.append(blocks.Choice("key", t("models.key"), tokens, key, "menu"))
    if scores is not None:
        ranking += [_ranked(selection, head, scores[head], t) for head in best_heads(scores, RANKED)]
    about = ["models.cannot_rank" if scores is None else "models.counted"]
    if not selection.whole:
        about.append("models.unswitched")
    ranking.append(plain(" ".join(map(t, about)), "note"))
    if run.off:
        ranking.append(Button("off", t("models.all_on", count=len(run.off)), "", style="plain"))

    notes = None if scores is None else [[f"{habits[habit]}: {number(x)}" for x in line] for line in scores]
    grid = tiles(
        run.weights, run.allowed, (selection.layer, selection.head), group=run.group, off=run.off, notes=notes
    )
    predicted = Group(_next_token(selection, model, run, chances, t), name="predicted") if chances else None
    parts: list[Shown] = [
        Heads("open", grid, leads_to="open_head"),
        Group(ranking, name="ranking"),
        predicted,
    ]
    return Group(parts, "columns", "overview")


def _ranked(selection: Selection, head: Head, score: float, t: Translator) -> Shown:
    name = f"{t('models.which', layer=head[0], head=head[1])} · {number(score)}"
    return row(
        Button("open", name, f"{head[0]}.{head[1]}"),
        _off_box(selection, head, t("models.off")),
        name="ranked",
    )


def _next_token(selection: Selection, model: Model, run: Run, chances: Chances, t: Translator) -> list[Shown]:
    text = model.vocabulary.text(selection.generated).strip(" ").replace("\n", "↵")
    return [
        Text(next_tokens(chances, partial(_next_label, model, run), t), "scroll"),
        row(
            Button("generate", t("models.generate"), enabled=len(run.ids) < model.token_limit),
            Button("shorten", t("models.undo"), enabled=bool(selection.generated)),
        ),
        plain(f"{t('models.generated')} {text}") if selection.generated else None,
        plain(t("models.bytes"), "note"),
    ]


def toolbar(selection: Selection, model: Model, run: Run, chances: Chances, t: Translator) -> Shown:
    moved = None
    if len(chances) > 1:  # the table of next tokens has scrolled out of sight by now
        before, after = chances.values()
        top = int(before.argmax())
        token = label(_next_label(model, run, top))
        moved = plain(t("models.moved", token=token, before=chance(before[top]), after=chance(after[top])))
    return row(
        plain(t("models.which", layer=selection.layer, head=selection.head), "heading"),
        _off_box(selection, (selection.layer, selection.head), t("models.switch_off"), t("models.off_help")),
        Switch("whole", t("models.whole"), selection.whole, t("models.whole_help")),
        moved,
        name="open_head",
    )


def _off_box(selection: Selection, head: Head, text: str, help: str = "") -> Switch:
    """A head's "off" box. It is named after the head, so that a late click cannot reach another."""
    return Switch(f"off.{head[0]}.{head[1]}", text, head in selection.off, help, "checkbox")


def _next_label(model: Model, run: Run, token: int) -> str:
    """A next token's label. It may complete a character that the last three tokens began."""
    return model.vocabulary.labels([*run.ids[-3:], token])[-1]
