import pytest
from playwright.sync_api import expect, sync_playwright

from attention.render.page import saved_page
from benchmarks.harness import find_chromium, launch, new_page, serve
from benchmarks.line import line_to
from tests.hub import write_tiny_gpt2
from tests.support import EN, need

PATIENCE = 30_000  # ms
DRAWN = """.ae-frame svg, .ae-screen[aria-busy=false] > *,
    .ae-lecture .ae-current:not(:has(.ae-place:empty, .ae-frame))"""
expect.set_options(timeout=PATIENCE)


@pytest.fixture(scope="session")
def browser():
    need(find_chromium(), "Chromium on the PATH, or named by the CHROMIUM variable")
    with sync_playwright() as playwright:
        yield launch(playwright)


@pytest.fixture(scope="session")
def app(browser, tmp_path_factory):
    tiny = write_tiny_gpt2(tmp_path_factory.mktemp("models") / "tiny")
    with serve(env={"ATTENTION_MODELS": str(tiny), "HF_HUB_OFFLINE": "1"}) as server:
        yield server


@pytest.fixture
def visit(browser, app):
    """Open a link as a new visitor. No test may cause an error, or a request to a third party."""
    pages, refused, errors, logged = [], [], [], len(app.log.read_text())

    def open_page(link, width=1366, height=768, first_script="", **options):
        page = new_page(browser, refused, width, height, **options)
        page.add_init_script(first_script)
        page.set_default_timeout(PATIENCE)
        page.on("pageerror", lambda error: errors.append(error.message))
        pages.append(page)
        page.goto(link if "://" in link else app.url + link)
        page.wait_for_selector(DRAWN, state="attached")
        page.evaluate("document.fonts.ready.then(() => new Promise(requestAnimationFrame))")
        return page

    yield open_page
    for page in pages:
        page.context.close()
    assert (refused, errors) == ([], [])
    assert "Traceback" not in app.log.read_text()[logged:]


@pytest.fixture(params=[0, pytest.param(0.8, marks=pytest.mark.slow)], ids=["localhost", "800ms"])
def visit_by_line(request, visit, app):
    """Like `visit`, and once more with a slow line from the first screen on."""
    with line_to(app.port, 0) as line:

        def open_page(link, *size, **options):
            page = visit(line.url + link, *size, **options)
            line.round_trip = request.param
            return page

        yield open_page


@pytest.fixture
def saved(visit, tmp_path):
    """Open a sentence as a saved page, with the network off. It is the app's board, and loads sooner."""

    def open_page(sentence, view, *size, **options):
        (tmp_path / "saved.html").write_text(saved_page(sentence, view, EN), "utf-8")
        return visit((tmp_path / "saved.html").as_uri(), *size, offline=True, **options)

    return open_page
