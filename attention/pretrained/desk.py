"""The Models page's state: which model, text and head are on screen. No Streamlit here."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from attention import limits
from attention.board.desk import Desk
from attention.errors import InputError
from attention.i18n import LANGUAGES, Translator
from attention.links import view_from
from attention.pretrained.model import Model
from attention.pretrained.offered import Result, shared_result
from attention.settings import FILLS, SIZED, Settings, View, differences, spell
from attention.text import short


@dataclass
class ModelDesk:
    model: str
    text: str  # as typed, even if the model refused it
    layer: int = 0
    head: int = 0
    whole: bool = False  # the switches act on every head
    generated: tuple[int, ...] = ()
    habit: str = "previous"
    pair: tuple[int, int] = (0, 0)
    link: Mapping[str, str] = field(default_factory=dict)  # waits here until the model has run
    good_text: str = ""  # the last that the model accepted
    recorded: Desk | None = None  # what is shown while there is no model to run
    desk: Desk | None = None
    shown: tuple[object, ...] = ()
    held: dict[tuple[object, ...], Result] = field(default_factory=dict)

    def for_model(self, model: str) -> "ModelDesk":
        """The same text and view on another model, which brings its own mask, heads and tokens."""
        view = replace(self.desk.view, mask="none", row=0) if self.desk else View()
        link = {name: spell(value) for name, value in differences(view, View()).items()}
        return ModelDesk(
            model, self.text, whole=self.whole, habit=self.habit, link=link, good_text=self.good_text
        )

    def ids(self, model: Model, problems: list[InputError]) -> tuple[int, ...]:
        """The tokens to run. If the text is refused, those of the last good one."""
        try:
            limits.check("characters", len(self.text), limits.CHARACTERS)
            limits.check("model_tokens", len(model.encode(self.text)), most_tokens(model))
            if self.good_text and self.good_text != self.text:
                self.generated = ()
            self.good_text = self.text
        except InputError as problem:
            problems.append(problem)
        self.good_text = self.good_text or Translator("en")("models.sentence")
        ids = model.encode(self.good_text)
        known = model.generates and all(i < model.config["vocab_size"] for i in self.generated)
        return (*ids, *(self.generated if known else ()))[: most_tokens(model)]

    def results(
        self, model: Model, ids: tuple[int, ...], problems: list[InputError]
    ) -> tuple[Result, Result]:
        """The model as trained, and as the switches have it."""
        if self.desk is None:
            link = {} if "example" in self.link else self.link  # that one was for a recording
            last_word = max(len(ids) - (1 if model.generates else 2), 0)  # BERT ends on [SEP]
            view = view_from(link, View(mask=model.trained_with.mask, row=last_word), len(ids), problems)
        else:
            view = self.desk.view
        settings = _essential(view.settings) if self.whole else model.trained_with
        # Held here too, so that other visitors filling the shared cache cannot make a click rerun the model.
        keys = [(model, ids, model.trained_with), (model, ids, settings)]
        self.held = {key: self.held.get(key) or shared_result(*key) for key in keys}
        trained, now = (self.held[key] for key in keys)

        layers, heads = now.run.weights.shape[:2]
        for name, count in (("layer", layers), ("head", heads)):
            if getattr(self, name) >= count:
                problems.append(InputError("bad_value", name=name, value=getattr(self, name)))
                setattr(self, name, 0)
        self._lay_out(model, now, settings, view)
        return trained, now

    def _lay_out(self, model: Model, result: Result, settings: Settings, view: View) -> None:
        origin = {
            "model": self.model,
            "text": self.good_text,
            "layer": str(self.layer),
            "head": str(self.head),
        }
        origin |= {"whole": "1"} if self.whole else {}
        origin |= {"generated": ".".join(map(str, self.generated))} if self.generated else {}
        shown = (result, self.layer, self.head)
        if self.desk and shown == self.shown:
            self.desk.origin = origin
            return
        sentence = result.run.head(self.layer, self.head, self.model)
        if settings != model.trained_with and self.layer:
            notes = {
                t.lang: t("models.altered", settings=_describe(settings, t))
                for t in map(Translator, LANGUAGES)
            }
            sentence = replace(
                sentence, source={lang: f"{sentence.source[lang]} {notes[lang]}" for lang in notes}
            )
        self.desk = self.desk or Desk(sentence, origin, view)
        self.desk.show(sentence, origin)
        self.shown = shown


def most_tokens(model: Model) -> int:
    return min(limits.MODEL_TOKENS, model.config[model.architecture.POSITIONS])


def _describe(settings: Settings, t: Translator) -> str:
    mask = t(f"mask.{settings.mask}") + (f" {settings.size}" if settings.mask in SIZED else "")
    scale = t("setting.scale_on" if settings.scale else "setting.scale_off")
    fill = [] if settings.mask == "none" else [t("setting.fill", fill=short(FILLS[settings.fill]))]
    return " · ".join([mask, scale, *fill])


def _essential(settings: Settings) -> Settings:
    """Without a size that the mask ignores, so that equal settings share one run."""
    return replace(settings, size=Settings.size) if settings.mask in ("none", "causal") else settings
