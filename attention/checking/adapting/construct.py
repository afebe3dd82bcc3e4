"""Make a small instance of a student's class, going by the names of its parameters."""

from typing import Any

from attention.base.errors import InputError
from attention.base.i18n import Translator
from attention.checking.adapting import names
from attention.checking.adapting.arguments import parameters_of
from attention.checking.adapting.members import members_of
from attention.checking.adapting.names import named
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


def construct(cls: Any, heads: int | None) -> tuple[Any, str, int | None]:
    """The instance, the call that made it, and the number of heads that it was asked for."""
    parameters = [x for x in parameters_of(cls) if x.kind is not x.POSITIONAL_ONLY]
    # A class may read its width from a global, such as n_embd, and then the rest must agree with it.
    settings = [(x.path, x.value) for x in members_of(cls.__init__)] + [
        (x.name, x.default) for x in parameters
    ]
    widths = (value for name, value in settings if named(names.WIDTH, name) and type(value) is int)
    width = next(widths, WIDTH if WIDTH % (heads or 1) == 0 else 8 * (heads or 1))
    asked = next((x for x in parameters if named(names.HEAD_COUNT, x.name)), None)
    default = asked.default if asked and type(asked.default) is int and asked.default > 1 else None
    count = heads or default or next(x for x in (4, 2, 3, 1) if width % x == 0 and (x * x != width or x == 1))
    values = {}
    for parameter in parameters:
        if parameter.default is parameter.empty or parameter is asked:
            config = named(r"config\w*|cfg|args|params|hparams", parameter.name)
            values[parameter.name] = (
                ConfigStandIn(width, count) if config else _guess(parameter.name, width, count)
            )
            if values[parameter.name] is None:
                raise InputError("check_construct", name=cls.__name__, reason=f"{parameter.name}=?")
    call = f"{cls.__name__}({', '.join(f'{name}={value!r}' for name, value in values.items())})"
    try:
        with guarded():
            return cls(**values), call, count if asked else None
    except Failure as failure:
        reason = f"{call}: {failure.message.text(Translator('en'))}"
        raise InputError("check_construct", name=cls.__name__, reason=reason) from None


def _guess(name: str, width: int, heads: int) -> Any:
    guesses = {
        names.HEAD_COUNT: heads,
        names.KV_HEADS: max(heads // 2, 1) if heads % 2 == 0 else heads,
        names.HEAD_WIDTH: width // heads,
        f"{names.WIDTH}|(query|key|value)_size": width,
        names.LENGTH: LENGTH,
        ".*drop.*": 0.1,
        ".*bias": False,
        ".*theta": 10_000.0,
        "layer_(idx|id)": 0,
    }
    return next((value for pattern, value in guesses.items() if named(pattern, name)), None)
