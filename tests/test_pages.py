"""The pages run, and the switches reach the address, even where there is no browser."""

import pytest
from streamlit.testing.v1 import AppTest

from attention.i18n import LANGUAGES
from attention.ui.frame import PAGES
from tests.support import ROOT


@pytest.fixture
def app(monkeypatch, tiny_gpt2):
    monkeypatch.setenv("ATTENTION_MODELS", str(tiny_gpt2))
    return AppTest.from_file(ROOT / "app.py", default_timeout=60)


def test_the_switches_write_the_link(app):
    app.query_params.update(example="kucing", mask="window")
    app.run()
    assert [(x.label, x.value) for x in app.toggle] == [("Causal mask", True), ("Divide by √d", True)]
    for on, mask in ((False, "none"), (True, "window")):
        app.toggle("mask").set_value(on).run()
        assert app.query_params["mask"] in (mask, [mask])


@pytest.mark.parametrize("lang", LANGUAGES)
@pytest.mark.parametrize(
    ("page", "parameter"), [("learn", "lesson"), ("practice", "exercise"), ("models", "layer")]
)
def test_every_page_runs(app, page, parameter, lang):
    app.query_params["lang"] = lang
    app.run().switch_page(str(PAGES[page].relative_to(ROOT))).run()
    assert not app.exception and parameter in app.query_params
