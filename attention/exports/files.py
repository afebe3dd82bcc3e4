"""The files that the board asks its host for, since they take Python to write."""

from collections.abc import Callable
from functools import partial

from attention.board.page import saved_page
from attention.exports.program import LIBRARIES, program
from attention.i18n import Translator
from attention.inputs.files import write_sentence
from attention.sentence import Sentence
from attention.settings import View

WRITERS: dict[str, Callable[[Sentence, View, Translator], str]] = {
    "sentence": lambda sentence, view, _: write_sentence(sentence, view),
    "page": saved_page,
    **{library: partial(program, library) for library in LIBRARIES},
}
