"""GPT-2 and BERT in float32 NumPy, through `attend`.

    run = pretrained.load("distilbert/distilgpt2").run("The cat sat")
    run.weights  # (layers, heads, tokens, tokens)

Loading needs the `models` extra; importing this package does not.
"""

from attention.pretrained.model import load

__all__ = ["load"]
