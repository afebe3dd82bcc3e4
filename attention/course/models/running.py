"""From a selection on the Models page to a pass through the model, and to the head that the board shows."""

from collections.abc import Mapping
from dataclasses import replace

from attention.base.errors import InputError, excerpt
from attention.base.i18n import Translator
from attention.course.models.selection import Selection, read_selection, spell_heads, spell_selection
from attention.pretrained import offered, passes
from attention.pretrained.model import Model
from attention.pretrained.passes import Pass
from attention.pretrained.ranking import best_heads, head_scores
from attention.pretrained.run import Run
from attention.sentence.links import view_from
from attention.sentence.sentence import Sentence
from attention.sentence.settings import SIZED, Settings, View


def passing(
    selection: Selection, link: Mapping[str, str], model: Model, problems: list[InputError]
) -> tuple[Selection, View, Pass]:
    """The selection cut down to what this model has, the view, and the pass that they ask for."""
    selection = _fitted(selection, model, problems)
    ids = (*model.encode(selection.text), *selection.generated)[: model.token_limit]
    last_word = max(len(ids) - (1 if model.architecture.CAUSAL else 2), 0)  # BERT ends on [SEP]
    view = view_from(link, View().change(mask=model.trained_with.mask, row=last_word), len(ids), problems)
    settings = view.settings if selection.whole else model.trained_with
    if settings.mask not in SIZED:  # so that equal settings share a run
        settings = replace(settings, size=Settings.size)
    return selection, view, Pass(model, ids, settings, selection.off)


def opening_head(selection: Selection, link: Mapping[str, str], run: Run) -> Selection:
    """The experiment opens on the best induction head, unless the link names one."""
    scores = head_scores(run, "induction") if selection.experiment and "layer" not in link else None
    if scores is None:
        return selection
    [(layer, head)] = best_heads(scores, 1)
    return replace(selection, layer=layer, head=head)


def head_of(run: Run, selection: Selection, model: Model) -> Sentence:
    sentence = run.head(selection.layer, selection.head, selection.model)
    if not (selection.whole and selection.layer):
        return sentence
    keys = ["models.compare_whole"]
    if run.settings != model.trained_with:
        keys.insert(0, "models.altered")
    source = {lang: " ".join([text, *map(Translator(lang), keys)]) for lang, text in sentence.source.items()}
    return replace(sentence, source=source)


def linked_head(link: Mapping[str, str], lang: str) -> tuple[Sentence, View]:
    """The head that a slide's link names. A slide refuses bad values, where the page would use defaults."""
    problems: list[InputError] = []
    selection = read_selection(link, lang, problems, list(offered.offered()))
    if not offered.offered():
        raise InputError("model_none_offered")
    if not selection.model:
        raise InputError("bad_value", name="model", value=excerpt(link["model"]))
    model = offered.shared_model(offered.offered()[selection.model])
    if error := model.refusal(selection.text):
        raise error
    selection, view, asked = passing(selection, link, model, problems)
    if problems:
        raise problems[0]
    run = passes.run(asked)
    return head_of(run, opening_head(selection, link, run), model), view


def _fitted(selection: Selection, model: Model, problems: list[InputError]) -> Selection:
    """The selection without whatever this model lacks. Each omission is reported."""

    def report(name: str, value: object) -> None:
        problems.append(InputError("bad_value", name=name, value=excerpt(value)))

    layers, heads = model.shape
    if selection.layer >= layers:
        report("layer", selection.layer)
        selection = replace(selection, layer=0)
    if selection.head >= heads:
        report("head", selection.head)
        selection = replace(selection, head=0)
    if missing := [(layer, head) for layer, head in selection.off if layer >= layers or head >= heads]:
        report("off", spell_heads(missing))
        selection = replace(selection, off=tuple(sorted(set(selection.off) - set(missing))))
    room = model.token_limit - len(model.encode(selection.text)) if model.generates else 0
    if selection.generated and (
        len(selection.generated) > room or max(selection.generated) >= model.config["vocab_size"]
    ):
        report("generated", spell_selection(selection)["generated"])
        selection = replace(selection, generated=())
    return selection
