"""Find the attentions among PyTorch's operations. `capture` and `check` import this, and with it PyTorch.

An attention is a fused kernel, or else a product of two activations that goes through a softmax and is then
multiplied by a third. To see that, each operation's result is tagged with where its numbers came from.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import torch
from torch import Tensor, nn
from torch.utils._python_dispatch import TorchDispatchMode  # the public mode sees a whole layer as one call

from attention.tensors import kernels
from attention.tensors.callers import Callers
from attention.tensors.kernels import Scores
from attention.tensors.sighting import Sighting

PRODUCTS = ("mm", "bmm", "addmm", "baddbmm")
SOFTMAXES = ("_softmax", "_safe_softmax")
WHOLE_LAYERS = ("_native_multi_head_attention", "_transformer_encoder_layer_fwd")
COPIES = ("clone", "_to_copy", "_unsafe_view")
ROTATING = ("mul", "add", "sub", "neg", "cat", "stack")  # what RoPE is written with
SIGNS = {"tanh": "cap", "bernoulli": "dropout", "native_dropout": "dropout"}
# In inference mode these arrive whole, and not as the operations that they are made of.
COMPOSITES = ("matmul", "linear", "einsum", "softmax", "dropout", "scaled_dot_product_attention")


@dataclass(frozen=True)
class Tag:
    source: int = -1  # the latest attention whose output went into these numbers
    scores: Scores | None = None  # the product that they come from, with no other product in between
    factor: float = 1.0  # what they have just been multiplied by
    is_learned: bool = False


class Watcher(TorchDispatchMode):  # type: ignore[misc, no-untyped-call, unused-ignore]
    supports_higher_order_operators = True  # or flex_attention would raise; it runs unseen

    def __init__(self, found: Callable[[Sighting], None], is_full: Callable[[], bool]) -> None:
        super().__init__()  # type: ignore[no-untyped-call, unused-ignore]
        self.found, self.is_full = found, is_full
        self.tags: dict[int, Tag] = {}  # by address; a result that reuses an address replaces its tag
        self.callers = Callers()
        self.count = 0
        self.padded_length = 0

    def __torch_dispatch__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        kwargs, name = kwargs or {}, func.__name__.partition(".")[0].removesuffix("_")
        is_backward = torch._C._current_graph_task_id() != -1  # where a checkpointed layer runs again
        if is_backward or self.is_full() or not hasattr(func, "_schema"):
            return func(*args, **kwargs)
        if name in COMPOSITES and not any(x.is_nested for x in _tensors(args)):
            with self:
                return func._op_dk(torch._C.DispatchKey.CompositeImplicitAutograd, *args, **kwargs)

        inputs = _tensors(args)
        tags = [self.tag_of(x) for x in inputs]
        scores = next((tag.scores for tag in tags if tag.scores), None)
        is_softmax = name in SOFTMAXES or name == "exp"
        if scores and is_softmax and scores.softmax is None:
            scores.logits = args[0].detach().clone()  # first, as exp may work in place
        result = func(*args, **kwargs)

        tag = Tag(max((tag.source for tag in tags), default=-1), scores)
        if name in PRODUCTS and len(inputs) > 1:
            tag = self.product(inputs[-2], inputs[-1], tag.source)
        elif name.startswith("_scaled_dot_product") or name in WHOLE_LAYERS:
            given = {x.name: value for x, value in zip(func._schema.arguments, args, strict=False)}
            tag = self.kernel(name, given | kwargs, tags)
        elif name == "_nested_tensor_from_mask":
            self.padded_length = args[0].shape[1]
        elif tags and (func.is_view or name in COPIES):
            tag = tags[0]
        elif name in ("mul", "div") and tags and (number := _number(args[1])):
            tag = replace(tag, factor=tags[0].factor * (number if name == "mul" else 1 / number))
        elif name in ROTATING and not scores:
            tag = replace(tag, factor=_kept_factor(name, inputs, tags))
        elif scores and name in SOFTMAXES:
            scores.softmax, scores.axis = result.detach().clone(), args[1] % result.ndim - result.ndim
        elif scores and name in SIGNS:
            scores.signs.add(SIGNS[name])
        for output in _tensors([result]):
            self.tags[address(output)] = tag
        return result

    def tag_of(self, x: Tensor) -> Tag:
        return Tag(is_learned=True) if isinstance(x, nn.Parameter) else self.tags.get(address(x), Tag())

    def product(self, left: Tensor, right: Tensor, source: int) -> Tag:
        """This product either blends V by an attention's weights, or may be the scores of the next."""
        first, second = self.tag_of(left), self.tag_of(right)
        # Keys that are learned are a vocabulary's or a router's, and an operand of a linear layer is no V.
        if second.is_learned or not all(_is_plain(x) for x in (left, right)):
            return Tag(source)
        left, right = (x.detach().reshape(-1, *x.shape[-2:]) for x in (left, right))
        for tag, weights, v in ((first, left, right), (second, right.mT, left.mT)):
            if tag.scores and tag.scores.logits is not None and _are_weights(tag.scores, weights):
                caller = self.callers.current()
                if seen := kernels.written_out(tag.scores, weights, v, caller):
                    return self.report(replace(seen, caller=caller), *tag.scores.sources)
        return Tag(source, Scores(left, right, (first.factor, second.factor), (first.source, second.source)))

    def kernel(self, name: str, given: dict[str, Any], tags: Sequence[Tag]) -> Tag:
        if name in WHOLE_LAYERS:
            seen, sources = kernels.whole_layer(given, self.padded_length), [tags[0].source] * 2
        elif all(_is_plain(given[x]) and given[x].ndim == 4 for x in ("query", "key", "value")):
            seen, sources = (
                kernels.fused(given, (tags[0].factor, tags[1].factor)),
                [tag.source for tag in tags[:2]],
            )
        else:
            return Tag(max(tag.source for tag in tags))
        return self.report(replace(seen, caller=self.callers.current()).with_heads_apart(), *sources)

    def report(self, seen: Sighting, query_source: int, key_source: int) -> Tag:
        self.found(replace(seen, number=self.count, query_source=query_source, key_source=key_source))
        self.count += 1
        return Tag(self.count - 1)


def _kept_factor(name: str, inputs: Sequence[Tensor], tags: Sequence[Tag]) -> float:
    """Q that is scaled and then turned is still scaled. A norm, or a learned gain, starts afresh."""
    factors = {tag.factor for tag in tags} - ({1.0} if name == "mul" else set())
    is_norm = name == "mul" and any(x.is_nested or x.shape[-1:] == (1,) for x in inputs)
    return factors.pop() if len(factors) == 1 and not (is_norm or any(x.is_learned for x in tags)) else 1.0


def _tensors(values: Sequence[Any]) -> list[Tensor]:
    flat = [x for value in values for x in (value if isinstance(value, list | tuple) else [value])]
    return [x for x in flat if isinstance(x, Tensor)]


def _has_memory(x: Tensor) -> bool:
    return type(x) in (Tensor, nn.Parameter) and x.layout == torch.strided and not x.is_meta


def _is_plain(x: Tensor) -> bool:
    return _has_memory(x) and x.is_floating_point() and not x.is_nested and x.numel() > 0


def address(x: Tensor) -> int:
    return x.data_ptr() if _has_memory(x) and x.numel() else id(x)


def _number(value: object) -> float | None:
    """The value, if it is one finite number."""
    if isinstance(value, Tensor):
        value = value.item() if _is_plain(value) and value.numel() == 1 else None
    return float(value) if isinstance(value, int | float) and abs(value) < float("inf") else None


def _are_weights(scores: Scores, weights: Tensor) -> bool:
    """An exp counts as a softmax only if its rows have then been divided by their sums."""
    return scores.softmax is not None or bool(
        (weights >= 0).all() and ((weights.sum(-1) - 1).abs() < 0.02).any()
    )
