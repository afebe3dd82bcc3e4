"""NumPy files: read right, or refused before they cost anything."""

import io
import random
import tracemalloc
import zipfile

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from attention import InputError
from attention.tensors.files import one_head, read_tensors
from tests.support import refusal, saved_by

RNG = np.random.default_rng(0)
WEIGHTS = RNG.dirichlet(np.ones(4), (2, 1, 3, 4))  # layers, batch, heads, n, m
Q, K, V = RNG.normal(size=(4, 3, 2)), RNG.normal(size=(2, 3, 2)), RNG.normal(size=(2, 3, 5))


def weights_of(head):
    return head.arrays["weights"].layers[0]


@pytest.mark.parametrize(
    "data",
    [
        saved_by(np.save, WEIGHTS),
        saved_by(np.save, np.asfortranarray(WEIGHTS)),
        saved_by(np.save, WEIGHTS.astype(">f8")),
        saved_by(np.savez, WEIGHTS),
        saved_by(np.savez_compressed, Attention=WEIGHTS, tokens=list("abcd")),
    ],
    ids=["npy", "fortran", "big-endian", "unnamed", "compressed"],
)
def test_weights_read_the_same_however_they_were_saved_by(data):
    assert_array_equal(weights_of(one_head(read_tensors(data), 1, 0, 2)), WEIGHTS[1, 0, 2])


def test_q_k_and_v_become_a_sentence_with_shared_heads_matched_up():
    sentence = one_head(read_tensors(saved_by(np.savez, V=V, Q=Q, K=K, tokens=["猫", "b", "b"])), 0, 0, 2)
    assert sentence.tokens == ("猫", "b", "b")
    for found, expected in ((sentence.q, Q[2]), (sentence.k, K[1]), (sentence.v, V[1])):
        assert_array_equal(found, expected)


def test_a_flat_file_is_one_row():
    assert weights_of(one_head(read_tensors(saved_by(np.save, [0.25, 0.75])), 0, 0, 0)).tolist() == [
        [0.25, 0.75]
    ]


class Witness:
    def __reduce__(self):
        return pytest.fail, ("the file was unpickled",)


def declaring(shape):
    header = {"descr": "<f8", "fortran_order": False, "shape": shape}
    return saved_by(np.lib.format.write_array_header_1_0, header) + bytes(8)


def zipped(content, compression=zipfile.ZIP_DEFLATED):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", compression) as archive:
        archive.writestr("weights.npy", content)
    return file.getvalue()


REFUSED = {
    "pickled": (saved_by(np.save, np.array([[Witness()]], dtype=object)), "pickled"),
    "complex": (saved_by(np.save, np.ones((2, 2), complex)), "complex128"),
    "declared": (declaring((10**6, 10**6)), "declares the shape (1000000, 1000000)"),
    "packed": (zipped(bytes(11 * 2**20)), "Unpacked"),
    "bzip2": (zipped(declaring((1, 1)), zipfile.ZIP_BZIP2), "not a .npy"),
    "no v": (saved_by(np.savez, q=Q, k=K), "these arrays: q, k."),
    "only q": (saved_by(np.savez, q=Q), "these arrays: q."),
    "a mask too": (saved_by(np.savez, q=Q, k=K, v=V, mask=np.eye(3)), "mask"),
    "one number": (saved_by(np.save, np.ones(())), "shape ()"),
    "long": (saved_by(np.save, np.ones((513, 2))), "513 tokens"),
    "deep": (saved_by(np.save, np.ones((10**5, 1, 1, 1, 1), bool)), "100000 layers"),
}


@pytest.mark.parametrize("name", REFUSED)
def test_a_bad_file_is_refused_by_name_in_little_memory(name):
    data, said = REFUSED[name]
    tracemalloc.start()
    message = refusal(read_tensors, data)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert said in message and peak < 2**21


def test_a_damaged_file_gives_a_head_or_a_message():
    rng, outcomes = random.Random(0), set()
    samples = [saved_by(np.save, WEIGHTS[0, 0, 0]), saved_by(np.savez_compressed, q=Q, k=K, v=V)]
    tokens = saved_by(np.save, np.array(list("abcd")))

    def damaged(data):
        data = bytearray(data)
        for _ in range(rng.randint(1, 3)):
            data[rng.randrange(len(data))] = rng.choice([rng.randrange(256), *b"(),'-9"])
        return bytes(data)

    def with_tokens(content):
        file = io.BytesIO(zipped(samples[0]))
        with zipfile.ZipFile(file, "a") as archive:
            archive.writestr("tokens.npy", content)
        return file.getvalue()

    for _ in range(400):
        for data in (*map(damaged, samples), with_tokens(damaged(tokens))):
            try:
                outcomes.add(type(one_head(read_tensors(data), 0, 0, 0)).__name__)
            except InputError as error:
                outcomes.add(error.key)
    assert {"Tensors", "Sentence", "npy_damaged", "npy_size"} <= outcomes
