"""What `check` found, for a terminal and for a notebook."""

import sys
import textwrap
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import zip_longest

from attention.base.i18n import Translator
from attention.base.text import render
from attention.checking.judging.cases import Case
from attention.checking.judging.example import Comparison, Example, MarkedTable, compare
from attention.checking.judging.running import Failure, Message, say
from attention.checking.judging.subject import Subject

LINE = 100
IN_ASCII = {"√": "sqrt ", "∞": "inf", "−": "-", "×": "*", "“": '"', "”": '"', "…": "..."}


@dataclass(frozen=True, eq=False)
class Fault:
    """What one test found wrong."""

    stage: str | None
    findings: tuple[Message, ...]
    example: Example | None = None
    subject: Subject | None = None  # with `case`, what gives the report its comparison
    case: Case | None = None
    mistakes: tuple[str, ...] = ()
    right: tuple[str, ...] = ()
    line: int | None = None
    size: float = 1  # how much is wrong, used to find the way of calling that comes closest

    @staticmethod
    def of(failure: Failure, case: Case | None = None) -> "Fault":
        return Fault(failure.stage, (failure.message, *failure.given), case=case, line=failure.line)


@dataclass(frozen=True, repr=False)
class Report:
    name: str
    lang: str
    stage: str | None = None  # the first stage that is wrong
    mistakes: list[str] = field(default_factory=list)  # ids of the slips that reproduce the numbers
    findings: tuple[Message, ...] = ()
    right: tuple[str, ...] = ()  # the earlier stages that were measured as right
    line: int | None = None  # the line at which the code raised
    example: Example | None = None
    case: Case | None = None  # the first that fails, or else an ordinary one
    comparison: Comparison | None = None  # of that case
    convention: tuple[Message, ...] = ()
    only_with: tuple[Message, ...] = ()  # the code's axes, if they are unusual
    results: dict[str, bool] = field(default_factory=dict)  # whether each test passed
    untested: tuple[Message, ...] = ()
    notes: tuple[Message, ...] = ()
    skipped: tuple[Message, ...] = ()  # the places in the student's file that were not run

    @property
    def passed(self) -> bool:
        return not self.findings

    def __bool__(self) -> bool:
        return self.passed

    def __repr__(self) -> str:
        t = Translator(self.lang)
        lines = [self.headline(t), *_wrapped(self.paragraphs(t))]
        if self.example:
            lines += ["", *_wrapped([self.example.title.text(t)])]
            for title, tables in self._groups(t):
                if title:
                    lines.append(title)
                lines += [f"  {line}" for line in _side_by_side(tables, t)]
        return printable("\n".join([*lines, *_wrapped(self._closing(t))]))

    def _repr_html_(self) -> str:
        t = Translator(self.lang)
        return render(
            "report.html",
            t=t,
            passed=self.passed,
            headline=self.headline(t),
            paragraphs=list(self.paragraphs(t)),
            example=self.example and self.example.title.text(t),
            groups=self._groups(t),
            closing=[x for x in self._closing(t) if x],
        )

    def tested(self, name: str, outcome: Fault | bool) -> "Report":
        """The report with one more test. An outcome of False means that the test did not apply."""
        results = self.results | {name: outcome is True} if outcome else self.results
        report = replace(self, results=results)
        return report.failing(outcome) if isinstance(outcome, Fault) else report

    def short_of(self, *untested: Message) -> "Report":
        """The report, with more that a pass does not cover."""
        return replace(self, untested=(*self.untested, *untested)) if self.passed else self

    def failing(self, fault: Fault) -> "Report":
        return replace(
            self,
            stage=fault.stage,
            findings=fault.findings,
            mistakes=list(fault.mistakes),
            right=fault.right,
            line=fault.line,
            example=fault.example,
            case=fault.case,
            comparison=compare(fault.subject, fault.case) if fault.subject and fault.case else None,
            untested=(),
            notes=(),
        )

    def headline(self, t: Translator) -> str:
        if self.stage:
            return t("check.wrong_at", name=self.name, stage=t(f"check.stage.{self.stage}"))
        if not self.passed:
            return t("check.wrong", name=self.name)
        key = "check.partly" if self.untested else "check.right"
        if self.only_with:
            key += "_only"
        return Message(key, {"name": self.name, "axes": self.only_with}).text(t)

    def paragraphs(self, t: Translator) -> Iterator[str]:
        if self.right:
            yield say("right_so_far", stages=tuple(say(f"stage.{x}") for x in self.right)).text(t)
        yield from (finding.text(t) for finding in self.findings)
        yield from (t("check.untested", what=x.text(t)) for x in self.untested)

    def _closing(self, t: Translator) -> Iterator[str]:
        if self.convention:
            yield ""
            yield t("check.called", how=t("check.semicolon").join(x.text(t) for x in self.convention))
        for key, wanted in (("check.passed", True), ("check.failed", False)):
            names = [t(f"check.case.{name}") for name, passed in self.results.items() if passed == wanted]
            if names:
                yield t(
                    key, count=len(names), total=len(self.results), cases=t("check.semicolon").join(names)
                )
        yield from (t("check.note", note=note.text(t)) for note in self.notes)
        if self.skipped:
            yield t("check.skipped", places=t("check.semicolon").join(x.text(t) for x in self.skipped))

    def _groups(self, t: Translator) -> list[tuple[str, Sequence[MarkedTable]]]:
        groups = self.example.groups if self.example else []
        return [(t("check.comma").join(x.text(t) for x in title), tables) for title, tables in groups]


def printable(text: str) -> str:
    """Text that is safe to print: with no escape code, and no letter that the stream cannot encode."""
    encoding = getattr(sys.stdout, "encoding", None) or "utf-8"

    def shown(letter: str) -> str:
        if letter == "\n" or (unicodedata.category(letter)[0] != "C" and letter.encode(encoding, "ignore")):
            return letter
        return IN_ASCII.get(letter, ascii(letter)[1:-1])

    return "".join(map(shown, text))


def _side_by_side(tables: Sequence[MarkedTable], t: Translator) -> list[str]:
    blocks = []
    for table in tables:
        title, size = table.title.text(t), max(len(text) for row in table.rows for text, _ in row)
        rows = [
            "".join(text.rjust(size) + ("* " if wrong else "  ") for text, wrong in row) for row in table.rows
        ]
        width = max(map(_width, [title + "  ", *rows]))
        blocks.append([line + " " * (width - _width(line)) for line in (title, *rows)])
    return [
        "| ".join(x or " " * _width(block[0]) for x, block in zip(line, blocks, strict=True)).rstrip()
        for line in zip_longest(*blocks)
    ]


def _width(text: str) -> int:
    return sum(2 if unicodedata.east_asian_width(letter) in "WF" else 1 for letter in text)


def _wrapped(paragraphs: Iterable[str]) -> list[str]:
    wrapper = textwrap.TextWrapper(
        LINE, subsequent_indent="  ", break_long_words=False, break_on_hyphens=False
    )
    return [wrapper.fill(paragraph) for paragraph in paragraphs]
