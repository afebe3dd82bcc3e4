"""Sentence files, including those that earlier releases saved."""

import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from attention import InputError
from attention.base.i18n import LANGUAGES
from attention.course.exercises.catalogue import exercise
from attention.sentence import examples as shelf
from attention.sentence.examples import examples
from attention.sentence.file import read_sentence, write_sentence
from attention.sentence.settings import CHOICES, own_view
from tests.support import DATA, VIEWS, assert_is_the_saved_sentence, refusal

SAVED = DATA / "saved"
LINKS = json.loads((SAVED / "format-1-links.json").read_text())
SMALLEST = {"format": 1, "tokens": ["a"], "q": [[1]], "k": [[1]], "v": [[1]]}
JSON = st.recursive(
    st.none() | st.booleans() | st.floats() | st.integers() | st.text(st.characters(), max_size=3),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from([*CHOICES, "en"]), inner),
    max_leaves=4,
)


def read(**changes):
    return read_sentence(json.dumps(SMALLEST | changes).encode())


def test_a_format_1_file_opens_whole():
    sentence = read_sentence((SAVED / "format-1.json").read_bytes())
    assert_is_the_saved_sentence(sentence, own_view(sentence))


@pytest.mark.parametrize("name", LINKS["exercises"])
def test_a_saved_exercise_link_still_gives_the_same_numbers(name):
    x = exercise(name, variant=7)
    tokens = (x.given or [x.parts[0].right])[0].rows
    given = {matrix.name: matrix.values.tolist() for matrix in x.given[:3]}
    assert {"tokens": list(tokens), **given} == LINKS["exercises"][name]


@given(VIEWS.map(lambda view: view.change(present=False)))
def test_a_file_restores_any_view(view):
    assert own_view(read_sentence(write_sentence(examples()["journey"], view).encode())) == view


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"format": 3}, "format 3, newer than"),
        ({"v": None}, "no “v”"),
        ({"tokens": "a"}, "list of texts"),
        ({"tokens": ["a", "b"]}, "2 tokens"),
        ({"q": [[1, 2]]}, "same width"),
        ({"k": [[np.nan]]}, "K[0, 0] is nan"),
        ({"Q": [[2]]}, "“q” twice"),
        ({"settings": {"mask": "upper"}}, "“upper” is not a valid value for mask"),
        ({"v": [[1] * 257]}, "257 wide; the limit is 256"),
        ({"q": [[1] * 200 + ["x" * 10_000]] * 500}, "only numbers"),
        ({"q": [[[1]]]}, "only numbers"),
        ({"q": [[1]] * 513}, "513 tokens; the limit is 512"),
        ({"title": json.loads("[" * 32 + "]" * 32)}, "the limit is 32"),
        ({"tokens": ["a"] * 513}, "513 tokens; the limit is 512"),
        ({"title": " " * 11 * 2**20}, "10 MB"),
    ],
)
def test_a_bad_file_names_its_cause(changes, cause):
    assert cause in refusal(read, **changes)


@given(st.sampled_from([*SMALLEST, "title", "query_tokens", "settings"]), JSON)
def test_any_value_in_a_file_gives_a_sentence_or_a_message(key, value):
    try:
        sentence = read(**{key: value})
    except InputError as error:
        assert str(error).encode()
    else:
        assert read_sentence(write_sentence(sentence, own_view(sentence)).encode()).tokens == sentence.tokens


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_typed_in_notepad(encoding):
    text = '{"Format": 1,\r\n"Tokens": ["猫"], "Q": [[2]], "K": [[1]], "V": [5]}'
    sentence = read_sentence(text.encode(encoding))
    assert (sentence.tokens, sentence.q.tolist(), sentence.v.tolist()) == (("猫",), [[2]], [[5]])


def test_every_example_explains_itself_in_every_language():
    assert set(examples()) >= set(shelf.ORDER)
    for name in shelf.ORDER:
        for text in (examples()[name].title, examples()[name].source, examples()[name].notice):
            assert all(text[lang] for lang in LANGUAGES)


def test_a_dropped_file_appears_and_a_broken_one_is_left_out(tmp_path, monkeypatch):
    monkeypatch.setattr(shelf, "FOLDERS", [tmp_path])
    (tmp_path / "broken.json").write_text("{")
    assert not examples()
    (tmp_path / "mine.json").write_bytes((SAVED / "format-1.json").read_bytes())
    assert list(examples()) == ["mine"]
