"""Setting homework and marking it. The students' answers are worked by by_hand.py from the printed sheets."""

import csv
import errno
import io
import os
import re
import shutil
import signal
import subprocess
import sys
import tracemalloc

import numpy as np
import psutil
import pytest

from attention.base.i18n import LANGUAGES, Translator
from attention.cli import main
from attention.course.exercises.catalogue import EXERCISES, VARIANTS, exercise
from attention.homework.answers import read_answers
from attention.homework.assignment import Student, read_assignment
from attention.homework.roster import read_roster
from tests import by_hand
from tests.homework.classroom import matrices_in
from tests.support import DATA, EN, HOSTILE, ROOT, need, refusal

ROSTER = "ID,Name\n007,Ani Putri\n012,Bo Chen\n120,王小明\n"
CLASS = [Student("007", "Ani Putri"), Student("012", "Bo Chen"), Student("120", "王小明")]
ANI, BO, WANG = CLASS


def rows_of(file):
    text = file.read_text("utf-8-sig")
    return list(csv.DictReader(io.StringIO(text), delimiter=";" if ";" in text.partition("\n")[0] else ","))


def written(rows, separator=","):
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows(rows)
    return text.getvalue()


@pytest.fixture
def homework(tmp_path):
    def set_it(*options, roster=ROSTER, name="week"):
        (tmp_path / "roster.csv").write_text(roster, "utf-8")
        assert main(["homework", str(tmp_path / "roster.csv"), str(tmp_path / name), *options]) == 0
        return tmp_path / name

    return set_it


def marks(folder, text):
    (folder.parent / "answers.csv").write_text(text, "utf-8")
    assert main(["mark", str(folder), str(folder.parent / "answers.csv")]) == 0
    return rows_of(folder / "marks.csv")


def printed(folder):
    """The matrices on each student's sheet."""
    return list(map(matrices_in, (folder / "sheets.html").read_text("utf-8").split("<article")[1:]))


def as_the_sheet_asks(answer, point="."):
    return by_hand.typed(answer).replace("\n", "; ").replace(".", point)


@pytest.mark.parametrize(("separator", "point"), [(",", "."), (";", ","), ("\t", ","), (",", ",")])
def test_answers_worked_from_the_sheets_get_their_verdicts_and_slips(homework, separator, point):
    folder = homework("--exercises", "homework")
    slips = ["", "no-mask", "no-mask"]
    answers = [
        by_hand.answers("homework", x, {}, slip)[0] for x, slip in zip(printed(folder), slips, strict=True)
    ]
    rows = [[x.id, as_the_sheet_asks(answer, point)] for x, answer in zip(CLASS, answers, strict=True)]
    found = marks(
        folder, written([["Week 3"], [], ["Your student ID", "Response 1"], *rows[::-1]], separator)
    )
    assert [(x["ID"], x["Total"], x["Answer 1"]) for x in found] == [
        ("007", "1", "right"),
        ("012", "0", "wrong"),
        ("120", "0", "wrong"),
    ]
    assert {x["Answer 1: slip"] for x in found} <= {"", "no-mask"}


def test_the_report_charts_each_slip_with_its_lesson(tmp_path):
    folder = shutil.copytree(DATA / "saved" / "homework-1", tmp_path / "week")
    key, assignment = (
        list(csv.reader((folder / "key.csv").read_text("utf-8-sig").splitlines())),
        read_assignment(folder),
    )
    for row, student in zip(key[1:3], assignment.students, strict=False):
        given = {matrix.name: matrix.values for matrix in assignment.sheet(student)[3].given}
        row[5] = as_the_sheet_asks(by_hand.answers("homework", given, {}, "no-mask")[0])
    assert [x["Answer 4: slip"] for x in marks(folder, written(key))] == ["no-mask", "no-mask", "", ""]
    report = (folder / "report.html").read_text("utf-8")
    assert re.search(r'(?s)The mask was never applied.*<meter max="2" value="2".*3\. Why a mask', report)


@pytest.mark.parametrize("lang", LANGUAGES)
def test_the_key_gets_full_marks(homework, lang):
    folder, t = homework("--lang", lang, "--exercises", *EXERCISES), Translator(lang)
    key, blank = ((folder / name).read_text("utf-8") for name in ("key.csv", "answers.csv"))
    assert key.splitlines()[0] == blank.splitlines()[0]
    assert [x[t("homework.total")] for x in marks(folder, key)] == ["28"] * 3
    assert t("exercise.cost.title") in (folder / "sheets.html").read_text("utf-8")


def test_a_folder_of_format_1_is_still_marked_by_its_key(tmp_path):
    folder = shutil.copytree(DATA / "saved" / "homework-1", tmp_path / "week")
    assert [x["Total"] for x in marks(folder, (folder / "key.csv").read_text("utf-8"))] == ["25"] * 4


def test_each_homework_has_numbers_of_its_own_and_no_sheet_gives_its_secret(homework):
    folders = [homework("--exercises", "two-heads", name=name) for name in "ab"]
    numbers = [np.hstack([*sheet.values()]).tobytes() for folder in folders for sheet in printed(folder)]
    public = {np.hstack([x.values for x in exercise("two-heads", v).given]).tobytes() for v in VARIANTS[:20]}
    assert len(set(numbers) - public) == 6
    handed_out = "".join((folders[0] / name).read_text("utf-8") for name in ("sheets.html", "answers.csv"))
    assert read_assignment(folders[0]).secret not in handed_out


def test_neither_a_handed_out_folder_nor_edited_marks_are_overwritten(homework, capsys):
    folder = homework()
    marks(folder, (folder / "key.csv").read_text("utf-8"))
    (folder / "marks.csv").write_text("settled by hand")
    before = {file: file.read_bytes() for file in folder.iterdir()}
    assert main(["homework", str(folder.parent / "roster.csv"), str(folder)]) == 2
    assert main(["mark", str(folder), str(folder / "key.csv")]) == 2
    assert re.search("(?s)may have been handed out.*marks.csv is in the way", capsys.readouterr().err)
    assert {file: file.read_bytes() for file in folder.iterdir()} == before


def test_blank_unreadable_and_absent_are_not_wrong(homework, capsys):
    folder = homework("--exercises", "one-row", "shapes")
    header = "id," + ",".join(f"Answer {i}" for i in range(1, 7))
    width = rows_of(folder / "key.csv")[0]["Answer 2"]
    ani, bo, wang = marks(
        folder, f"{header}\n7,about a third,{width}.0,-,,,\n12,1,,,,,\n12,2,,,,,\n99,1,,,,,\x1b[2J"
    )
    assert [ani[f"Answer {i}"] for i in (1, 2, 3, 4)] == ["unreadable", "right", "blank", "blank"]
    assert [(x["Total"], x["Note"][:10]) for x in (ani, bo, wang)] == [
        ("1", "unreadable"),
        ("", "repeated"),
        ("", "missing"),
    ]
    for listed in (capsys.readouterr().out, (folder / "report.html").read_text("utf-8")):
        assert all(
            x in listed
            for x in ("“about a third”", "rows 3, 4", "“99” is not on", "王小明 (120) handed in no")
        )


def test_names_and_answers_stay_text(homework, capsys):
    roster = [("ID", "Name"), *((f"@{i}", name) for i, name in enumerate(HOSTILE))]
    folder = homework("--exercises", "average", roster=written(roster))
    found = marks(folder, written([("ID", "Answer 1"), *roster[1:], ("\x1b[2J", "1")]))
    assert [x["Name"].removeprefix("'") for x in found] == list(
        HOSTILE
    ) and "\x1b" not in capsys.readouterr().out
    for file in folder.glob("*.csv"):
        assert not any(cell.startswith(("=", "@")) for row in rows_of(file) for cell in row.values())
    for file in folder.glob("*.html"):
        assert not re.search("<s>|<img|</script", file.read_text("utf-8"))


@pytest.mark.parametrize(
    "text",
    [
        ROSTER,
        "\ufeff" + ROSTER.replace("\n", "\r\n").replace(",", ";"),
        ROSTER.replace("\n", "\r").replace(",", " | "),
        "sep=\t\nStudent names, spring\n\n"
        + ROSTER.upper().replace(",", "\t").replace("ANI PUTRI", "Ani Putri").replace("BO CHEN", "Bo Chen"),
        "No,Nama,NIM,Kelas\n1,Ani Putri,007,A\n,,,\n2,Bo Chen,012,A\n3,王小明,120,B",
        '"First name","Surname","ID number","Email address"\n"Ani","Putri","007","a@x"\n'
        '"Bo","Chen","012","b@x"\n"王小明","","120","c@x"',
        "学号,姓名,\n'007, Ani  Putri ,\n学号,姓名,\n012,Bo Chen,\n120,王小明,",
    ],
    ids=range(7),
)
def test_a_roster_as_people_save_it(text):
    assert read_roster(text.encode()) == CLASS


def test_a_roster_of_names_alone():
    assert read_roster(b"Name\nNA\nAni") == [Student("NA", "NA"), Student("Ani", "Ani")]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "needs a header"),
        ("007,Ani\n012,Bo", "needs a header"),
        ("id,name\n", "has 0 students"),
        ("id,name\n1,Ani\n,Bo", "Row 3 of the roster has no ID"),
        ("id,name\na1,Ani\n\nA1,Bo", "Row 4 of the roster repeats “A1”"),
        ("name,id\nLee, Ann,1\nBo,2", "Row 2 has more cells"),
        ('id,name\n1,"Ani\n2,Bo', "a quote is out of place"),
        ("id\n" + "\n".join(map(str, range(5001))), "from 1 to 5000"),
        ("id\n" + "1\n" * 10_000, "more than 10000 rows"),
        ("id\n1" + "," * 500 + "x", "more than 500 columns"),
        ("id,name\n1001,Ani\n\n,Bo", "Row 4 of the roster has no ID"),
    ],
    ids=range(11),
)
def test_a_roster_that_is_refused(text, cause):
    assert cause in refusal(read_roster, text.encode())


def handed_in(text, students=CLASS, count=1):
    found = read_answers(text.encode(), students, count)
    return found.answers, [problem.message(EN) for problem in found.problems]


@pytest.mark.parametrize(
    "text",
    [
        'Timestamp,What is your NIM?,Answer 1: the weights,Score\n2026/1/1,7,"0,5\n1",12',
        'Surname;First name;ID number;Question 1;Response 1;Right answer 1\nPutri;Ani;7.0;q;"0,5\r\n1";2',
        'ID,Name,Student ID,答案1\n1,,００７,"0,5\n1"',
        'name\tjawaban_1\nani  putri\t"0,5\n1"',
    ],
    ids=["form", "course-system", "counted-responses", "by-name"],
)
def test_answers_as_they_are_exported(text):
    assert handed_in(text) == ({ANI: ["0,5\n1"]}, [])


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("012,Bo Chen,1,5", "more cells"),
        ("012,Ani Putri,1", "different students"),
        ("13,Bo Chen,1", "“13 Bo Chen” is not"),
    ],
)
def test_a_doubtful_row_is_set_aside_and_the_others_are_marked(row, cause):
    answers, [problem] = handed_in(f"id,name,answer 1\n007,Ani Putri,2\n{row}\n120,,3")
    assert answers == {ANI: ["2"], WANG: ["3"]} and cause in problem and "3" in problem


def test_a_lost_zero_is_not_guessed_between_two_students():
    answers, [problem] = handed_in("id,answer 1\n7,1\n07,2", [ANI, Student("07", "Di")])
    assert answers == {Student("07", "Di"): ["2"]} and "“7” is not" in problem


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("id,answer 1\n7,1", "begins with “Answer 2”"),
        ("id,answer 1,answer 2,answer 2 (again)\n7,1,1,1", "Several columns"),
        ("id,answer 1,answer 2,answer 3\n7,1,1,1", "ends at 2"),
        ("who,answer 1,answer 2\n7,1,1", "No column called “ID”"),
        ("ID,Student ID,answer 1,answer 2\n7,012,1,1", "“ID” and “Student ID” name different"),
    ],
)
def test_answers_that_are_refused(text, cause):
    assert cause in refusal(handed_in, text, count=2)


@pytest.mark.parametrize(
    "text",
    ["", "[]", '{"format": 2}', '{"students": [], "secret": 1, "format": 1, "lang": "en", "exercises": []}'],
)
def test_a_damaged_homework_is_named(tmp_path, text):
    assert "has no homework.json" in refusal(read_assignment, tmp_path)
    (tmp_path / "homework.json").write_text(text)
    assert "is damaged" in refusal(read_assignment, tmp_path)


def copy_of(name, tmp_path):
    return shutil.copytree(DATA / "saved" / name, tmp_path / "week")


def key_of(folder):
    return list(csv.reader((folder / "key.csv").read_text("utf-8-sig").splitlines()))


def contents(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir()}


def refused(folder, rows, capsys):
    """What `mark` says of a file that must change nothing."""
    before = contents(folder)
    (folder.parent / "other.csv").write_text(written(rows), "utf-8")
    assert main(["mark", str(folder), str(folder.parent / "other.csv")]) == 2
    assert contents(folder) == before
    return capsys.readouterr().err


@pytest.fixture
def week(homework, monkeypatch):
    """The usual exercises, under the same secrets in every run."""

    def set_it(number):
        with monkeypatch.context() as patch:
            patch.setattr("secrets.token_hex", lambda size: f"{number:0{2 * size}}")
            return homework(name=f"week-{number}")

    return set_it


def test_late_answers_keep_everyone_elses_marks_and_their_report(week, capsys):
    folder = week(1)
    header, ani, bo, wang = key_of(folder)
    bo[-1] = "no idea"
    first = marks(folder, written([header, ani, bo]))
    assert [x["Total"] for x in first] == ["8", "7", ""]
    late = marks(folder, written([header, wang]))
    assert late[:2] == first[:2] and late[2]["Total"] == "8"
    assert "earlier marks from answers.csv: 2." in capsys.readouterr().out
    report = (folder / "report.html").read_text("utf-8")
    assert "<code>no idea</code>" in report and "handed in no" not in report


def test_new_answers_replace_a_students_marks_and_that_is_listed(week, capsys):
    folder = week(1)
    header, ani, *_ = key_of(folder)
    marks(folder, written([header, ani]))
    assert marks(folder, written([header, [*ani[:-1], ""]]))[0]["Total"] == "7"
    assert re.search("Ani Putri .007. had a total of 8 .* is now 7", capsys.readouterr().out)


def test_a_row_that_is_set_aside_erases_nothing_and_stays_listed(week, capsys):
    folder = week(1)
    header, ani, bo, wang = key_of(folder)
    marks(folder, written([header, ani, bo, bo]))
    found = marks(folder, written([header, [ani[0], *wang[1:]]]))
    assert [(x["Total"], x["Note"][:7]) for x in found] == [
        ("8", "unclear"),
        ("", "repeate"),
        ("", "unclear"),
    ]
    assert "Bo Chen (012) has a repeated or unclear row in an earlier file" in capsys.readouterr().out


@pytest.mark.parametrize("lang", ["en", "zh"])
def test_late_answers_keep_the_marks_of_a_folder_that_has_only_their_table(tmp_path, lang):
    """That folder was marked in Chinese, although its homework is in English."""
    folder, t = copy_of("homework-1-marked", tmp_path), Translator(lang)
    before, (header, *key) = rows_of(folder / "marks.csv"), key_of(folder)
    assert [x["总分"] for x in before] == ["24", "24", "", ""]
    for row in key[2:]:
        (tmp_path / "late.csv").write_text(written([header, row]), "utf-8")
        assert main(["mark", str(folder), str(tmp_path / "late.csv"), "--lang", lang]) == 0
    after = rows_of(folder / "marks.csv")
    assert [x[t("homework.total")] for x in after] == ["24", "24", "25", "25"]
    unknown = {t("homework.share"): ""}  # a table of marks does not say how many cells were right
    assert lang != "zh" or after[:2] == [row | unknown for row in before[:2]]
    assert t("slip.no-mask.name") in (folder / "report.html").read_text("utf-8")


@pytest.mark.parametrize("text", ["", "[]", '{"format": 2}', '{"format": 1, "students": {"007": 1}}'])
def test_a_damaged_record_of_marks_is_not_taken_for_none(week, capsys, text):
    folder = week(1)
    (folder / "marks.json").write_text(text)
    assert "marks.json should hold the marks so far" in refused(folder, key_of(folder), capsys)


def test_a_blank_file_changes_nothing(week, capsys):
    folder = week(1)
    header, *key = key_of(folder)
    marks(folder, written([header, *key]))
    for rows in ([], [[*row[:2], "-"] for row in key]):
        assert "holds no answers" in refused(folder, [header, *rows], capsys)


def test_another_weeks_file_changes_nothing(week, capsys):
    folder, other = week(1), key_of(week(2))
    assert "such as another week's" in refused(folder, other, capsys)
    other_exercises = [[*row[:2], *reversed(row[2:])] for row in other[1:]]
    assert "such as another week's" in refused(folder, [other[0], *other_exercises], capsys)
    marks(folder, written(key_of(folder)))
    assert "such as another week's" in refused(folder, other[:2], capsys)


def test_weak_answers_are_marked(week, capsys):
    folder, (header, *wrong) = week(1), key_of(week(2))
    assert marks(folder, written([header, wrong[0]]))[0]["Total"] == "0"
    assert "check that they belong to this homework" in capsys.readouterr().out
    one_right = [[*row[:-1], own[-1]] for row, own in zip(wrong, key_of(folder)[1:], strict=True)]
    assert [x["Total"] for x in marks(folder, written([header, *one_right]))] == ["1"] * 3


def test_a_name_that_is_nobodys_is_marked_only_if_the_answers_fit_the_id(week, capsys):
    folder = week(1)
    header, ani, bo, wang = key_of(folder)
    found = marks(folder, written([header, [ani[0], "Annie", *ani[2:]], [bo[0], "Xiaoming", *wang[2:]]]))
    assert [x["Total"] for x in found] == ["8", "", ""]
    assert re.search("(?s)“Annie”. The answers fit.*“Xiaoming”, and they do not fit", capsys.readouterr().out)


def test_one_number_in_round_brackets_is_listed_since_it_may_be_negative(week, capsys):
    folder = week(1)
    header, ani, bo, _ = key_of(folder)
    assert ani[7] == "-11"
    ani[7], bo[2] = "(11)", f"({bo[2].strip('[]')})"
    assert [x["Total"] for x in marks(folder, written([header, ani, bo]))] == ["7", "8", ""]
    assert re.search("Ani Putri.* “.11.” could not be read.*negative", capsys.readouterr().out)


@pytest.mark.parametrize("command", ["homework", "mark"])
def test_a_file_of_2_gb_is_refused_unread(homework, tmp_path, capsys, command):
    huge = tmp_path / "huge.csv"
    paths = [huge, tmp_path / "new"] if command == "homework" else [homework(), huge]
    with huge.open("wb") as file:
        file.truncate(2**31)
    tracemalloc.start()
    status = main([command, *map(str, paths)])
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    huge.unlink()
    assert status == 2 and peak < 2**27 and "limit of 10 MB" in capsys.readouterr().err


@pytest.mark.parametrize("written_files", range(5))
def test_a_full_disk_leaves_nothing_that_stops_the_next_try(homework, tmp_path, monkeypatch, written_files):
    room = [None] * written_files

    def fsync(descriptor):
        if not room:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        room.pop()

    (tmp_path / "roster.csv").write_text(ROSTER, "utf-8")
    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", fsync)
        assert main(["homework", str(tmp_path / "roster.csv"), str(tmp_path / "week")]) == 2
    assert not list(tmp_path.glob("week/*"))
    assert read_assignment(homework()).students == CLASS


def test_a_killed_homework_can_be_run_again_but_not_over_another_file(homework, tmp_path):
    (tmp_path / "roster.csv").write_text(ROSTER, "utf-8")
    arguments = ["homework", str(tmp_path / "roster.csv"), str(tmp_path / "week")]
    dies = "os.fsync = lambda _: os.path.exists(sys.argv[3] + '/answers.csv') and os._exit(9)"
    code = f"import os, sys; from attention.cli import main; {dies}; main()"
    assert subprocess.run([sys.executable, "-c", code, *arguments], cwd=ROOT).returncode == 9
    (tmp_path / "week" / "notes.txt").write_text("mine")
    assert main(arguments) == 2
    (tmp_path / "week" / "notes.txt").unlink()
    assert {*contents(homework())} == {".gitignore", "answers.csv", "homework.json", "key.csv", "sheets.html"}


@pytest.mark.slow
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGKILL"])
def test_a_stopped_mark_leaves_no_workers_and_they_say_nothing(tmp_path, name):
    need(os.name == "posix", "signals")
    folder = copy_of("homework-1", tmp_path)
    code = (
        "import multiprocessing, os, signal, time\n"
        "from attention.cli import main; from attention.homework import marking\n"
        "multiprocessing.set_start_method('fork'); os.cpu_count = lambda: 6\n"
        "signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        "marking.marked_sheet = lambda *_: (print('at work', flush=True), time.sleep(0.04))\n"
        "try: main()\n"
        "except KeyboardInterrupt: pass"
    )
    command = [sys.executable, "-c", code, "mark", folder, folder / "key.csv"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, cwd=ROOT, text=True, start_new_session=True, **pipes) as process:
        assert process.stdout.readline().startswith("at work")
        workers = psutil.Process(process.pid).children()
        send = os.killpg if name == "SIGINT" else os.kill  # a terminal sends Ctrl-C to the whole group
        send(process.pid, getattr(signal, name))
        try:
            _, said = process.communicate(timeout=30)  # the pipes stay open while any worker lives
        except subprocess.TimeoutExpired:
            for worker in workers:
                worker.kill()
            raise
    assert workers and "Traceback" not in said and not (folder / "marks.csv").exists()
