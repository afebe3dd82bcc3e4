"""A lesson's control to painted, timed inside Chromium, against the baseline's switch at six tokens."""

import argparse
from statistics import median

from playwright.sync_api import sync_playwright

from benchmarks.harness import launch, new_page, serve, serve_baseline
from benchmarks.latency import HEATMAP, timed_click

CONTROLS = {  # a link, and two choices of one control there
    "lesson=start&part=2": ("muddy", "savings"),
    "lesson=why-mask": ("roof", "sofa"),
    "lesson=padding": ("Left", "Right"),
    "lesson=heads&part=3": ("No swap in the split", "Both swaps"),
}


def main(rounds: int) -> None:
    with serve_baseline() as baseline, serve() as server, sync_playwright() as playwright:
        browser = launch(playwright)
        theirs, ours = (new_page(browser, [], 1366, 1100) for _ in range(2))
        theirs.goto(f"{baseline.url}/?n=6")
        switch = theirs.locator("label", has_text="Causal mask")
        for link, choices in CONTROLS.items():
            ours.goto(f"{server.url}/learn?{link}&predict=skip&lang=en")
            for page in (theirs, ours):
                page.wait_for_selector(HEATMAP["selector"], timeout=120_000)
            # In turns, so that the machine's noise falls on both. The first two rounds warm up.
            turns = [
                (
                    timed_click(theirs, switch, HEATMAP)["ms"],
                    timed_click(ours, ours.get_by_role("radio", name=name), HEATMAP)["ms"],
                )
                for name in choices * (rounds // 2 + 1)
            ][2:]
            plain, lesson = map(median, zip(*turns, strict=True))
            print(f"{link}: {lesson:.0f} ms against {plain:.0f} ms = {lesson / plain:.2f}×")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=12)
    main(parser.parse_args().rounds)
