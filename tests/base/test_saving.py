"""No command destroys a file that its user owns."""

import errno
import os

import pytest

from attention import InputError, show
from attention.base.saving import sealed, write_own, write_page, write_table, write_whole
from attention.cli import main
from attention.site import build as site
from tests.support import need, refusal


def contents(folder):
    return {x.relative_to(folder).as_posix(): x.read_bytes() for x in folder.rglob("*") if x.is_file()}


@pytest.mark.parametrize("name", ["hw.ipynb", "notes", "page.html.bak", "sheets.html"])
def test_export_replaces_no_file_of_the_users(tmp_path, capsys, name):
    (tmp_path / "lec.md").write_text("# One")
    (tmp_path / name).write_text("mine")
    assert main(["export", str(tmp_path / "lec.md"), str(tmp_path / name)]) == 2
    assert name in capsys.readouterr().err and contents(tmp_path) == {"lec.md": b"# One", name: b"mine"}


@pytest.mark.parametrize("name", ["week.pdf", "week", "week.html.txt"])
def test_a_new_page_needs_the_name_of_one(tmp_path, capsys, name):
    (tmp_path / "week.md").write_text("# One")
    assert main(["export", str(tmp_path / "week.md"), str(tmp_path / name)]) == 2
    assert "ends in .html" in capsys.readouterr().err
    assert "ends in .html" in refusal(show(weights=[[1]]).save, tmp_path / name)
    assert list(contents(tmp_path)) == ["week.md"]


@pytest.mark.parametrize("name", ["a.html", "A.HTM"])
def test_a_page_replaces_our_own_even_after_a_move_and_leaves_nothing_beside_it(tmp_path, name):
    (tmp_path / "first.html").touch()  # as tempfile makes them
    write_page(tmp_path / "first.html", "old\n")
    (tmp_path / "first.html").rename(tmp_path / name)
    write_page(str(tmp_path / name), "√d\n")
    assert list(contents(tmp_path)) == [name]
    assert (tmp_path / name).read_bytes().startswith(b"\xe2\x88\x9ad\n<!--")


@pytest.mark.parametrize(
    "edit",
    [
        lambda page: page.replace(b"<h1>", b"<h1>Week 2: "),
        lambda page: page + b"<p>A note</p>",
        lambda page: page + b"\xff",
        lambda page: page[: page.rindex(b"<!--")],  # as pages were before they had fingerprints
    ],
)
def test_an_edited_page_is_kept(tmp_path, edit):
    page, file = show(weights=[[1]]), tmp_path / "a.html"
    page.save(file)
    page.save(file)
    edited = edit(file.read_bytes())
    file.write_bytes(edited)
    assert "a.html is in the way" in refusal(page.save, file) and file.read_bytes() == edited


def test_a_table_replaces_only_our_own_unedited_one_and_leaves_nothing_beside_it(tmp_path):
    record = tmp_path / "cache" / "tables"
    table, copy = tmp_path / "class" / "marks.csv", tmp_path / "class" / "kept.csv"
    write_table(table, b"old", record)
    write_table(table, b"new", record)
    assert contents(table.parent) == {"marks.csv": b"new"}
    copy.write_bytes(b"new")
    table.write_bytes(b"new, with a remark")
    for file in (table, copy):
        assert file.name in refusal(write_table, file, b"newer", record)
    assert contents(table.parent) == {"marks.csv": b"new, with a remark", "kept.csv": b"new"}


def test_a_table_is_written_where_no_record_can_be_kept(tmp_path):
    (tmp_path / "home").write_text("not a folder")
    write_table(tmp_path / "marks.csv", b"marks", tmp_path / "home" / "tables")
    assert (tmp_path / "marks.csv").read_bytes() == b"marks"


def test_a_link_is_judged_by_its_target_which_keeps_its_permissions(tmp_path):
    need(os.name == "posix", "symbolic links and permissions")
    for target in (tmp_path / "hw.ipynb", tmp_path / "real.html"):
        target.write_text(sealed("old"))
        target.chmod(0o600)
        (tmp_path / f"to-{target.stem}.html").symlink_to(target)
    assert "to-hw.html" in refusal(write_page, tmp_path / "to-hw.html", "new")
    write_page(tmp_path / "to-real.html", "new")
    assert (target.read_text(), target.stat().st_mode & 0o777) == (sealed("new"), 0o600)
    assert (tmp_path / "hw.ipynb").read_text() == sealed("old")


def test_a_full_disk_leaves_the_old_file_and_names_it(tmp_path, monkeypatch):
    def full(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    (tmp_path / "a.html").write_text("old")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(OSError, match=r"No space.*a\.html"):
        write_whole(tmp_path / "a.html", "new")
    assert contents(tmp_path) == {"a.html": b"old"}


OLD = {"lectures/a.md": "old lecture", "index.html": "old page"}
NEW = {"more/b.js": "script", "lectures/a.md": "new lecture", "index.html": "new page"}


@pytest.fixture
def build(monkeypatch):
    """The `site` command, with given files in place of the course's."""

    def run(folder, files, *flags, python=lambda *_: None):
        monkeypatch.setattr(site, "runtime", python)
        monkeypatch.setattr(site, "site_files", lambda *_: files)
        return main(["site", str(folder), *map(str, flags)])

    return run


@pytest.mark.parametrize(
    ("built", "mine"), [({}, "index.html"), ({}, "lectures"), (OLD, "lectures/a.md"), (OLD, "index.html")]
)
def test_site_writes_nothing_if_a_users_file_is_in_the_way(tmp_path, build, capsys, built, mine):
    build(tmp_path, built)
    (tmp_path / mine).write_text("mine")
    before = contents(tmp_path)
    assert build(tmp_path, NEW) == 2
    assert str(tmp_path / mine) in capsys.readouterr().err and contents(tmp_path) == before


def test_an_unedited_site_is_rebuilt_even_after_a_build_that_was_cut_short(tmp_path):
    (tmp_path / "CNAME").write_text("mine")
    write_own(tmp_path, OLD)
    write_own(tmp_path, dict.fromkeys(OLD, "between"))
    (tmp_path / "index.html").write_text(OLD["index.html"])  # as if that build had not reached it
    write_own(tmp_path, NEW)
    assert {name: (tmp_path / name).read_text() for name in [*NEW, "CNAME"]} == NEW | {"CNAME": "mine"}


def test_a_rebuild_removes_a_withdrawn_lecture_unless_it_was_edited_and_then_names_it(
    tmp_path, build, capsys
):
    build(tmp_path, OLD | {"lectures/exam.html": "exam", "lectures/notes.html": "notes"})
    assert "no part of the site" not in capsys.readouterr().out
    (tmp_path / "lectures" / "notes.html").write_text("mine")
    build(tmp_path, NEW)
    assert sorted(x.name for x in (tmp_path / "lectures").iterdir()) == ["a.md", "notes.html"]
    assert f"(1 in all), such as {tmp_path / 'lectures' / 'notes.html'}" in capsys.readouterr().out


@pytest.mark.parametrize(
    "private", ["homework.json", "term/week-1/homework.json", ".old/key.csv", "class/Grades.XLSX"]
)
def test_no_site_is_built_around_something_private(tmp_path, build, capsys, private):
    write_whole(tmp_path / private, "secret")
    assert build(tmp_path, NEW) == 2
    assert str(tmp_path / private) in capsys.readouterr().err and list(contents(tmp_path)) == [private]


def test_no_site_is_built_around_the_markdown_of_its_lectures(tmp_path, build, capsys):
    write_whole(tmp_path / "course" / "week.md", "# Week <!-- the answer is 3 -->")
    assert build(tmp_path, NEW, "--from", tmp_path / "course") == 2
    assert "week.md" in capsys.readouterr().err
    assert build(tmp_path / "course" / "site", NEW, "--from", tmp_path / "course") == 0


def test_a_link_to_a_homework_counts_and_a_loop_of_links_does_no_harm(tmp_path, build):
    need(os.name == "posix", "symbolic links")
    write_whole(tmp_path / "week-1" / "homework.json", "secret")
    write_whole(tmp_path / "site" / ".git" / "never-served.csv", "")
    (tmp_path / "site" / "again").symlink_to(tmp_path / "site")
    assert build(tmp_path / "site", NEW) == 0
    (tmp_path / "site" / "sheets").symlink_to(tmp_path / "week-1")
    assert build(tmp_path / "site", NEW) == 2


def test_no_homework_is_set_inside_a_site(tmp_path, build, capsys):
    build(tmp_path / "site", NEW | {"plotly-0.js": ""})
    (tmp_path / "roster.csv").write_text("id,name\n1,Ani\n")
    assert main(["homework", str(tmp_path / "roster.csv"), str(tmp_path / "site" / "a" / "week-1")]) == 2
    assert "its key would be published" in capsys.readouterr().err and not (tmp_path / "site" / "a").exists()


def test_a_rebuild_without_node_leaves_a_site_that_has_python_as_it_is(tmp_path, build, capsys):
    def no_node(*_):
        raise InputError("runtime_no_node", program="node")

    assert build(tmp_path, OLD, python=no_node) == 0
    assert build(tmp_path, NEW, python=no_node) == 0
    build(tmp_path, OLD | {"python/worker-0.js": "worker"})
    before = contents(tmp_path)
    assert build(tmp_path, NEW, python=no_node) == 2 and contents(tmp_path) == before
    assert "would remove its Python. node was not found" in capsys.readouterr().err


@pytest.mark.parametrize("error", [OSError(errno.ENOSPC, "No space left"), OSError("No space left")])
def test_a_failure_that_names_no_file_gives_its_reason(tmp_path, build, capsys, error):
    def full(*_):
        raise error

    assert build(tmp_path, NEW, python=full) == 2
    assert capsys.readouterr().err.endswith("The command could not finish: No space left\n")
