"""The `attention-explorer` command."""

import argparse
import io
import sys
import tomllib
from pathlib import Path

from attention.errors import InputError
from attention.i18n import LANGUAGES, Translator, flatten
from attention.paths import PACKAGE, ROOT


def main(arguments: list[str] | None = None) -> int:
    arguments = sys.argv[1:] if arguments is None else arguments
    if not arguments or (arguments[0].startswith("-") and arguments[0] not in ("-h", "--help")):
        return serve(arguments)

    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # not every console can print √ or Chinese
    language = argparse.ArgumentParser(add_help=False)
    language.add_argument("--lang", choices=LANGUAGES, default="en")
    t = Translator(language.parse_known_args(arguments)[0].lang)
    parser = argparse.ArgumentParser(prog="attention-explorer", description=t("cli.about"))
    commands = parser.add_subparsers(dest="command", required=True)
    commands.add_parser("check", parents=[language], help=t("cli.check")).add_argument("file", type=Path)
    export = commands.add_parser("export", parents=[language], help=t("cli.export"))
    export.add_argument("file", type=Path)
    export.add_argument("page", type=Path)
    options = parser.parse_args(arguments)
    try:
        if options.command == "check":
            return check(options.file, t)
        return export_page(options.file, options.page, t)
    except InputError as error:
        print(error.message(t), file=sys.stderr)
    except OSError as error:
        print(t("cli.file_problem", file=error.filename, reason=error.strerror), file=sys.stderr)
    return 2


def serve(flags: list[str]) -> int:
    """Start the app. Our settings go first, so that the user's flags win."""
    from streamlit.web.cli import main as streamlit

    config = dict(flatten(tomllib.loads((ROOT / ".streamlit" / "config.toml").read_text("utf-8"))))
    config["server.address"] = "127.0.0.1"
    ours = [
        f"--{name}={str(value).lower() if isinstance(value, bool) else value}"
        for name, value in config.items()
    ]
    return streamlit(["run", str(PACKAGE / "ui" / "server.py"), *ours, *flags], prog_name="streamlit")


def check(file: Path, t: Translator) -> int:
    from attention.practice.check import check_file
    from attention.views.feedback import report

    outcomes = check_file(file)
    print(report(outcomes, t))
    return 0 if all(outcome.passed for outcome in outcomes) else 1


def export_page(file: Path, page: Path, t: Translator) -> int:
    from attention.inputs.files import read_sentence
    from attention.settings import own_view
    from attention.views.offline import offline_page

    sentence = read_sentence(file.read_bytes())
    page.parent.mkdir(parents=True, exist_ok=True)
    page.write_text(offline_page(sentence, own_view(sentence), t), "utf-8", newline="\n")
    return 0


if __name__ == "__main__":
    sys.exit(main())
