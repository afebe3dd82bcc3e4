"""The offered models, really downloaded, against transformers."""

import pytest
from numpy.testing import assert_allclose

from attention import pretrained
from attention.pretrained import featured, induction, offered, record, store
from attention.sentence.examples import examples
from attention.sentence.file import read_sentence
from benchmarks.featured import MARKS, SENTENCES, measure
from tests.model_cases import assert_matches
from tests.support import cases, need_network, refusal

pytestmark = pytest.mark.slow


@pytest.fixture(autouse=True)
def network():
    need_network()


@pytest.mark.parametrize("case", cases("model_cases") + cases("more_model_cases"), ids=lambda x: x["model"])
def test_weights_and_next_tokens_match_transformers(case):
    assert_matches(offered.shared_model(case["model"]), case)


@pytest.mark.parametrize(
    ("name", "known"),
    [(offered.GPT2, {(3, 10), (3, 2), (4, 6), (3, 11)}), (offered.SMOLLM, {(17, 4), (18, 6)})],
)
def test_the_experiment_finds_the_known_induction_heads(name, known):
    run = offered.shared_model(name).run(induction.WORDS)
    setup = induction.set_up(run)
    assert run.tokens[setup.answer] == " tiger" and known <= set(setup.best)


@pytest.mark.parametrize("name", [offered.GPT2, offered.SMOLLM])
@pytest.mark.parametrize("text", ["one two three one two", "a b c a b"])
def test_a_short_repeat_shows_no_induction_heads(name, text):
    assert induction.set_up(offered.shared_model(name).run(text)).best == ()


@pytest.mark.parametrize("name", offered.MEGABYTES)
def test_the_stated_size_is_the_real_one(name):
    size = sum(store.fetch(name, file).stat().st_size for file in store.FILES)
    assert size / 1e6 == pytest.approx(offered.MEGABYTES[name], abs=1)


@pytest.mark.parametrize("name", record.RECORDINGS)
def test_the_command_regenerates_the_recorded_heads(name):
    fresh, shipped = read_sentence(record.recording(name).encode()), examples()[name]
    assert (fresh.tokens, fresh.source, fresh.settings) == (shipped.tokens, shipped.source, shipped.settings)
    assert fresh.notice == shipped.notice
    for role in "qkv":
        assert_allclose(getattr(fresh, role), getattr(shipped, role), atol=0.0011)  # one last digit


def test_the_benchmark_reproduces_the_telling_heads():
    assert tuple(on_fresh for _, on_fresh in measure()) == featured.HEADS


def test_no_sentence_both_chooses_and_scores_a_head():
    choice, fresh = (
        {MARKS.sub("", x) for habit in SENTENCES[which].values() for some in habit.values() for x in some}
        for which in ("choice", "fresh")
    )
    assert fresh and not choice & fresh


def test_another_architecture_is_refused_by_name():
    assert "“t5” model" in refusal(pretrained.load, "google-t5/t5-small")
