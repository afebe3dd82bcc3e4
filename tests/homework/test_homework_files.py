"""Rosters and answers as course systems, forms and spreadsheets lay them out, and whose each row is."""

import csv
import datetime
import io
import zipfile

import openpyxl
import pytest

from attention.cli import main
from attention.homework.answers import read_answers
from attention.homework.assignment import Student
from attention.homework.roster import read_roster
from tests.support import DATA, EN, refusal

ANA, BUDI, WEI = (
    Student("2301001", "Ana Putri"),
    Student("2301002", "Budi Santoso"),
    Student("2301003", "Wei Chen"),
)
CLASS = [ANA, BUDI, WEI]
COUNTED = [Student(str(number), x.name) for number, x in enumerate(CLASS, 1)]  # as a form counts responses
FORMS = "ID,Start time,Completion time,Email,Name"


def saved(book):
    file = io.BytesIO()
    book.save(file)
    return file.getvalue()


def book_of(rows):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    return book


@pytest.fixture(params=["csv", "xlsx"])
def export(request):
    def content(name):
        data = (DATA / "exports" / f"{name}.csv").read_bytes()
        if request.param == "csv":
            return data
        rows = csv.reader(io.StringIO(data.decode("utf-8-sig")), delimiter=";" if b";" in data else ",")
        return saved(book_of([int(x) if x.isdigit() else x or None for x in row] for row in rows))

    return content


def read(text, students=CLASS):
    found = read_answers(text.encode(), students, 1)
    return found.answers, " ".join(problem.message(EN) for problem in found.problems)


@pytest.mark.parametrize(
    ("name", "students"),
    [
        ("canvas_gradebook", [("2301001", "Putri, Ana"), ("2301002", "Santoso, Budi")]),
        ("attendance_with_footer", [("2301001", "Ana Putri"), ("2301002", "Budi Santoso")]),
        ("roster_zh", [("2301001", "陈伟"), ("2301002", "王芳")]),
        ("moodle_participants_zh", [("wei@example.edu", "陈伟"), ("fang@example.edu", "王芳")]),
    ],
)
def test_an_exported_roster(export, name, students):
    assert read_roster(export(name)) == [Student(*x) for x in students]


def test_rounded_ids_are_refused(export):
    assert "a spreadsheet has rounded it" in refusal(read_roster, export("ids_spoiled_by_excel"))
    assert "rounded it" in refusal(read_roster, saved(book_of([["ID"], [320102200401011000]])))
    assert "rounded it" in refusal(read, "ID,Answer 1\n2.301E+06,1")


@pytest.mark.parametrize(
    ("name", "students", "first", "last"),
    [
        ("canvas_quiz", CLASS, "[[-3, 2], [0, 0], [-1, 1]]", ["-3", "-2"]),
        ("wenjuanxing", CLASS, "[[-1, 3], [0, 1], [-2, 3]]", ["3", "2", "26"]),
        ("google_forms_quiz", CLASS, "[[-1, 3], [0, 1], [-2, 3]]", ["3", "2", "26"]),
        ("microsoft_forms_anonymous", COUNTED, "[[4, 1], [6, 3], [0, -1]]", ["-6", "15", "-6"]),
    ],
)
def test_exported_answers(export, name, students, first, last):
    found = read_answers(export(name), students, 4)
    assert found.answers[students[0]][0] == first and not found.problems and not found.strange_names
    assert [found.answers[x][3] for x in students if x in found.answers] == last


def test_a_footer_is_named_and_a_student_after_a_gap_is_kept(tmp_path, capsys):
    assert main(["homework", str(DATA / "exports" / "attendance_with_footer.csv"), str(tmp_path / "a")]) == 0
    assert "“Dosen Pengampu Dr. Tan”, was taken for a footer" in capsys.readouterr().out
    for text in ("ID,Name\n1001,Ana\n\nX-7,Budi", "Login,Name\naputri2,Ana\n\nbudi,Budi"):
        assert [x.name for x in read_roster(text.encode())] == ["Ana", "Budi"]


@pytest.mark.parametrize(
    "text",
    [
        f"{FORMS},Student ID,Answer 1\n1,t,t,anonymous,,3,x",
        f"{FORMS},ID2,Answer 1\n1,t,t,anonymous,,3,x",
        f"{FORMS},Answer 1\n1,t,t,w@example.edu,Chen Wei,x",
        f"{FORMS},What is your name?,Answer 1\n1,t,t,anonymous,,wei chen,x",
        "ID,Waktu mulai,Waktu selesai,NIM,Jawaban 1\n1,t,t,3,x",
        "ID,开始时间,完成时间,学号,答案1\n1,t,t,3,x",
        "name,section_id,Group ID,Partner's name,Answer 1\nWei Chen,1,2,Ana Putri,x",
    ],
    ids=range(7),
)
def test_a_number_that_is_not_the_students_names_nobody(text):
    assert read(text, COUNTED) == ({COUNTED[2]: ["x"]}, "")


def test_a_form_that_names_nobody_is_refused():
    assert "only counts the form's responses" in refusal(
        read, f"{FORMS},Answer 1\n1,t,t,anonymous,,x", COUNTED
    )


@pytest.mark.parametrize(
    "name", ["Putri, Ana", "ana", "Ana P.", "Anna Putri", "Ána  Putri S.Kom", "A. Putri"]
)
def test_a_name_in_another_spelling_confirms_its_own_id_and_no_other(name):
    own = read_answers(f'ID,Name,Answer 1\n{ANA.id},"{name}",x'.encode(), CLASS, 1)
    assert own.answers == {ANA: ["x"]} and not own.strange_names
    answers, listed = read(f'ID,Your full name,Answer 1\n{BUDI.id},"{name}",x')
    assert not answers and "belong to different students" in listed


def test_a_name_that_two_share_confirms_neither_id():
    students = [ANA, Student("9", "Ana Lee"), Student("10", "陈伟"), Student("11", "陈芳")]
    found = read_answers("ID,Name,Answer 1\n9,Ana,x\n10,芳 陈,y".encode(), students, 1)
    assert found.strange_names == {students[1]: "Ana"} and students[2] not in found.answers


@pytest.mark.parametrize(
    "text",
    [
        "ID,Answer 1\n2301001,1\n2301001,1,5\n2301002,2",
        "Name,ID,Answer 1\nAna,2301001,1\nPutri, Ana,2301001,3\nBudi,2301002,2",
        "Name,Answer 1\nAna Putri,1\nPutri, Ana,3\nBudi Santoso,2",
    ],
    ids=["in-an-answer", "before-the-id", "in-the-name"],
)
def test_a_second_row_with_too_many_cells_is_still_a_second_row(text):
    answers, listed = read(text)
    assert answers == {BUDI: ["2"]} and "rows 2, 3" in listed


def test_a_row_of_totals_is_no_student():
    assert read_roster(b"ID,Name\n1,Ana\nTotal,1") == [Student("1", "Ana")]
    assert read("Time,ID,Answer 1\nt,2301001,3\nTotal,,3") == ({ANA: ["3"]}, "")


def test_empty_rows_count_toward_no_limit():
    text = ",\n" * 50 + "ID,Name\n1,Ana\n" + ",\n" * 20_000 + "2,Budi" + "\n" * 20_000
    book = book_of([[]] * 50 + [["ID", "Name"], [1, "Ana"]])
    book.active["A900000"], book.active["B900000"] = 2, "Budi"
    book.active["XFD1048576"].number_format = "0.00"
    for data in (text.encode(), saved(book)):
        assert read_roster(data) == [Student("1", "Ana"), Student("2", "Budi")]


def test_a_workbooks_cells_are_read_as_they_show():
    values = [0.1 + 0.2, 64.0, "#NAME?", datetime.date(2027, 1, 2), None]
    rows = [["ID", *(f"Answer {i}" for i in range(1, 6))], [2301001.0, *values]]
    answers = read_answers(saved(book_of(rows)), CLASS, 5).answers
    assert answers == {ANA: ["0.3", "64", "#NAME?", "02 Jan 2027", ""]}


def test_the_one_visible_sheet_with_a_table_is_read():
    book = book_of([["Read me first"]])
    for title, id in (("A", 1), ("B", 2)):
        sheet = book.create_sheet(title)
        sheet["A1"], sheet["A2"] = "ID", id
    assert "“A” and “B” both hold" in refusal(read_roster, saved(book))
    book["A"].sheet_state = "hidden"
    assert read_roster(saved(book)) == [Student("2", "")]


def test_the_limits_hold_for_a_workbook():
    assert "more than 10000 rows" in refusal(read_roster, saved(book_of([["ID"], *[[1]] * 10_000])))
    assert "over the limit of 10 MB" in refusal(
        read_roster, saved(book_of([["ID"], *[["x" * 30_000]] * 400]))
    )
    book = book_of([["ID"], [1]])
    file = io.BytesIO(saved(book))
    book.active["XFD1048576"] = "stray"
    assert "Row 1048576 has more than 500 columns" in refusal(read_roster, saved(book))
    assert "not an .xlsx workbook that can be read" in refusal(read_roster, file.getvalue()[:-100])
    with zipfile.ZipFile(file, "a", zipfile.ZIP_DEFLATED, compresslevel=1) as packed:
        packed.writestr("xl/filler.xml", bytes(101 * 2**20))
    assert "100 MB once it is unpacked" in refusal(read_roster, file.getvalue())
