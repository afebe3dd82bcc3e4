"""idioms.py, styles.py and modern.py, as they are and with one line changed. Model-labelled.

A case's stage is that of the line that was changed. Its names are those of docs/checking.md that describe
the change; most changes have none.
"""

import inspect
import linecache
import re
from dataclasses import dataclass

import torch

from tests import idioms, modern, styles


@dataclass(frozen=True)
class Case:
    code: str  # an expression in one of those files
    old: str = ""
    new: str = ""
    stage: str | None = None
    names: str = ""
    causal: bool = True

    def __str__(self):
        return f"{self.code}: {self.new or self.old or 'right'}"

    def build(self):
        namespace = vars(idioms) | vars(styles) | vars(modern)
        if self.old:
            source = inspect.getsource(namespace[re.findall(r"\w+", self.code.removeprefix("partial"))[0]])
            assert source.count(self.old) == 1, self.old
            source, file = source.replace(self.old, self.new), f"<{self}>"
            linecache.cache[file] = (len(source), None, source.splitlines(keepends=True), file)
            exec(compile(source, file, "exec"), namespace)
        torch.manual_seed(0)
        return eval(self.code, namespace)


def edits(code, *changes, causal=True):
    return [Case(code, *change, causal=causal) for change in [(), *changes]]


SCORES, EXP, SHARES = (
    "np.dot(Q, K.T)",
    "np.exp(S - S.max(axis=1, keepdims=True))",
    "E / E.sum(axis=1, keepdims=True)",
)
FUNCTIONS = [
    *edits(
        "homework",
        (SCORES, "np.dot(Q, Q.T)", "scores"),
        (SCORES, "-((Q[:, None] - K[None]) ** 2).sum(-1)", "scores"),
        (SCORES, "np.dot(Q, K.T) / np.outer(*(np.linalg.norm(x, axis=1) for x in (Q, K)))", "scores"),
        (SCORES, "np.abs(np.dot(Q, K.T))", "scores"),
        (SCORES, "np.tile((Q * K).sum(1), (n, 1))", "scores"),
        (SCORES, "np.dot(Q[:, :-1], K[:, :-1].T)", "scores"),
        (SCORES, "np.dot(Q, K.T).astype(int)", "scores"),
        (SCORES, "np.dot(K, Q.T)", "scores", "qk-swapped"),
        ("S / np.sqrt(d)", "S / (d // 2 + 1)", "scale", "wrong-scale"),
        ("S / np.sqrt(d)", "S / d**1 / 2", "scale", "wrong-scale"),
        ("S / np.sqrt(d)", "S / np.sqrt(V.shape[1])", "scale", "wrong-scale"),
        ("S / np.sqrt(d)", "S / np.sqrt(np.arange(1, n + 1))[:, None]", "scale"),
        ("S / np.sqrt(d)", "S / np.linalg.norm(Q, axis=1, keepdims=True)", "scale"),
        ("k=1", "k=2", "mask"),
        ("k=1", "k=0", "mask", "diagonal-blocked"),
        ("-np.inf", "np.inf", "mask"),
        ("-np.inf", "-1", "mask"),
        ("-np.inf", "-1e-9", "mask", "zero-fill"),
        ("S[np.triu_indices(n, k=1)]", "S[np.eye(n, k=1) == 1]", "mask"),
        ("S[np.triu_indices(n, k=1)]", "S[np.eye(n) == 0]", "mask"),
        ("S[np.triu_indices(n, k=1)]", "S[:, 1:][np.triu_indices(n - 1, k=1)]", "mask"),
        (EXP, "np.exp(np.clip(S, -np.inf, 50))", "weights"),
        (EXP, "np.maximum(S, 0) + 1e-9", "weights"),
        (EXP, "1 / (1 + np.exp(-S))", "weights"),
        (EXP, "np.exp(S)", "weights", "overflow"),
        (EXP, "np.exp(S - S.max(axis=1))", "weights", "no-keepdims"),
        (SHARES, "E", "weights"),
        (SHARES, "E / (1 + E.sum(axis=1, keepdims=True))", "weights"),
        (SHARES, "E / E.mean(axis=1, keepdims=True)", "weights"),
        (SHARES, "stable_softmax(stable_softmax(S))", "weights"),
        (SHARES, "(E == 1) * 1.0", "weights"),
        ("A @ V", "A @ V + V", "output"),
        ("A @ V", "A @ V[::-1]", "output"),
        ("A @ V", "np.tanh(A @ V)", "output"),
        ("A @ V", "A @ V / n", "output"),
        ("A @ V", "A.sum(axis=0)[:, None] * V", "output"),
        ("A @ V", "(A @ V).sum(axis=0)", "output"),
        ("A @ V", "A @ K", "output"),
        ("A @ V", "A", "output"),
    ),
    *edits(
        "pico",
        ("+ mask)", ") * 1", "mask", "no-mask"),
        ("np.sqrt(q.shape[-1])", "q.shape[-1]", "scale", "divided-by-d"),
    ),
    *edits("plain_lists", ("values[j][c]", "values[i][c]", "output"), ("keys[j]", "keys[i]", "scores")),
    *edits("chatty", ("-1e10", "1e10", "mask", "mask-inverted"), ("np.triu", "np.tril", "mask")),
    *edits("rounded", ("np.tril(", "np.triu(", "mask", "mask-transposed")),
    *edits(
        "keyword_only",
        ("columns > rows", "columns > rows + 1", "mask"),
        ("...qk,...kd->...qd", "...kq,...kd->...qd", "output", "weights-transposed"),
        ("...qd,...kd->...qk", "...qd,...ke->...qk", "scores"),
    ),
    *edits(
        "tensorflow_tutorial", ("-1e9", "-np.inf", "mask", "mask-times-infinity"), ("-1e9", "-2.0", "mask")
    ),
    *edits(
        "flax_style", ("math.sqrt(query.shape[-1])", "math.sqrt(query.shape[-2])", "scale", "wrong-scale")
    ),
    *edits("online", ("out * fade + p", "out + p", "weights"), ("< start + np", "< np", "mask")),
    *edits("with_cache", (" + start_pos", "", "mask", "no-offset")),
    *edits(
        "many_heads",
        ("x.reshape(n, n_heads, -1).transpose(1, 0, 2)", "x.reshape(n_heads, n, -1)", "heads", "heads-split"),
        ("out.transpose(1, 0, 2)", "out", "heads", "heads-joined"),
        ("np.sqrt(d)", "np.sqrt(width)", "scale", "wrong-scale"),
    ),
    *edits(
        "annotated",
        ("scores = scores.masked_fill", "scores.masked_fill", "mask", "no-mask"),
        ("scores.softmax(dim=-1)", "scores.softmax(dim=-2)", "weights", "softmax-axis"),
        ("scores.softmax(dim=-1)", "scores.log_softmax(dim=-1)", "weights"),
        ("-1e9", "1e9", "mask"),
        ("matmul(p_attn, value)", "matmul(scores, value)", "output"),
    ),
    *edits(
        "built_in",
        ("is_causal=True", "attn_mask=torch.ones(q.size(-2), q.size(-2)).tril()", "mask", "mask-added"),
        ("is_causal=True", "is_causal=True, dropout_p=0.1", "weights", "dropout-on"),
        ("(q, k, v, is", "(q / q.size(-1) ** 0.5, k, v, is", "scale", "divided-by-d"),
        ("(q, k, v, is", "(q, v, k, is", "scores"),
    ),
    *edits(
        "with_bmm",
        (", training=training", "", "weights", "dropout-on"),
        ("dim=2", "dim=0", "weights", "softmax-axis"),
    ),
    *edits("two_axes", ("torch.log(torch.tril(torch.ones(len(Q), len(Q))))", "0", "mask", "no-mask")),
    *edits("cs336", ("powers.sum(dim=-1, keepdim=True)", "powers.sum()", "weights", "softmax-whole-table")),
    Case("F.scaled_dot_product_attention"),
    Case("annotated", causal=False),
    Case("homework", stage="mask", causal=False),
]
MODULES = [
    *edits(
        "Head(16)",
        ("k.shape[-1] ** -0.5", "C**-0.5", "scale", "wrong-scale"),
        ("self.key(x)", "self.query(x)", "scores"),
        ("q @ k.transpose", "q @ q.transpose", "scores"),
        ("dim=-1", "dim=1", "weights", "softmax-axis"),
        ("wei @ self.value(x)", "wei @ k", "output"),
        ("self.tril[:T, :T]", "self.tril"),
        ("self.tril[:T, :T] == 0", "self.tril[:T, :T] == 1", "mask", "mask-inverted"),
    ),
    *edits(
        "ListOfHeads(4, 8)", ("[h(x) for h in self.heads]", "[self.heads[0](x) for h in self.heads]", "heads")
    ),
    *edits(
        "Nano(Config())",
        ("q, k, v = self", "k, q, v = self"),
        (
            "v.view(B, T, self.n_head, C // self.n_head).transpose(1, 2)",
            "v.reshape(B, self.n_head, T, -1)",
            "heads",
        ),
        ("y.transpose(1, 2)", "y.transpose(2, 3)", "heads"),
        ("dim=-1", "dim=1", "weights", "softmax-axis"),
        ("F.softmax(att, dim=-1)", "torch.sigmoid(att)", "weights"),
        ("self.bias[:, :, :T, :T]", "self.bias[:, :, 1 : T + 1, :T]", "mask"),
        ("self.resid_dropout(self.c_proj(y))", "y", "output"),
    ),
    Case("Block()"),
    Case("BareWeights(3, 2)", causal=False),
    Case("BareWeights(3, 2)", stage="mask", names="no-mask"),
    Case("Raschka(768, 768, 1024, 0.1, 12)", "diagonal=1", "diagonal=3", "mask"),
    Case("Raschka(3, 2, 6, 0.0, 2)"),
    Case("Raschka(3, 4, 4, 0.0, 2)"),
    *edits(
        "Raschka(96, 96, 1024, 0.1, 12)",
        ("masked_fill_(", "masked_fill(", "mask", "no-mask"),
        ("keys.shape[-1] ** 0.5", "keys.shape[1] ** 0.5", "scale", "wrong-scale"),
        ("diagonal=1", "diagonal=2", "mask"),
        ("keys.transpose(2, 3)", "values.transpose(2, 3)", "scores"),
    ),
    *edits("Harvard(4, 32)", ("x.transpose(1, 2).contiguous()", "x.contiguous()", "heads", "heads-joined")),
    *edits(
        "DiveIn(20, 5)",
        (">= lens", "> lens", "mask"),
        (" / math.sqrt(q.shape[-1])", "", "scale", "no-scaling"),
    ),
    *edits(
        "Amsterdam(10, 16, 2)", ("annotated(q, k, v, mask=mask)", "annotated(q, k, v)", "mask", "no-mask")
    ),
    *edits(
        "Wrapper(16, 2)",
        (".triu(1)", ".tril()", "mask", "mask-inverted"),
        (", dtype=torch.bool", "", "mask", "mask-added"),
        (".triu(1)", ".triu(3)", "mask"),
    ),
    Case("nn.MultiheadAttention(16, 4)"),
    Case("nn.TransformerEncoderLayer(16, 2, 32, batch_first=True)"),
    *edits(
        "Einsums()",
        ("bhqk,bkhd->bqhd", "bhqk,bqhd->bqhd", "output"),
        ("bqhd,bkhd->bhqk", "bqhd,bkgd->bhqk", "heads"),
    ),
    *edits("Stanford(24, 3)", (".tril())", ".tril(1))", "mask")),
    *edits("Grouped()", ("k.repeat_interleave(self.repeats, 1)", "k.repeat(1, self.repeats, 1, 1)", "heads")),
    *edits("SplitFirst(24, 4)", ("self.head_dim ** (1 / 2)", "24 ** (1 / 2)", "scale", "wrong-scale")),
    *edits("Temperature(8.0)", ("dim=-1", "dim=-2", "weights", "softmax-axis")),
]
STYLES = [
    *edits("padded", ("s[:, is_pad]", "s[is_pad]", "mask"), ("-np.inf", "0", "mask"), causal=False),
    *edits(
        "padded_batch",
        ("[:, None, :]", "[:, :, None]", "mask"),
        ("[:, None, :]", "[:1, None, :]", "mask"),
        ("s = s.masked_fill(padding", "s.masked_fill(padding", "mask", "no-mask"),
        ("if causal:", "if False:", "mask", "no-mask"),
        ("@ v, attention", "@ v, attention.mT", "weights"),
        ("@ v, attention", "@ v, s", "weights"),
        ("s.softmax(-1)", "s.detach().softmax(-1)", "weights"),
        ("attention @ v,", "attention @ v.detach(),", "output"),
    ),
    *edits("padded_batch", ("[:, None, :]", "[:, :, None]", "mask"), causal=False),
    *edits("switched", ("-1e9), 1", "-1e9), 2", "mask")),
    Case("switched", causal=False),
    *edits("with_logits", ("softmax(-1)", "softmax(1)", "weights", "softmax-axis")),
    *edits(
        "no_library", (" / len(K[0]) ** 0.5", "", "scale", "no-scaling"), ("V[u][c]", "V[t][c]", "output")
    ),
    *edits("by_token", ("np.sqrt(Q.shape[-1])", "Q.shape[-1]", "scale", "divided-by-d")),
    *edits(
        "rotary",
        (" / np.sqrt(d)", "", "scale", "no-scaling"),
        ("np.tri(n)", "np.tri(n, k=1)", "mask"),
        ("k.conj().T", "k.T", "scores"),
    ),
    *edits(
        "from_globals", ("K.shape[1]", "X.shape[1]", "scale", "wrong-scale"), ("X @ W_K", "X @ W_Q", "scores")
    ),
    *edits(
        "packed", ("y.transpose(1, 2)", "y", "heads", "heads-joined"), ("True", "False", "mask", "no-mask")
    ),
    *edits(
        "Scratch()",
        ("self.Q.shape[-1]", "self.d_model", "scale", "wrong-scale"),
        ("mask[:, None]", "mask[:1, None]", "mask"),
        ("@ self.V).transpose(0, 2, 1, 3)", "@ self.V)", "heads", "heads-joined"),
        ("@ self.V)", "@ self.K)", "output"),
        ("joined @ self.Wo", "joined", "output"),
        ("self.n_heads, -1)", "1, -1)", "heads"),
        ("row_softmax(s)", "np.exp(s - s.max())", "weights"),
    ),
    *edits("Normed()", ("self, x, mask)", "self, x, mask[:1])", "mask")),
    *edits("Folded()", ("repeat_interleave(self.n_heads, 0)", "repeat(self.n_heads, 1, 1)", "mask")),
    *edits(
        "Encoder(32, 2)",
        ("[:, None, None, :]", "[:, None, :, None]", "mask"),
        ("s = s + (", "s + (", "mask", "no-mask"),
        causal=False,
    ),
    Case("Encoder()", stage="mask", names="no-mask"),
    *edits(
        "Alibi()",
        ("math.sqrt(self.head_dim)", "math.sqrt(self.d_model)", "scale", "wrong-scale"),
        ("distance < 0", "distance < -1", "mask"),
        ("softmax(-1)", "softmax(-2)", "weights"),
    ),
    *edits(
        "Llama()",
        ("scores = scores + mask", "scores + mask", "mask", "no-mask"),
        ("k * freqs_cis", "k", "scores"),
        (" / math.sqrt(self.head_dim)", "", "scale", "no-scaling"),
    ),
    *edits("Halves()", ("(q, k, v, is", "(q, k, v * cos, is", "output")),
    *edits(
        "partial(Halves(), **tables(9, 8))", ("[-t[", "[t[", "scores"), ("True", "False", "mask", "no-mask")
    ),
    *edits("UnitLength()", ("True", "False", "mask", "no-mask")),
    *edits(
        "Latent()",
        ("True", "False", "mask", "no-mask"),
        (".transpose(1, 2).flatten(2)", ".reshape(x.shape)", "heads", "heads-joined"),
    ),
    *edits(
        "TokensFirst()", ("dim=1", "dim=0", "weights", "softmax-axis"), ("~mask.", "~mask[..., :1].", "mask")
    ),
    *edits("Narrowing()", ("weights @", "weights.detach() @", "weights")),
    *edits("Told", ("(3, num_heads, -1)", "(3, 1, -1)", "heads")),
    Case("OneOfMany"),
    Case("TokensFirst()", "softmax(dim=1), v)", "softmax(dim=1), k)", "scores"),
    *edits(
        "OwnAndGiven()", (".triu(1)", ".triu(2)", "mask"), ("s = s + mask", "s + mask", "mask", "no-mask")
    ),
    *edits("Counting()", ("<= ", "< ", "mask", "diagonal-blocked")),
    *edits("Gated()", ("True", "False", "mask", "no-mask")),
    Case("nn.TransformerDecoderLayer(16, 2, 32, batch_first=True)"),
    Case("nn.MultiheadAttention(16, 2, add_bias_kv=True)", causal=False),
]
