"""The bytes that a first visit downloads, by each way of serving the app."""

import shutil

from playwright.sync_api import Browser, sync_playwright

from benchmarks.harness import STREAMLIT_RUN, launch, new_page, serve, serve_baseline, serve_behind_nginx


def visit(browser: Browser, url: str) -> tuple[float, list[str]]:
    """Megabytes over HTTP and the websocket, and any requests to other hosts."""
    refused: list[str] = []
    sizes: list[int] = []
    page = new_page(browser, refused)
    network = page.context.new_cdp_session(page)
    network.send("Network.enable")
    network.on("Network.loadingFinished", lambda event: sizes.append(event["encodedDataLength"]))
    page.on("websocket", lambda socket: socket.on("framereceived", lambda frame: sizes.append(len(frame))))
    page.goto(url)
    page.wait_for_selector(".js-plotly-plot .hm image")
    page.wait_for_timeout(2000)
    page.context.close()
    return sum(sizes) / 1e6, refused


def main() -> None:
    with sync_playwright() as playwright:
        browser = launch(playwright)

        def report(name: str, url: str) -> None:
            size, refused = visit(browser, url)
            print(f"{name}: {size:.2f} MB, {len(refused)} third-party requests", flush=True)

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
