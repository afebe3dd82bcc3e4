"""Each kind of checkpoint loads right or is refused by name, from a folder and from a stand-in hub."""

import json
import subprocess
import sys
import time
from types import SimpleNamespace

import ml_dtypes
import numpy as np
import pytest
from filelock import FileLock
from numpy.testing import assert_array_equal

from attention import pretrained
from attention.pretrained import downloads, store
from attention.pretrained.hub import one_bar
from tests.hub import (
    BY_BYTE,
    SENTENCEPIECE,
    TINY,
    WORDPIECE,
    change_tensors,
    hub,
    set_options,
    set_tokenizer,
    shard,
    write_tiny_llama,
)
from tests.support import ROOT, refusal

NAME = "someone/tiny"


@pytest.fixture(autouse=True)
def assets(tmp_path, monkeypatch):
    (folder := tmp_path / "assets").mkdir()
    monkeypatch.setattr("huggingface_hub.cached_assets_path", lambda name: folder)
    return folder


@pytest.fixture
def mirror(tmp_path, monkeypatch):
    """A hub that serves the folder tmp_path/tiny, and an empty cache."""
    with hub(tmp_path / "tiny") as server:
        server.cache = tmp_path / "cache"
        template = server.url + "/{repo_id}/resolve/{revision}/{filename}"
        constants = {"ENDPOINT": server.url, "HUGGINGFACE_CO_URL_TEMPLATE": template}
        for name, value in (constants | {"HF_HUB_CACHE": str(server.cache), "HF_HUB_OFFLINE": False}).items():
            monkeypatch.setattr(f"huggingface_hub.constants.{name}", value)
        variables = {"HF_ENDPOINT": server.url, "HF_HUB_CACHE": str(server.cache), "HF_HUB_OFFLINE": "0"}
        for name, value in (variables | {"NO_PROXY": "127.0.0.1"}).items():
            monkeypatch.setenv(name, value)  # for a download's own process
        yield server


@pytest.fixture
def hanging(tiny_gpt2, mirror):
    """The weights stop after 0.2 MB."""
    mirror.flowing.clear()
    change_tensors(tiny_gpt2, lambda old: old | {"ballast": np.zeros(100_000, "f4")})
    return mirror


def under_way():
    download = downloads.ModelDownload(NAME)
    while download.megabytes < 0.1 and download.active:
        time.sleep(0.01)
    assert download.active
    return download


def results(name):
    model = pretrained.load(name)
    run = model.run("a cab")
    return np.concatenate([run.weights.ravel(), model.next_chances(run)])


def is_mapped(model):
    return not any(
        x.flags.owndata or x.flags.writeable or not x.flags.aligned for x in model.tensors.values()
    )


def test_float32_weights_are_mapped_with_no_copy(tiny_gpt2, assets):
    assert is_mapped(pretrained.load(tiny_gpt2)) and not list(assets.iterdir())


def test_an_unaligned_file_gives_the_same_results(tiny_gpt2):
    path, expected = tiny_gpt2 / store.WEIGHTS, results(tiny_gpt2)
    data = path.read_bytes()
    header = int.from_bytes(data[:8], "little")
    path.write_bytes((header + 1).to_bytes(8, "little") + data[8 : 8 + header] + b" " + data[8 + header :])
    assert is_mapped(pretrained.load(tiny_gpt2))
    assert_array_equal(results(tiny_gpt2), expected)


@pytest.mark.parametrize("dtype", [np.float16, ml_dtypes.bfloat16, np.float64])
@pytest.mark.parametrize("disk", ["free", "full"])
def test_other_floats_give_the_results_of_their_float32_values(tmp_path, assets, dtype, disk):
    folder = write_tiny_llama(tmp_path / "tiny")
    change_tensors(folder, lambda old: {key: x.astype(dtype).astype("f4") for key, x in old.items()})
    expected = results(folder)
    change_tensors(folder, lambda old: {key: x.astype(dtype) for key, x in old.items()})
    if disk == "full":
        assets.rmdir()
        assets.touch()  # nothing can be written under a file
    assert not any(x.flags.owndata for x in pretrained.load(folder).tensors.mapped.values())
    assert is_mapped(pretrained.load(folder)) == (disk == "free")
    assert_array_equal(results(folder), expected)


def test_shards_download_and_give_the_same_results(tiny_gpt2, mirror):
    expected = results(tiny_gpt2)
    shard(tiny_gpt2)
    assert_array_equal(results(tiny_gpt2), expected)
    assert_array_equal(results(NAME), expected)


def test_a_model_is_not_ready_while_a_shard_is_missing(tiny_gpt2, mirror):
    shard(tiny_gpt2)
    pretrained.load(NAME)
    assert store.is_ready(NAME)
    store.on_disk(NAME, "model-2-of-2.safetensors").unlink()
    assert not store.is_ready(NAME)


def test_an_index_cannot_name_a_file_outside_its_folder(tiny_gpt2):
    shard(tiny_gpt2)
    (tiny_gpt2 / store.INDEX).write_text('{"weight_map": {"wte.weight": "../other.safetensors"}}')
    assert f"{store.INDEX} of" in refusal(pretrained.load, tiny_gpt2)


def test_a_tied_model_may_keep_only_lm_head(tiny_gpt2):
    expected = results(tiny_gpt2)
    change_tensors(tiny_gpt2, lambda old: {"lm_head.weight": old.pop("transformer.wte.weight"), **old})
    assert_array_equal(results(tiny_gpt2), expected)


def test_an_untied_model_without_lm_head_runs_but_predicts_nothing(tiny_gpt2):
    set_options(tiny_gpt2, {"tie_word_embeddings": False})
    model = pretrained.load(tiny_gpt2)
    assert "does not predict" in refusal(model.next_chances, model.run("a"))


def test_a_silent_config_means_what_it_does_in_transformers(tiny_gpt2):
    (tiny_gpt2 / store.CONFIG).write_text('{"model_type": "gpt2", "n_embd": 12, "n_layer": 1}')
    shapes = {"wte.weight": (50257, 12), "wpe.weight": (1024, 12)}
    resized = {16: 12, 48: 36, 64: 48}

    def resize(key, x):
        return np.resize(x, shapes.get(key.removeprefix("transformer.")) or [resized[n] for n in x.shape])

    change_tensors(tiny_gpt2, lambda old: {key: resize(key, x) for key, x in old.items()})
    assert pretrained.load(tiny_gpt2).run("ab").weights.shape == (1, 12, 2, 2)


def test_both_spellings_of_the_rope_base_agree(tmp_path):
    folder = write_tiny_llama(tmp_path / "tiny")
    expected = results(folder)
    set_options(folder, {"rope_theta": None, "rope_parameters": {"rope_type": "default", "rope_theta": 500}})
    assert_array_equal(results(folder), expected)


def test_rope_scaling_replaces_rope_parameters_with_its_base(tmp_path):
    folder = write_tiny_llama(tmp_path / "tiny")
    expected = results(folder)  # with the base of 500 that stands outside both
    set_options(folder, {"rope_parameters": {"rope_theta": 7}, "rope_scaling": {"rope_type": "default"}})
    assert_array_equal(results(folder), expected)


@pytest.mark.parametrize(
    ("tokenizer", "option", "agrees", "disagrees"),
    [
        (WORDPIECE, "do_lower_case", False, True),
        (WORDPIECE | {"normalizer": {"type": "Lowercase"}}, "do_lower_case", True, False),
        (WORDPIECE, "strip_accents", None, True),
        (WORDPIECE, "tokenize_chinese_chars", False, True),
        (WORDPIECE, "cls_token", {"content": "[CLS]"}, "[SEP]"),
        (WORDPIECE, "split_special_tokens", False, True),
        (WORDPIECE, "added_tokens_decoder", {"1": {"content": "[CLS]"}}, {"10": {"content": "new"}}),
        (BY_BYTE, "add_prefix_space", False, True),
        (BY_BYTE, "add_bos_token", False, True),
        (BY_BYTE, "add_eos_token", False, True),
        (SENTENCEPIECE, "add_prefix_space", True, False),
    ],
)
def test_the_tokenizer_s_two_files_must_agree(tiny_gpt2, mirror, tokenizer, option, agrees, disagrees):
    set_tokenizer(tiny_gpt2, tokenizer)
    (tiny_gpt2 / store.TOKENIZER_CONFIG).write_text(json.dumps({option: agrees}))
    pretrained.load(tiny_gpt2)
    (tiny_gpt2 / store.TOKENIZER_CONFIG).write_text(json.dumps({option: disagrees}))
    assert f"tokenizer_config.json sets {option}" in refusal(pretrained.load, NAME)
    assert store.WEIGHTS not in mirror.sent


def test_a_downloaded_model_asks_the_hub_nothing(tiny_gpt2, mirror):
    pretrained.load(NAME)
    mirror.asked.clear()
    pretrained.load(NAME)
    assert mirror.asked == []


@pytest.mark.parametrize(
    ("kind", "options", "cause"),
    [
        ("gpt2", {"model_type": "t5"}, "“t5” model"),
        ("gpt2", {"model_type": ["gpt2"]}, "Only the GPT-2, BERT and Llama"),
        ("gpt2", {"activation_function": "relu"}, "activation_function to relu"),
        ("gpt2", {"n_layer": 10**12}, "has no h.2."),
        ("gpt2", {"n_layer": "2"}, "n_layer to 2"),
        ("gpt2", {"n_head": 5}, "num_attention_heads to 5"),
        ("gpt2", {"n_positions": None}, "(200, 16), but config.json calls for (1024, 16)"),
        ("gpt2", {"pruned_heads": {"0": [1]}}, "pruned_heads"),
        ("gpt2", {"is_causal": False}, "is_causal to False"),
        ("llama", {"is_causal": False}, "is_causal to False"),
        ("bert", {"is_causal": True}, "is_causal to True"),
        ("llama", {"per_layer_config": {"1": {"rms_norm_eps": 0.1}}}, "per_layer_config"),
        ("llama", {"rope_scaling": {"partial_rotary_factor": 0.5}}, "partial_rotary_factor to 0.5"),
        ("bert", {"position_embedding_type": "relative_key"}, "position_embedding_type to relative_key"),
        ("llama", {"rope_scaling": {"rope_type": "llama3", "factor": 8}}, "rope_scaling.rope_type to llama3"),
        ("llama", {"rope_scaling": {"type": "linear", "factor": 2}}, "rope_scaling.type to linear"),
        ("llama", {"rope_parameters": {"rope_type": "yarn"}}, "rope_parameters.rope_type to yarn"),
        ("llama", {"attention_bias": True}, "attention_bias to True"),
        ("llama", {"num_key_value_heads": 3}, "num_key_value_heads to 3"),
        ("llama", {"quantization_config": {"bits": 4}}, "quantization_config"),
    ],
)
def test_an_option_is_refused_by_name_before_the_weights_download(tmp_path, mirror, kind, options, cause):
    set_options(TINY[kind](tmp_path / "tiny"), options)
    assert cause in refusal(pretrained.load, NAME)
    assert store.WEIGHTS not in mirror.sent


def test_whole_numbers_are_refused_before_the_weights_download(tiny_gpt2, mirror):
    change_tensors(tiny_gpt2, lambda old: {key: x.astype("i1") for key, x in old.items()})
    assert "wte.weight as I8" in refusal(pretrained.load, NAME)
    assert store.WEIGHTS not in mirror.sent


def test_the_page_s_download_refuses_before_the_weights_too(tiny_gpt2, mirror):
    set_options(tiny_gpt2, {"model_type": "t5"})
    download = downloads.ModelDownload(NAME)
    download.thread.join()
    assert "“t5” model" in str(download.error) and store.WEIGHTS not in mirror.asked


def test_an_unknown_kind_of_tokenizer_is_not_called_damaged(tiny_gpt2, mirror):
    set_tokenizer(tiny_gpt2, {"model": {"type": "Novel"}})
    assert "cannot be read here" in refusal(pretrained.load, NAME)
    assert store.on_disk(NAME, store.TOKENIZER) and store.WEIGHTS not in mirror.sent


@pytest.mark.parametrize("file", store.FILES)
def test_a_missing_file_is_named(tiny_gpt2, mirror, file):
    (tiny_gpt2 / file).unlink()
    assert all(f"has no {file}" in refusal(pretrained.load, name) for name in (tiny_gpt2, NAME))


@pytest.mark.parametrize("file", store.FILES)
def test_a_damaged_file_in_a_folder_is_named_and_left_alone(tiny_gpt2, file):
    (tiny_gpt2 / file).write_bytes((tiny_gpt2 / file).read_bytes()[:-9])
    assert f"{file} of" in refusal(pretrained.load, tiny_gpt2) and (tiny_gpt2 / file).exists()


@pytest.mark.parametrize("file", store.FILES)
def test_a_damaged_download_is_fetched_anew(tiny_gpt2, mirror, file):
    expected = results(NAME)
    blob = store.on_disk(NAME, file).resolve()
    blob.write_bytes(blob.read_bytes()[:-9])
    assert "has been deleted" in refusal(pretrained.load, NAME) and not store.is_ready(NAME)
    assert_array_equal(results(NAME), expected)


def test_a_download_removes_what_a_killed_one_left_but_not_a_live_one_s_file(tiny_gpt2, mirror):
    blobs = mirror.cache / "models--someone--tiny" / "blobs"
    blobs.mkdir(parents=True)
    for part in ("dead.1.incomplete", "live.2.incomplete"):
        (blobs / part).touch()
    with FileLock(mirror.cache / ".locks" / "models--someone--tiny" / "live.lock"):
        pretrained.load(NAME)
    assert [part.name for part in blobs.glob("*.incomplete")] == ["live.2.incomplete"]


@pytest.mark.parametrize(("status", "cause"), [(403, "was refused (HTTP 403)"), (451, "error (HTTP 451)")])
def test_the_hub_s_refusal_is_not_blamed_on_the_connection_or_the_disk(tiny_gpt2, mirror, status, cause):
    mirror.status = status
    message = refusal(pretrained.load, NAME)
    assert cause in message and "connection" not in message and "space" not in message


def test_offline_mode_is_named(mirror, monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    assert "HF_HUB_OFFLINE" in refusal(pretrained.load, NAME)


def test_a_cache_that_cannot_be_written_is_named(tiny_gpt2, mirror):
    mirror.cache.touch()  # nothing can be written under a file
    assert "cannot be saved" in refusal(pretrained.load, NAME)


@pytest.mark.slow
def test_a_hung_download_is_given_up(hanging, monkeypatch):
    monkeypatch.setattr(downloads, "PATIENCE", 4)
    download = downloads.ModelDownload(NAME)
    download.thread.join()
    assert "nothing arrived for 4 seconds" in str(download.error)
    assert not list(hanging.cache.rglob("*.incomplete"))


def test_a_hung_download_can_be_cancelled_and_the_next_then_has_its_turn(hanging):
    first, second = under_way(), downloads.ModelDownload(NAME)
    assert second.active and second.process is None
    first.cancel()
    assert (first.active, first.error, store.is_ready(NAME)) == (False, None, False)
    hanging.flowing.set()
    second.thread.join()
    assert store.is_ready(NAME) and not list(hanging.cache.rglob("*.incomplete"))


@pytest.mark.slow
def test_a_download_that_dies_says_so(hanging):
    download = under_way()
    download.process.kill()
    download.thread.join()
    assert "ended unexpectedly" in str(download.error)


@pytest.mark.slow
def test_quitting_midway_leaves_no_unfinished_file(hanging):
    code = f"""
import time
from attention.pretrained import downloads
downloads.start({NAME!r})
[download] = downloads.latest.values()
while download.megabytes < 0.1 and download.active:
    time.sleep(0.01)
assert download.active
"""
    subprocess.run([sys.executable, "-c", code], cwd=ROOT, check=True, timeout=60)
    assert not list(hanging.cache.rglob("*.incomplete"))


def test_xet_reports_to_one_bar_that_never_goes_back():
    from huggingface_hub.utils._xet_progress_reporting import XetDownloadProgressReporter

    seen = []
    bar = one_bar("file", lambda file, arrived: seen.append(arrived))
    with XetDownloadProgressReporter(reconstruction_desc="", total=100, log_level=30, tqdm_class=bar) as xet:
        for written, received in ((0, 40), (10, 70), (100, 80)):
            report = {"total_bytes_completed": written, "total_transfer_bytes_completed": received}
            rates = dict.fromkeys(("total_bytes_completion_rate", "total_transfer_bytes_completion_rate"), 1)
            xet.update_progress(SimpleNamespace(**report, **rates, total_bytes=100))
    assert xet.transfer_bar is xet.reconstruction_bar
    assert seen == sorted(seen) and set(seen) == {40, 70, 100}
