"""Split a typed sentence the way its writer would."""

import re

HAN = (
    "\u2e80-\u2fd5\u3005\u3007\u3021-\u3029\u3038-\u303b"  # radicals, and marks such as 々
    "\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufad9\U00020000-\U0003347f"
)
SPECIAL = r"</?[\w|]{1,24}>|\[[A-Z_]{2,24}\]|\[pad\]"  # <sos>, </s>, [CLS]
LETTER = rf"[^\W{HAN}]"
JOINER = r"(?:['’\-]|(?<=\d)[.,](?=\d))"  # don’t, anak-anak, 3.14
WORD = rf"{LETTER}++(?:{JOINER}{LETTER}++)*"
SYMBOL = "."  # punctuation, an emoji, or one Chinese character

BY_CHARACTER = re.compile(f"{SPECIAL}|{WORD}|{SYMBOL}")
BY_SPACES = re.compile(f"{SPECIAL}|[{HAN}]+|{WORD}|{SYMBOL}")
SPACED_CHINESE = re.compile(rf"[{HAN}][^\S\n-\r\x85\u2028\u2029]+[{HAN}]")
INVISIBLE = re.compile(r"[\u200b\ufeff\ud800-\udfff\x00-\x08\x0e-\x1f\x7f-\x84\x86-\x9f]")


def tokenize(text: str) -> list[str]:
    """Words, punctuation and special tokens. Chinese splits by character unless its words are spaced."""
    text = INVISIBLE.sub(" ", text)
    pattern = BY_SPACES if SPACED_CHINESE.search(text) else BY_CHARACTER
    tokens = []
    for characters in map(_characters, text.split()):
        # For matching, a letter with accents counts as that letter, and any other character with marks as a
        # symbol.
        outline = "".join(x[0] if len(x) == 1 or re.match(r"\w", x) else "*" for x in characters)
        tokens += ["".join(characters[x.start() : x.end()]) for x in pattern.finditer(outline)]
    return tokens


def _characters(text: str) -> list[str]:
    """The characters as a reader sees them, each with its combining marks."""
    if text.isascii():
        return list(text)
    from wcwidth import iter_graphemes  # imported late, as its tables take a while to load

    return list(iter_graphemes(text))
