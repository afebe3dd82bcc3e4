"""A tiny random GPT-2, and a stand-in for the model hub on loopback, for tests without a network."""

import hashlib
import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
from safetensors.numpy import save_file

WIDTH, LAYERS, HEADS = 16, 2, 4


def write_tiny_gpt2(folder):
    folder.mkdir()
    config = {"model_type": "gpt2", "n_layer": LAYERS, "n_head": HEADS, "n_embd": WIDTH}
    (folder / "config.json").write_text(json.dumps(config | {"n_positions": 200, "vocab_size": 256}))

    spellings = map(chr, [*range(0x21, 0x7F), *range(0xA1, 0xAD), *range(0xAE, 0x144)])  # one for each byte
    by_byte = {"type": "ByteLevel", "add_prefix_space": False, "trim_offsets": True}
    model = {"type": "BPE", "vocab": {x: i for i, x in enumerate(spellings)}, "merges": []}
    tokenizer = {"version": "1.0", "added_tokens": [], "pre_tokenizer": by_byte, "model": model}
    (folder / "tokenizer.json").write_text(json.dumps(tokenizer))

    shapes = {
        "wte.weight": (256, WIDTH),
        "wpe.weight": (200, WIDTH),
        "ln_f.weight": WIDTH,
        "ln_f.bias": WIDTH,
    }
    parts = {
        "ln_1": (WIDTH,),
        "ln_2": (WIDTH,),
        "attn.c_attn": (WIDTH, 3 * WIDTH),
        "attn.c_proj": (WIDTH, WIDTH),
    }
    parts |= {"mlp.c_fc": (WIDTH, 4 * WIDTH), "mlp.c_proj": (4 * WIDTH, WIDTH)}
    for layer in range(LAYERS):
        for name, shape in parts.items():
            shapes |= {f"h.{layer}.{name}.weight": shape, f"h.{layer}.{name}.bias": shape[-1]}
    chance = np.random.default_rng(0)
    tensors = {f"transformer.{x}": chance.normal(0, 0.5, shape).astype("f4") for x, shape in shapes.items()}
    save_file(tensors, folder / "model.safetensors")
    return folder


@contextmanager
def hub(folder):
    """Serves `folder` as every model. While `.broken`, the weights stop half way."""

    class Files(BaseHTTPRequestHandler):
        def do_HEAD(self):
            path = folder / self.path.split("/")[-1]
            server.asked.append(path.name)
            body = path.read_bytes() if path.is_file() else b""
            self.send_response(200 if body else 404)
            self.send_header("X-Repo-Commit", "a" * 40)
            self.send_header("ETag", hashlib.sha256(body).hexdigest())
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            return body

        def do_GET(self):
            body, cut = self.do_HEAD(), server.broken and self.path.endswith(".safetensors")
            self.wfile.write(body[: len(body) // 2] if cut else body)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Files) as server:
        server.asked, server.broken, server.url = [], False, f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
