"""Homework from one link: the student's page, the codes, and what the teacher gets for them."""

import base64
import csv
import hashlib
import io
import json
import random
import shutil
import textwrap
import tracemalloc
import zipfile
import zlib
from dataclasses import replace
from urllib.parse import urlencode

import numpy as np
import pytest

from attention.base.i18n import LANGUAGES, Translator
from attention.cli import main
from attention.course.exercises.catalogue import EXERCISES, exercise
from attention.course.exercises.feedback import by_hand as words_for
from attention.homework.assignment import Student
from attention.homework.codes import Submission, codes_in, read_code, write_code
from attention.homework.gradebook import gradebook
from tests import by_hand
from tests.homework.classroom import arrived, code_of, given, matrices_in, workbook, worked
from tests.support import DATA, EN, HOSTILE
from tests.visitor import Visitor, upload

ROSTER = "ID,Name\n007,Ani Putri\n012,Bo Chen\n120,王小明\n"
SITE = "https://example.org/course"
SAVED = DATA / "saved" / "homework-2"
LINK = (SAVED / "link.txt").read_text("utf-8").strip()
ONE = Submission(b"abcd", "007", "Ani 王", 1_800_000_000_000, ["1\t2\n3\t-inf", ""])


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(SAVED, tmp_path / "week", ignore=shutil.ignore_patterns("marks.json"))


def marked(folder, **files):
    for name, content in files.items():
        (folder.parent / name).write_bytes(content.encode() if isinstance(content, str) else content)
    assert main(["mark", str(folder), *(str(folder.parent / name) for name in files)]) == 0
    return [row[:5] for row in csv.reader((folder / "marks.csv").read_text("utf-8-sig").splitlines())][1:]


def handed(id, name, slip=""):
    return code_of(worked(arrived(LINK, id, name), slip))


def forged(content, fingerprint=b"abcd"):
    """By the layout in docs/homework.md."""
    packed = zlib.compress(content, wbits=-15)
    body = len(packed).to_bytes(2) + fingerprint + packed
    return "AE1-" + base64.b32encode(body + hashlib.sha256(body).digest()[:4]).decode().rstrip("=")


@pytest.mark.parametrize(
    "site", [SITE, f"{SITE}/", f"{SITE}/practice/?exercise=teachers", f"{SITE}/index.html"]
)
def test_the_link_names_nobody_and_gives_each_student_the_numbers_of_their_sheet(tmp_path, site):
    (tmp_path / "roster.csv").write_text(ROSTER, "utf-8")
    options = ["--site", site, "--exercises", "homework"]
    assert main(["homework", str(tmp_path / "roster.csv"), str(tmp_path / "week"), *options]) == 0
    link, sheets, kept = (
        (tmp_path / "week" / name).read_text("utf-8") for name in ("link.txt", "sheets.html", "homework.json")
    )
    assert (
        link.startswith(f"{SITE}/practice/?") and "Ani" not in link and json.loads(kept)["secret"] not in link
    )
    for id, sheet in zip([" 7", "０１２", "120"], sheets.split("<article")[1:], strict=True):
        np.testing.assert_equal(given(arrived(link, id)), matrices_in(sheet))


@pytest.mark.parametrize("lang", LANGUAGES)
def test_every_exercise_can_be_set_and_none_shows_a_verdict_a_hint_or_a_solution(lang):
    link = {"exercise": "assigned", "set": ".".join(EXERCISES), "seed": "0123456789abcdef"}
    visitor = Visitor("practice", link, lang).send(["student.id", "7"], ["student.name", "Ani"])
    visitor.send(*([f"{cells['name']}.0.1", "1"] for cells in visitor.blocks("Cells")))
    visitor.send(["check", "1"], ["sheet.average.check", ""], ["solution", "1"], ["hand_in", "1"])
    assert [x["name"] for x in visitor.blocks("Button")] == ["hand_in"]
    assert {x["style"] for x in visitor.blocks("Cells")} == {"signed"}
    assert not (visitor.named("solution") or visitor.errors or visitor.words("ae-success"))
    assert len(read_code(visitor["code"]["text"]).answers) == 28


def test_a_blank_or_unreadable_cell_is_told_at_once_and_a_stale_code_is_withdrawn():
    visitor = arrived(LINK, "7")
    name, size = visitor.blocks("Cells")[0]["name"], given(visitor)["V"].size
    visitor.send([f"{name}.0.1", "−0,5"], [f"{name}.1.1", "half"])
    assert visitor[name]["marked"] == [[1, 1]] and "half" in visitor.words("ae-warning")
    assert f"Blank cells: {size - 2}." in visitor.words()
    assert EN("error.unsigned") == visitor.do("hand_in").errors
    code = code_of(visitor.do("student.name", "Ani"))
    assert "Nothing has been sent" in visitor.words() and "the class chat" in visitor.words()
    assert code_of(visitor) == code
    assert not visitor.do(f"{name}.1.1", "-inf").named("code") and "has changed" in visitor.words()
    assert visitor[name]["marked"] == [[2, 1]]  # the blank one alone
    assert read_code(code_of(visitor)).time > read_code(code).time


def test_another_id_sees_nothing_of_the_first_and_the_browsers_copy_brings_it_back():
    first = worked(arrived(LINK, "7", "Ani"))
    code, kept, rows = code_of(first), first["kept"], first.blocks("Cells")[0]["rows"]
    first.send(["student.id", "12"], ["kept", f"{kept['key']} {kept['text']}"])
    assert not first.named("code") and not first["student.name"]["value"]
    assert not any(cell for row in first.blocks("Cells")[0]["rows"] for cell in row[1:])
    again = arrived(LINK, "12", "Bo").do("student.id", "007").do("kept", f"{kept['key']} {kept['text']}")
    assert (again["code"]["text"], again.blocks("Cells")[0]["rows"]) == (code, rows)


@pytest.mark.parametrize(
    "change", [lambda x: x[:-12], lambda x: x.replace("set=", "set=x"), lambda x: x + "&key=0"]
)
def test_a_link_that_was_cut_or_changed_says_so(change):
    assert arrived(change(LINK), "7").errors == EN("error.bad_handout")


def test_a_code_follows_its_documented_layout_and_survives_what_messages_do_to_it():
    code = write_code(ONE)
    assert read_code(forged(json.dumps([ONE.id, ONE.name, ONE.time, ONE.answers]).encode())) == ONE
    for text in (
        code.lower(),
        f"see{code}THANKS",
        "\r\n".join(textwrap.wrap(code, 30)),
    ):
        assert [(x.code, x.submission) for x in codes_in(text)] == [(code, ONE)]
    assert [x.submission for x in codes_in(code + code)] == [ONE, ONE]


def test_no_cut_or_changed_code_gives_other_answers():
    code, rng = write_code(ONE), random.Random(0)
    for i in range(12, len(code) - 1):
        changed = code[:i] + rng.choice([x for x in "ABCDEF234567" if x != code[i]]) + code[i + 1 :]
        assert [x.submission for x in codes_in(f"{code[:i]}, {changed}")] == [None, None]


@pytest.mark.parametrize(
    "content",
    [
        b"[" * 4000,
        b'["1","a",1e999,[]]',
        b'["1","\\ud800",1,[]]',
        b'["1","a",1,[2]]',
        b'[" ","a",1,[]]',
        b"\xff",
    ],
    ids=range(6),
)
def test_a_forged_code_is_no_more_than_a_damaged_one(content):
    assert read_code(forged(content)) is None


def test_a_code_is_never_unpacked_past_its_limit():
    bomb = forged(b'["1","a",1,["' + b"0" * 4_000_000 + b'"]]')
    tracemalloc.start()
    found, (_, peak) = read_code(bomb), tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert found is None and peak < 400_000


def zipped(content):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as packed:
        packed.writestr("part", content)
    return file.getvalue()


@pytest.mark.parametrize(
    "saved",
    [
        lambda code: f"王小明：我的作业 {code}".encode("gb18030"),
        lambda code: f"x\t{code}\r\n".encode("utf-16"),
        lambda code: json.dumps({"messages": [{"text": f"hi\n{code}"}]}),
        lambda code: workbook([["When", "?"], [1, code]]),
        lambda code: zipped(f"<p>{code[:50]}<span>{code[50:]}</span></p>"),
        lambda code: zipped(f"Ani: thanks <3\n{code}\nBo: week 4 -> Friday"),
        lambda code: zipped(workbook([[code]])),
        lambda code: f"ID,Name,Response 1\n120,王小明,{code}\n",
    ],
)
def test_codes_are_found_in_any_file(folder, saved):
    rows = marked(
        folder, chat=f"[1/2, 10:00] Ani: {handed('7', 'Ani')} thanks", other=saved(handed("120", "王小明"))
    )
    assert rows == [
        ["007", "Ani Putri", "1", "1", "100"],
        ["012", "Bo Chen", "", "1", ""],
        ["120", "王小明", "1", "1", "100"],
    ]
    assert (folder / "gradebook.csv").read_text(
        "utf-8"
    ) == "ID,Name,Week 3\n007,Ani Putri,1\n012,Bo Chen,\n120,王小明,1\n"


def test_the_latest_code_counts_in_any_order_and_every_other_is_listed(folder, capsys):
    visitor = arrived(LINK, "7", "Ani")
    wrong, right = code_of(worked(visitor, "no-mask")), code_of(worked(visitor))
    others = [
        f"Bo: {handed('12', 'Bo')[:60]}",
        write_code(replace(read_code(right), homework=b"week")),
        handed("120", "Bo Chen"),
        handed("99", "Cici"),
    ]
    first = marked(folder, chat="\n".join([right, right, *others]))
    assert first == marked(folder, late=wrong)
    assert [(row[0], row[2]) for row in first] == [("007", "1"), ("012", ""), ("120", ""), ("99", "1")]
    told = capsys.readouterr().out
    assert (
        told.count("handed in more than once") == 1
        and told.count("cut short") == 2
        and "Cici" not in (folder / "gradebook.csv").read_text("utf-8")
    )
    for words in (
        "cut short or changed, and was not marked: “Bo: AE1-",
        "another homework",
        "a classmate's",
        "(99) is not",
    ):
        assert words in told


def test_an_unfinished_table_is_wrong_but_its_right_cells_count(folder):
    visitor = worked(arrived(LINK, "7", "Ani"))
    name, size = visitor.blocks("Cells")[0]["name"], given(visitor)["V"].size
    code = code_of(visitor.send([f"{name}.0.1", ""], [f"{name}.1.1", "999"]))
    assert marked(folder, chat=code)[0][2:] == ["0", "1", str(100 * (size - 2) // size)]


@pytest.mark.parametrize("lang", LANGUAGES)
def test_no_slip_of_an_exercise_is_told_in_code(lang):
    slips = {slip for name in EXERCISES for part in exercise(name).parts for slip in part.slips}
    slips |= {"no-keepdims", "softmax-whole-table", "mask-times-infinity", "reshape-for-transpose"}
    told = " ".join(Translator(lang)(words_for(slip), row=1, divisor=2) for slip in slips)
    assert [x for x in ("keepdim", "axis", "triu", "masked_fill", "PyTorch", "np.") if x in told] == []


def test_the_page_and_the_command_give_the_same_files(folder):
    chat = "\n".join([handed("7", "Ani"), handed("12", "Bo", "no-mask"), handed("120", "王")[:40]])
    marked(folder, chat=chat)
    files = [
        upload("chat", chat.encode()),
        upload("homework (1).json", (folder / "homework.json").read_bytes()),
    ]
    teacher = Visitor("practice", "exercise=teachers")
    assert "No homework is open" in teacher.do("files", files[0]).errors
    teacher.do("files", "\n".join(files))
    for name in ("marks.csv", "report.html", "gradebook.csv"):
        assert teacher.saved(name) == (folder / name).read_bytes()
    assert urlencode(teacher["feedback_link"]["parameters"]) in (folder / "feedback-link.txt").read_text(
        "utf-8"
    )


def test_a_homework_set_in_the_page_needs_no_roster_takes_one_later_and_keeps_names_as_text(tmp_path):
    teacher = Visitor("practice", "exercise=teachers")
    teacher.send(*([f"form.set.{name}", "0"] for name in EXERCISES), ["make", "1"])
    assert teacher.errors == EN("error.none_ticked")
    teacher.send(["form.set.homework", "1"], ["form.title", "=1+1"], ["make", "1"])
    link = "?" + urlencode(teacher["class_link"]["parameters"])
    assert teacher.do("make")["class_link"]["parameters"]["seed"] in link
    assert teacher.do("another").do("reopen")["class_link"]["parameters"]["seed"] in link
    (tmp_path / "week").mkdir()
    (tmp_path / "week" / "homework.json").write_bytes(teacher.saved("homework.json"))
    codes = [code_of(worked(arrived(link, str(i), name))) for i, name in enumerate(HOSTILE)]
    rows = marked(tmp_path / "week", chat="\n".join(codes))
    assert [(row[1].removeprefix("'"), row[2]) for row in rows] == [(name, "1") for name in HOSTILE]
    assert not any(row[1].startswith(("=", "@")) for row in rows)
    assert "<s>" not in (tmp_path / "week" / "report.html").read_text("utf-8")
    marked(tmp_path / "week", roster="NIM;Nama\r\n00;Ani\r\n55;Bo")
    assert (tmp_path / "week" / "gradebook.csv").read_bytes() == b"NIM;Nama;'=1+1\r\n00;Ani;1\r\n55;Bo;"


def test_a_table_may_have_codes_from_some_and_typed_answers_from_others(folder):
    [answer] = by_hand.answers("homework", given(arrived(LINK, "12")), {})
    typed = by_hand.typed(answer).replace("\n", " ")
    table = f"ID,Answer 1\n007,{handed('7', 'Ani')}\n012,{typed}\n"
    assert [row[2] for row in marked(folder, table=table)] == ["1", "1", ""]


def test_a_roster_that_comes_later_settles_the_codes_and_a_form_does_not_replace_it(folder):
    kept = json.loads((folder / "homework.json").read_bytes()) | {"students": [], "roster": ""}
    (folder / "homework.json").write_text(json.dumps(kept))
    codes = [handed("1", "Ana Putri"), handed("1", "Budi", "no-mask"), handed("4", "Muhammad Rizky")]
    assert [row[1:3] for row in marked(folder, chat=" ".join(codes))] == [
        ["Budi", "0"],
        ["Muhammad Rizky", "1"],
    ]
    marked(folder, roster="ID,Name\n1,Ana Putri\n2,Budi Santoso\n3,Muhammad Ali\n4,Moh. Rizki\n")
    rows = marked(folder, late="Student ID,Name,Code\n3,Muhammad Ali,tomorrow\n")
    assert [row[2] for row in rows] == ["1", "", "", "1"]


CANVAS = """Student,ID,SIS User ID,SIS Login ID,Section,Quiz (12){}
    Points Possible,,,,,10.00{}
"Wati, Sri",81,2300017,swati,A,-{}
"Lim,
Jo",82,2300018,jlim,A,-1.5{}
"Student, Test",99,,a1b2,A,{}
"""


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_gradebook_is_the_roster_as_it_came_with_one_more_column(encoding):
    roster, totals = CANVAS.format(*[""] * 5).encode(encoding), {Student("2300018", "Lim, Jo"): 0}
    expected = CANVAS.format(',"Week 3, masks"', ",8", ",", ",0", ",")
    assert gradebook(roster, "Week 3, masks", totals, 8) == expected.encode(encoding)


def test_a_gradebook_from_a_workbook_keeps_its_numbers():
    roster = workbook([["ID", "Name", "Quiz"], ["007", "Ani", 7.5], [12, "Bo"]])
    written = gradebook(roster, "Week 3", {Student("12", "Bo"): 3}, 8).decode("utf-8-sig")
    assert written.splitlines() == ["ID,Name,Quiz,Week 3", "007,Ani,7.5,", "12,Bo,,3"]


def test_feedback_comes_from_the_code_or_the_kept_answers_and_needs_the_second_link(folder):
    visitor = worked(arrived(LINK, "7", "Ani"), "no-mask")
    marked(folder, chat=handed("12", "Bo"))
    query = (folder / "feedback-link.txt").read_text("utf-8").strip().partition("?")[2]
    assert "may not have been handed in" in visitor.do("link", query).words()
    code = code_of(visitor.do("link", LINK.partition("?")[2]))
    assert not visitor.named("solution")
    for student in (visitor.do("link", query), arrived(f"?{query}").do("student.code", f"mine: {code}")):
        assert "Right answers: 0 of 1" in student.words() and "The mask was never applied" in student.errors
        assert student.named("solution") and student["review"]["parameters"] == {"lesson": "why-mask"}
    assert arrived(f"?{query}").do("student.code", code[:-9]).errors == EN("assigned.code_cut")
    assert not student.do("student.id", "12").named("solution")


def test_what_format_2_saved_still_opens(folder):
    """The link gives the printed numbers, and the code, the browser's copy and the marks are read."""
    saved = json.loads((SAVED / "student.json").read_text("utf-8"))
    np.testing.assert_equal(given(arrived(LINK, "7")), saved["given"])
    assert arrived(LINK, "7").do("kept", saved["kept"])["code"]["text"] == saved["code"]
    assert marked(folder, chat=saved["code"])[0][2] == "1"
    shutil.copy(SAVED / "marks.json", folder)
    assert [row[2] for row in marked(folder, late=handed("12", "Bo"))] == ["1", "1", ""]
