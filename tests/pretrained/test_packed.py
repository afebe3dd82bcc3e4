"""Packing tiny BERTs, and running them from the packed files."""

import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from attention import pretrained
from attention.pretrained.packed import packing, rules
from attention.pretrained.packed.manifest import MANIFEST
from attention.pretrained.packed.reader import PackedModel, read_manifest
from attention.pretrained.packed.tokenizer import plain_vocabulary
from tests.hub import (
    BY_BYTE,
    LAYERS,
    SENTENCEPIECE,
    UNIGRAM,
    WORDPIECE,
    change_tensors,
    set_tokenizer,
    write_tiny_bert,
)
from tests.support import ROOT, refusal

TEXT = "a 我们 150"  # its ids fall in shards 0 and 2
UNCASED = WORDPIECE | {
    "normalizer": {"type": "BertNormalizer", "lowercase": True}
    | {"clean_text": True, "handle_chinese_chars": True, "strip_accents": None}
}
PARTS = [*"aabsAÉeé.我们Ａﬁª☃▁  \t\n\0\x01\x1c\x85\u0301\u200b\u3000", "<s>", "<pad>", "<unk>", "[SEP]", "##"]


def tiny(folder, tokenizer=UNIGRAM):
    set_tokenizer(write_tiny_bert(folder), tokenizer)
    return folder


def packed(folder):
    files = {}
    packing.pack(folder, files.__setitem__)
    return files


def refused(folder):
    written = []
    message = refusal(packing.pack, folder, lambda *file: written.append(file))
    assert written == []
    return message


def opened(files):
    """The model, and the names that it has fetched."""
    asked = []
    return PackedModel(read_manifest(files[MANIFEST]), lambda name: asked.append(name) or files[name]), asked


@pytest.fixture
def folder(tmp_path):
    return tiny(tmp_path / "tiny")


@pytest.mark.parametrize("layer", range(LAYERS))
def test_a_packed_head_is_that_of_the_model_in_float16(folder, layer):
    ours = opened(packed(folder))[0].head(TEXT, layer, 1)
    change_tensors(folder, lambda tensors: {key: x.astype("f2").astype("f4") for key, x in tensors.items()})
    theirs = pretrained.load(folder).head(TEXT, layer, 1)
    assert (ours.tokens, ours.source, ours.notice) == (theirs.tokens, theirs.source, theirs.notice)
    assert_allclose([ours.q, ours.k, ours.v], [theirs.q, theirs.k, theirs.v], atol=1e-5)


@pytest.mark.parametrize("tokenizer", [UNIGRAM, UNCASED], ids=["Unigram", "WordPiece"])
def test_ids_and_labels_are_the_library_s(tokenizer, tmp_path, monkeypatch):
    monkeypatch.setattr(rules, "CODE_POINTS", range(0x6300))  # all of Unicode takes seconds
    monkeypatch.setattr(rules, "SAMPLE", "a")
    theirs = pretrained.load(tiny(tmp_path / "tiny", tokenizer)).vocabulary
    ours = plain_vocabulary(rules.tokenizer_rules("tiny", theirs))

    @given(st.lists(st.sampled_from([x for x in PARTS if tokenizer is UNIGRAM or x < "\u6300"])).map("".join))
    def check(text):
        ids = theirs.tokenizer.encode(text).ids
        assert ours.tokenizer.encode(text).ids == ids and ours.labels(ids) == theirs.labels(ids)

    check()


def test_it_fetches_what_it_listed_and_nothing_twice(folder):
    files = packed(folder)
    model, asked = opened(files)
    manifest = model.manifest
    assert asked == []
    needs = model.needs(TEXT, 0)
    assert asked == [manifest.tokenizer.name]
    assert needs == [manifest.layers[0], manifest.shard(0), manifest.shard(2)]
    assert [file.size for file in needs] == [len(files[file.name]) for file in needs]

    model.head(TEXT, 0, 0)
    assert sorted(asked[1:]) == sorted(file.name for file in needs)
    assert model.needs(TEXT, 0) == []
    assert model.needs("a 199", 1) == [manifest.layers[1], manifest.shard(3)]
    model.head("a 60 199", 1, 0)
    assert len(asked) == len(set(asked))
    assert sum(len(files[name]) for name in asked) == manifest.most_bytes(1)  # by now it has every file


@pytest.mark.parametrize("kind", ["tokenizer", "layer-1", "rows"])
def test_a_cut_file_is_named_and_can_be_fetched_again(folder, kind):
    files = packed(folder)
    model, name = opened(files)[0], next(name for name in files if name.startswith(kind))
    whole, files[name] = files[name], files[name][:-2]
    assert name in refusal(model.head, TEXT, 1, 0)
    files[name] = whole
    assert_allclose(model.head(TEXT, 1, 0).q, opened(files)[0].head(TEXT, 1, 0).q)


@pytest.mark.parametrize("data", [b"", b"<html>", b"[]", b'{"name": "x"}'])
def test_a_cut_manifest_is_named(data):
    assert MANIFEST in refusal(read_manifest, data)


@pytest.mark.parametrize(
    ("text", "layer", "head", "cause"),
    [
        ("a " * 127, 0, 0, "129 tokens; the limit is 128"),
        ("a" * 10_001, 0, 0, "10,001 characters"),
        ("a", 2, 0, "no layer 2, head 0"),
        ("a", 0, 4, "no layer 0, head 4"),
    ],
    ids=["tokens", "characters", "layer", "head"],
)
def test_bad_input_is_refused_as_in_the_app_before_any_weights_are_fetched(folder, text, layer, head, cause):
    model, asked = opened(packed(folder))
    message = refusal(model.head, text, layer, head)
    assert cause in message and message == refusal(pretrained.load(folder).head, text, layer, head)
    assert set(asked) <= {model.manifest.tokenizer.name}


def test_a_text_at_the_limit_runs(folder):
    model = opened(packed(folder))[0]
    assert len(model.head("a " * 126, 1, 0).tokens) == model.token_limit == 128


@pytest.mark.parametrize(
    ("tensor", "changed"),
    [("encoder.layer.0.output.dense.bias", "layer-1"), ("embeddings.word_embeddings.weight", "rows")],
)
def test_names_change_with_contents(folder, tensor, changed):
    before = packed(folder)
    change_tensors(folder, lambda tensors: tensors | {tensor: tensors[tensor] + 1})
    after = packed(folder)
    assert set(after) - set(before) == {name for name in after if name.startswith(changed)}
    assert [name for name in after if before.get(name, after[name]) != after[name]] == [MANIFEST]
    assert list(after)[-1] == MANIFEST


def test_the_credit_carries_the_licence_and_the_card_and_no_file_names_the_folder(folder):
    (folder / "LICENSE").write_text("Use it kindly.")
    (folder / "README.md").write_text("license: mit")
    files = packed(folder)
    credit = files[read_manifest(files[MANIFEST]).credit.name].decode()
    assert "model tiny." in credit and "Use it kindly." in credit and "license: mit" in credit
    assert not any(str(folder.parent).encode() in data for data in files.values())


@pytest.mark.parametrize(
    ("tokenizer", "part"),
    [
        (BY_BYTE, "model: BPE"),
        (SENTENCEPIECE, "pre_tokenizer: Metaspace"),
        (UNIGRAM | {"normalizer": {"type": "NFKC"}}, "normalizer: NFKC"),
        (UNIGRAM | {"model": UNIGRAM["model"] | {"byte_fallback": True}}, "byte_fallback: true"),
        (
            UNIGRAM | {"added_tokens": [UNIGRAM["added_tokens"][0] | {"single_word": True}]},
            "single_word",
        ),
    ],
)
def test_a_tokenizer_that_cannot_be_reproduced_is_refused_by_name(tokenizer, part, tmp_path):
    assert part in refused(tiny(tmp_path / "tiny", tokenizer))


def test_only_a_bert_is_packed(tiny_gpt2):
    assert "“gpt2” model" in refused(tiny_gpt2)


def test_a_number_beyond_float16_is_refused(folder):
    change_tensors(folder, lambda tensors: tensors | {"embeddings.LayerNorm.bias": np.full(16, 1e5, "f4")})
    assert "embeddings.LayerNorm.bias" in refused(folder)


@pytest.mark.parametrize(("limit", "cause"), [("VISIT_MEGABYTES", "sentence"), ("FILE_MEGABYTES", "files")])
def test_a_model_past_a_limit_is_refused(folder, monkeypatch, limit, cause):
    monkeypatch.setattr(packing, limit, 0.001)
    assert cause in refused(folder)


def test_the_reader_needs_only_numpy_and_pure_python(folder, tmp_path):
    for name, data in packed(folder).items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(data)
    code = f"""
import sys, pathlib, numpy
before = set(sys.modules)
from attention.pretrained.packed.reader import PackedModel, read_manifest
import attention.pretrained.featured
fetch = lambda name: pathlib.Path(sys.argv[1], name).read_bytes()
PackedModel(read_manifest(fetch("{MANIFEST}")), fetch).head("a b", 1, 0)
print(*set(sys.modules) - before)
"""
    added = subprocess.check_output([sys.executable, "-c", code, tmp_path], cwd=ROOT, text=True).split()
    packages = {name.partition(".")[0] for name in added}
    assert packages - sys.stdlib_module_names <= {"attention", "numpy", "wcwidth"}
    assert not packages & {"mmap", "concurrent", "subprocess"}
