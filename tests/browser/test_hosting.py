"""The ways to install and serve the app."""

import re
import shutil
import subprocess
import sys
from contextlib import contextmanager

import psutil
import pytest
from playwright.sync_api import expect

from attention.base.i18n import Translator
from benchmarks.first_visit import visit_twice
from benchmarks.harness import CONSOLE, STREAMLIT_RUN, serve, serve_behind_nginx
from tests.browser.screen import (
    cells,
    download,
    enter,
    error,
    expect_cells,
    expect_link,
    field,
    flip,
    headline,
    labels,
    open_page,
    open_tab,
    share,
    upload,
)
from tests.support import ROOT, need, need_network

A_YEAR = "public, max-age=31536000, immutable"


@contextmanager
def behind_nginx(commands=(CONSOLE, CONSOLE)):
    """The app's address, and the replicas."""
    need(shutil.which("nginx"), "nginx on the PATH")
    with (
        serve(commands[0], "/attention") as a,
        serve(commands[1], "/attention") as b,
        serve_behind_nginx([a, b]) as nginx,
    ):
        yield f"{nginx.url}/attention/", [a, b]


def connections(replica):
    return sum(
        x.status == psutil.CONN_ESTABLISHED for x in psutil.Process(replica.process.pid).net_connections()
    )


def upload_values(page, values):
    open_tab(page, "paste")
    upload(page, "paste.v.upload", "v.csv", values)


@pytest.mark.slow
def test_all_input_outlives_each_replica(visit):
    with behind_nginx() as (url, (a, b)):
        page = visit(f"{url}?example=equal-scores&stage=output&mask=none")
        enter(page, "text", "a" * 10_001)
        upload_values(page, b"2\n4\n9")
        expect_cells(page, [5, 5, 5])
        a.process.kill()
        upload_values(page, b"3\n6\n9")
        expect_cells(page, [6, 6, 6])
        with serve(base="/attention", port=a.port):
            b.process.kill()
            upload_values(page, b"1\n2\n3")
            expect_cells(page, [2, 2, 2])
            expect(field(page, "text")).to_have_value("a" * 10_001)
            share(page, "Files")
            assert download(page, "Save as a web page").lower().startswith(b"<!doctype html>")


@pytest.fixture(scope="module", params=["command", "nginx"])
def host(request):
    """Behind nginx, one replica sets the cache's header itself and the other does not."""
    if request.param == "command":
        with serve(base="/course/attention") as server:
            yield f"{server.url}/course/attention/"
    else:
        with behind_nginx((CONSOLE, STREAMLIT_RUN)) as (url, _):
            yield url


def loaded(page, part):
    files = page.evaluate("performance.getEntriesByType('resource').map(file => file.name)")
    return next(file for file in files if part in file)


def cache_control(page, url):
    return [x["value"] for x in page.request.get(url).headers_array if x["name"].lower() == "cache-control"]


@pytest.mark.slow
def test_only_a_file_that_carries_its_hash_is_kept(visit, host):
    for page in (visit(host), visit(host)):
        expect(cells(page).first).to_be_attached()
        plotly = loaded(page, "plotly.min.js?v=")
        assert cache_control(page, plotly) == [A_YEAR]
        assert cache_control(page, plotly.split("?")[0]) == ["public"]
        assert cache_control(page, plotly.replace("plotly.min.js", "missing.js")) == []
        assert cache_control(page, f"{host}?v=1") == ["no-cache"]


@pytest.mark.slow
def test_scripts_are_compressed(visit, host):
    for page in (visit(host), visit(host)):
        assert page.request.get(loaded(page, "static/js/index")).headers["content-encoding"] == "gzip"


@pytest.mark.slow
def test_a_second_visit_takes_plotly_from_the_cache(browser, host):
    assert [x.plotly_cached for x in visit_twice(browser, host)] == [False, True]


@pytest.mark.slow
def test_nginx_shares_newcomers_between_the_replicas(visit):
    with behind_nginx() as (url, replicas):
        for _ in range(4):
            visit(url)
        assert all(map(connections, replicas))


@pytest.mark.slow
def test_links_reloads_and_back_stay_under_a_sub_path(visit, host):
    page = visit(f"{host}models?example=real-en")
    open_page(page, "explore")
    expect(page).to_have_url(re.compile(re.escape(host) + r"\?example=the-cat"))
    share(page, "Link")
    assert page.locator(".ae-link").inner_text().startswith(f"{host}?example=the-cat")
    page.reload()
    expect(labels(page).first).to_have_text("the")
    page.go_back()
    expect(headline(page)).to_contain_text("animal")
    expect(page).to_have_url(re.compile(re.escape(host) + r"models\?example=real-en"))


# As Community Cloud shows an app: in a frame, whose messages give the outer page its address.
FRAMING = """<iframe src="/?example=kucing" style="width: 100%; height: 95vh"></iframe>
<script>window.told = {}; onmessage = ({ data }) => Object.assign(told, data);</script>"""


@pytest.mark.slow
def test_a_frame_is_told_the_page_and_the_address(visit, app):
    page = visit("/")
    page.route("**/outer", lambda route: route.fulfill(body=FRAMING, content_type="text/html"))
    page.goto(f"{app.url}/outer")
    [_, frame] = page.frames
    flip(frame, "mask")
    page.wait_for_function("/^.example=kucing&mask=causal/.test(told.queryParams)")
    open_page(frame, "models")
    page.wait_for_function("told.currentPageName === 'models' && told.queryParams.includes('model=tiny')")


@pytest.mark.slow
def test_streamlits_menu_changes_the_theme_and_loses_nothing(visit):
    page = visit("/?example=kucing")
    field(page, "text").fill("light and dark")
    page.get_by_role("button", name="Main menu").click()
    page.get_by_role("menuitemradio", name="Dark").click()
    expect(page.locator(".ae-bar i").first).to_have_css("background-color", "rgb(90, 169, 230)")
    expect(labels(page)).to_have_text(["light", "and", "dark"])
    expect_link(page, text=r"light\+and\+dark")


WITH_A_BUG = """
import runpy, sys
from attention.course import explore

def step(visit, name, value, usual=explore.step):
    if value == "bug":
        raise ValueError("a private detail")
    return usual(visit, name, value)

explore.step, sys.argv = step, sys.argv[1:]
runpy.run_module(sys.argv[0], run_name="__main__")
"""


@pytest.mark.slow
@pytest.mark.parametrize("command", [CONSOLE, STREAMLIT_RUN], ids=["command", "streamlit-run"])
def test_a_traceback_goes_only_to_the_log_and_the_page_works_on(visit, command):
    """On a host that asks for stack traces, as Community Cloud does."""
    with serve([sys.executable, "-c", WITH_A_BUG, *command[2:], "--client.showErrorDetails=false"]) as server:
        page = visit(f"{server.url}/?lang=zh")
        enter(page, "text", "bug")
        expect(error(page)).to_contain_text(Translator("zh")("hosting.failure"))
        expect(field(page, "text")).to_have_value("bug")
        assert not re.search("private|ValueError|Traceback", page.locator("body").inner_text())
        assert re.search("Traceback.*a private detail", server.log.read_text(), re.DOTALL)
        enter(page, "text", "no more")
        expect(labels(page)).to_have_text(["no", "more"])
        expect(error(page)).to_have_count(0)


# Streamlit's runs of one session share its state, and no lock. Here any two that meet in it fail.
WITH_A_WIDE_RACE = """
import runpy, sys, threading, time
from streamlit.runtime.state import SessionState

lock, usual = threading.Lock(), SessionState.on_script_will_rerun

def begin(*args, **options):
    assert lock.acquire(blocking=False), "two runs at once"
    time.sleep(0.5)
    usual(*args, **options)
    lock.release()

SessionState.on_script_will_rerun, sys.argv = begin, sys.argv[1:]
runpy.run_module(sys.argv[0], run_name="__main__")
"""


@pytest.mark.slow
def test_a_message_on_the_heels_of_another_is_answered(visit):
    """Back sends two, Streamlit's and ours, and so does a quick walk through the pages."""
    with serve([sys.executable, "-c", WITH_A_WIDE_RACE, *CONSOLE[2:], "--runner.fastReruns=true"]) as server:
        page = visit(f"{server.url}/?example=kucing")
        open_page(page, "practice")
        open_page(page, "learn")
        expect(page.locator(".ae-screen[data-page=learn][aria-busy=false]")).to_be_visible()
        page.go_back()
        page.go_back()
        expect(labels(page).first).to_have_text("kucing")
        assert "two runs at once" not in server.log.read_text()


@pytest.mark.slow
@pytest.mark.parametrize("way", ["requirements", "git"])
def test_a_fresh_install_runs(visit, tmp_path, way):
    """From git, pip builds and installs a wheel."""
    need_network()
    subprocess.run([sys.executable, "-m", "venv", tmp_path / "venv"], check=True)
    programs = tmp_path / "venv" / "bin"
    source = ["-r", ROOT / "requirements.txt"] if way == "requirements" else [f"git+{ROOT.as_uri()}"]
    subprocess.run([programs / "pip", "install", "--quiet", "--no-compile", *source], check=True)
    command, folder = [programs / "attention-explorer"], tmp_path
    if way == "requirements":
        command, folder = [programs / "python", *STREAMLIT_RUN[1:]], ROOT
    with serve(command, cwd=folder, env={"PYTHONPATH": ""}) as server:
        page = visit(f"{server.url}/?lang=id")
        expect(headline(page)).to_contain_text(re.compile("tidur.*kucing.*35%"))
        expect(page.locator(".ae-bar i").first).to_have_css("background-color", "rgb(29, 95, 168)")
        for path in ("learn?lesson=padding&predict=skip", "models"):
            expect(cells(visit(f"{server.url}/{path}")).first).to_be_attached()
