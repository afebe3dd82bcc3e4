"""One fresh process for benchmarks/models.py. It loads a model one way, and prints what it measured."""

import resource
import sys
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from statistics import median

TEXT = " ".join(["The cat sat on the mat because it"] * 4)  # 32 tokens
VISITORS = 20


def with_numpy(name: str) -> Callable[[], int]:
    from attention import pretrained

    model = pretrained.load(name)
    return lambda: model.run(TEXT).weights.shape[-1]


def with_transformers(name: str, dtype: str) -> Callable[[], int]:
    import torch
    from transformers import AutoModel, AutoTokenizer

    torch.set_grad_enabled(False)
    tokenizer = AutoTokenizer.from_pretrained(name)
    model = AutoModel.from_pretrained(name, attn_implementation="eager", dtype=dtype)  # no next-token scores
    return lambda: (
        model(**tokenizer(TEXT, return_tensors="pt"), output_attentions=True).attentions[0].shape[-1]
    )


def alone(name: str, way: str) -> tuple[float, float]:
    """The clock at the first attention, and the seconds of a warm pass."""
    run = with_numpy(name) if way == "numpy" else with_transformers(name, way)
    assert run() == 32
    return time.time(), median(timed(run) for _ in range(20))


def crowd(name: str) -> tuple[float, float]:
    """The seconds for twenty different texts of 128 tokens: asked for at once, and run in a row."""
    from attention import pretrained
    from attention.pretrained import passes

    model = pretrained.load(name)
    ids = model.encode(" ".join([TEXT] * 4))
    asked = [passes.Pass(model, (1000 + i, *ids[1:]), model.trained_with) for i in range(VISITORS)]
    assert len(ids) == 128

    def directly(one: passes.Pass) -> None:
        model.next_chances(model.run_ids(one.ids, one.settings))

    directly(asked[0])
    in_a_row = timed(lambda: list(map(directly, asked)))
    with ThreadPoolExecutor(VISITORS) as visitors:
        return timed(lambda: list(visitors.map(passes.run, asked))), in_a_row


def timed(job: Callable[[], object]) -> float:
    start = time.perf_counter()
    job()
    return time.perf_counter() - start


if __name__ == "__main__":
    name, way = sys.argv[1:]
    times = crowd(name) if way == "crowd" else alone(name, way)
    print(*times, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e6)
