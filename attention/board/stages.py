"""The five stages: for each, a table, a sentence, a formula and a line of NumPy, all from the settings."""

import math
from dataclasses import replace

import numpy as np

from attention.arrays import Floats
from attention.board.heatmap import Heatmap, magnitude, mask_heatmap, weights_heatmap
from attention.core import Trace
from attention.i18n import Translator
from attention.sentence import Sentence
from attention.settings import FILLS, SIZED, Settings
from attention.text import short

FILL_CODE = {"-inf": "-np.inf", "-1e9": "-1e9", "0": "0.0"}
FORM_CODE = {"ones": "allowed.astype(int)", "additive": "np.where(allowed, 0, -np.inf)"}


def stage_table(trace: Trace, stage: str, form: str = "masked") -> Floats:
    if stage == "mask" and form != "masked":
        return trace.allowed.astype(float) if form == "ones" else np.where(trace.allowed, 0, -np.inf)
    return getattr(trace, {"scale": "scaled", "mask": "masked"}.get(stage, stage))


def stage_heatmap(
    sentence: Sentence,
    trace: Trace,
    settings: Settings,
    t: Translator,
    stage: str = "weights",
    form: str = "masked",
) -> Heatmap:
    values = stage_table(trace, stage, form)
    rows, columns = sentence.queries, sentence.tokens
    plot = Heatmap(values, rows, columns, t(f"stage.{stage}.name"), "", t("plot.query"), t("plot.key"))
    if stage == "output":
        hover = t("hover.output", value="{value}")
        plot = replace(plot, columns=[str(j) for j in range(values.shape[1])], x_title=t("plot.dimension"))
        return replace(plot, limit=magnitude(values), hover=(hover, hover))
    if stage == "weights":
        plot = weights_heatmap(values, rows, columns, t, trace.allowed)
    elif stage == "mask" and form != "masked":
        plot = replace(mask_heatmap(trace.allowed, rows, columns, t), values=values)
    else:  # one range before and after dividing by √d, so that the division shows as fading
        blocked = ~trace.allowed if stage == "mask" else None
        plot = replace(plot, limit=magnitude(trace.scores), blocked=blocked, write_blocked=True)
    numbers = {"score": trace.scores, "scaled": trace.scaled}
    return replace(plot, hover=_hover(sentence, settings, stage, t), hover_numbers=numbers)


def _hover(sentence: Sentence, settings: Settings, stage: str, t: Translator) -> tuple[str, str]:
    """The pair's arithmetic up to this stage. The page puts the cell's numbers between the braces."""
    lines = ["q · k = {score}"]
    if stage != "scores" and settings.scale:
        lines.append(f"{{score}} ÷ √{sentence.q.shape[1]} = {{scaled}}")
    blocked = [*lines, t("hover.blocked", fill=short(FILLS[settings.fill]))]
    if stage == "weights":
        lines.append(t("hover.weight", score="{scaled}", weight="{value}"))
        blocked.append(t("hover.blocked_weight", weight="{value}"))
    return "\n".join(lines), "\n".join(blocked)


def formula(stage: str, settings: Settings, blocks: bool) -> str:
    scaled = "QKᵀ/√d" if settings.scale else "QKᵀ"
    if not blocks:
        masked = scaled
    elif settings.fill == "-inf":
        masked = f"{scaled} + M"
    else:  # any other fill replaces the score, which a sum would not do
        masked = f"where(allowed, {scaled}, {short(FILLS[settings.fill])})"
    steps = {"scores": "QKᵀ", "scale": scaled, "mask": masked, "weights": f"softmax({masked})"}
    return steps.get(stage, f"softmax({masked}) V")


def numpy_line(stage: str, settings: Settings, blocks: bool, form: str = "masked") -> str:
    masked = f"np.where(allowed, scaled, {FILL_CODE[settings.fill]})" if blocks else "scaled"
    return {
        "scores": "scores = Q @ K.T",
        "scale": "scaled = scores / np.sqrt(d)" if settings.scale else "scaled = scores",
        "mask": f"M = {FORM_CODE[form]}" if form in FORM_CODE else f"masked = {masked}",
        "weights": "weights = softmax(masked)",
        "output": "output = weights @ V",
    }[stage]


def explanation(stage: str, form: str, settings: Settings, trace: Trace, d: int, t: Translator) -> str:
    blocked = int((~trace.allowed).sum())
    case = "about"
    if stage == "scale" and not settings.scale:
        case = "off"
    elif stage == "mask":
        case = form if form != "masked" else "about" if blocked else "off"
    elif stage == "weights" and not trace.weights.any(axis=-1).all():
        case = "empty"
    fill = short(FILLS[settings.fill])
    return t(f"stage.{stage}.{case}", d=d, root=short(math.sqrt(d)), count=blocked, fill=fill)


def mask_name(settings: Settings, t: Translator) -> str:
    name = t(f"mask.{settings.mask}")
    return f"{name} {settings.size}" if settings.mask in SIZED else name


def describe(settings: Settings, sentence: Sentence, t: Translator, unlike: Settings | None = None) -> str:
    """The settings in words, or only those that differ from `unlike`."""

    def parts(s: Settings) -> list[str]:
        padded = any(sentence.is_pad)
        return [
            mask_name(s, t),
            t("setting.scale_on" if s.scale else "setting.scale_off"),
            t("setting.fill", fill=short(FILLS[s.fill])) if unlike or s.mask != "none" or padded else "",
            t("setting.pad_on" if s.pad else "setting.pad_off") if padded else "",
            t("setting.offset", offset=s.offset) if s.offset or unlike else "",
        ]

    shared = parts(unlike) if unlike else []
    return " · ".join(x for x in parts(settings) if x and x not in shared) or mask_name(settings, t)
