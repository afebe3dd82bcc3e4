"""Readable names for tokens, which may be runs of bytes that stop in the middle of a character."""

import re
from collections.abc import Sequence
from itertools import accumulate

# GPT-2's vocabulary spells a printable byte as itself, and the others with the characters from U+0100 on.
_PRINTABLE = [*range(0x21, 0x7F), *range(0xA1, 0xAD), *range(0xAE, 0x100)]
_BYTES = {chr(byte): byte for byte in _PRINTABLE}
_BYTES |= {chr(0x100 + i): byte for i, byte in enumerate(sorted(set(range(0x100)) - set(_PRINTABLE)))}


def from_byte_level(spelling: str) -> bytes:
    return b"".join(bytes([_BYTES[c]]) if c in _BYTES else c.encode() for c in spelling)


def from_sentencepiece(spelling: str) -> bytes:
    """▁ is a space, and <0xE7> a byte of a character that has no token."""
    if re.fullmatch("<0x[0-9A-F]{2}>", spelling):
        return bytes.fromhex(spelling[3:5])
    return spelling.replace("▁", " ").encode()


def byte_labels(pieces: Sequence[bytes]) -> list[str]:
    """Each token's text. Parts of a character read 我(1/2), 我(2/2); a byte of no character reads ⟨E7⟩."""
    owner = [index for index, piece in enumerate(pieces) for _ in piece]  # which token each byte is in
    characters = b"".join(pieces).decode(errors="surrogateescape")
    encoded = [character.encode(errors="surrogateescape") for character in characters]

    labels = [""] * len(pieces)
    for character, raw, end in zip(characters, encoded, accumulate(map(len, encoded)), strict=True):
        unreadable = "\udc80" <= character <= "\udcff" or character == "\ufffd"
        text = f"⟨{raw.hex().upper()}⟩" if unreadable else character
        owners = sorted(set(owner[end - len(raw) : end]))
        for part, index in enumerate(owners, 1):
            labels[index] += text if len(owners) == 1 else f"{text}({part}/{len(owners)})"
    return labels
