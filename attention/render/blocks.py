"""What a screen is made of. web/blocks/ draws each kind, with the browser's own controls.

A control has a `name`. Working it makes a step, that name with a text, which comes back in the next request.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Generic, Literal, TypeVar

from markdown_it import MarkdownIt

from attention.base import text as written
from attention.base.errors import InputError
from attention.base.i18n import Translator
from attention.render.heatmap import Panel
from attention.render.payload import Payload
from attention.render.tables import Table
from attention.sentence.settings import spell

T = TypeVar("T")
Tone = Literal["info", "success", "warning", "error"]
MARKDOWN = MarkdownIt("commonmark", {"html": False}).enable("table")


@dataclass(frozen=True)
class Text:
    """Make it with `prose`, `plain`, `notice` or `table`, which keep users' text from becoming written."""

    html: str
    style: str = ""


@dataclass(frozen=True)
class Code:
    text: str


@dataclass(frozen=True)
class Plots:
    panels: Sequence[Panel]
    height: int = 240
    side: str = ""  # HTML, from a template


@dataclass(frozen=True)
class Board:
    """Its view is part of the page's state, under the names that a link gives it."""

    payload: Payload
    tables: Mapping[str, Table]
    file: str = ""  # the sentence file, if the state does not hold it as `numbers`; saving needs no host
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
    labelled: bool = True  # otherwise the label is only spoken
    quiet: bool = False  # it only shows and hides groups, so Python need not be asked


@dataclass(frozen=True)
class Point:
    """To drag in the plane that is the first figure among `blocks`. Its values are spelled "x,y"."""

    name: str
    label: str
    options: Sequence[str]  # a square grid, evenly spaced
    value: str
    span: tuple[float, float]  # of the plane
    blocks: Sequence["Shown"]


@dataclass(frozen=True)
class Switch:
    name: str
    label: str
    value: bool
    help: str = ""
    style: Literal["switch", "checkbox", "expander"] = "switch"  # an expander is quiet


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
    """Its step is the file's name, a line break, and its bytes in base64."""

    name: str
    label: str


@dataclass(frozen=True)
class Cells:
    """Texts to edit. A cell's step is called name.row.column. Pasted cells come as one text, with tabs."""

    name: str
    label: str
    rows: Sequence[Sequence[str]]  # each begins with its token
    columns: Sequence[str]
    corner: tuple[int, int] = (0, 0)  # the rows and columns that are left out before these
    marked: Sequence[tuple[int, int]] = ()
    # An answer's tokens cannot be edited. An unsigned one gets a phone's keypad, which may have no minus.
    style: Literal["editor", "signed", "unsigned"] = "editor"
    ids: Sequence[int] | None = None  # what steps call the rows, in ascending order; by default 0, 1, 2, …


@dataclass(frozen=True)
class Button:
    """Its step is `value`. With `up_to`, each press counts one further from `value` instead."""

    name: str
    label: str
    value: str | int = "1"
    up_to: int | None = None
    wraps: bool = False  # after `up_to` comes 0
    resets: Sequence[str] = ()  # these go back to their defaults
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
    stop: str = ""  # of the course's path; the link has a tick while that is done
    finishes: str = ""  # the stop that following it finishes


@dataclass(frozen=True)
class Done:
    """It shows nothing. Once it is on a screen, the browser keeps the stop of this name as done."""

    name: str


@dataclass(frozen=True)
class Tally:
    """How much of the path is done, the way on to the first stop that is not, and a button to clear it."""

    stops: Sequence[tuple[str, str, Mapping[str, str]]]  # each one's name, page and parameters
    words: Mapping[str, str]


@dataclass(frozen=True)
class Download:
    """A file that the screen writes when it is asked for the one called `name`."""

    name: str
    label: str
    file: str


@dataclass(frozen=True)
class Progress:
    """While it shows, the browser asks again every so often."""

    label: str
    share: float


@dataclass(frozen=True)
class Group:
    blocks: Sequence["Shown"]
    style: Literal["stack", "row", "columns", "box"] = "stack"
    name: str = ""  # keeps it apart from the groups that come and go around it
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
    file: str  # to save the code as
    seconds: int  # after which a run is stopped
    words: Mapping[str, str]
    runtime: Mapping[str, Any] | None = None  # an app's; a site has its own


@dataclass(frozen=True)
class Tour:
    """A sentence about the board, and the offer of a tour of it."""

    about: str
    steps: Sequence[tuple[str, str, str]]  # the control to work, the value to reach if any, and what to say
    words: Mapping[str, str]  # start, skip, leave, end and onward
    onward: Mapping[str, str]  # the lesson that it ends at


@dataclass(frozen=True)
class Slide:
    html: str
    has_view: bool
    notes: Sequence[str]  # in small print


@dataclass(frozen=True)
class Deck:
    """Slides that take the whole screen. Moving to one makes a step with its number."""

    name: str
    html: str  # of all the slides, from `slides`
    current: int
    blocks: Sequence["Shown"]  # on the current one


Control = Choice[Any] | Point | Switch | Counter | Field | Upload | Cells | Button | Heads | Lab
Path = Link | Done | Tally
Block = Text | Code | Plots | Board | Control | Undo | Path | Download | Progress | Group | Fold | Deck | Tour
Shown = Block | None  # None stands for a block that is not needed this time


def prose(markdown: str, style: str = "") -> Text:
    """For texts from the locale files. Users' text must never pass through Markdown."""
    return Text(MARKDOWN.render(markdown), style)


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
    """`home` is the address of the site that a lecture belongs to."""
    return written.render("slides.html", slides=described, t=t, home=home, can_leave=can_leave)


def row(*blocks: Shown, name: str = "") -> Group:
    return Group(blocks, "row", name)


def columns(*stacks: Sequence[Shown], name: str = "") -> Group:
    return Group([Group(stack) for stack in stacks], "columns", name)


def every(blocks: Iterable[Shown]) -> Iterator[Block]:
    """The blocks, and all that are inside them."""
    for block in filter(None, blocks):
        yield block
        if isinstance(block, Group | Fold | Deck | Point):
            yield from every(block.blocks)


def described(blocks: Iterable[Shown]) -> list[dict[str, Any]]:
    """As JSON can hold them, with a control's values spelled as its steps will be."""
    return [{"kind": type(block).__name__, **vars(block), **_nested(block)} for block in blocks if block]


def _nested(block: Block) -> dict[str, Any]:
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
