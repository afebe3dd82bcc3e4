"""A homework from its link to its feedback, on the static site and in the app."""

import csv
import re

import pytest
from playwright.sync_api import expect

from tests import by_hand
from tests.browser.screen import download, enter, field, flip, overflow, press, settle, widget
from tests.homework.classroom import matrices_in, workbook
from tests.support import DATA, EN

pytestmark = pytest.mark.slow
PHONE = 390, 760
ROSTER = b"NIM,Nama\n2301001,Ani Putri\n2301002,Bo Chen\n2301003,Cici Lim\n2301004,Dewi Sari\n"
CLASS = [("2301001", "Ani Putri", ""), ("2301002", "Bo Chen", "no-mask"), ("2301003", "Cici Lim", "")]


def text_of(page, name):
    return widget(page, name).locator("pre").inner_text()


def inputs(page):
    return page.locator(".ae-cells input")


def sign(page, id, name):
    enter(page, "student.id", id)
    field(page, "student.name").fill(name)
    expect(page.get_by_text(f"for the ID {id}")).to_be_visible()


def work(page, slip):
    """Cell after cell with decimal commas, and with no wait for a reply."""
    [answer] = by_hand.answers("homework", matrices_in(page.content()), {}, slip)
    typed = [f"{x:.2f}".replace(".", ",") for x in answer.flat]
    for cell, text in zip(inputs(page).all(), typed, strict=True):
        cell.fill(text)
    return typed


def another_tab(page, link):
    tab = page.context.new_page()
    page.close()
    tab.set_default_timeout(60_000)
    tab.goto(link)
    return tab


def test_a_homework_is_set_handed_in_marked_and_given_back(bare, host):
    teacher = bare(f"{host.url}practice/")
    widget(teacher, "teachers").click()
    for name in ("one-row", "projection", "two-heads"):
        flip(teacher, f"form.set.{name}")
    field(teacher, "form.title").fill("Week 3")
    field(teacher, "form.where").fill("the class chat")
    press(teacher, "Make the link")
    link, kept = text_of(teacher, "class_link"), download(teacher, "Save homework.json")

    phone, codes = bare(link, *PHONE, has_touch=True), []
    for id, name, slip in CLASS:
        sign(phone, id, name)
        assert {cell.input_value() for cell in inputs(phone).all()} == {""}
        typed = work(phone, slip)
        if slip:  # the tab is closed with the last cell still being typed in
            phone = another_tab(phone, link)
            enter(phone, "student.id", id)
            expect(inputs(phone).last).to_have_value(typed[-1])
            assert [cell.input_value() for cell in inputs(phone).all()] == typed
            expect(field(phone, "student.name")).to_have_value(name)
        phone.get_by_role("button", name="Hand in").tap()
        codes.append(text_of(phone, "code"))
        expect(widget(phone, "code").get_by_role("button", name="Copy")).to_be_in_viewport()
        expect(phone.get_by_text("paste it here: the class chat")).to_be_visible()
        assert re.fullmatch(r"AE1-[\w-]+", codes[-1]) and overflow(phone)[0] == 0

    teacher = another_tab(teacher, f"{host.url}practice/?exercise=teachers")
    files = {
        "chat.txt": f"[2/1/27, 09:12] Ani: pak, {codes[0]}\n[2/1/27, 09:15] Bo: {codes[1]} thx\n".encode(),
        "form.xlsx": workbook([["Timestamp", "Paste it"], ["2027-01-02", codes[2]]]),
        "roster.xlsx": workbook(csv.reader(ROSTER.decode().splitlines())),
        "homework.json": kept,
    }
    sent = []
    teacher.on("request", lambda request: request.method == "GET" or sent.append(request.url))
    dropped = [{"name": name, "mimeType": "text/plain", "buffer": data} for name, data in files.items()]
    widget(teacher, "files").locator("input").set_input_files(dropped)
    gradebook = download(teacher, "Save gradebook.csv").decode("utf-8-sig")
    assert [line.rpartition(",")[2] for line in gradebook.splitlines()] == ["Week 3", "1", "0", "1", ""]
    assert b"The mask was never applied" in download(teacher, "Save report.html") and not sent
    widget(teacher, "homework.feedback").locator("summary").click()

    phone = another_tab(phone, text_of(teacher, "feedback_link"))
    for id, name, slip in CLASS:
        enter(phone, "student.id", id)
        expect(phone.locator("[data-group=total]")).to_contain_text(
            re.compile(f"{0 if slip else 1} of 1.*{name}", re.DOTALL)
        )
        expect(phone.get_by_text("The mask was never applied")).to_have_count(1 if slip else 0)
        expect(phone.get_by_text(EN("practice.worked"), exact=True)).to_have_count(1 if slip else 0)
        assert overflow(phone)[0] == 0
    enter(phone, "student.code", codes[1])
    widget(phone, "review").click()
    expect(phone).to_have_url(re.compile("lesson=why-mask"))


def test_in_the_app_work_survives_a_reload_and_two_tabs_keep_each_others(visit, app):
    saved = (DATA / "saved" / "homework-2" / "link.txt").read_text("utf-8").strip()
    link = saved.replace("https://example.org/course", app.url)
    first = visit(link, *PHONE)
    sign(first, "7", "Ani")
    inputs(first).first.fill("-1,5")
    first.reload()
    expect(inputs(first).first).to_have_value("-1,5")
    settle(first)

    second = first.context.new_page()
    second.goto(link)
    enter(second, "student.id", "007")
    expect(inputs(second).first).to_have_value("-1,5")
    inputs(second).nth(1).fill("2")
    inputs(first).nth(2).press_sequentially("0,25")
    press(first, "Hand in")
    expect(widget(first, "code")).to_be_visible()
    assert [cell.input_value() for cell in inputs(first).all()[:3]] == ["-1,5", "2", "0,25"]
