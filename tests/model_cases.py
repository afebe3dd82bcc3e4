"""Compare a model with what transformers gave."""

from numpy.testing import assert_allclose


def assert_matches(model, case):
    run = model.run(case["text"], off=case.get("off", []))
    assert run.ids == case["ids"] and run.weights.dtype == "float32"
    assert len(run.tokens) == len(run.ids) and "�" not in "".join(run.tokens)
    for head in case["heads"]:
        assert_allclose(run.weights[head["layer"], head["head"]], head["weights"], rtol=0, atol=1e-4)
    if "next" in case:
        chances, ids = model.next_chances(run), case["next"]["ids"]
        assert (-chances).argsort()[: len(ids)].tolist() == ids
        assert_allclose(chances[ids], case["next"]["probabilities"], rtol=0, atol=1e-4)
