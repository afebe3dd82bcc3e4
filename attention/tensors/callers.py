"""Which module is running? The call stack says so, and unlike a hook it changes nothing that PyTorch does."""

import sys
from collections import Counter
from traceback import walk_stack
from types import FrameType

from torch import Tensor, nn

from attention.tensors.sighting import Caller


class Callers:
    def __init__(self) -> None:
        self.outermost: FrameType | None = None  # the frame of the model's latest call
        self.calls = 0
        self.runs: Counter[int] = Counter()  # each module's attentions in that call
        self.names: dict[nn.Module, str] = {}

    def current(self) -> Caller:
        """The caller of an attention that is running now."""
        methods = [x for x, _ in walk_stack(sys._getframe(1)) if x.f_code.co_varnames[:1] == ("self",)]
        frames = [x for x in methods if isinstance(x.f_locals.get("self"), nn.Module)]
        forwards = [x for x in frames if x.f_code.co_name == "forward"]
        if not forwards:
            return Caller()
        if forwards[-1] is not self.outermost:
            self.outermost, self.calls = forwards[-1], self.calls + 1
            self.runs.clear()
        module, model = forwards[0].f_locals["self"], frames[-1].f_locals["self"]
        if module not in self.names:
            self.names |= {part: name or type(part).__name__ for name, part in model.named_modules()}
        self.runs[id(module)] += 1

        code = forwards[0].f_code
        arguments = [forwards[0].f_locals.get(name) for name in code.co_varnames[: code.co_argcount]]
        inputs = [x for x in arguments if isinstance(x, Tensor) and not x.is_nested]
        return Caller(
            name=self.names.get(module, type(module).__name__),
            site=(id(module), self.runs[id(module)]),
            call=self.calls,
            heads=module.num_heads if isinstance(module, nn.MultiheadAttention) else None,
            group=getattr(module, "num_key_value_groups", None),
            rows=_tokens_in(inputs[0]) if inputs else None,
        )


def _tokens_in(x: Tensor) -> int:
    """A token is a vector, or else an id."""
    return x.shape[:-1].numel() if x.is_floating_point() else x.numel()
