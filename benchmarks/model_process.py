"""One fresh process for benchmarks/models.py: load distilgpt2 one way, and report as it goes."""

import resource
import sys
import time
from collections.abc import Callable
from statistics import median

NAME = "distilbert/distilgpt2"
TEXT = " ".join(["The cat sat on the mat because it"] * 4)  # 32 tokens


def with_numpy() -> Callable[[], int]:
    from attention import pretrained

    model = pretrained.load(NAME)
    return lambda: model.run(TEXT).weights.shape[-1]


def with_transformers() -> Callable[[], int]:
    import torch
    from transformers import AutoModel, AutoTokenizer

    torch.set_grad_enabled(False)
    tokenizer = AutoTokenizer.from_pretrained(NAME)
    model = AutoModel.from_pretrained(NAME, attn_implementation="eager")  # like ours, no next-token scores
    return lambda: (
        model(**tokenizer(TEXT, return_tensors="pt"), output_attentions=True).attentions[0].shape[-1]
    )


if __name__ == "__main__":
    run = {"numpy": with_numpy, "transformers": with_transformers}[sys.argv[1]]()
    assert run() == 32
    first, passes = time.time(), []
    for _ in range(20):
        start = time.perf_counter()
        run()
        passes.append(time.perf_counter() - start)
    print(first, median(passes), resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e6)
