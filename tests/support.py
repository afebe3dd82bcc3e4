"""What several test files share."""

import base64
import io
import json
import os
from pathlib import Path

import numpy as np
import pytest
from hypothesis import strategies as st

from attention import InputError
from attention.base.i18n import LANGUAGES, Translator
from attention.sentence.settings import CHOICES, Settings, View

ROOT = Path(__file__).parent.parent
DATA = ROOT / "tests" / "data"
EN = Translator("en")
# .ci/run sets this. Tests then may use the network, and fail where they would otherwise skip.
FULL = os.environ.get("ATTENTION_FULL_TESTS") == "1"
HOSTILE = (
    "<s>",
    "<b>",
    "</script>",
    "<img src=//example.test/a.png>",
    "![x](//example.test/b.png)",
    "&amp;",
    "$x$",
    "{value}",
    "=1+1",
    '"""',
)
VIEWS = st.fixed_dictionaries(
    {name: st.sampled_from(choices[:4] if name == "row" else choices) for name, choices in CHOICES.items()}
).map(lambda values: View().change(**values))


def cases(name):
    return json.loads((DATA / f"{name}.json").read_text("utf-8"))["cases"]


def worked(name):
    return next(case for case in cases("worked_examples") if case["name"] == name)


def need(present, what):
    if not present and FULL:
        pytest.fail(f"needs {what}")
    if not present:
        pytest.skip(f"needs {what}", allow_module_level=True)


def need_network():
    need(FULL, "the network; set ATTENTION_FULL_TESTS=1 to allow it")


def refusal(function, *arguments, **options):
    """The English message of the InputError that a call must raise. The other languages must fill in too."""
    with pytest.raises(InputError) as raised:
        function(*arguments, **options)
    assert len({raised.value.message(Translator(lang)) for lang in LANGUAGES}) == len(LANGUAGES)
    return str(raised.value)


def decoded(typed):
    """A table as the board is sent it."""
    return np.frombuffer(base64.b64decode(typed["bdata"]), typed["dtype"]).reshape(typed["shape"])


def saved_by(write, *arrays, **named):
    """The bytes that np.save or one of its kin writes."""
    file = io.BytesIO()
    write(file, *arrays, **named)
    return file.getvalue()


def assert_is_the_saved_sentence(sentence, view):
    """That of tests/data/saved/."""
    assert (sentence.tokens, sentence.queries) == (("<pad>", "猫", "=1+1"), ("itu", "cat"))
    assert sentence.q.tolist() == [[1, 0.5], [-2, 0.25]]
    assert sentence.k.tolist() == [[0, 1], [1, 0], [1.5, -1]]
    assert sentence.v.tolist() == [[3], [6], [9]]
    assert sentence.title == {"en": "Saved", "zh": "已保存"}
    assert (sentence.source, sentence.notice) == ({"en": "By hand"}, {"id": "Lihat baris 1"})
    assert view.settings == Settings("window", 3, "-1e9", pad=False, scale=False, offset=1)
    assert (view.stage, view.form, view.row, view.hide) == ("mask", "ones", 1, True)
    assert (view.other.mask, view.other.size) == ("block", 4)
