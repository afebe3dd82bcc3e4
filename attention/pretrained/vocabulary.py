"""A model's tokenizer: from text to ids, and from ids back to something that people can read."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from attention.errors import InputError, excerpt
from attention.pretrained import files
from attention.pretrained.hub import Progress
from attention.pretrained.labels import byte_labels, from_byte_level, from_sentencepiece

WHOLE: dict[str, Any] = {"padding": None, "truncation": None}  # whatever the file asks for


@dataclass(frozen=True, eq=False)
class Vocabulary:
    tokenizer: Any
    to_bytes: Callable[[str], bytes] | None  # None where tokens are spelled as they read, as WordPiece's are
    added: frozenset[int]  # whole strings, which are spelled as they read in any vocabulary
    special: frozenset[int]  # [CLS], <s> and the like
    separator: int | None  # ends the first sentence of a pair, if the second is marked as another segment

    def encode(self, text: str) -> list[int]:
        whole_characters = text.encode(errors="replace").decode()
        ids = self.tokenizer.encode(whole_characters, **WHOLE).ids if text.strip() else []
        if not ids:
            raise InputError("no_tokens")
        return ids

    def labels(self, ids: Sequence[int]) -> list[str]:
        """One for each token."""
        return byte_labels([self._piece(int(i)) for i in ids])

    def text(self, ids: Sequence[int]) -> str:
        """The tokens as running text, in which the parts of a character have joined up."""
        if self.to_bytes is None:
            return self.tokenizer.decode(list(ids), skip_special_tokens=False)
        return byte_labels([b"".join(map(self._piece, ids))])[0]

    def _piece(self, i: int) -> bytes:
        spelling = self.tokenizer.id_to_token(i) or f"<{i}>"  # a model's table may have spare rows
        return spelling.encode() if self.to_bytes is None or i in self.added else self.to_bytes(spelling)


def read_vocabulary(name: str, progress: Progress | None) -> Vocabulary:
    from tokenizers import Tokenizer

    path = files.fetch(name, files.TOKENIZER, progress)
    try:
        tokenizer = Tokenizer.from_file(str(path)).compile()
        sample = "".join(tokenizer.tokenize("a a é", **WHOLE))
        pair = tokenizer.encode(("a", "a"), **WHOLE)
    except (ValueError, OSError) as error:
        files.read_json(name, files.TOKENIZER)  # is it damaged, or whole and of a kind that we cannot use?
        raise InputError("model_tokenizer", name=name, reason=excerpt(error, 120)) from None

    # Any architecture may come with any tokenizer, so see how this one spells a space and an accent.
    by_bytes, by_pieces = "Ġ" in sample or "Ã" in sample, "▁" in sample or "<0x" in sample
    to_bytes = from_byte_level if by_bytes else from_sentencepiece if by_pieces else None
    special = frozenset(i for i, token in tokenizer.added_tokens.items() if token.special)
    ends_first = pair.ids[pair.type_ids.index(1) - 1] if 1 in pair.type_ids else None
    separator = ends_first if ends_first in special else None
    return Vocabulary(tokenizer, to_bytes, frozenset(tokenizer.added_tokens), special, separator)
