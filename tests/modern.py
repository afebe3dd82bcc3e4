"""Attention with caches, windows, shared heads and norms. All right; model-written.

Nothing here uses the project's code. tests/checking/test_check_modern.py makes wrong versions of these.
"""

import math

import numpy as np
import torch
import torch.nn.functional as F
from torch import nn

from tests.styles import Projected, row_softmax


def so_far(n, m):
    return torch.ones(n, m, dtype=torch.bool).tril(m - n)


def spin(t, places):
    angle = places[..., None] * 100.0 ** -(torch.arange(0, t.size(-1), 2) / t.size(-1))
    a, b = t.chunk(2, -1)
    return torch.cat([a * angle.cos() - b * angle.sin(), b * angle.cos() + a * angle.sin()], -1)


class Flash(Projected):
    """As nanoGPT does, it has a second branch for an old PyTorch."""

    flash, dropout = hasattr(F, "scaled_dot_product_attention"), 0.1

    def forward(self, x):
        if x.ndim != 3:
            shape = tuple(x.shape)
            raise ValueError(f"not a batch: {shape}")
        q, k, v = self.heads(x)
        if self.flash:
            y = F.scaled_dot_product_attention(q, k, v, None, self.dropout if self.training else 0, True)
        else:
            s = (q @ k.mT / math.sqrt(self.head_dim)).masked_fill(~so_far(x.size(1), x.size(1)), -math.inf)
            y = s.softmax(-1) @ v
        return self.join(y)


class Presents(Projected):
    def forward(self, x, layer_past=None, use_cache=False, output_attentions=False):
        q, k, v = self.heads(x)
        if layer_past is not None:
            k, v = torch.cat([layer_past[0], k], 2), torch.cat([layer_past[1], v], 2)
        s = q @ k.mT / math.sqrt(self.head_dim)
        weights = s.masked_fill(~so_far(q.size(2), k.size(2)), -math.inf).softmax(-1)
        outputs = (self.join(weights @ v), (k, v) if use_cache else None)
        if output_attentions:
            outputs += (weights,)
        return outputs


class Keeps(Projected):
    kept = None

    def forward(self, x, use_cache=False):
        q, k, v = self.heads(x)
        if use_cache:
            if self.kept is not None:
                k, v = torch.cat([self.kept[0], k], 2), torch.cat([self.kept[1], v], 2)
            self.kept = k, v
        return self.join(F.scaled_dot_product_attention(q, k, v, so_far(q.size(2), k.size(2))))


class Slots(Projected):
    """As Llama's first release does, it fills buffers from `start_pos` on."""

    def __init__(self):
        Projected.__init__(self)
        self.cache_k, self.cache_v = torch.zeros(2, 4, 4, 64, 8)

    def forward(self, x, start_pos):
        (q, k, v), batch, end = self.heads(x), len(x), start_pos + x.size(1)
        q, k = (spin(t, torch.arange(start_pos, end)) for t in (q, k))
        self.cache_k[:batch, :, start_pos:end], self.cache_v[:batch, :, start_pos:end] = (
            k.detach(),
            v.detach(),
        )
        k = torch.cat([self.cache_k[:batch, :, :start_pos], k], 2)
        v = torch.cat([self.cache_v[:batch, :, :start_pos], v], 2)
        return self.join(F.scaled_dot_product_attention(q, k, v, so_far(x.size(1), end)))


class Notebook(Projected):
    def forward(self, x, cache=None):
        q, k, v = self.heads(x)
        if cache is not None:
            if "k" in cache:
                k, v = torch.cat([cache["k"], k], 2), torch.cat([cache["v"], v], 2)
            cache.update(k=k, v=v)
        return self.join(F.scaled_dot_product_attention(q, k, v, so_far(q.size(2), k.size(2))))


def stepwise(q, k, v, past_k=None, past_v=None):
    if past_k is not None:
        k, v = np.concatenate([past_k, k]), np.concatenate([past_v, v])
    allowed = np.tri(len(q), len(k), len(k) - len(q)) > 0
    return row_softmax(np.where(allowed, q @ k.T / np.sqrt(q.shape[1]), -np.inf)) @ v, k, v


class Sliding(Projected):
    def __init__(self, window_size=128):
        Projected.__init__(self)
        self.window_size = window_size

    def forward(self, x):
        back = torch.arange(x.size(1))[:, None] - torch.arange(x.size(1))
        allowed = (back >= 0) & (back < self.window_size)
        return self.join(F.scaled_dot_product_attention(*self.heads(x), allowed))


def banded(q, k, v, window=None):
    allowed = np.tri(len(q)) > 0
    if window is not None:
        allowed &= np.tri(len(q), k=-window - 1) == 0
    return row_softmax(np.where(allowed, q @ k.T / np.sqrt(q.shape[1]), -np.inf)) @ v


def sharing(q, k, v):
    times = q.size(1) // k.size(1)
    k, v = k.repeat_interleave(times, 1), v.repeat_interleave(times, 1)
    return F.scaled_dot_product_attention(q, k, v, is_causal=True)


class Today(nn.Module):
    """One projection, shared heads, a norm on Q and K, and Q scaled before it is turned."""

    def __init__(self, d_model=32, n_heads=4, n_kv_heads=None):
        super().__init__()
        self.d, self.counts = d_model // n_heads, [n_heads, n_kv_heads or n_heads, n_kv_heads or n_heads]
        self.qkv, self.out = nn.Linear(d_model, sum(self.counts) * self.d), nn.Linear(d_model, d_model)
        self.q_norm, self.k_norm = nn.RMSNorm(self.d), nn.RMSNorm(self.d)
        nn.init.zeros_(self.out.weight)

    def forward(self, x):
        q, k, v = self.qkv(x).unflatten(-1, (-1, self.d)).transpose(1, 2).split(self.counts, 1)
        places = torch.arange(x.size(1))
        q, k = spin(self.q_norm(q) * self.d**-0.5, places), spin(self.k_norm(k), places)
        y = F.scaled_dot_product_attention(q, k, v, is_causal=True, scale=1.0, enable_gqa=True)
        return self.out(y.transpose(1, 2).flatten(2))


class Placed(Projected):
    def forward(self, x, token_positions=None):
        q, k, v = self.heads(x)
        places = torch.arange(x.size(1)) if token_positions is None else token_positions
        return self.join(F.scaled_dot_product_attention(spin(q, places), spin(k, places), v, is_causal=True))


class HeadsFirst(Projected):
    """It folds the heads into the batch as (heads, batch)."""

    def forward(self, x, mask):
        q, k, v = (torch.cat(w(x).chunk(self.n_heads, -1)) for w in (self.wq, self.wk, self.wv))
        s = (k.bmm(q.mT).mT / self.head_dim**0.5).masked_fill(~mask.repeat(self.n_heads, 1, 1), -1e4)
        return self.wo(torch.cat(s.softmax(-1).bmm(v).chunk(self.n_heads), -1))


class Course(nn.Module):
    """After CS224n's handout: `attention` takes heads that are already split, and the key first."""

    def __init__(self):
        super().__init__()
        self.num_attention_heads, self.attention_head_size = 3, 10
        self.query, self.key, self.value = (nn.Linear(30, 30) for _ in range(3))

    def attention(self, key, query, value, attention_mask):
        s = query @ key.mT / math.sqrt(self.attention_head_size) + attention_mask
        return (s.softmax(-1) @ value).transpose(1, 2).flatten(2)


class Late:
    def __init__(self):
        self.W = None

    def __call__(self, query, key, value):
        if self.W is None:
            self.W = list(np.random.default_rng().normal(size=(3, query.shape[-1], 6)))
        q, k, v = query @ self.W[0], key @ self.W[1], value @ self.W[2]
        return row_softmax(np.where(np.tri(len(q)) > 0, q @ k.T / np.sqrt(6), -np.inf)) @ v


def either_mask(q, k, v, mask, scale=None):
    s = q @ k.mT * (q.size(-1) ** -0.5 if scale is None else scale)
    if mask.dtype == torch.bool:  # noqa: SIM108  (each branch is to be a line)
        s = s.masked_fill(~mask, -math.inf)
    else:
        s = s + mask
    return s.softmax(-1) @ v
