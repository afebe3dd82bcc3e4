"""Extract the rules that `tokenizer.py` follows from a model's tokenizer, or refuse that tokenizer."""

import json
import sys
from typing import Any

from attention.base.errors import InputError, excerpt
from attention.pretrained.packed.tokenizer import ITSELF, SPACE, Rules, plain_vocabulary
from attention.pretrained.vocabulary import Vocabulary

STEPS = {  # for each kind of tokenizer, the steps that may come before it
    "WordPiece": {"normalizer": ("", "BertNormalizer"), "pre_tokenizer": ("BertPreTokenizer",)},
    "Unigram": {"normalizer": ("", "Precompiled"), "pre_tokenizer": ("WhitespaceSplit + Metaspace",)},
}
METASPACE = {"replacement": SPACE, "prepend_scheme": "always", "split": True}
SAMPLE = " The  cat's Ｃafe\u0301,\tanak-anak\u00a0猫在床上。👩‍🔬 "
CODE_POINTS = range(sys.maxunicode + 1)
SURROGATES = range(0xD800, 0xE000)


def tokenizer_rules(name: str, vocabulary: Vocabulary) -> Rules:
    tokenizer = vocabulary.tokenizer
    written = json.loads(tokenizer.to_str())  # with every default filled in
    if part := _unsupported(written):
        raise InputError("packed_tokenizer", name=name, part=excerpt(part, 80))

    sample = tokenizer.encode("a")
    own = [place for place, sequence in enumerate(sample.sequence_ids) if sequence == 0]
    count = max(tokenizer.get_vocab().values()) + 1
    rules = {
        "type": written["model"]["type"],
        "pieces": [tokenizer.id_to_token(i) or "" for i in range(count)],
        # Later ids are added tokens.
        "learned": max(tokenizer.get_vocab(with_added_tokens=False).values()) + 1,
        "added": {token["content"]: token["id"] for token in written["added_tokens"]},
        "before": sample.ids[: own[0]],
        "after": sample.ids[own[-1] + 1 :],
        "special": sorted(vocabulary.special),
        "separator": vocabulary.separator,
        "unknown": vocabulary.unknown,
    }
    rules |= _unigram(written) if rules["type"] == "Unigram" else _wordpiece(written, tokenizer)
    if plain_vocabulary(rules).encode(SAMPLE) != vocabulary.encode(SAMPLE):  # the library may have changed
        raise InputError("packed_tokenizer", name=name, part=rules["type"])
    return rules


def _unsupported(written: Rules) -> str | None:
    """The first part that cannot be reproduced, as tokenizer.json names it."""
    model = written["model"]
    if model["type"] not in STEPS:
        return f"model: {model['type']}"
    for step, supported in STEPS[model["type"]].items():
        found = " + ".join(part["type"] for part in _parts(written[step]))
        if found not in supported:
            return f"{step}: {found or 'null'}"
    if model["type"] == "Unigram":
        options = model | _parts(written["pre_tokenizer"])[-1]
        for option, value in (METASPACE | {"byte_fallback": False}).items():
            if options[option] != value:
                return f"{option}: {json.dumps(options[option], ensure_ascii=False)}"
    for token in written["added_tokens"]:  # lstrip and rstrip are harmless: spaces make no token
        for option in ("single_word", "normalized"):
            if token[option]:
                return f"{option}: {token['content']}"
    return None


def _parts(step: Rules | None) -> list[Rules]:
    if step is None:
        return []
    return step.get("normalizers", step.get("pretokenizers", [step]))


def _unigram(written: Rules) -> dict[str, Any]:
    pieces, scores = zip(*written["model"]["vocab"], strict=True)
    return {
        "charsmap": "".join(part["precompiled_charsmap"] for part in _parts(written["normalizer"])),
        "scores": scores,
        "lowest_score": min(scores),
        "longest_piece": max(map(len, pieces)),
    }


def _wordpiece(written: Rules, tokenizer: Any) -> dict[str, Any]:
    """BERT's steps treat each character alone, so ask the library what it makes of every one.

    Python's own tables of accents and punctuation are of another version of Unicode than the library's.
    """
    characters = [chr(code) for code in CODE_POINTS if code not in SURROGATES]
    between = "01"  # a separator that no step changes, and no character turns into
    text = between.join(["", *characters, ""])
    text = tokenizer.normalizer.normalize_str(text) if tokenizer.normalizer else text
    spaced = " ".join(word for word, _ in tokenizer.pre_tokenizer.pre_tokenize_str(text))

    starts: list[int] = []
    replacements: list[str] = []  # one for each run of characters that are treated alike
    for character, result in zip(characters, spaced.split(between)[1:-1], strict=True):
        replacement = result.replace(character, ITSELF)
        if replacements[-1:] != [replacement]:
            starts.append(ord(character))
            replacements.append(replacement)
    return {
        "starts": starts,
        "replacements": replacements,
        "prefix": written["model"]["continuing_subword_prefix"],
        "longest_word": written["model"]["max_input_chars_per_word"],
    }
