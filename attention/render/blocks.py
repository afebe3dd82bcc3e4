"""What a screen is made of. web/blocks/ draws each kind, with the browser's own controls.

A control has a `name`. Working it makes a step, that name with a text, which comes back in the next request.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, Generic, Literal, TypeVar

from attention.base import text as written
from attention.base.errors import InputError
from attention.base.i18n import Translator
from attention.render.heatmap import Panel
from attention.render.payload import Payload
from attention.render.tables import Table
from attention.sentence.settings import spell

T = TypeVar("T")
Tone = Literal["info", "success", "warning", "error"]


@dataclass(frozen=True)
class Text:
    """Safe HTML. Make it with `prose`, `plain`, `notice` or `table`, which escape users' text."""

    html: str
    style: str = ""


@dataclass(frozen=True)
class Code:
    text: str


@dataclass(frozen=True)
class Line:
    """A text to pass on, with Copy."""

    name: str
    text: str


@dataclass(frozen=True)
class Address:
    """A link to pass on, with Copy and a QR code. Only the browser knows where the page is."""

    name: str
    page: str
    parameters: Mapping[str, str]


@dataclass(frozen=True)
class Kept:
    """An invisible block, whose text the browser keeps under `key` beyond the tab.

    Where the browser's copy is the newer, it makes the step "key text". It then repeats the steps that no
    reply had confirmed.
    """

    name: str
    key: str
    text: str
    controls: Sequence[str]  # how the names of the steps that change the text begin
    chooser: str  # the control that changes the key


@dataclass(frozen=True)
class Plots:
    panels: Sequence[Panel]
    height: int = 240
    side: str = ""  # HTML, from a template


@dataclass(frozen=True)
class Board:
    """The switches, the heatmap and the row. Its view is in the page's state, under a link's names."""

    payload: Payload
    tables: Mapping[str, Table]
    file: str = ""  # the sentence file, unless the state holds it as `numbers`
    in_address: bool = True


@dataclass(frozen=True)
class Heads:
    """Every head of a model. Picking one makes the step "layer.head"."""

    name: str
    overview: Mapping[str, Any]
    leads_to: str = ""  # the name of the group that a click scrolls to


@dataclass(frozen=True)
class Choice(Generic[T]):
    name: str
    label: str
    options: Mapping[T, str]
    value: T | None  # None shows the label as a prompt
    style: Literal["segments", "menu", "list", "slider"] = "segments"
    labelled: bool = True  # if False, only screen readers get the label
    quiet: bool = False  # whether it only shows and hides groups, which needs no request


@dataclass(frozen=True)
class Point:
    """A point to drag in the first figure among `blocks`, which is a plane. Its values are spelled "x,y"."""

    name: str
    label: str
    options: Sequence[str]  # a square grid, evenly spaced
    value: str
    span: tuple[float, float]  # the range of both axes
    blocks: Sequence["Shown"]


@dataclass(frozen=True)
class Switch:
    name: str
    label: str
    value: bool
    help: str = ""
    style: Literal["switch", "checkbox", "expander"] = "switch"  # an expander needs no request


@dataclass(frozen=True)
class Counter:
    name: str
    label: str
    value: int
    least: int
    most: int


@dataclass(frozen=True)
class Field:
    name: str
    label: str
    value: str
    placeholder: str = ""
    lines: int = 1
    labelled: bool = True


@dataclass(frozen=True)
class Upload:
    """A file picker. Its step is the file's name, a line break, and its bytes in base64."""

    name: str
    label: str
    many: bool = False  # whether it takes several files at once, which then follow each other line by line


@dataclass(frozen=True)
class Cells:
    """Texts to edit. A cell's step is called name.row.column. Pasted cells come as one text, with tabs."""

    name: str
    label: str
    rows: Sequence[Sequence[str]]  # each begins with its token
    columns: Sequence[str]
    corner: tuple[int, int] = (0, 0)  # how many rows and columns are left out before these
    marked: Sequence[tuple[int, int]] = ()
    # Only the editor's own style lets labels be edited. The last two are for answers: an unsigned one gets a
    # phone's keypad, which may have no minus.
    style: Literal["editor", "numbered", "signed", "unsigned"] = "editor"
    ids: Sequence[int] | None = None  # what steps call the rows, in ascending order; by default 0, 1, 2, …


@dataclass(frozen=True)
class Button:
    """A button whose step is `value`. With `up_to`, each press counts one further from `value` instead."""

    name: str
    label: str
    value: str | int = "1"
    up_to: int | None = None
    wraps: bool = False  # whether 0 follows `up_to`
    resets: Sequence[str] = ()  # the controls that a press puts back to their defaults
    style: Literal["", "primary", "plain"] = ""
    enabled: bool = True


@dataclass(frozen=True)
class Undo:
    """The browser keeps the earlier states, so these two buttons make no step."""

    undo: str
    redo: str


@dataclass(frozen=True)
class Link:
    label: str
    page: str
    parameters: Mapping[str, str] | None  # None leads back to where the visitor was on that page
    style: Literal["", "button", "primary", "chip", "here"] = ""
    name: str = ""
    stop: str = ""  # a stop of the course's path; the link is ticked once that is done
    finishes: str = ""  # the stop that a click on the link marks as done


@dataclass(frozen=True)
class Done:
    """An invisible block. Once it is on a screen, the browser records the stop of this name as done."""

    name: str


@dataclass(frozen=True)
class Tally:
    """Progress on the path, a link to the first stop that is not done, and a button to clear the progress."""

    stops: Sequence[tuple[str, str, Mapping[str, str]]]  # each one's name, page and parameters
    words: Mapping[str, str]


@dataclass(frozen=True)
class Prediction:
    """A question that covers the rest of its group until it is answered or skipped, with no request."""

    question: str  # HTML, as are the choices
    choices: Sequence[Sequence[str]]  # each with the reply to it
    right: int
    words: Mapping[str, str]
    stop: str  # under which the browser keeps the choice; empty on a slide
    name: str = "predict"


@dataclass(frozen=True)
class Missed:
    """Links to those of these predictions that the visitor got wrong, each of which asks again."""

    stops: Sequence[tuple[str, str, Mapping[str, str]]]  # each one's name, question and parameters
    heading: str


@dataclass(frozen=True)
class Asking:
    """The checkbox that turns the predictions on and off in this browser."""

    label: str


@dataclass(frozen=True)
class Backup:
    """Buttons that save the progress and the lab's code to a file, and bring them back."""

    words: Mapping[str, str]


@dataclass(frozen=True)
class Download:
    """A download button. A click asks the page for its file called `name`."""

    name: str
    label: str
    file: str


@dataclass(frozen=True)
class Progress:
    """A progress bar. While it is on screen, the browser repeats its request every so often."""

    label: str
    share: float


@dataclass(frozen=True)
class Group:
    blocks: Sequence["Shown"]
    style: Literal["stack", "row", "columns", "box"] = "stack"
    name: str = ""  # identifies the group when others appear or vanish around it
    when: tuple[str, str] | None = None  # it shows only while that control has that value


@dataclass(frozen=True)
class Fold:
    name: str
    label: str
    blocks: Sequence["Shown"]


@dataclass(frozen=True)
class Lab:
    """An editor for the task `name`. The browser keeps the code and runs it, so it makes no step."""

    name: str
    starter: str
    file: str  # the name under which the code is saved
    seconds: int  # the time after which a run is stopped
    words: Mapping[str, str]
    runtime: Mapping[str, Any] | None = None  # where the app keeps its Python; None on a site


@dataclass(frozen=True)
class Tour:
    """A sentence about the board, and the offer of a tour of it."""

    about: str
    steps: Sequence[tuple[str, str, str]]  # the control to work, the value to reach if any, and what to say
    words: Mapping[str, str]  # start, skip, leave, end and onward
    onward: Mapping[str, str]  # the link to the lesson where the tour ends


@dataclass(frozen=True)
class Slide:
    html: str
    has_view: bool
    notes: Sequence[str]  # in small print


@dataclass(frozen=True)
class Deck:
    """Slides that take the whole screen. Moving to one makes a step with its number."""

    name: str
    html: str  # all the slides, from `slides`
    current: int
    blocks: Sequence["Shown"]  # the live blocks of the current slide


Control = Choice[Any] | Point | Switch | Counter | Field | Upload | Cells | Button | Heads | Lab
Path = Link | Done | Tally | Backup | Prediction | Missed | Asking
Handed = Line | Address | Kept | Download
AnyBlock = (
    Text | Code | Plots | Board | Control | Undo | Path | Handed | Progress | Group | Fold | Deck | Tour
)
Shown = AnyBlock | None  # None stands for a block that is not needed this time


@cache
def markdown_parser() -> Any:
    from markdown_it import MarkdownIt  # late, so that Explore starts without it in a browser

    return MarkdownIt("commonmark", {"html": False}).enable("table")


def prose(markdown: str, style: str = "") -> Text:
    """Render a text from the locale files. Users' text must never pass through Markdown."""
    return Text(markdown_parser().render(markdown), style)


def plain(text: str, style: str = "") -> Text:
    return Text(written.render("text.html", text=text, tag="h2" if style == "heading" else "p"), style)


def notice(text: str, tone: Tone = "info") -> Text:
    return Text(written.render("notice.html", text=text, kind=tone))


def problem(error: InputError | str | None, t: Translator) -> Text | None:
    return notice(error if isinstance(error, str) else error.message(t), "error") if error else None


def table(
    header: Sequence[str], rows: Sequence[Sequence[object]], caption: str = "", code: bool = False
) -> Text:
    return Text(written.table(header, rows, caption, code), "scroll")


def slides(described: Sequence[Slide], t: Translator, home: str = "", can_leave: bool = False) -> str:
    """The HTML of a deck. `home` is the address of the site that a lecture belongs to."""
    return written.render("slides.html", slides=described, t=t, home=home, can_leave=can_leave)


def row(*blocks: Shown, name: str = "") -> Group:
    return Group(blocks, "row", name)


def columns(*stacks: Sequence[Shown], name: str = "") -> Group:
    return Group([Group(stack) for stack in stacks], "columns", name)


def every(blocks: Iterable[Shown]) -> Iterator[AnyBlock]:
    """The blocks, and all that are inside them."""
    for block in filter(None, blocks):
        yield block
        if isinstance(block, Group | Fold | Deck | Point):
            yield from every(block.blocks)


def described(blocks: Iterable[Shown]) -> list[dict[str, Any]]:
    """The blocks as JSON data, with each control's values spelled as its steps will be."""
    return [{"kind": type(block).__name__, **vars(block), **_nested(block)} for block in blocks if block]


def _nested(block: AnyBlock) -> dict[str, Any]:
    match block:
        case Group() | Fold() | Deck():
            return {"blocks": described(block.blocks)}
        case Point():
            return {"blocks": described(block.blocks), "options": [[x, x] for x in block.options]}
        case Choice():
            options = [[spell(value), label] for value, label in block.options.items()]
            return {"options": options, "value": "" if block.value is None else spell(block.value)}
        case Switch() | Counter() | Button():
            return {"value": spell(block.value)}
    return {}
