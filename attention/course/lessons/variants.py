"""Four masks side by side, and what True, 1 and −∞ mean in other people's code."""

from dataclasses import replace

from attention.course.lessons.lesson import Lesson
from attention.render.blocks import Shown, columns, prose, table
from attention.render.heatmap import mask_heatmap
from attention.sentence.settings import SIZED, VARIANTS, Settings
from attention.sentence.tokens import tokenize

CONVENTIONS = (  # Each row has a line of code, and then what True, 1 and −∞ in the mask do there.
    ("NumPy: np.where(mask, scores, -np.inf)", "allows", "allows", "truthy"),
    ("NumPy: scores + mask", "adds", "adds", "blocks"),
    ("PyTorch: scaled_dot_product_attention(attn_mask=mask)", "allows", "adds", "blocks"),
    ("PyTorch: nn.MultiheadAttention, attn_mask=mask", "blocks", "adds", "blocks"),
    ("PyTorch: scores.masked_fill(mask, -inf)", "blocks", "refused", "refused"),
    ("TensorFlow: keras MultiHeadAttention, attention_mask=mask", "allows", "allows", "truthy"),
    ("TensorFlow: scores + mask * -1e9", "refused", "blocks", "breaks"),
)


def four_masks(lesson: Lesson) -> list[Shown]:
    t, text = lesson.t, lesson.text("sentence")
    tokens = tokenize(text)
    n, counts = len(tokens), {}
    stacks: list[list[Shown]] = []
    for name in VARIANTS:
        size, slider = lesson.slider(name, range(1, n + 1), 3, t("mask.size")) if name in SIZED else (1, None)
        settings = Settings(name, size)
        allowed = settings.allowed(n, [False] * n)
        counts[name] = int(allowed.sum())
        title = lesson.text("count", name=t(f"mask.{name}"), count=counts[name], total=n * n)
        plot = replace(mask_heatmap(allowed, tokens, tokens, t, title), x_title="", y_title="", legend=False)
        rule = f"`{settings.formula}`  \n{t(f'mask.rule.{name}', size=size)} {lesson.text(name)}"
        link = lesson.explore({"text": text}, mask=name, size=size, stage="mask", form="ones")
        stacks.append([lesson.plots(plot, height=200), prose(rule, "rule"), slider, link])
    return [lesson.predict(2), columns(*stacks, name="masks"), lesson.answer("answer", n=n, **counts)]


def other_peoples_code(lesson: Lesson) -> list[Shown]:
    rows = [[code, *(lesson.t(f"learn.means.{x}") for x in meanings)] for code, *meanings in CONVENTIONS]
    blocked = sum(true == "blocks" for _, true, _, _ in CONVENTIONS)
    adding = sum(one == "adds" for _, _, one, _ in CONVENTIONS)
    return [
        lesson.predict(1, "predict-code"),
        table(["", "True", "1.0", "−∞"], rows, lesson.text("conventions"), code=True),
        lesson.answer("answer-code", blocked=blocked, adding=adding, total=len(CONVENTIONS)),
    ]


PARTS = (four_masks, other_peoples_code)
