import pytest

from benchmarks.harness import new_page


@pytest.fixture
def bare(browser):
    """Open a page that needs no app. No test may cause an error, or a request to a third party."""
    pages, refused, errors = [], [], []

    def open_page(url, width=1366, height=768, **options):
        page = new_page(browser, refused, width, height, **options)
        page.on("pageerror", lambda error: errors.append(error.message))
        page.on("console", lambda line: "Content Security Policy" in line.text and errors.append(line.text))
        pages.append(page)
        page.goto(url)
        return page

    yield open_page
    for page in pages:
        page.context.close()
    assert (refused, errors) == ([], [])
