"""What each task asks for, and its solution step by step. The inputs that test it are in marking/."""

from dataclasses import dataclass

from attention.base.i18n import Translator
from attention.base.text import render

SECONDS = 10  # the time limit of one run
HINTS = 3
STAGES = ("scores", "scale", "mask", "weights", "output")


@dataclass(frozen=True)
class Step:
    name: str  # its comment is lab.step.<name>
    numpy: str
    torch: str = ""  # the PyTorch version, if it differs


@dataclass(frozen=True)
class Task:
    function: str
    parameters: str
    shapes: tuple[str, str]  # what goes in, and what comes out
    opening: str
    steps: tuple[Step, ...]
    blank: str  # stands for the last step in the starter
    returns: str = "output"
    stages: tuple[str, ...] = STAGES


SCORES = Step("scores", "scores = Q @ K.T")
SCALE = Step("scale", "scores = scores / d**0.5")
CAUSAL = Step(
    "causal",
    "allowed = np.tri(n, dtype=bool)\nscores = np.where(allowed, scores, -np.inf)",
    "allowed = torch.ones(n, n).tril().bool()\nscores = scores.masked_fill(~allowed, -torch.inf)",
)
WEIGHTS = Step("weights", "weights = softmax(scores)", "weights = scores.softmax(dim=-1)")
OUTPUT = Step("output", "output = weights @ V")

TASKS = {
    "softmax": Task(
        "softmax",
        "x",
        ("x (..., m)", "weights (..., m)"),
        "",
        (
            Step("shift", "x = x - x.max(axis=-1, keepdims=True)", "x = x - x.amax(dim=-1, keepdim=True)"),
            Step("exp", "powers = np.exp(x)", "powers = x.exp()"),
            Step(
                "sum",
                "weights = powers / powers.sum(axis=-1, keepdims=True)",
                "weights = powers / powers.sum(dim=-1, keepdim=True)",
            ),
        ),
        "weights = {library}.zeros_like(x)",
        "weights",
        ("exp", "sum", "axes", "range"),
    ),
    "causal": Task(
        "causal_attention",
        "Q, K, V",
        ("Q, K (n, d); V (n, dv)", "output (n, dv)"),
        "n, d = Q.shape",
        (SCORES, SCALE, CAUSAL, WEIGHTS, OUTPUT),
        "output = {library}.zeros_like(V)",
    ),
    "padding": Task(
        "padded_attention",
        "Q, K, V, is_pad",
        ("Q, K (batch, n, d); V (batch, n, dv); is_pad (batch, n)", "output (batch, n, dv)"),
        "batch, n, d = Q.shape",
        (
            Step("scaled", "scores = Q @ K.swapaxes(-1, -2) / d**0.5"),
            Step(
                "padding",
                "allowed = np.tri(n, dtype=bool) & ~is_pad[:, None, :]\n"
                "scores = np.where(allowed, scores, -np.inf)",
                "allowed = torch.ones(n, n).tril().bool() & ~is_pad[:, None, :]\n"
                "scores = scores.masked_fill(~allowed, -torch.inf)",
            ),
            Step(
                "empty",
                "has_key = allowed.any(axis=-1, keepdims=True)\n"
                "weights = softmax(np.where(has_key, scores, 0)) * has_key",
                "has_key = allowed.any(dim=-1, keepdim=True)\n"
                "weights = scores.masked_fill(~has_key, 0).softmax(dim=-1) * has_key",
            ),
            OUTPUT,
        ),
        "output = {library}.zeros_like(V)",
    ),
    "heads": Task(
        "multi_head_attention",
        "X, W_Q, W_K, W_V, W_O, heads",
        ("X (n, width); each W (width, width)", "output (n, width)"),
        "n, width = X.shape\nd = width // heads",
        (
            Step("project", "Q, K, V = X @ W_Q, X @ W_K, X @ W_V"),
            Step("split", "\n".join(f"{x} = {x}.reshape(n, heads, d).swapaxes(0, 1)" for x in "QKV")),
            Step("scaled", "scores = Q @ K.swapaxes(-1, -2) / d**0.5"),
            CAUSAL,
            Step("mix", "mixed = softmax(scores) @ V", "mixed = scores.softmax(dim=-1) @ V"),
            Step("join", "joined = mixed.swapaxes(0, 1).reshape(n, width)\noutput = joined @ W_O"),
        ),
        "output = {library}.zeros_like(X)",
        stages=("projections", "heads", *STAGES),
    ),
    "cache": Task(
        "cached_attention",
        "Q, K, V, past_K, past_V",
        (
            "Q, K (n, d); V (n, dv); past_K (past, d); past_V (past, dv)",
            "output (n, dv), all_K (past + n, d), all_V (past + n, dv)",
        ),
        "n, d = Q.shape\npast = len(past_K)",
        (
            Step(
                "append",
                "all_K = np.concatenate([past_K, K])\nall_V = np.concatenate([past_V, V])",
                "all_K = torch.cat([past_K, K])\nall_V = torch.cat([past_V, V])",
            ),
            Step("scaled", "scores = Q @ all_K.T / d**0.5"),
            Step(
                "offset",
                "allowed = np.tri(n, past + n, k=past, dtype=bool)\n"
                "scores = np.where(allowed, scores, -np.inf)",
                "allowed = torch.ones(n, past + n).tril(past).bool()\n"
                "scores = scores.masked_fill(~allowed, -torch.inf)",
            ),
            Step("mix", "output = softmax(scores) @ all_V", "output = scores.softmax(dim=-1) @ all_V"),
        ),
        "output, all_K, all_V = {library}.zeros_like(V), K, V",
        "output, all_K, all_V",
        ("cache", *STAGES),
    ),
    "backward": Task(
        "attention_backward",
        "Q, K, V, G",
        ("Q, K (n, d); V, G (n, dv)", "dQ, dK (n, d); dV (n, dv)"),
        "n, d = Q.shape",
        (
            Step(
                "forward",
                "allowed = np.tri(n, dtype=bool)\nW = softmax(np.where(allowed, Q @ K.T / d**0.5, -np.inf))",
                "allowed = torch.ones(n, n).tril().bool()\n"
                "W = (Q @ K.T / d**0.5).masked_fill(~allowed, -torch.inf).softmax(dim=-1)",
            ),
            Step("through_output", "dV = W.T @ G\ndW = G @ V.T"),
            Step(
                "through_softmax",
                "dS = W * (dW - (W * dW).sum(axis=-1, keepdims=True))",
                "dS = W * (dW - (W * dW).sum(dim=-1, keepdim=True))",
            ),
            Step("through_scores", "dQ = dS @ K / d**0.5\ndK = dS.T @ Q / d**0.5"),
        ),
        "dQ, dK, dV = 0 * Q, 0 * K, 0 * V",
        "dQ, dK, dV",
        ("dV", "dS", "dK", "dQ"),
    ),
    "rope": Task(
        "rope",
        "x, offset",
        ("x (n, d), with an even d; offset, a whole number", "output (n, d)"),
        "n, d = x.shape",
        (
            Step(
                "angles",
                "speeds = 10_000 ** (-np.arange(0, d, 2) / d)\n"
                "angles = np.outer(np.arange(n) + offset, speeds)",
                "speeds = 10_000 ** (-torch.arange(0, d, 2) / d)\n"
                "angles = (torch.arange(n)[:, None] + offset) * speeds",
            ),
            Step("pairs", "a, b = x[:, 0::2], x[:, 1::2]"),
            Step(
                "turn",
                "cos, sin = np.cos(angles), np.sin(angles)\n"
                "output = np.stack([a * cos - b * sin, a * sin + b * cos], axis=-1).reshape(n, d)",
                "cos, sin = angles.cos(), angles.sin()\n"
                "output = torch.stack([a * cos - b * sin, a * sin + b * cos], dim=-1).reshape(n, d)",
            ),
        ),
        "output = {library}.zeros_like(x)",
        stages=("turn", "offset", "pairs", "speeds"),
    ),
}


def source(name: str, t: Translator, *, solved: bool = False, torch: bool = False) -> str:
    """A task's starter code or, with `solved`, its solution."""
    task = TASKS[name]
    if solved:
        bodies = [step.torch if torch and step.torch else step.numpy for step in task.steps]
    else:
        blank = task.blank.format(library="torch" if torch else "np")
        bodies = [""] * (len(task.steps) - 1) + [f"{blank}  # {t('lab.replace')}"]
    steps = [(t(f"lab.step.{step.name}"), body) for step, body in zip(task.steps, bodies, strict=True)]
    return render("starter.py.jinja", task=task, steps=steps, torch=torch)
