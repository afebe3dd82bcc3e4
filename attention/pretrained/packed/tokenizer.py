"""The two tokenizers that BERTs come with, in pure Python: the `tokenizers` library cannot run in Pyodide.

Each takes the rules that `rules.py` drew from the library, and gives the library's ids.
"""

import base64
import math
import re
from array import array
from bisect import bisect_right
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, partial
from typing import Any, NamedTuple

from attention.pretrained.labels import from_sentencepiece
from attention.pretrained.vocabulary import Vocabulary

Rules = Mapping[str, Any]
ITSELF = "\0\0"  # in a replacement, the character that is being replaced
SPACE = "▁"  # SentencePiece's mark on the first piece of a word
WORD = re.compile(r"(?:\S|[\x1c-\x1f])+")  # Python counts those four as spaces, and Unicode does not
UNKNOWN_PENALTY = 10  # an unknown character scores this much less than the rarest piece
SHORT_GRAPHEME = 6  # bytes; the library looks up a shorter one whole, and others a character at a time


class Encoding(NamedTuple):
    ids: list[int]


@dataclass(frozen=True, eq=False)
class Tokenizer:
    """A replacement for the library's tokenizer, with the methods that `Vocabulary` calls."""

    pieces: Sequence[str]  # by id
    added: Mapping[str, int]  # tokens that are matched before the text is normalised
    before: list[int]  # <s> or [CLS]
    after: list[int]
    split: Callable[[str], Iterator[int]]

    def encode(self, text: str) -> Encoding:
        longest_first = sorted(self.added, key=len, reverse=True)
        parts = re.split(f"({'|'.join(map(re.escape, longest_first))})", text) if self.added else [text]
        ids: list[int] = []
        for part in parts:
            ids.extend([self.added[part]] if part in self.added else self.split(part))
        return Encoding([*self.before, *ids, *self.after])

    def id_to_token(self, i: int) -> str:
        return self.pieces[i]


def plain_vocabulary(rules: Rules) -> Vocabulary:
    ids = {piece: i for i, piece in enumerate(rules["pieces"][: rules["learned"]])}
    is_unigram = rules["type"] == "Unigram"
    split = partial(_unigram if is_unigram else _wordpiece, rules, ids)
    to_bytes = from_sentencepiece if is_unigram else None
    tokenizer = Tokenizer(rules["pieces"], rules["added"], rules["before"], rules["after"], split)
    added, special = frozenset(rules["added"].values()), frozenset(rules["special"])
    return Vocabulary(tokenizer, to_bytes, added, special, rules["separator"], rules["unknown"])


def _wordpiece(rules: Rules, ids: Mapping[str, int], text: str) -> Iterator[int]:
    """Replace each character, split at spaces, and cut each word into the longest pieces, from the left."""
    runs = (bisect_right(rules["starts"], ord(character)) - 1 for character in text)
    replaced = (rules["replacements"][run].replace(ITSELF, c) for run, c in zip(runs, text, strict=True))
    for word in WORD.findall("".join(replaced)):
        pieces = _longest_pieces(word, ids, rules["prefix"]) if len(word) <= rules["longest_word"] else None
        yield from pieces or [rules["unknown"]]


def _longest_pieces(word: str, ids: Mapping[str, int], prefix: str) -> list[int] | None:
    found, start = [], 0
    while start < len(word):
        mark = prefix if start else ""
        end = next((end for end in range(len(word), start, -1) if mark + word[start:end] in ids), None)
        if end is None:
            return None
        found.append(ids[mark + word[start:end]])
        start = end
    return found


def _unigram(rules: Rules, ids: Mapping[str, int], text: str) -> Iterator[int]:
    """Normalise, split at spaces, and cut each word into its likeliest pieces."""
    for word in WORD.findall(_normalised(text, rules["charsmap"]) if rules["charsmap"] else text):
        for part in word.removeprefix(SPACE).split(SPACE):
            yield from _likeliest_pieces(SPACE + part, ids, rules)


def _likeliest_pieces(word: str, ids: Mapping[str, int], rules: Rules) -> list[int]:
    """Viterbi's algorithm: the best cut of each beginning of the word extends that of a shorter one."""
    unknown = rules["unknown"]
    best = [(0.0, 0, unknown)]  # for each beginning: its score, where its last piece starts, and that piece
    for end in range(1, len(word) + 1):
        winner = (-math.inf, 0, unknown)
        for start in range(max(end - rules["longest_piece"], 0), end):
            if (i := ids.get(word[start:end])) is not None:
                score = rules["scores"][i]
            elif start == end - 1:
                i, score = unknown, rules["lowest_score"] - UNKNOWN_PENALTY
            else:
                continue
            if best[start][0] + score > winner[0]:
                winner = (best[start][0] + score, start, i)
        best.append(winner)

    backwards: list[int] = []
    end = len(word)
    while end:
        _, end, i = best[end]
        if i != unknown or backwards[-1:] != [unknown]:  # a run of unknown characters is one token
            backwards.append(i)
    return backwards[::-1]


@cache
def _read_charsmap(charsmap: str) -> tuple[Sequence[int], bytes]:
    """Split SentencePiece's character map into its trie, and the replacements that the trie points into."""
    data = base64.b64decode(charsmap)
    end = 4 + int.from_bytes(data[:4], "little")
    return array("I", data[4:end]), data[end:]


def _normalised(text: str, charsmap: str) -> str:
    """The text under SentencePiece's character map, which turns Ａ into A, for example."""
    from wcwidth import iter_graphemes

    trie, replacements = _read_charsmap(charsmap)

    def replaced(part: str) -> str | None:
        start = _look_up(trie, part.encode())
        return None if start is None else replacements[start : replacements.index(0, start)].decode()

    parts = []
    for grapheme in iter_graphemes(text):
        whole = replaced(grapheme) if len(grapheme.encode()) < SHORT_GRAPHEME else None
        if whole is None:
            parts += [old if (new := replaced(old)) is None else new for old in grapheme]
        else:
            parts.append(whole)
    return "".join(parts)


def _look_up(trie: Sequence[int], key: bytes) -> int | None:
    """The value of the shortest beginning of `key` that has one. The bits are laid out as in darts-clone."""

    def offset(unit: int) -> int:
        return (unit >> 10) << (8 if unit & 0x200 else 0)

    node = offset(trie[0])
    for byte in key:
        unit = trie[node ^ byte]
        if not byte or unit & 0x800000FF != byte:
            return None
        node ^= byte ^ offset(unit)
        if unit & 0x100:
            return trie[node] & 0x7FFFFFFF
    return None
