"""A model's tokenizer: from text to ids, and from ids back to something that people can read."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from attention.base.errors import InputError, excerpt
from attention.pretrained import store
from attention.pretrained.hub import OnBytes
from attention.pretrained.labels import byte_labels, from_byte_level, from_sentencepiece


@dataclass(frozen=True, eq=False)
class Vocabulary:
    tokenizer: Any
    to_bytes: Callable[[str], bytes] | None  # None where tokens are spelled as they read, as WordPiece's are
    added: frozenset[int]  # the ids of added tokens, which are spelled as they read
    special: frozenset[int]  # [CLS], <s> and the like
    separator: int | None  # the id that ends a pair's first sentence, if segments are marked
    unknown: int | None  # the id of characters that have no token

    def encode(self, text: str) -> list[int]:
        whole_characters = text.encode(errors="replace").decode()
        ids = self.tokenizer.encode(whole_characters).ids if text.strip() else []
        if not ids:
            raise InputError("no_tokens")
        return ids

    def labels(self, ids: Sequence[int]) -> list[str]:
        """A readable label for each token."""
        return byte_labels([self._piece(int(i)) for i in ids])

    def text(self, ids: Sequence[int]) -> str:
        """The tokens as running text, in which the parts of a character have joined up."""
        if self.to_bytes is None:
            return self.tokenizer.decode(list(ids), skip_special_tokens=False)
        return byte_labels([b"".join(map(self._piece, ids))])[0]

    def _piece(self, i: int) -> bytes:
        spelling = self.tokenizer.id_to_token(i) or f"<{i}>"  # a model's table may have spare rows
        return spelling.encode() if self.to_bytes is None or i in self.added else self.to_bytes(spelling)


def read_vocabulary(name: str, progress: OnBytes | None) -> Vocabulary:
    from tokenizers import Tokenizer

    path = store.fetch(name, store.TOKENIZER, progress)
    try:
        tokenizer = Tokenizer.from_file(str(path))
        tokenizer.no_padding()  # tokenizer.json may have turned these on
        tokenizer.no_truncation()
        sample = "".join(tokenizer.encode("a a é").tokens)
        pair = tokenizer.encode("a", "a")
    except Exception as error:  # the library raises no narrower kind
        store.read_json(name, store.TOKENIZER)  # raises its own error if the file is damaged
        raise InputError("model_tokenizer", name=name, reason=excerpt(error, 120)) from None

    # Any architecture may come with any tokenizer, so see how this one spells a space and an accent.
    by_bytes, by_pieces = "Ġ" in sample or "Ã" in sample, "▁" in sample or "<0x" in sample
    to_bytes = from_byte_level if by_bytes else from_sentencepiece if by_pieces else None
    added = tokenizer.get_added_tokens_decoder()
    special = frozenset(i for i, token in added.items() if token.special)
    ends_first = pair.ids[pair.type_ids.index(1) - 1] if 1 in pair.type_ids else None
    separator = ends_first if ends_first in special else None
    _check_options(name, tokenizer, store.tokenizer_options(name, progress))
    return Vocabulary(tokenizer, to_bytes, frozenset(added), special, separator, _unknown(tokenizer))


def _unknown(tokenizer: Any) -> int | None:
    if not hasattr(tokenizer.model, "unk_token"):  # a Unigram gives this id only in its JSON
        return json.loads(tokenizer.to_str())["model"]["unk_id"]
    return tokenizer.token_to_id(tokenizer.model.unk_token) if tokenizer.model.unk_token else None


def _check_options(name: str, tokenizer: Any, options: dict[str, Any]) -> None:
    """Refuse a tokenizer_config.json that says one thing where tokenizer.json does another.

    Which of the two wins in transformers depends on its version and on the tokenizer's class.
    """
    from tokenizers.models import WordPiece

    sample = tokenizer.encode("a")
    does: dict[str, object] = {"split_special_tokens": False}
    if isinstance(tokenizer.model, WordPiece):
        normal = tokenizer.normalizer.normalize_str if tokenizer.normalizer else str
        does["do_lower_case"] = normal("A") == "a"
        does["strip_accents"] = normal("é") == "e"
        does["tokenize_chinese_chars"] = normal("我") != "我"
        does["cls_token"], does["sep_token"] = sample.tokens[0], sample.tokens[-1]
    else:
        spelled = "".join(tokenizer.encode("a", add_special_tokens=False).tokens)
        does["add_prefix_space"] = spelled.startswith(("Ġ", "▁"))
        does["add_bos_token"] = sample.special_tokens_mask[:1] == [1]
        does["add_eos_token"] = sample.special_tokens_mask[-1:] == [1]

    pairs = [(option, options.get(option), done) for option, done in does.items()]
    if isinstance(added := options.get("added_tokens_decoder"), dict):
        spellings = {str(i): token for token, i in tokenizer.get_vocab().items()}
        pairs += [(f"added_tokens_decoder.{i}", token, spellings.get(i)) for i, token in added.items()]
    for option, written, done in pairs:
        said = written.get("content") if isinstance(written, dict) else written  # a token may be an object
        if said is not None and said != done:
            details = {"option": excerpt(option), "said": excerpt(said), "done": excerpt(done)}
            raise InputError("model_tokenizer_option", name=name, **details)
