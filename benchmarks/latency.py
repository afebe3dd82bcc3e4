"""Switch to painted, and row click to highlight, timed inside Chromium. Ours is behind a slow line."""

import argparse
from pathlib import Path
from statistics import median

from playwright.sync_api import Locator, Page, sync_playwright

from benchmarks.harness import launch, new_page, our_query, serve, serve_baseline
from benchmarks.line import line_to

PROBE = (Path(__file__).parent / "probe.js").read_text()
HEATMAP = {"selector": ".js-plotly-plot .hm image", "attribute": "href"}
HIGHLIGHT = {"selector": ".ae-selected", "attribute": "style"}
TARGETS = {6: 0.28, 32: 0.15, 128: 0.18}
ROUND_TRIP = 0.4  # seconds


def timed_click(page: Page, target: Locator, watch: dict[str, str], down: float = 0.5) -> dict[str, float]:
    box = target.bounding_box(timeout=120_000)
    assert box
    page.evaluate(PROBE, watch)
    page.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] * down)
    sample = page.evaluate("Promise.race([stopwatch, new Promise((_, no) => setTimeout(no, 120000))])")
    page.evaluate("new Promise((done) => setTimeout(() => requestAnimationFrame(done), 300))")
    return sample


def messages_from(page: Page) -> list[object]:
    sent: list[object] = []
    page.on("websocket", lambda socket: socket.on("framesent", lambda frame: sent.append(frame)))
    return sent


def main(rounds: int) -> None:
    with (
        serve_baseline() as baseline,
        serve() as server,
        line_to(server.port, ROUND_TRIP) as ours,
        sync_playwright() as playwright,
    ):
        browser = launch(playwright)
        for tokens, target in TARGETS.items():
            pages = [new_page(browser, [], 1280, 1100) for _ in range(2)]
            sent = messages_from(pages[1])
            for page, url in zip(
                pages, (f"{baseline.url}/?n={tokens}", f"{ours.url}/?{our_query(tokens)}"), strict=True
            ):
                page.goto(url)
                page.wait_for_selector(HEATMAP["selector"], timeout=120_000)
            on_arrival = len(sent)
            # In turns, so that the machine's noise falls on both. The first round warms up.
            turns = [
                [timed_click(page, page.locator("label", has_text="Causal mask"), HEATMAP) for page in pages]
                for _ in range(rounds + 1)
            ][1:]
            theirs, mine = (median(turn[side]["ms"] for turn in turns) for side in (0, 1))
            blank = sum(turn[1]["blank"] for turn in turns)
            frame = pages[1].locator(".ae-frame")
            clicks = [timed_click(pages[1], frame, HIGHLIGHT, 0.4 + 0.3 * (i % 2)) for i in range(rounds)]
            latest, usual = max(x["frames"] for x in clicks), median(x["ms"] for x in clicks)
            print(
                f"{tokens:3} tokens: {mine:.0f} ms against {theirs:.0f} ms = {mine / theirs:.2f}×",
                f"(target {target}×), {blank} blank frames;",
                f"{len(sent) - on_arrival} messages to the server;",
                f"row click painted by frame {latest}, median {usual:.0f} ms",
                flush=True,
            )
            for page in pages:
                page.context.close()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=12)
    main(parser.parse_args().rounds)
