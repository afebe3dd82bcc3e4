"""Record the head that the lesson `modern` shows as a sink. It downloads distilgpt2."""

import json

from attention import pretrained
from attention.course.lessons.modern import HEAD, LAYER, MODEL, RECORDING

FIRST_WORDS = ("The", "My", "Every")
REST = "old dog sleeps on the warm floor"

if __name__ == "__main__":
    model, recorded = pretrained.load(MODEL), {}
    for word in FIRST_WORDS:
        run = model.run(f"{word} {REST}")
        head, on_first = run.head(LAYER, HEAD), run.weights[:, :, 2:, 0].mean(axis=-1)  # (layers, heads)
        vectors = {name: getattr(head, name).round(3).tolist() for name in "qkv"}
        recorded[word] = {"tokens": head.tokens, **vectors, "sinks": int((on_first > 0.5).sum())}
    RECORDING.write_text(json.dumps(recorded, separators=(",", ":")) + "\n", "utf-8")
