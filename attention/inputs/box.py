"""The text of one matrix, typed or uploaded, kept whether or not it could be read."""

import csv
import io
from dataclasses import dataclass, replace

from attention import limits
from attention.arrays import Floats
from attention.errors import InputError, excerpt
from attention.inputs.cells import Options, Reading, write_cell
from attention.inputs.matrices import decode, has_other_reading, read_matrix

VECTORS = Options(largest=(limits.TOKENS, limits.WIDTH))
ANSWER = Options(answer=True, largest=(limits.TOKENS, limits.TOKENS))
WORTH_MENDING = 100_000  # characters; a refused file that is longer would only clog the box


@dataclass
class Box:
    options: Options = VECTORS
    text: str = ""
    file: str = ""  # the name of the file that the text came from, until the text is changed
    decimal_comma: bool = False
    reading: Reading | None = None
    error: InputError | None = None
    ambiguous: bool = False

    @property
    def is_filled(self) -> bool:
        return bool(self.text.strip() or self.file)

    def write(self, text: str, file: str = "") -> None:
        self.text, self.file, self.decimal_comma = text, excerpt(file), False  # a new text is a new question
        self.read()

    def read(self) -> None:
        self.reading, self.error = None, None
        self.ambiguous = has_other_reading(self.text, self.options)
        try:
            if self.is_filled:
                self.reading = read_matrix(self.text, replace(self.options, decimal_comma=self.decimal_comma))
        except InputError as error:
            self.error = error.kept()

    def upload(self, name: str, data: bytes) -> None:
        """A file's text goes into the box, where it can be seen, mended and removed."""
        uploaded = Box(self.options)
        try:
            uploaded.write(decode(data).replace("\r\n", "\n"), name)
            if uploaded.error and (len(uploaded.text) > WORTH_MENDING or "\0" in uploaded.text):
                raise uploaded.error
        except InputError as error:
            self.error = error.kept()
        else:
            vars(self).update(vars(uploaded))


def box_of(values: Floats, labels: tuple[str, ...]) -> Box:
    """A box that spells out numbers which were changed elsewhere."""
    rows = [[write_cell(x) for x in row] for row in values.tolist()]
    if not labels:
        return Box(
            text="[" + ",\n ".join(f"[{', '.join(row)}]" for row in rows) + "]", reading=Reading(values)
        )
    text = io.StringIO()
    writer = csv.writer(text, delimiter="\t", lineterminator="\n")
    writer.writerow(["token", *(f"d{j}" for j in range(values.shape[1]))])
    writer.writerows([label, *row] for label, row in zip(labels, rows, strict=True))
    return Box(text=text.getvalue(), reading=Reading(values, labels))
