"""`show` in a browser: saved, in nbconvert's HTML, and in real JupyterLab."""

import json
import sys
import urllib.request
from importlib.util import find_spec
from xml.etree import ElementTree

import numpy as np
import pytest
from playwright.sync_api import expect

from attention import show
from benchmarks.harness import free_port, running
from tests.browser.screen import (
    cells,
    download,
    expect_cells,
    headline,
    labels,
    segment,
    share,
    switch,
    widget,
)
from tests.plain import plain_softmax
from tests.support import ROOT, need, need_network

KERNEL_IS_READY = """() => {
    const notebook = window.jupyterapp?.shell.currentWidget;
    return notebook?.sessionContext?.session?.kernel?.status === "idle" && notebook.context.isReady;
}"""
Q, K, V = np.random.default_rng(0).normal(size=(3, 2, 2, 3, 5, 4))  # layers, batch, heads, tokens, d


@pytest.fixture
def shown(visit, tmp_path):
    def open_page(page):
        page.save(tmp_path / "shown.html")
        return visit((tmp_path / "shown.html").as_uri(), offline=True)

    return open_page


def weights_of(q, k, causal=False):
    allowed = np.tri(len(q), dtype=bool) | (not causal)
    return plain_softmax(np.where(allowed, q @ k.T / np.sqrt(q.shape[1]), -np.inf))[allowed]


def test_heads_are_picked_by_click_or_key_and_the_view_stays(shown):
    page = shown(show(list(Q), list(K), list(V)))
    expect_cells(page, weights_of(Q[0, 0, 0], K[0, 0, 0]))
    switch(page, "mask").click()
    page.get_by_role("button", name="Layer 1, head 0").click()
    page.keyboard.press("ArrowRight")
    widget(page, "item").locator("select").select_option("1")
    expect(page.locator("h2")).to_have_text("Layer 1, head 1")
    expect_cells(page, weights_of(Q[1, 1, 1], K[1, 1, 1], causal=True))


@pytest.mark.slow
def test_a_cached_query_sees_every_key_and_a_lone_axis_may_be_the_batch(shown):
    q, k, v = Q[0, :, 0, -1:], K[0, :, 0], V[0, :, 0]
    page = shown(show(q, k, v))
    page.get_by_role("button", name="Head or batch item 1").click()
    switch(page, "mask").click()
    expect(switch(page, "mask")).to_be_checked()
    expect(page.locator("h2")).to_have_text("Head or batch item 1")
    expect_cells(page, plain_softmax(q[1] @ k[1].T / 2).ravel())


def test_weights_alone_offer_no_switch_and_call_nothing_blocked(shown):
    page = shown(show(weights=[[1, 0, 0], [np.nan] * 3], tokens=["<b>", "<b>", "猫"]))
    expect(cells(page)).to_have_text(["1.00", "0.00", "0.00", "NaN", "NaN", "NaN"])
    expect(labels(page, "x")).to_have_text(["<b>", "<b>", "猫"])
    expect(page.locator(".ae-warning")).to_contain_text("0 by 0")
    assert page.get_by_role("switch").count() == page.get_by_role("radio").count() == 0
    assert "blocked" not in page.locator(".ae-board").text_content()
    page.locator(".ae-frame").press("ArrowDown")
    expect(headline(page)).to_contain_text("holds NaN")

    share(page, "Files")
    assert download(page, "Weights").decode("utf-8-sig").split()[1:] == ["'0,1.0,0.0,0.0", "'1,NaN,NaN,NaN"]
    segment(page, "share_tab", "Picture")
    assert download(page, "Save PNG").startswith(b"\x89PNG")
    assert {"<b>", "猫", "NaN"} <= set(ElementTree.fromstring(download(page, "Save SVG")).itertext())


@pytest.mark.slow
def test_nan_in_the_vectors_can_be_followed_through_every_stage(shown):
    k = K[0, 0, 0].copy()
    k[1, 0] = np.inf
    page = shown(show(Q[0, 0, 0] * [0, 1, 1, 1], k, V[0, 0, 0]))
    for stage, count in (("Scores", 5), ("Scale", 5), ("Mask", 5), ("Weights", 25), ("Output", 20)):
        segment(page, "stage", stage)
        assert cells(page).all_text_contents().count("NaN") == count


# What the notebook says of its tiny GPT: the weight four places back, from row 4 on.
LOOKS_BACK = """
early, late = (x.layers[0].weights[0].diagonal(-4, 1, 2) for x in (before, after))
assert early.max() < 0.3 and late.min() > 0.7, (early, late)
"""


@pytest.fixture(scope="module")
def example():
    """docs/example.ipynb, executed."""
    need_network()
    need(find_spec("jupyterlab"), "JupyterLab")
    import nbclient
    import nbformat

    notebook = nbformat.read(ROOT / "docs" / "example.ipynb", as_version=4)
    notebook.cells.append(nbformat.v4.new_code_cell(LOOKS_BACK))
    nbclient.NotebookClient(notebook, timeout=600, resources={"metadata": {"path": ROOT}}).execute()
    notebook.cells.pop()
    return notebook


def flip_the_first_board(page):
    """The notebook's own Q and K; its second board must not move."""
    q, k, _ = np.random.default_rng(0).normal(size=(3, 5, 4))
    frames = page.locator("iframe[title=Attention]")
    frames.first.scroll_into_view_if_needed()
    first, second = frames.nth(0).content_frame, frames.nth(1).content_frame
    expect_cells(first, weights_of(q, k))
    switch(first, "mask").click()
    expect_cells(first, weights_of(q, k, causal=True))
    frames.nth(1).scroll_into_view_if_needed()
    expect(cells(second)).to_have_count(25)
    assert first.locator("html").evaluate(
        "x => x.scrollHeight <= innerHeight && innerHeight < x.offsetHeight + 9"
    )
    return first


@pytest.mark.slow
def test_the_example_works_in_nbconverts_html(browser, example, tmp_path):
    import nbconvert

    (tmp_path / "example.html").write_text(nbconvert.HTMLExporter().from_notebook_node(example)[0], "utf-8")
    with browser.new_context(offline=True) as context:
        page = context.new_page()
        page.goto((tmp_path / "example.html").as_uri())
        flip_the_first_board(page)
        model = page.locator("iframe[title=Attention]").last.content_frame
        expect(model.locator(".ae-tile")).to_have_count(72)


@pytest.mark.slow
def test_the_example_works_in_jupyterlab_and_again_with_no_kernel(browser, example, tmp_path):
    (tmp_path / "example.ipynb").write_bytes((ROOT / "docs" / "example.ipynb").read_bytes())
    port = free_port()
    folders = {f"JUPYTER_{x}_DIR": str(tmp_path / x) for x in ("CONFIG", "DATA", "RUNTIME")}
    flags = [
        "--ip=127.0.0.1",
        f"--port={port}",
        "--no-browser",
        "--allow-root",
        "--IdentityProvider.token=test",
    ]
    flags += ["--expose-app-in-browser", "--LabApp.news_url=None", "--LabApp.extension_manager=readonly"]
    flags += ["--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate"]
    lab = [sys.executable, "-m", "jupyterlab", *flags]

    def command(page, name, **arguments):
        start = """([name, x]) => {
            window.done = false;
            jupyterapp.commands.execute(name, x).then(() => { window.done = true; });
        }"""
        page.evaluate(start, [name, arguments])
        page.wait_for_function("window.done")

    with (
        running(lab, port, "/api", cwd=tmp_path, env=folders | {"PYTHONPATH": str(ROOT)}) as server,
        browser.new_context(viewport={"width": 1366, "height": 1600}) as context,
    ):
        page = context.new_page()
        page.set_default_timeout(60_000)
        page.goto(f"{server.url}/lab/tree/example.ipynb?token=test")
        page.wait_for_function(KERNEL_IS_READY)
        command(page, "notebook:run-all-cells")
        board = flip_the_first_board(page)
        cell_count = "jupyterapp.shell.currentWidget.model.cells.length"
        for key in "abdd":  # in the notebook these would add and delete cells
            board.locator(".ae-frame").press(key)
        assert page.evaluate(cell_count) == len(example.cells)

        command(page, "docmanager:save")
        command(page, "application:close-all")
        page.evaluate("jupyterapp.serviceManager.sessions.shutdownAll()")
        command(
            page,
            "docmanager:open",
            path="example.ipynb",
            kernelPreference={"shouldStart": False, "canStart": False},
        )
        board = flip_the_first_board(page)
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        assert json.load(direct.open(f"{server.url}/api/kernels?token=test")) == []

        command(page, "apputils:change-theme", theme="JupyterLab Dark")
        expect(board.locator("html")).to_have_attribute("data-theme", "dark")
