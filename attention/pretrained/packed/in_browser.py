"""A site's packed model, for a visitor's browser. Python names the files; web/python/model.js brings them."""

from collections.abc import Sequence
from functools import lru_cache

from attention.base.errors import InputError
from attention.pretrained.model import Model
from attention.pretrained.packed.manifest import File, Manifest
from attention.pretrained.packed.reader import PackedModel
from attention.pretrained.passes import Pass, Waiting
from attention.pretrained.run import Head, Run
from attention.pretrained.supply import Found, Missing, readable


class InBrowser:
    """The `Supply` of a site.

    A download runs while requests ask for it, so `start` and `cancel` do nothing.
    """

    on_server = False

    def __init__(self, manifest: Manifest | None) -> None:
        self.usual = manifest.name if manifest else ""
        self.arrived: dict[str, bytes] = {}  # files that the model has not read yet
        self.received: set[str] = set()
        self.wanted: list[File] = []  # the files that the latest request needs
        self.may_download = False
        self.download: tuple[int, int] | None = None  # the bytes received, and the total
        self.has_failed = False  # whether a download failed since the last request
        self.error: InputError | None = None  # stays on screen until the next attempt
        if manifest:
            self.model = PackedModel(manifest, self.arrived.pop)
            # Flipping a switch may ask for the same head again.
            self._head = lru_cache(maxsize=16)(self.model.head)
        self._run = lru_cache(maxsize=2)(
            lambda asked: asked.model.run_ids(asked.ids, asked.settings, asked.off)
        )

    def names(self) -> list[str]:
        return [self.usual] if self.usual else []

    def receive(self, name: str, data: bytes) -> None:
        self.arrived[name] = data
        self.received.add(name)

    def to_download(self, name: str, layer: int) -> Missing | None:
        files = self._fixed(layer)
        return Missing(self._most(files)) if files else None

    def start(self, name: str) -> None:
        pass

    def cancel(self, name: str) -> None:
        pass

    def head(self, name: str, text: str, head: Head, may_download: bool) -> Found | Missing:
        if missing := self._ask_for([text], head[0], may_download):
            return missing
        sentence = readable(self._head(text, *head))
        return Found(sentence, self.model.shape, self.model.special_tokens, "none")  # it is a BERT

    def whole(self, name: str, texts: Sequence[str], may_download: bool) -> Model | Missing:
        last = self.model.shape[0] - 1
        if self.model.manifest.tokenizer.name in self.received:
            texts = [text for text in texts if self.model.accepts(text)]
        # Whoever has fetched every layer need not be asked about a new sentence's few shards.
        if missing := self._ask_for(texts, last, may_download or not self._fixed(last)):
            return missing
        return self.model.model_for(texts, last)

    def run(self, asked: Pass, waiting: Waiting) -> Run:
        return self._run(asked)

    def _ask_for(self, texts: Sequence[str], layer: int, may_download: bool) -> Missing | None:
        """Note the files that these texts still need, up to this layer. None if all have arrived."""
        files = self._fixed(layer)
        # The tokenizer is needed to know which shards to fetch.
        if self.model.manifest.tokenizer not in files:
            needed = dict.fromkeys(file for text in texts for file in self.model.needs(text, layer))
            files = [file for file in needed if file.name not in self.received]
        if self.has_failed or may_download:
            self.error = InputError("packed_failed") if self.has_failed else None
        if not files:
            return None
        if self.has_failed:
            return Missing(self._most(files), None, self.error)
        self.wanted, self.may_download = files, may_download
        done, total = self.download or (0, sum(file.size for file in files))
        if may_download:
            return Missing(total / 1e6, done / 1e6)
        return Missing(self._most(files), None, self.error)

    def _fixed(self, layer: int) -> list[File]:
        """The missing files that every sentence needs: the tokenizer, and the layers up to this one."""
        manifest = self.model.manifest
        return [x for x in (manifest.tokenizer, *manifest.layers[: layer + 1]) if x.name not in self.received]

    def _most(self, files: list[File]) -> float:
        """The download's size in megabytes, with the shards for a sentence of 16 tokens."""
        return (sum(file.size for file in files) + 16 * self.model.manifest.shard(0).size) / 1e6
