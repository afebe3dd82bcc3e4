"""The coding tasks in a browser: on the static site, and in an app whose host fetches the runtime."""

import pytest
from playwright.sync_api import expect

from attention.checking.slips import SLIPS as STAGE_OF
from attention.course.lab.tasks import TASKS, source
from benchmarks.harness import serve
from tests import students
from tests.browser.screen import NO_STORAGE, overflow, press, widget
from tests.course.test_lab import SLIPS, slipped
from tests.support import EN, need_network

pytestmark = pytest.mark.slow
LINK = "practice/?exercise=code&task="
LOOP = "print('before')\nwhile True: pass  # mine"


def editor(page):
    return page.get_by_role("textbox", name="Your code")


def verdict(page):
    return page.locator(".ae-lab-result:not(.ae-old)")


def run(page, code):
    editor(page).fill(code)
    widget(page, "lab.run").click()


def test_each_task_is_solved_first_wrongly_and_then_rightly(bare, site):
    page = bare(site + LINK + "softmax")
    for task in TASKS:
        page.goto(site + LINK + task)
        expect(editor(page)).to_have_value(source(task, EN))
        *change, stage = next(slip for slip in SLIPS if slip[0] == task)
        run(page, slipped(*change))
        expect(verdict(page)).to_contain_text(EN("lab.wrong_at", stage=EN(f"check.stage.{stage}")))
        expect(verdict(page).locator(".ae-frame")).to_have_count(2)
        run(page, source(task, EN, solved=True))
        expect(verdict(page).get_by_role("heading")).to_have_text("Correct")


def test_pyodide_gives_each_slip_the_stage_that_check_gives(bare, site):
    page = bare(site + LINK + "causal")
    for function in students.WRONG + students.RIGHT:
        stage = STAGE_OF.get(students.slip_id(function))
        run(page, students.as_file(function))
        headline = EN("lab.wrong_at", stage=EN(f"check.stage.{stage}")) if stage else "Correct"
        expect(verdict(page).get_by_role("heading")).to_have_text(headline)
        if function is students.mask_times_infinity:  # NumPy gives no warning of it there
            expect(verdict(page)).to_contain_text("future(Q) * -np.inf")


def test_stop_the_time_limit_and_a_reload_keep_the_code_which_never_leaves(bare, host):
    page = bare(host.url + LINK + "causal", 390, 760)
    run(page, LOOP)
    expect(page.get_by_text("Running…")).to_be_visible()
    widget(page, "lab.stop").click()
    expect(verdict(page)).to_contain_text(EN("lab.editor.stopped"))
    widget(page, "lab.run").click()
    expect(verdict(page)).to_contain_text("Stopped after 10 seconds", timeout=60_000)
    expect(verdict(page)).to_contain_text("before")
    page.reload()
    expect(editor(page)).to_have_value(LOOP)
    expect(page.get_by_text(EN("lab.editor.waiting"))).to_be_visible()  # it does not run unasked

    run(page, "x = 1\nimport torch")
    expect(page.locator(".ae-raised")).to_have_text("import torch")
    expect(page.get_by_role("button", name="PyTorch notebook").first).to_be_visible()
    assert overflow(page)[0] == 0
    assert not any("mine" in x for x in (page.url, *(path for path, _ in host.sent)))


def test_with_storage_blocked_the_code_runs_and_the_page_says_to_save_it(bare, site):
    page = bare(site + LINK + "softmax", first_script=NO_STORAGE)
    run(page, source("softmax", EN, solved=True))
    expect(verdict(page)).to_contain_text("Correct")
    expect(page.get_by_text(EN("lab.editor.unkept"))).to_be_visible()


def test_an_app_offers_the_starter_until_one_click_has_fetched_the_runtime(bare, tmp_path):
    need_network()
    with serve(env={"XDG_CACHE_HOME": str(tmp_path)}) as app:
        page, sent = bare(f"{app.url}/practice?exercise=code&task=softmax"), []
        page.on("websocket", lambda socket: socket.on("framesent", sent.append))
        page.reload()
        expect(page.get_by_text("attention-explorer lab softmax softmax.py")).to_be_visible()
        press(page, "Set up the lab")
        expect(editor(page)).to_be_visible(timeout=300_000)
        run(page, source("softmax", EN, solved=True) + "# mine")
        expect(verdict(page)).to_contain_text("Correct", timeout=60_000)
    assert sent and not any(b"# mine" in frame for frame in sent)
