"""The `attention-explorer` command."""

import argparse
import io
import sys
from pathlib import Path

from attention.base.errors import InputError
from attention.base.i18n import LANGUAGES, Translator
from attention.base.saving import read_limited, write_page

LECTURE_ENDINGS = (".md", ".markdown")
INTERRUPTED = 130  # the status that shells give a program which Ctrl-C ended


def main(arguments: list[str] | None = None) -> int:
    try:
        return run_command(sys.argv[1:] if arguments is None else arguments)
    except KeyboardInterrupt:
        print(file=sys.stderr)  # the prompt would follow ^C or a progress bar on the same line
        return INTERRUPTED


def run_command(arguments: list[str]) -> int:
    """Each part is imported here, where Ctrl-C during a slow import is caught too."""
    from attention.checking.files import command as check
    from attention.course.lab.tasks import TASKS
    from attention.ui.launch import serve

    if not arguments or (arguments[0].startswith("-") and arguments[0] not in ("-h", "--help")):
        return serve(arguments)

    for stream in (sys.stdout, sys.stderr):  # redirected on Windows, they get a code page with no √
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    language = argparse.ArgumentParser(add_help=False)
    language.add_argument("--lang", choices=LANGUAGES)
    t = Translator(language.parse_known_args(arguments)[0].lang or "en")
    parser = argparse.ArgumentParser(prog="attention-explorer", description=t("cli.about"))
    commands = parser.add_subparsers(dest="command", required=True)
    check.add_arguments(commands.add_parser("check", parents=[language], help=t("cli.check")), t)
    lab = commands.add_parser("lab", parents=[language], help=t("cli.lab"))
    lab.add_argument("task", choices=TASKS)
    lab.add_argument("file", type=Path)
    export = commands.add_parser("export", parents=[language], help=t("cli.export"))
    export.add_argument("file", type=Path)
    export.add_argument("page", type=Path)
    site = commands.add_parser("site", parents=[language], help=t("cli.site"))
    site.add_argument("folder", type=Path)
    site.add_argument("--from", dest="course", type=Path, help=t("cli.site_from"))
    site.add_argument("--model", help=t("cli.site_model"))
    site.add_argument("--whole", action="store_true", help=t("cli.site_whole"))
    preview = commands.add_parser("preview", parents=[language], help=t("cli.preview"))
    preview.add_argument("folder", type=Path)
    preview.add_argument("--port", type=int, default=8000)
    homework = commands.add_parser("homework", parents=[language], help=t("cli.homework"))
    homework.add_argument("roster", type=Path)
    homework.add_argument("folder", type=Path)
    homework.add_argument("--exercises", nargs="+", default=[], help=t("cli.homework_exercises"))
    homework.add_argument("--site", metavar="URL", default="", help=t("cli.homework_site"))
    homework.add_argument("--title", default="", help=t("cli.homework_title"))
    homework.add_argument("--where", default="", help=t("cli.homework_where"))
    mark = commands.add_parser("mark", parents=[language], help=t("cli.mark"))
    mark.add_argument("folder", type=Path)
    mark.add_argument("files", type=Path, nargs="+")
    options = parser.parse_args(arguments)
    try:
        if options.command == "check":
            return check.run(options, t)
        if options.command == "lab":
            from attention.course.lab.command import run

            return run(options.task, options.file, t)
        if options.command == "site":
            return export_site(options, t)
        if options.command == "preview":
            from attention.site.preview import preview as serve_site

            return serve_site(options.folder, options.port, t)
        if options.command == "homework":
            return set_homework(options, t)
        if options.command == "mark":
            return mark_homework(options)
        return export_page(options.file, options.page, options.lang)
    except InputError as error:
        print(error.message(t), file=sys.stderr)
    except OSError as error:
        key = "cli.system_problem" if error.filename is None else "cli.file_problem"
        print(t(key, file=error.filename, reason=error.strerror or error), file=sys.stderr)
    return 2


def export_page(file: Path, page: Path, lang: str | None) -> int:
    from attention.lectures.lecture import lecture_page
    from attention.render.page import saved_page
    from attention.sentence.file import read_sentence
    from attention.sentence.settings import own_view

    if page.suffix.lower() in (*LECTURE_ENDINGS, ".json") or page.resolve() == file.resolve():
        raise InputError("page_is_source", page=page)
    if file.suffix.lower() in LECTURE_ENDINGS or file.name.lower().endswith(".md.txt"):  # Notepad adds .txt
        html = lecture_page(file, lang)
    else:
        sentence = read_sentence(read_limited(file))
        html = saved_page(sentence, own_view(sentence), Translator(lang or "en"))
    write_page(page, html)
    return 0


def export_site(options: argparse.Namespace, t: Translator) -> int:
    from attention.site.build import Course, build_site

    built = build_site(options.folder, Course(options.course, options.lang), options.model, options.whole, t)
    print(t("cli.site_written", folder=options.folder))
    if built.others:
        print(t("cli.site_others", count=len(built.others), file=built.others[0]))
    if built.no_python:
        print(t("cli.site_no_python", problem=built.no_python.message(t)), file=sys.stderr)
    return 0


def set_homework(options: argparse.Namespace, t: Translator) -> int:
    from attention.homework import setting
    from attention.homework.assignment import USUAL, new_assignment
    from attention.site.publishing import check_outside_sites

    check_outside_sites(options.folder)
    exercises = " ".join(options.exercises).replace(",", " ").lower().split()
    wanted = new_assignment(t.lang, exercises or USUAL, options.title, options.where)
    assignment = setting.set_homework(wanted, options.roster, options.folder, options.site.strip(), t)
    told = "homework.set_linked" if assignment.linked else "homework.set"
    print(t(told, count=len(assignment.students), answers=assignment.count, folder=options.folder))
    return 0


def mark_homework(options: argparse.Namespace) -> int:
    from attention.checking.judging.report import printable
    from attention.homework.assignment import read_assignment
    from attention.homework.marking_folder import mark_folder

    assignment = read_assignment(options.folder)
    t = Translator(options.lang or assignment.lang)
    for line in mark_folder(assignment, options.folder, options.files, t):
        print(printable(line))
    return 0


if __name__ == "__main__":
    sys.exit(main())
