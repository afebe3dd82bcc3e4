"""The offered models, really downloaded, against transformers."""

import pytest
from numpy.testing import assert_allclose

from attention import pretrained
from attention.inputs.examples import examples
from attention.inputs.files import read_sentence
from attention.pretrained import checkpoint, offered, record
from tests.support import cases, need_network, refusal


@pytest.fixture(autouse=True)
def network():
    need_network()


@pytest.mark.parametrize("case", cases("model_cases"), ids=lambda case: case["model"])
def test_weights_match_transformers(case):
    model = offered.shared_model(case["model"])
    run = model.run(case["text"])
    assert run.ids == case["ids"] and run.weights.dtype == "float32"
    assert len(run.tokens) == len(run.ids) and "�" not in "".join(run.tokens)
    for head in case["heads"]:
        assert_allclose(run.weights[head["layer"], head["head"]], head["weights"], rtol=0, atol=1e-4)
    if "next" in case:
        chances = model.next_chances(run)
        assert (-chances).argsort()[:5].tolist() == case["next"]["ids"]
        assert_allclose(chances[case["next"]["ids"]], case["next"]["probabilities"], rtol=0, atol=1e-4)


@pytest.mark.parametrize("name", offered.MEGABYTES)
def test_the_stated_size_is_the_real_one(name):
    size = sum(checkpoint.fetch(name, file).stat().st_size for file in checkpoint.FILES)
    assert size / 1e6 == pytest.approx(offered.MEGABYTES[name], abs=1)


@pytest.mark.parametrize("lang", record.RECORDINGS)
def test_the_command_regenerates_the_recorded_heads(lang):
    fresh, shipped = read_sentence(record.recording(lang).encode()), examples()[f"real-{lang}"]
    assert (fresh.tokens, fresh.source, fresh.settings) == (shipped.tokens, shipped.source, shipped.settings)
    for name in "qkv":
        assert_allclose(getattr(fresh, name), getattr(shipped, name), atol=0.0011)  # one last digit


def test_another_architecture_is_refused_by_name():
    assert "“t5” model" in refusal(pretrained.load, "google-t5/t5-small")
