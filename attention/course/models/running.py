"""From a choice on the Models page to a pass through the model, and to the head that the board shows."""

from collections.abc import Mapping
from dataclasses import replace

from attention.base import limits
from attention.base.errors import InputError, excerpt
from attention.base.i18n import Translator
from attention.pretrained import offered, passes
from attention.pretrained.choice import Choice, read_choice, spell_choice, spell_heads
from attention.pretrained.model import Model
from attention.pretrained.passes import Pass
from attention.pretrained.ranking import best_heads, head_scores
from attention.pretrained.run import Run
from attention.sentence.links import view_from
from attention.sentence.sentence import Sentence
from attention.sentence.settings import SIZED, Settings, View


def most_tokens(model: Model) -> int:
    return min(limits.MODEL_TOKENS, model.config["max_position_embeddings"])


def refusal(model: Model, text: str) -> InputError | None:
    try:
        limits.check("characters", len(text), limits.CHARACTERS)
        limits.check("model_tokens", len(model.encode(text)), most_tokens(model))
    except InputError as error:
        return error
    return None


def passing(
    choice: Choice, link: Mapping[str, str], model: Model, problems: list[InputError]
) -> tuple[Choice, View, Pass]:
    """The selection cut down to what this model has, the view, and the pass that they ask for."""
    choice = _fitted(choice, model, problems)
    ids = (*model.encode(choice.text), *choice.generated)[: most_tokens(model)]
    last_word = max(len(ids) - (1 if model.architecture.CAUSAL else 2), 0)  # BERT ends on [SEP]
    view = view_from(link, View().change(mask=model.trained_with.mask, row=last_word), len(ids), problems)
    settings = view.settings if choice.whole else model.trained_with
    if settings.mask not in SIZED:  # so that equal settings share a run
        settings = replace(settings, size=Settings.size)
    return choice, view, Pass(model, ids, settings, choice.off)


def opening_head(choice: Choice, link: Mapping[str, str], run: Run) -> Choice:
    """The experiment opens on the best induction head, unless the link names one."""
    scores = head_scores(run, "induction") if choice.experiment and "layer" not in link else None
    if scores is None:
        return choice
    [(layer, head)] = best_heads(scores, 1)
    return replace(choice, layer=layer, head=head)


def head_of(run: Run, choice: Choice, model: Model) -> Sentence:
    sentence = run.head(choice.layer, choice.head, choice.model)
    if not (choice.whole and choice.layer):
        return sentence
    keys = ["models.altered"] * (run.settings != model.trained_with) + ["models.compare_whole"]
    source = {lang: " ".join([text, *map(Translator(lang), keys)]) for lang, text in sentence.source.items()}
    return replace(sentence, source=source)


def linked_head(link: Mapping[str, str], lang: str) -> tuple[Sentence, View]:
    """The head that a slide's link names. A slide refuses bad values, where the page would use defaults."""
    problems: list[InputError] = []
    choice = read_choice(link, lang, problems)
    if not offered.offered():
        raise InputError("model_none_offered")
    if not choice.model:
        raise InputError("bad_value", name="model", value=excerpt(link["model"]))
    model = offered.shared_model(offered.offered()[choice.model])
    if error := refusal(model, choice.text):
        raise error
    choice, view, asked = passing(choice, link, model, problems)
    if problems:
        raise problems[0]
    run = passes.run(asked)
    return head_of(run, opening_head(choice, link, run), model), view


def _fitted(choice: Choice, model: Model, problems: list[InputError]) -> Choice:
    """The selection without whatever this model lacks. Each omission is reported."""

    def report(name: str, value: object) -> None:
        problems.append(InputError("bad_value", name=name, value=excerpt(value)))

    layers, heads = model.shape
    if choice.layer >= layers:
        report("layer", choice.layer)
        choice = replace(choice, layer=0)
    if choice.head >= heads:
        report("head", choice.head)
        choice = replace(choice, head=0)
    if missing := [(layer, head) for layer, head in choice.off if layer >= layers or head >= heads]:
        report("off", spell_heads(missing))
        choice = replace(choice, off=tuple(sorted(set(choice.off) - set(missing))))
    room = most_tokens(model) - len(model.encode(choice.text)) if model.generates else 0
    if choice.generated and (
        len(choice.generated) > room or max(choice.generated) >= model.config["vocab_size"]
    ):
        report("generated", spell_choice(choice)["generated"])
        choice = replace(choice, generated=())
    return choice
