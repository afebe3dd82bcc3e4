"""Every screen, experiment and slide, as people see it. look.js says what counts as a fault.

Each test also writes contact sheets, into the folder that CONTACT_SHEETS names or else its own temporary one.
"""

import io
import os
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import urlencode

import pytest
from PIL import Image, ImageDraw
from playwright.sync_api import Page

from attention.base.i18n import LANGUAGES
from attention.cli import main
from attention.course.path import PATH
from benchmarks.harness import GO, TO_THEIR_ENDS
from tests.browser.screen import settle, widget
from tests.support import ROOT

LOOK = Path(__file__).with_name("look.js").read_text("utf-8")
PAGE = {"floor": 10, "aside": 10, "fixed": ""}
ROOM = {"floor": 16, "aside": 12}  # the second is for what only the presenter reads
DEVICES = {
    "phone": ((390, 844), PAGE),
    "laptop": ((1366, 768), PAGE),
    "projector": ((1280, 720), ROOM | {"fixed": "screen"}),
    "paper": ((794, 1123), ROOM | {"fixed": "paper"}),  # A4, upright
}
LECTURES = ROOT / "attention" / "locales"
LONG = "The animal did not cross the busy street because it was far too tired to go on"
BOARDS = [
    *(f"mask=causal&stage={stage}" for stage in ("scores", "scale", "mask", "weights", "output")),
    *(f"example=too-tired&stage={stage}" for stage in ("scores", "mask", "weights", "output")),
    "example=kucing&compare=mask",
    "example=real-zh&compare=scale&stage=output",
    "example=journey&stage=output&hide=1",
    "example=padded&mask=window&fill=0",
    "example=projections&stage=projections",
    urlencode({"text": LONG}),
    urlencode({"text": " ".join([LONG] * 4), "vectors": "untrained"}),
]
EXPERIMENTS = [urlencode(stop.parameters) for stop in PATH.values() if stop.page == "learn"]
EXERCISES = [urlencode(stop.parameters) for stop in PATH.values() if stop.page == "practice"]
OTHERS = [
    "/learn?",
    "/learn?lesson=end",
    "/practice?exercise=debug",
    "/practice?exercise=teachers",
    "/practice?exercise=assigned&set=homework&seed=0123456789abcdef",
    "/models?",
]
PAINTED = "async () => { for (const _ of [1, 2, 3]) await new Promise(requestAnimationFrame); }"
SHEET = 12  # pictures


@dataclass
class Sweep:
    """The faults and the pictures of one test."""

    faults: dict = field(default_factory=dict)
    pictures: list = field(default_factory=list)

    def look(self, page: Page, device, name, picture=True):
        page.evaluate(PAINTED)
        if found := page.evaluate("rules => look(rules)", DEVICES[device][1]):
            self.faults[name] = found[:6]
        if picture or found:
            self.pictures.append(
                (name, page.screenshot(type="jpeg", quality=70, full_page=device == "phone"))
            )

    def report(self):
        return "\n".join(f"{name}: {found}" for name, found in self.faults.items())

    def write_sheets(self, folder, title):
        for start in range(0, len(self.pictures), SHEET):
            shots = [
                (name, Image.open(io.BytesIO(data))) for name, data in self.pictures[start : start + SHEET]
            ]
            is_narrow = shots[0][1].width < 500
            columns, width, height = (6, 320, 1000) if is_narrow else (3, 660, 390)
            sheet = Image.new("RGB", (columns * width, SHEET // columns * height), "#888")
            for i, (name, shot) in enumerate(shots):
                left, top = i % columns * width, i // columns * height
                shot.thumbnail((width - 6, 10_000))
                sheet.paste(shot.crop((0, 0, shot.width, min(shot.height, height - 18))), (left, top + 14))
                ImageDraw.Draw(sheet).text((left + 2, top + 1), name[:100], "white")
            sheet.save(folder / f"{title}-{start // SHEET + 1}.png")


@pytest.fixture
def sweep(request, tmp_path):
    found = Sweep()
    yield found
    folder = Path(os.environ.get("CONTACT_SHEETS", tmp_path))
    folder.mkdir(parents=True, exist_ok=True)
    found.write_sheets(folder, request.node.name.removeprefix("test_").replace("[", "-").rstrip("]"))


def cases(devices, sample):
    """Every device in every language. The default run takes a few screens on one of them."""
    whole = [pytest.param(x, lang, 1, marks=pytest.mark.slow) for x in devices for lang in LANGUAGES]
    return pytest.mark.parametrize(("device", "lang", "stride"), [sample, *whole])


def go(page, link, lang):
    page.evaluate(GO, f"{link}&lang={lang}")
    settle(page)


@cases(["phone", "laptop", "projector"], ("projector", "en", 3))
def test_boards(visit, sweep, device, lang, stride):
    page = visit("/", *DEVICES[device][0], first_script=LOOK)
    for link in BOARDS[::stride]:
        go(page, f"/?{link}&present=1" if device == "projector" else f"/?{link}", lang)
        sweep.look(page, device, link)
        if device == "projector":
            page.keyboard.press("Escape")
            sweep.look(page, "laptop", f"after Present: {link}", picture=False)
    if device != "projector":
        for link in ("example=too-tired", "example=projections"):
            go(page, f"/?{link}", lang)
            widget(page, "editor").click()
            for tab in widget(page, "mode").get_by_role("radio").all():
                tab.click()
                sweep.look(page, device, f"{link}, editor: {tab.input_value()}")
    assert not sweep.faults, sweep.report()


@cases(["phone", "laptop", "projector"], ("projector", "id", 10))
def test_experiments(visit, sweep, device, lang, stride):
    page = visit("/learn", *DEVICES[device][0], first_script=LOOK)
    for link in EXPERIMENTS[::stride]:
        go(page, f"/learn?{link}&present=1" if device == "projector" else f"/learn?{link}", lang)
        sweep.look(page, device, f"{link}, question", picture=lang == "zh")
        widget(page, "predict").get_by_role("radio").last.evaluate("radio => radio.click()")
        sweep.look(page, device, link, picture=device == "projector")
        widget(page, "answer").locator("summary").evaluate("summary => summary.click()")
        sweep.look(page, device, f"{link}, answer open")
        if device == "projector":
            page.locator("[data-group=controls]").evaluate_all(TO_THEIR_ENDS)
            settle(page)
            sweep.look(page, device, f"{link}, controls at their ends", picture=False)
    if device == "projector":
        page.keyboard.press("Escape")
        settle(page)
        sweep.look(page, "laptop", "after Present")
    assert not sweep.faults, sweep.report()


@cases(["phone", "laptop"], ("phone", "zh", 7))
def test_other_screens(visit, sweep, device, lang, stride):
    page = visit("/learn", *DEVICES[device][0], first_script=LOOK)
    for link in [*OTHERS, *(f"/practice?{x}" for x in EXERCISES)][::stride]:
        go(page, link, lang)
        has_solution = widget(page, "solution").count()
        sweep.look(page, device, link, picture=not has_solution)
        if has_solution:
            widget(page, "solution").evaluate("button => button.click()")
            settle(page)
            sweep.look(page, device, f"{link}, solution open")
    assert not sweep.faults, sweep.report()


@pytest.mark.slow
@pytest.mark.parametrize("lang", LANGUAGES)
@pytest.mark.parametrize("name", sorted(file.stem for file in (LECTURES / "en" / "lectures").glob("*.md")))
def test_slides(visit, sweep, tmp_path, name, lang):
    file = tmp_path / "lecture.html"
    assert main(["export", str(LECTURES / lang / "lectures" / f"{name}.md"), str(file)]) == 0
    page = visit(file.as_uri() + "#2", *DEVICES["projector"][0], first_script=LOOK, offline=True)
    slides = page.locator(".ae-slide")
    page.keyboard.press("Home")
    for number in range(1, slides.count() + 1):
        sweep.look(page, "projector", f"slide {number}", picture=False)
        if page.locator(".ae-current [data-outcome=waiting]").count():
            page.keyboard.press("r")
        page.keyboard.press("r")
        sweep.look(page, "projector", f"slide {number}, after R")
        page.keyboard.press("PageDown")

    page.set_viewport_size(dict(zip(("width", "height"), DEVICES["paper"][0], strict=True)))
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    page.emulate_media(media="print")
    sweep.look(page, "paper", "paper, answers shut", picture=False)
    page.evaluate("document.querySelectorAll('[data-control=answer] > summary').forEach(x => x.click())")
    sweep.look(page, "paper", "paper, answers open", picture=False)
    sweep.pictures += [
        (f"paper {i}", x.screenshot(type="jpeg")) for i, x in enumerate(slides.all(), 1) if lang == "en"
    ]

    # A slide of the handout is drawn as it comes near. Its controls stick to the top, so look from there.
    page = visit(file.as_uri() + "#2", *DEVICES["phone"][0], first_script=LOOK, offline=True)
    for slide in page.locator(".ae-slide").all():
        slide.evaluate("x => x.scrollIntoView()")
        page.evaluate(PAINTED)
    page.evaluate("scrollTo(0, 0)")
    sweep.look(page, "phone", "handout", picture=False)
    assert not sweep.faults, sweep.report()
