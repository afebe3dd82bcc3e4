"""The static site: its bytes, the time until Python answers, a lesson's control, the lab, a real model."""

import argparse
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, nullcontext, suppress
from pathlib import Path
from statistics import median
from urllib.parse import urlencode

import numpy as np
import psutil
from playwright.sync_api import Browser, Page, sync_playwright

from attention.base.i18n import Translator
from attention.course.lab.tasks import TASKS, source
from attention.course.lessons import COURSE
from benchmarks.harness import GO, TO_THEIR_ENDS, launch, serve
from benchmarks.latency import HEATMAP, timed_click
from benchmarks.lessons import CONTROLS
from benchmarks.static_host import Host, serve_site

PATIENCE = 300_000  # ms
DRAWN = ".ae-screen[aria-busy=false] .ae-frame svg"
SENTENCE = (
    "The {} did not cross the street because it was too tired to walk"  # 16 tokens, with the special two
)
IDLE = 3000  # ms in which a page may fetch what it will
WALKERS = ("dog", "cat", "horse", "man", "child", "woman", "girl")  # one token each


def visitor(browser: Browser, url: str, shown: str = DRAWN) -> Page:
    """With no interception of requests, which would switch the browser's cache off."""
    page = browser.new_context(viewport={"width": 1366, "height": 1100}).new_page()
    page.set_default_timeout(PATIENCE)
    page.goto(url, wait_until="commit")
    page.wait_for_selector(shown)
    return page


@contextmanager
def slowed(times: int) -> Iterator[None]:
    """Chromium's own throttle leaves workers alone, so its page processes are paused instead."""
    ended = threading.Event()

    def pause() -> None:
        while not ended.is_set():
            with suppress(psutil.Error):
                pages = [
                    x for x in psutil.Process().children(True) if "--type=renderer" in " ".join(x.cmdline())
                ]
                for _ in range(10):
                    for action, seconds in (("suspend", 0.01 * (times - 1)), ("resume", 0.01)):
                        for process in pages:
                            with suppress(psutil.Error):
                                getattr(process, action)()
                        time.sleep(seconds)

    thread = threading.Thread(target=pause)
    thread.start()
    try:
        yield
    finally:
        ended.set()
        thread.join()


def time_to_ready(browser: Browser, host: Host, slow: bool) -> tuple[float, float]:
    """Seconds from a first arrival to the heatmap, and from another to that of a sentence typed at once."""
    host.bytes_per_second = 10e6 / 8 if slow else None
    with slowed(4) if slow else nullcontext():
        start = time.perf_counter()
        page = visitor(browser, host.url)
        painted = time.perf_counter() - start
        page.context.close()

        host.sent.clear()
        start = time.perf_counter()
        page = visitor(browser, host.url, "[data-control=text] input")
        type_sentence(page, "one small sentence", "small")
        page.wait_for_selector(DRAWN)
        ready = time.perf_counter() - start
    page.context.close()
    host.bytes_per_second = None
    return painted, ready


def example_bytes(browser: Browser, host: Host) -> tuple[float, float]:
    """Megabytes for the first example with both switches: without plotly.js and Python, and in all."""
    host.sent.clear()
    page = visitor(browser, host.url)
    for name in ("mask", "scale"):
        page.locator(f"[data-control={name}]").first.click()
    page.wait_for_timeout(IDLE)
    page.context.close()
    return host.megabytes() - host.megabytes("/plotly-") - host.megabytes("/python/"), host.megabytes()


def lesson_bytes(browser: Browser, host: Host) -> tuple[float, float]:
    """Megabytes for every experiment with its controls worked: in all, and of Python."""
    host.sent.clear()
    page = visitor(browser, f"{host.url}learn/?lesson=start&predict=skip&lang=en")
    for place in COURSE:
        page.evaluate(GO, f"?{urlencode(place.link)}&predict=skip&lang=en")
        page.wait_for_selector(f".ae-screen[aria-busy=false] [data-group='experiment {place}']")
        page.locator("[data-group=controls]").evaluate_all(TO_THEIR_ENDS)
        page.wait_for_selector(".ae-screen[aria-busy=false]")
    page.context.close()
    return host.megabytes(), host.megabytes("/python/")


def arrivals(browser: Browser, hosts: list[Host]) -> None:
    """The hosts take turns, so that the machine's noise falls on all of them."""
    for host in hosts:
        time_to_ready(browser, host, slow=False)  # this also lets the host compress its files
        print(f"{host.url}\n  Python for a typed sentence: {host.megabytes('/python/'):.2f} MB (target 7.5)")
        print(
            "  an example: {:.2f} MB before plotly.js (0.15), {:.2f} in all (0.7)".format(
                *example_bytes(browser, host)
            )
        )
    whole, python = lesson_bytes(browser, hosts[0])  # another release has other lessons
    print(f"all lessons: {whole:.2f} MB (1.2), of which Python {python:.2f} (0)")
    for slow, line in ((False, "loopback"), (True, "10 Mbit/s and a quarter of the CPU")):
        rounds = [[time_to_ready(browser, host, slow) for host in hosts] for _ in range(5)]
        ours, *others = np.median(rounds, axis=0)
        print(f"{line}: first heatmap {ours[0]:.1f} s, typed sentence {ours[1]:.1f} s")
        for theirs in others:
            print(
                "  against {:.1f} s and {:.1f} s: {:.2f}× (0.5) and {:.2f}× (0.65)".format(
                    *theirs, *ours / theirs
                )
            )


def type_sentence(page: Page, text: str, word: str) -> float:
    page.locator("[data-control=text] input").fill(text)
    start = time.perf_counter()
    page.keyboard.press("Enter")
    page.locator(".ae-line").get_by_text(word, exact=True).wait_for()
    return time.perf_counter() - start


def lesson_controls(browser: Browser, host: Host) -> None:
    with serve() as app:
        for link, choices in CONTROLS.items():
            pages = [
                visitor(browser, f"{url}?{link}&predict=skip&lang=en")
                for url in (f"{app.url}/learn", f"{host.url}learn/")
            ]
            turns = [
                [timed_click(page, page.get_by_role("radio", name=name), HEATMAP)["ms"] for page in pages]
                for name in choices * 7
            ][2:]  # the first two warm up
            theirs, ours = map(median, zip(*turns, strict=True))
            print(
                f"{link}: {ours:.0f} ms against {theirs:.0f} in the app = {ours / theirs:.2f}× (target 1.5×)"
            )
            for page in pages:
                page.context.close()


def lab(browser: Browser, host: Host) -> None:
    page = browser.new_page()
    page.set_default_timeout(PATIENCE)
    for task in TASKS:
        page.goto(f"{host.url}practice/?exercise=code&task={task}&lang=en")
        seconds = []
        for solved in (True, False) * 3:
            page.get_by_role("textbox", name="Your code").fill(source(task, Translator("en"), solved=solved))
            start = time.perf_counter()
            page.locator("[data-control='lab.run']").click()
            page.wait_for_selector(".ae-lab-result:not(.ae-old) h3")
            seconds.append(time.perf_counter() - start)
        print(
            f"{task}: Run to verdict in at most {max(seconds[1:]):.2f} s (target 2); first {seconds[0]:.1f} s"
        )
    page.context.close()


def real_model(browser: Browser, host: Host) -> None:
    page = visitor(browser, f"{host.url}?text=a+cat&lang=en")
    page.get_by_role("button", name="real model").click()
    page.locator("[data-control=layer] input").fill("11")
    page.wait_for_url("**layer=11*")
    page.wait_for_selector("[data-group=real_head]")
    seconds = median(type_sentence(page, SENTENCE.format(word), word) for word in WALKERS)
    tokens, megabytes = page.locator(".ae-line button").count(), host.megabytes("/model/")
    print(f"{tokens} new tokens, last layer: {seconds:.2f} s (target 1.5), {megabytes:.1f} MB in all")


def main(folder: Path, against: list[Path]) -> None:
    with sync_playwright() as playwright, ExitStack() as stack:
        host, *others = (stack.enter_context(serve_site(x.resolve())) for x in (folder, *against))
        browser = launch(playwright)
        arrivals(browser, [host, *others])
        lesson_controls(browser, host)
        lab(browser, host)
        if (folder / "model").is_dir():
            real_model(browser, host)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="from `attention-explorer site FOLDER --model …`")
    parser.add_argument("--against", type=Path, nargs="*", default=[], help="another release's site")
    main(**vars(parser.parse_args()))
