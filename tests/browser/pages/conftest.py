import re

import pytest
from filelock import FileLock

from attention.cli import main
from benchmarks.harness import new_page
from benchmarks.static_host import serve_site
from tests.support import ROOT, need_network

WORKFLOW = (ROOT / ".github" / "workflows" / "pages.yml").read_text("utf-8")


@pytest.fixture(scope="session")
def site_folder(tmp_path_factory, worker_id):
    """As the Pages workflow builds it, with its model."""
    need_network()
    command, *arguments = re.findall(r"- run: (.*)", WORKFLOW)[-1].split()
    assert command == "attention-explorer"
    place = tmp_path_factory.getbasetemp()
    place = (
        place.parent if worker_id != "master" else place
    ) / "host"  # all of pytest's processes share one build
    folder = place / re.search(r"path: (.*)", WORKFLOW)[1]
    place.mkdir(exist_ok=True)
    with FileLock(place / "lock"), pytest.MonkeyPatch.context() as patch:
        patch.chdir(place)
        assert (folder / "release.txt").exists() or main(arguments) == 0
    return folder


@pytest.fixture
def host(site_folder):
    with serve_site(site_folder) as served:
        yield served


@pytest.fixture
def site(host):
    """Its address, at a sub-path of a plain file server."""
    return host.url


@pytest.fixture
def bare(browser):
    """Open a page that needs no app. No test may cause an error, or a request to a third party."""
    pages, refused, errors = [], [], []

    def open_page(url, width=1366, height=768, first_script="", **options):
        page = new_page(browser, refused, width, height, **options)
        page.on("pageerror", lambda error: errors.append(error.message))
        page.on("console", lambda line: "Content Security Policy" in line.text and errors.append(line.text))
        page.add_init_script(first_script)
        page.set_default_timeout(60_000)
        pages.append(page)
        page.goto(url)
        return page

    yield open_page
    for page in pages:
        page.context.close()
    assert (refused, errors) == ([], [])
