"""Reading a board with no server against independent numbers, and walking a lecture by its keys."""

from playwright.sync_api import expect

from attention.lectures.views import Experiment
from tests.browser.screen import cells, written
from tests.plain import plain_trace

SPILLS = """[document.documentElement, ...document.querySelectorAll(".ae-current, .ae-current > div")]
    .flatMap(x => [x.scrollWidth - x.clientWidth, x.scrollHeight - x.clientHeight]).filter(x => x > 1)"""


def expected_numbers(sentence, view):
    """The text of each cell, in one heatmap or two."""

    def texts(settings):
        trace = plain_trace(sentence, **vars(settings))
        table = trace[view.stage]
        if view.hide:
            return ["?"] * table.size
        shown = table[trace["allowed"] | (table > 0)] if view.stage == "weights" else table.ravel()
        return [x.replace("inf", "∞") for x in written(shown)]

    return [text for settings in (view.settings, view.other) if settings for text in texts(settings)]


def expect_numbers(within, sentence, view):
    expect(cells(within)).to_have_text(expected_numbers(sentence, view))


def walk(page, slides, every_stage=False):
    """From the first slide to the last, flipping both switches on each. Nothing may scroll."""
    current = page.locator(".ae-current")
    for number, slide in enumerate(slides, 1):
        expect(current.locator("h1")).to_have_text(slide.title)
        assert (page.url.partition("#")[2], page.evaluate(SPILLS)) == (str(number), [])
        if isinstance(slide.shown, Experiment):
            if current.locator("[data-outcome=waiting]").count():
                page.keyboard.press("r")
            expect(current.locator(".ae-frame svg, table").first).to_be_visible()
            assert page.evaluate(SPILLS) == [], number
        elif slide.shown:
            sentence, view = slide.shown.sentence, slide.shown.view
            expect_numbers(current, sentence, view)
            steps = [("h", {"hide": False})] if view.hide else []
            steps += [("m", {"mask": view.variant if view.mask == "none" else "none"})]
            steps += [("s", {"scale": not view.scale})]
            stages = zip("12345", ("scores", "scale", "mask", "weights", "output"), strict=True)
            steps += [(key, {"stage": stage}) for key, stage in stages if every_stage]
            for key, change in steps:
                page.keyboard.press(key)
                view = view.change(**change)
                expect_numbers(current, sentence, view)
                assert page.evaluate(SPILLS) == [], (number, key)
        page.keyboard.press("PageDown")
    expect(page.locator(".ae-count")).to_have_text(f"{len(slides)} / {len(slides)}")
