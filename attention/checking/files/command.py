"""The `check` command, for one file or a whole class's."""

import os
import re
import sys
import threading
from argparse import ArgumentParser, Namespace
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TYPE_CHECKING

from attention.base.arrays import whole_number
from attention.base.errors import InputError
from attention.base.i18n import Translator
from attention.base.saving import check_table, write_table
from attention.base.spreadsheet import spreadsheet

if TYPE_CHECKING:
    from attention.checking.files.process import Outcome

ENDINGS = (".py", ".ipynb")
# Files that may well be a student's work, though they cannot be run.
OTHER_WORK = re.compile(r".*\.(zip|rar|7z|tar|t?gz|pdf|docx?|odt|rtf|html?|(py|ipynb)\W.*)", re.IGNORECASE)
TEXTS = ("", ".txt", ".md")  # these count only if they define a function
STATUS = {"right": 0, "partly": 0, "wrong": 1, "none": 2}
COLUMNS = ("file", "name", "verdict", "stage", "slips", "report")
MOST_AT_ONCE = 4  # each may load PyTorch


def add_arguments(parser: ArgumentParser, t: Translator) -> None:
    parser.description = t("cli.check_runs")
    parser.add_argument("file", type=Path, metavar="FILE|FOLDER", help=t("cli.check_file"))
    parser.add_argument("name", nargs="?", metavar="NAME", help=t("cli.check_name"))
    parser.add_argument("--heads", type=int, metavar="N", help=t("cli.check_heads"))
    parser.add_argument("--no-causal", dest="causal", action="store_false", help=t("cli.check_no_causal"))
    parser.add_argument("--no-batch", dest="batch", action="store_false", help=t("cli.check_no_batch"))
    parser.add_argument("--csv", type=Path, metavar="OUT.csv", help=t("cli.check_csv"))


def run(options: Namespace, t: Translator) -> int:
    from platformdirs import user_cache_path
    from tqdm import tqdm

    from attention.checking.files.process import Outcome, outcome_apart
    from attention.checking.judging.report import printable

    if options.heads is not None:
        whole_number("heads", options.heads, least=1)
    record = user_cache_path("attention-explorer") / "tables"
    if options.csv:
        check_table(options.csv, record)
    options.file.stat()
    many = options.file.is_dir()
    folder = options.file if many else options.file.parent
    files = sorted(_files_in(folder), key=lambda x: x.as_posix().casefold()) if many else [options.file]
    if not files:
        raise InputError("check_empty_folder", folder=folder)

    settings = {"causal": options.causal, "heads": options.heads, "batch": options.batch, "lang": t.lang}
    stopping = threading.Event()

    def outcome(file: Path) -> Outcome:
        if many and not file.name.lower().endswith(ENDINGS):
            return Outcome("none", t("check.not_python"), t("check.not_python"))
        return outcome_apart(file, options.name, settings, stopping)

    pool = ThreadPoolExecutor(min(os.cpu_count() or 1, MOST_AT_ONCE))
    try:
        work = pool.map(outcome, files)
        outcomes = list(tqdm(work, total=len(files), unit="", disable=not many))
    finally:
        stopping.set()  # Ctrl-C reaches only this thread
        pool.shutdown(cancel_futures=True)
    labels = [printable(file.relative_to(folder).as_posix()) for file in files]
    if many:
        print(*_overview(labels, outcomes, t), sep="\n")
    else:
        print_outcome(outcomes[0])
    if options.csv:
        rows = [[label, *_row(x, t)] for label, x in zip(labels, outcomes, strict=True)]
        header = [t(f"check.column.{name}") for name in COLUMNS]
        write_table(options.csv, spreadsheet([header, *rows]), record)
    return 0 if many else STATUS[outcomes[0].verdict]


def print_outcome(outcome: "Outcome") -> None:
    print(outcome.text, file=sys.stderr if outcome.verdict == "none" else sys.stdout)


def _files_in(folder: Path) -> Iterator[Path]:
    """Each student may have a folder. Checkpoints and environments are not their work."""
    for place, folders, names in os.walk(folder):
        folders[:] = [
            x for x in folders if not x.startswith((".", "__")) and not Path(place, x, "pyvenv.cfg").exists()
        ]
        yield from (Path(place, x) for x in names if x[0] != "." and _is_work(Path(place, x)))


def _is_work(file: Path) -> bool:
    if file.suffix.lower() in TEXTS and file.is_file() and not OTHER_WORK.fullmatch(file.name):
        with file.open("rb") as text:
            return b"def " in text.read(100_000)
    return file.name.lower().endswith(ENDINGS) or bool(OTHER_WORK.fullmatch(file.name))


def _row(outcome: "Outcome", t: Translator) -> list[str]:
    stage = t(f"check.stage.{outcome.stage}") if outcome.stage else ""
    return [
        outcome.name,
        t(f"check.verdict.{outcome.verdict}"),
        stage,
        " ".join(outcome.mistakes),
        outcome.summary,
    ]


def _overview(labels: list[str], outcomes: list["Outcome"], t: Translator) -> Iterator[str]:
    for label, outcome in zip(labels, outcomes, strict=True):
        yield f"{label}: " + t("check.comma").join(filter(None, _row(outcome, t)[1:4]))
    verdicts = Counter(x.verdict for x in outcomes)
    counts = [f"{t(f'check.verdict.{name}')} {verdicts[name]}" for name in STATUS if verdicts[name]]
    yield "\n" + t("check.files", count=len(outcomes), verdicts=t("check.comma").join(counts))
    slips = Counter(name for x in outcomes for name in x.mistakes)
    slips.update(
        t("check.unnamed", stage=t(f"check.stage.{x.stage}")) for x in outcomes if x.stage and not x.mistakes
    )
    if slips:
        yield t("check.common")
    yield from (f"{count:5}  {name}" for name, count in slips.most_common())
