"""The bytes that a first and a second visit download, by each way of serving the app."""

import shutil
from dataclasses import dataclass
from urllib.parse import urlsplit

from playwright.sync_api import Browser, BrowserContext, sync_playwright

from benchmarks.harness import STREAMLIT_RUN, launch, serve, serve_baseline, serve_behind_nginx

# A file that came from the cache has a transfer size of 0.
PLOTLY_SIZES = """performance.getEntriesByType("resource")
    .filter(file => /plotly/i.test(file.name)).map(file => file.transferSize)"""


@dataclass(frozen=True)
class Visit:
    megabytes: float  # over HTTP and the websocket
    plotly_cached: bool
    third_party: list[str]


def visit(context: BrowserContext, url: str) -> Visit:
    sizes: list[int] = []
    requests: list[str] = []
    page = context.new_page()
    network = context.new_cdp_session(page)
    network.send("Network.enable")
    network.on("Network.loadingFinished", lambda event: sizes.append(event["encodedDataLength"]))
    page.on("websocket", lambda socket: socket.on("framereceived", lambda frame: sizes.append(len(frame))))
    page.on("request", lambda request: requests.append(request.url))
    page.goto(url)
    page.wait_for_selector(".js-plotly-plot .hm image")
    page.wait_for_timeout(2000)  # for what loads after the heatmap
    plotly_cached = set(page.evaluate(PLOTLY_SIZES)) == {0}
    page.close()
    third_party = [x for x in requests if urlsplit(x).hostname not in ("127.0.0.1", None)]
    return Visit(sum(sizes) / 1e6, plotly_cached, third_party)


def visit_twice(browser: Browser, url: str) -> tuple[Visit, Visit]:
    """Not by `new_page`, whose routing turns the cache off. `launch` keeps the browser on loopback."""
    with browser.new_context(viewport={"width": 1366, "height": 768}) as context:
        return visit(context, url), visit(context, url)


def main() -> None:
    with sync_playwright() as playwright:
        browser = launch(playwright)

        def report(name: str, url: str) -> None:
            first, second = visit_twice(browser, url)
            print(
                f"{name}: first visit {first.megabytes:.2f} MB, second {second.megabytes:.2f} MB,",
                f"with plotly.js {'from the cache' if second.plotly_cached else 'fetched again'};",
                f"{len(first.third_party + second.third_party)} third-party requests",
                flush=True,
            )

        for name, start in (
            ("baseline", serve_baseline()),
            ("attention-explorer", serve()),
            ("streamlit run", serve(STREAMLIT_RUN)),
        ):
            with start as server:
                report(name, server.url)
        if shutil.which("nginx"):
            with (
                serve(STREAMLIT_RUN, "/attention") as a,
                serve(STREAMLIT_RUN, "/attention") as b,
                serve_behind_nginx([a, b]) as nginx,
            ):
                report("streamlit run behind nginx", f"{nginx.url}/attention/")


if __name__ == "__main__":
    main()
