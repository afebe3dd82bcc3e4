"""Make a small instance of a student's class, going by the names of its parameters."""

from dataclasses import replace
from typing import Any

from attention.base.errors import InputError
from attention.base.i18n import Translator
from attention.checking.adapting import names
from attention.checking.adapting.arguments import parameters_of
from attention.checking.adapting.members import members_of
from attention.checking.adapting.names import named
from attention.checking.judging.cases import Intent
from attention.checking.judging.running import Failure, guarded

WIDTH, LENGTH = 48, 40  # 48 is divisible by most default numbers of heads


class ConfigStandIn:
    """A stand-in for a `config` argument, which answers for any attribute with a usual name."""

    def __init__(self, width: int, heads: int) -> None:
        self._sizes = width, heads

    def __getattr__(self, name: str) -> Any:
        value = None if name.startswith("_") else _guess(name, *self._sizes)
        if value is None:
            raise AttributeError(name)
        return value

    def __repr__(self) -> str:
        return "config"


def construct(cls: Any, intent: Intent) -> tuple[Any, str, Intent]:
    """The instance, the call that made it, and the intent with what that call tells of it."""
    heads = intent.heads
    parameters = [x for x in parameters_of(cls) if x.kind is not x.POSITIONAL_ONLY]
    # A class may read its width from a global, such as n_embd, and then the rest must agree with it.
    settings = [(x.path, x.value) for x in members_of(cls.__init__)]
    settings += [(x.name, x.default) for x in parameters]
    widths = (value for name, value in settings if named(names.WIDTH, name) and type(value) is int)
    width = next(widths, WIDTH if WIDTH % (heads or 1) == 0 else 8 * (heads or 1))
    asked = next((x for x in parameters if named(names.HEAD_COUNT, x.name)), None)
    default = asked.default if asked and type(asked.default) is int and asked.default > 1 else None
    count = heads or default or next(x for x in (4, 2, 3, 1) if width % x == 0 and (x * x != width or x == 1))
    values: dict[str, Any] = {}
    for parameter in parameters:
        name, is_needed = parameter.name, parameter.default is parameter.empty
        if named(names.CAUSAL_FLAG, name):
            values[name] = intent.causal
        elif is_needed or parameter is asked or (named(names.KV_HEADS, name) and not parameter.default):
            is_config = named(r"config\w*|cfg|args|params|hparams", name)
            values[name] = ConfigStandIn(width, count) if is_config else _guess(name, width, count)
            if values[name] is None:
                raise InputError("check_construct", name=cls.__name__, reason=f"{name}=?")
    # With equal widths, a matrix that is stored the wrong way round would go unseen.
    has_output = any(named(names.OUTPUT_WIDTH, name) for name in values)
    unequal = {name: width + 2 for name in values if has_output and named(names.INPUT_WIDTH, name)}
    for given in (values | unequal, values):
        call = f"{cls.__name__}({', '.join(f'{name}={value!r}' for name, value in given.items())})"
        told = next((value for name, value in given.items() if named(names.INPUT_WIDTH, name)), None)
        left_out = tuple(x.name for x in parameters if x.name not in given)
        known = replace(intent, asked_heads=count if asked else None, width=told, left_out=left_out)
        try:
            with guarded():
                return cls(**given), call, known
        except Failure as failure:
            reason = f"{call}: {failure.message.text(Translator('en'))}"
    raise InputError("check_construct", name=cls.__name__, reason=reason)


def _guess(name: str, width: int, heads: int) -> Any:
    guesses = {
        names.HEAD_COUNT: heads,
        names.KV_HEADS: max(heads // 2, 1) if heads % 2 == 0 else heads,
        names.HEAD_WIDTH: width // heads,
        f"{names.WIDTH}|(query|key|value)_size": width,
        names.LENGTH: LENGTH,
        names.WINDOW: 3,
        ".*drop.*": 0.1,
        ".*bias": False,
        ".*theta": 10_000.0,
        "layer_(idx|id)": 0,
    }
    return next((value for pattern, value in guesses.items() if named(pattern, name)), None)
