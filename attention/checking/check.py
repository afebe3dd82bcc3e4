"""Check a student's own attention code, on their own machine. The app's server never calls this.

adapting/ finds the ways of calling the code that run, and picks the one that its author meant. That makes
it a plain function of Q, K and V, which judging/ measures to find the first wrong stage.
"""

from typing import TYPE_CHECKING, Any

from attention.base.arrays import whole_number
from attention.base.errors import InputError, excerpt
from attention.base.i18n import LANGUAGES

if TYPE_CHECKING:
    from attention.checking.judging.report import Report


def check(
    code: Any, *, causal: bool = True, heads: int | None = None, batch: bool = True, lang: str = "en"
) -> "Report":
    """Test an attention function or layer, and find the first stage that is wrong.

    Print the report, or leave it as a notebook cell's value. `heads` is needed only if the report asks.
    Code that runs on a batch must be right on one, unless `batch` is False.
    """
    from attention.checking.adapting.judge import judge
    from attention.checking.judging.cases import Intent

    if lang not in LANGUAGES:
        raise InputError("check_language", lang=excerpt(lang), languages=", ".join(LANGUAGES))
    if heads is not None:
        whole_number("heads", heads, least=1)
    return judge(code, Intent(bool(causal), heads, bool(batch)), lang)
