"""The `check` command."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from attention.i18n import Translator


def add_arguments(parser: ArgumentParser, t: Translator) -> None:
    parser.add_argument("file", type=Path)


def run(options: Namespace, t: Translator) -> int:
    from attention.practice.check import check_file
    from attention.practice.feedback import report

    outcomes = check_file(options.file)
    print(report(outcomes, t))
    return 0 if all(outcome.passed for outcome in outcomes) else 1
