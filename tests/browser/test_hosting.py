"""The ways to install and serve the app."""

import re
import shutil
import subprocess
import sys

import psutil
import pytest
from playwright.sync_api import expect

from benchmarks.harness import STREAMLIT_RUN, serve, serve_behind_nginx
from tests.browser.screen import (
    cells,
    choose,
    expect_cells,
    expect_link,
    flip,
    headline,
    press,
    segment,
    upload,
    widget,
)
from tests.support import ROOT, need, need_network


def connections(server):
    return sum(x.status == "ESTABLISHED" for x in psutil.Process(server.process.pid).net_connections())


def test_behind_nginx_the_view_outlives_its_replica(visit):
    need(shutil.which("nginx"), "nginx on the PATH")
    with (
        serve(base="/attention") as a,
        serve(base="/attention") as b,
        serve_behind_nginx([a, b]) as nginx,
    ):
        script = visit(nginx.url).locator("script[src*='static/js/']").first.evaluate("x => x.src")
        page = visit(f"{nginx.url}/attention/?example=equal-scores&stage=output&mask=none")
        assert page.request.get(script).headers["content-encoding"] == "gzip"
        choose(page, "example", "Your own")
        segment(page, "mode", "Paste")
        upload(page, "paste_v_file", "v.csv", b"2\n4\n9")  # this reaches only the visitor's own replica
        expect_cells(page, [5, 5, 5])
        flip(page, "mask")
        expect_link(page, mask="causal")
        page.locator(".ae-picker select").select_option(index=2)
        expect_link(page, row=2)

        for other in page.context.browser.contexts:
            for tab in other.pages:
                if tab is not page:
                    tab.goto("about:blank")
        page.wait_for_timeout(1000)
        [in_use] = [replica for replica in (a, b) if connections(replica)]
        with page.expect_websocket():
            in_use.process.kill()
        expect(widget(page, "paste_v_file")).to_have_count(0)  # a new session, rebuilt from the link
        expect_cells(page, [2, 3, 5])
        expect(page.locator(".ae-selected")).to_have_attribute("data-row", "2")
        segment(page, "stage", "Weights")
        expect(cells(page)).to_have_count(6)
        press(page, "Share")
        expect(cells(visit(page.get_by_test_id("stCode").inner_text().strip()))).to_have_count(6)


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
        for path in ("learn", "models"):
            expect(cells(visit(f"{server.url}/{path}")).first).to_be_attached()
