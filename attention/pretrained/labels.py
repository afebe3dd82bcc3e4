"""Readable names for GPT-2's tokens, which are runs of bytes and may stop in the middle of a character."""

from collections.abc import Sequence
from itertools import accumulate

# The vocabulary spells a printable byte as itself, and the others with the characters from U+0100 on.
_PRINTABLE = [*range(0x21, 0x7F), *range(0xA1, 0xAD), *range(0xAE, 0x100)]
_BYTES = {chr(byte): byte for byte in _PRINTABLE}
_BYTES |= {chr(0x100 + i): byte for i, byte in enumerate(sorted(set(range(0x100)) - set(_PRINTABLE)))}


def byte_labels(spellings: Sequence[str]) -> list[str]:
    """Each token's text. Parts of a character read 我(1/2), 我(2/2); bytes of no character read ⟨E7⟩."""
    pieces = [b"".join(bytes([_BYTES[c]]) if c in _BYTES else c.encode() for c in word) for word in spellings]
    owner = [index for index, piece in enumerate(pieces) for _ in piece]  # which token each byte is in
    characters = b"".join(pieces).decode(errors="surrogateescape")
    encoded = [character.encode(errors="surrogateescape") for character in characters]

    labels = [""] * len(pieces)
    for character, raw, end in zip(characters, encoded, accumulate(map(len, encoded)), strict=True):
        text = (
            f"⟨{raw.hex().upper()}⟩"
            if "\udc80" <= character <= "\udcff" or character == "\ufffd"
            else character
        )
        owners = sorted(set(owner[end - len(raw) : end]))
        for part, index in enumerate(owners, 1):
            labels[index] += text if len(owners) == 1 else f"{text}({part}/{len(owners)})"
    return [label.replace("⟩⟨", " ") for label in labels]
