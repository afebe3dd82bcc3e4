"""Attention in the styles of well-known courses and of students, all of it right. Model-written.

Nothing here uses the project's code. tests/slipped.py makes wrong versions by editing one line of these.
"""

import math
from dataclasses import dataclass

import numpy as np
import torch
import torch.nn.functional as F
from torch import nn

n_embd, block_size = 32, 8


def stable_softmax(x):
    e = np.exp(x - np.max(x, axis=-1, keepdims=True))
    return e / np.sum(e, axis=-1, keepdims=True)


def pico(q, k, v, mask):
    return stable_softmax(q @ k.T / np.sqrt(q.shape[-1]) + mask) @ v


def homework(Q, K, V):
    n, d = Q.shape
    S = np.dot(Q, K.T)
    S = S / np.sqrt(d)
    S[np.triu_indices(n, k=1)] = -np.inf
    E = np.exp(S - S.max(axis=1, keepdims=True))
    A = E / E.sum(axis=1, keepdims=True)
    out = A @ V
    return out


def plain_lists(queries, keys, values):
    outputs = []
    for i, query in enumerate(queries):
        scores = [sum(a * b for a, b in zip(query, keys[j], strict=True)) for j in range(i + 1)]
        powers = [math.exp((s - max(scores)) / math.sqrt(len(query))) for s in scores]
        weights = [p / sum(powers) for p in powers]
        outputs.append([sum(w * values[j][c] for j, w in enumerate(weights)) for c in range(len(values[0]))])
    return outputs


def chatty(Q, K, V):
    print("Q is", Q.shape)
    Q /= np.sqrt(Q.shape[-1])
    scores = Q @ K.swapaxes(-1, -2)
    scores += np.triu(np.full(scores.shape[-2:], -1e10), 1)
    print(scores)
    weights = stable_softmax(scores)
    return [weights @ V, weights]


def rounded(Q, K, V):
    scores = (Q @ K.T / K.shape[1] ** 0.5).astype(np.float32)
    scores = np.where(np.tril(np.ones_like(scores)) == 1, scores, np.finfo(np.float32).min)
    return np.round(stable_softmax(scores) @ V, 4)


def keyword_only(*, query, key, value, is_causal=False):
    logits = np.einsum("...qd,...kd->...qk", query, key) * key.shape[-1] ** -0.5
    if is_causal:
        rows, columns = np.indices(logits.shape[-2:])
        logits = np.where(columns > rows, -np.inf, logits)
    weights = stable_softmax(logits)
    return {"weights": weights, "output": np.einsum("...qk,...kd->...qd", weights, value)}


def tensorflow_tutorial(q, k, v, mask):
    logits = np.matmul(q, np.swapaxes(k, -1, -2)) / np.sqrt(float(k.shape[-1]))
    if mask is not None:
        logits += mask * -1e9
    attention_weights = stable_softmax(logits)
    return np.matmul(attention_weights, v), attention_weights


def flax_style(query, key, value, mask=None):
    logits = np.einsum("bqhd,bkhd->bhqk", query, key) / math.sqrt(query.shape[-1])
    if mask is not None:
        logits = np.where(mask, logits, -1e30)
    return np.einsum("bhqk,bkhd->bqhd", stable_softmax(logits), value)


def online(Q, K, V, block=4):
    n, d = Q.shape
    top, total, out = np.full((n, 1), -1e30), np.zeros((n, 1)), np.zeros((n, V.shape[1]))
    for start in range(0, n, block):
        s = Q @ K[start : start + block].T / math.sqrt(d)
        s[np.arange(n)[:, None] < start + np.arange(s.shape[1])] = -np.inf
        new_top = np.maximum(top, s.max(1, keepdims=True))
        p, fade = np.exp(s - new_top), np.exp(top - new_top)
        total = total * fade + p.sum(1, keepdims=True)
        out = out * fade + p @ V[start : start + block]
        top = new_top
    return out / total


def with_cache(q, k, v, start_pos=0):
    scores = q @ k.T / math.sqrt(q.shape[1])
    visible = np.arange(len(k)) <= np.arange(len(q))[:, None] + start_pos
    return stable_softmax(np.where(visible, scores, -np.inf)) @ v


def many_heads(Q, K, V, n_heads):
    n, width = Q.shape
    d = width // n_heads
    q, k, v = (x.reshape(n, n_heads, -1).transpose(1, 0, 2) for x in (Q, K, V))
    scores = q @ k.transpose(0, 2, 1) / np.sqrt(d)
    out = stable_softmax(scores - 1e9 * (1 - np.tri(n))) @ v
    return out.transpose(1, 0, 2).reshape(n, -1)


def annotated(query, key, value, mask=None, dropout=None):
    d_k = query.size(-1)
    scores = torch.matmul(query, key.transpose(-2, -1)) / math.sqrt(d_k)
    if mask is not None:
        scores = scores.masked_fill(mask == 0, -1e9)
    p_attn = scores.softmax(dim=-1)
    if dropout is not None:
        p_attn = dropout(p_attn)
    return torch.matmul(p_attn, value), p_attn


def built_in(q, k, v):
    return F.scaled_dot_product_attention(q, k, v, is_causal=True)


def with_bmm(values, keys, queries, blocked, d_k, dropout_p=0.1, training=True):
    energy = torch.bmm(queries, keys.permute(0, 2, 1)) / d_k**0.5
    energy.masked_fill_(blocked, float("-inf"))
    weights = F.dropout(F.softmax(energy, dim=2), dropout_p, training=training)
    return weights, weights.bmm(values)


def two_axes(Q, K, V):
    scores = torch.mm(Q, K.t()) / torch.sqrt(torch.tensor(K.shape[1], dtype=torch.float32))
    scores = scores + torch.log(torch.tril(torch.ones(len(Q), len(Q))))
    return F.softmax(scores, dim=1) @ V


def cs336(Q, K, V, mask=None):
    """Q is (batch, ..., queries, d_k)."""
    scores = torch.einsum("...qd,...kd->...qk", Q, K) / math.sqrt(K.shape[-1])
    if mask is not None:
        scores = torch.where(mask, scores, -torch.inf)
    powers = torch.exp(scores - scores.amax(dim=-1, keepdim=True))
    return torch.einsum("...qk,...kd->...qd", powers / powers.sum(dim=-1, keepdim=True), V)


class Head(nn.Module):
    """After Karpathy's lecture."""

    def __init__(self, head_size):
        super().__init__()
        self.key = nn.Linear(n_embd, head_size, bias=False)
        self.query = nn.Linear(n_embd, head_size, bias=False)
        self.value = nn.Linear(n_embd, head_size, bias=False)
        self.register_buffer("tril", torch.tril(torch.ones(block_size, block_size)))
        self.dropout = nn.Dropout(0.2)

    def forward(self, x):
        _, T, C = x.shape  # noqa: RUF059
        k, q = self.key(x), self.query(x)
        wei = q @ k.transpose(-2, -1) * k.shape[-1] ** -0.5
        wei = wei.masked_fill(self.tril[:T, :T] == 0, float("-inf"))
        wei = self.dropout(F.softmax(wei, dim=-1))
        return wei @ self.value(x)


class ListOfHeads(nn.Module):
    def __init__(self, num_heads, head_size, head=Head):
        super().__init__()
        self.heads = nn.ModuleList([head(head_size) for _ in range(num_heads)])
        self.proj = nn.Linear(head_size * num_heads, n_embd)

    def forward(self, x):
        return self.proj(torch.cat([h(x) for h in self.heads], dim=-1))


@dataclass
class Config:
    n_embd: int = 24
    n_head: int = 4
    block_size: int = 16


class Nano(nn.Module):
    def __init__(self, config):
        super().__init__()
        self.c_attn = nn.Linear(config.n_embd, 3 * config.n_embd)
        self.c_proj = nn.Linear(config.n_embd, config.n_embd)
        self.resid_dropout = nn.Dropout(0.1)
        self.n_head, self.n_embd = config.n_head, config.n_embd
        size = config.block_size
        self.register_buffer("bias", torch.tril(torch.ones(size, size)).view(1, 1, size, size))

    def forward(self, x):
        B, T, C = x.size()
        q, k, v = self.c_attn(x).split(self.n_embd, dim=2)
        k = k.view(B, T, self.n_head, C // self.n_head).transpose(1, 2)
        q = q.view(B, T, self.n_head, C // self.n_head).transpose(1, 2)
        v = v.view(B, T, self.n_head, C // self.n_head).transpose(1, 2)
        att = (q @ k.transpose(-2, -1)) * (1.0 / math.sqrt(k.size(-1)))
        att = att.masked_fill(self.bias[:, :, :T, :T] == 0, float("-inf"))
        y = F.softmax(att, dim=-1) @ v
        y = y.transpose(1, 2).contiguous().view(B, T, C)
        return self.resid_dropout(self.c_proj(y))


class Block(nn.Module):
    def __init__(self):
        super().__init__()
        self.ln_1, self.ln_2, self.attn = nn.LayerNorm(24), nn.LayerNorm(24), Nano(Config())
        self.mlp = nn.Sequential(nn.Linear(24, 96), nn.GELU(), nn.Linear(96, 24))

    def forward(self, x):
        x = x + self.attn(self.ln_1(x))
        return x + self.mlp(self.ln_2(x))


class BareWeights(nn.Module):
    """After the first class in Raschka's chapter 3: no batch and no mask."""

    def __init__(self, d_in, d_out):
        super().__init__()
        self.W_query, self.W_key, self.W_value = (nn.Parameter(torch.rand(d_in, d_out)) for _ in range(3))

    def forward(self, x):
        keys, queries, values = x @ self.W_key, x @ self.W_query, x @ self.W_value
        return torch.softmax(queries @ keys.T / keys.shape[-1] ** 0.5, dim=-1) @ values


class Raschka(nn.Module):
    def __init__(self, d_in, d_out, context_length, dropout, num_heads, qkv_bias=False):
        super().__init__()
        self.d_out, self.num_heads, self.head_dim = d_out, num_heads, d_out // num_heads
        self.W_query, self.W_key, self.W_value = (nn.Linear(d_in, d_out, bias=qkv_bias) for _ in range(3))
        self.out_proj, self.dropout = nn.Linear(d_out, d_out), nn.Dropout(dropout)
        self.register_buffer("mask", torch.triu(torch.ones(context_length, context_length), diagonal=1))

    def forward(self, x):
        b, num_tokens, _ = x.shape
        shape = (b, num_tokens, self.num_heads, self.head_dim)
        keys = self.W_key(x).view(shape).transpose(1, 2)
        queries = self.W_query(x).view(shape).transpose(1, 2)
        values = self.W_value(x).view(shape).transpose(1, 2)
        attn_scores = queries @ keys.transpose(2, 3)
        attn_scores.masked_fill_(self.mask.bool()[:num_tokens, :num_tokens], -torch.inf)
        attn_weights = self.dropout(torch.softmax(attn_scores / keys.shape[-1] ** 0.5, dim=-1))
        context_vec = (attn_weights @ values).transpose(1, 2)
        return self.out_proj(context_vec.reshape(b, num_tokens, self.d_out))


class Harvard(nn.Module):
    """After the Annotated Transformer: four unnamed layers, and the weights kept for plotting."""

    def __init__(self, h, d_model):
        super().__init__()
        self.d_k, self.h, self.attn = d_model // h, h, None
        self.linears = nn.ModuleList(nn.Linear(d_model, d_model) for _ in range(4))
        self.dropout = nn.Dropout(0.1)

    def forward(self, query, key, value, mask=None):
        if mask is not None:
            mask = mask.unsqueeze(1)
        nbatches = query.size(0)
        query, key, value = [
            lin(x).view(nbatches, -1, self.h, self.d_k).transpose(1, 2)
            for lin, x in zip(self.linears, (query, key, value), strict=False)
        ]
        x, self.attn = annotated(query, key, value, mask=mask, dropout=self.dropout)
        return self.linears[-1](x.transpose(1, 2).contiguous().view(nbatches, -1, self.h * self.d_k))


class DiveIn(nn.Module):
    """After Dive into Deep Learning: lazy layers, heads folded into the batch, and valid lengths."""

    def __init__(self, num_hiddens, num_heads):
        super().__init__()
        self.num_heads = num_heads
        self.W_q, self.W_k, self.W_v, self.W_o = (nn.LazyLinear(num_hiddens, bias=False) for _ in range(4))

    def fold(self, X):
        X = X.reshape(X.shape[0], X.shape[1], self.num_heads, -1).permute(0, 2, 1, 3)
        return X.reshape(-1, X.shape[2], X.shape[3])

    def forward(self, queries, keys, values, valid_lens):
        q, k, v = self.fold(self.W_q(queries)), self.fold(self.W_k(keys)), self.fold(self.W_v(values))
        scores = torch.bmm(q, k.transpose(1, 2)) / math.sqrt(q.shape[-1])
        if valid_lens is not None:
            lens = torch.repeat_interleave(valid_lens, self.num_heads, dim=0)
            lens = lens[:, None, None] if lens.dim() == 1 else lens[:, :, None]
            scores = scores.masked_fill(torch.arange(k.shape[1]) >= lens, -1e6)
        X = torch.bmm(F.softmax(scores, dim=-1), v)
        X = X.reshape(-1, self.num_heads, X.shape[1], X.shape[2]).permute(0, 2, 1, 3)
        return self.W_o(X.reshape(X.shape[0], X.shape[1], -1))


class Amsterdam(nn.Module):
    """After the UvA tutorial: one projection, cut by head first and into Q, K and V second."""

    def __init__(self, input_dim, embed_dim, num_heads):
        super().__init__()
        self.num_heads, self.head_dim = num_heads, embed_dim // num_heads
        self.qkv_proj, self.o_proj = nn.Linear(input_dim, 3 * embed_dim), nn.Linear(embed_dim, input_dim)

    def forward(self, x, mask=None, return_attention=False):
        batch_size, seq_length, _ = x.size()
        qkv = self.qkv_proj(x).reshape(batch_size, seq_length, self.num_heads, 3 * self.head_dim)
        q, k, v = qkv.permute(0, 2, 1, 3).chunk(3, dim=-1)
        values, attention = annotated(q, k, v, mask=mask)
        o = self.o_proj(values.permute(0, 2, 1, 3).reshape(batch_size, seq_length, -1))
        return (o, attention) if return_attention else o


class Wrapper(nn.Module):
    def __init__(self, width, heads):
        super().__init__()
        self.mha = nn.MultiheadAttention(width, heads, dropout=0.1, batch_first=True)
        self.norm = nn.LayerNorm(width)

    def forward(self, x):
        future = torch.ones(x.size(1), x.size(1), dtype=torch.bool).triu(1)
        return self.norm(x + self.mha(x, x, x, attn_mask=future, need_weights=False)[0])


class Einsums(nn.Module):
    """After TransformerLens: a weight has an axis for the heads, and biases are added by hand."""

    def __init__(self, heads=3, width=12, d=4):
        super().__init__()
        self.W_Q, self.W_K, self.W_V = (nn.Parameter(torch.randn(heads, width, d)) for _ in range(3))
        self.b_Q, self.b_K, self.b_V = (nn.Parameter(torch.randn(heads, d)) for _ in range(3))
        self.W_O = nn.Parameter(torch.randn(heads, d, width))

    def forward(self, resid):
        q = torch.einsum("bpm,hmd->bphd", resid, self.W_Q) + self.b_Q
        k = torch.einsum("bpm,hmd->bphd", resid, self.W_K) + self.b_K
        v = torch.einsum("bpm,hmd->bphd", resid, self.W_V) + self.b_V
        scores = torch.einsum("bqhd,bkhd->bhqk", q, k) / q.size(-1) ** 0.5
        scores = scores.masked_fill(torch.ones_like(scores).triu(1).bool(), -1e5)
        z = torch.einsum("bhqk,bkhd->bqhd", scores.softmax(-1), v)
        return torch.einsum("bqhd,hdm->bqm", z, self.W_O)


class OwnLinear(nn.Module):
    def __init__(self, d_in, d_out):
        super().__init__()
        self.weight = nn.Parameter(torch.randn(d_out, d_in) / d_in**0.5)

    def forward(self, x):
        return x @ self.weight.T


class Stanford(nn.Module):
    """After CS336: its own Linear, any leading axes, and RoPE."""

    def __init__(self, d_model, num_heads, theta=10_000.0):
        super().__init__()
        self.num_heads, self.theta = num_heads, theta
        self.q_proj, self.k_proj, self.v_proj, self.output_proj = (
            OwnLinear(d_model, d_model) for _ in range(4)
        )

    def rope(self, x, positions):
        angle = positions[..., None] * self.theta ** -(torch.arange(0, x.size(-1), 2) / x.size(-1))
        a, b = x[..., 0::2], x[..., 1::2]
        return torch.stack(
            [a * angle.cos() - b * angle.sin(), a * angle.sin() + b * angle.cos()], -1
        ).flatten(-2)

    def forward(self, x, token_positions=None):
        n = x.size(-2)
        projections = (self.q_proj, self.k_proj, self.v_proj)
        q, k, v = (p(x).unflatten(-1, (self.num_heads, -1)).transpose(-2, -3) for p in projections)
        positions = torch.arange(n) if token_positions is None else token_positions
        q, k = self.rope(q, positions), self.rope(k, positions)
        out = cs336(q, k, v, torch.ones(n, n, dtype=torch.bool).tril())
        return self.output_proj(out.transpose(-2, -3).flatten(-2))


class Grouped(nn.Module):
    """Shared K and V heads, and a cache that grows with each call."""

    def __init__(self, dim=24, n_heads=4, n_kv_heads=2):
        super().__init__()
        self.d, self.repeats, self.past = dim // n_heads, n_heads // n_kv_heads, None
        self.wq, self.wo = nn.Linear(dim, dim), nn.Linear(dim, dim)
        self.wk, self.wv = nn.Linear(dim, n_kv_heads * self.d), nn.Linear(dim, n_kv_heads * self.d)

    def forward(self, x):
        q, k, v = (w(x).unflatten(-1, (-1, self.d)).transpose(1, 2) for w in (self.wq, self.wk, self.wv))
        if self.past is not None:
            k, v = torch.cat([self.past[0], k], 2), torch.cat([self.past[1], v], 2)
        self.past = k, v
        k, v = k.repeat_interleave(self.repeats, 1), v.repeat_interleave(self.repeats, 1)
        mask = torch.ones(q.size(2), k.size(2)).tril(k.size(2) - q.size(2)).bool()
        return self.wo(F.scaled_dot_product_attention(q, k, v, mask).transpose(1, 2).flatten(2))


class SplitFirst(nn.Module):
    """As in a popular video: X is split into heads first, and all heads share small projections."""

    def __init__(self, embed_size, heads):
        super().__init__()
        self.heads, self.head_dim = heads, embed_size // heads
        self.values, self.keys, self.queries = (nn.Linear(self.head_dim, self.head_dim) for _ in range(3))
        self.fc_out = nn.Linear(embed_size, embed_size)

    def forward(self, values, keys, query, mask):
        N, length, _ = query.shape
        values = self.values(values.reshape(N, length, self.heads, self.head_dim))
        keys = self.keys(keys.reshape(N, length, self.heads, self.head_dim))
        queries = self.queries(query.reshape(N, length, self.heads, self.head_dim))
        energy = torch.einsum("nqhd,nkhd->nhqk", [queries, keys])
        if mask is not None:
            energy = energy.masked_fill(mask == 0, float("-1e20"))
        attention = torch.softmax(energy / self.head_dim ** (1 / 2), dim=3)
        return self.fc_out(torch.einsum("nhql,nlhd->nqhd", [attention, values]).reshape(N, length, -1))


class Temperature(nn.Module):
    """No projections, and a scale that is fixed when it is made."""

    def __init__(self, temperature):
        super().__init__()
        self.temperature, self.dropout = temperature, nn.Dropout(0.1)

    def forward(self, q, k, v, mask=None):
        attn = torch.matmul(q / self.temperature, k.transpose(2, 3))
        if mask is not None:
            attn = attn.masked_fill(mask == 0, -1e9)
        attn = self.dropout(F.softmax(attn, dim=-1))
        return torch.matmul(attn, v), attn
