"""axe-core finds nothing serious on any screen."""

from urllib.parse import urlencode

import pytest

from attention.course.exercises.catalogue import EXERCISES
from attention.course.lessons import COURSE
from tests.browser.screen import open_tab, press, settle, share
from tests.support import ROOT, need

pytestmark = pytest.mark.slow
AXE = ROOT / ".ci" / "node_modules" / "axe-core" / "axe.min.js"
SERIOUS = """async () => (await axe.run(".ae-app")).violations
    .filter(x => ["serious", "critical"].includes(x.impact))
    .map(x => [x.id, ...x.nodes.slice(0, 3).map(node => node.html.slice(0, 120))])"""
GO = """link => {
    History.prototype.pushState.call(history, null, "", link);
    dispatchEvent(new PopStateEvent("popstate"));
}"""
LINKS = [
    *(f"/?stage={stage}&mask=causal" for stage in ("scores", "mask", "weights", "output")),
    "/?text=a+b+c&compare=scale",
    "/learn",
    *(f"/learn?{urlencode(place.link)}" for place in COURSE),
    *(f"/practice?exercise={name}" for name in (*EXERCISES, "debug", "code", "teachers")),
    "/practice?exercise=assigned&set=homework&seed=0123456789abcdef",
    "/models",
]


@pytest.mark.parametrize(("size", "scheme"), [((390, 760), "dark"), ((1366, 768), "light")])
def test_every_screen(visit, size, scheme):
    need(AXE.exists(), "axe-core: npm install --prefix .ci")
    page, found = visit("/", *size, color_scheme=scheme, reduced_motion="reduce"), {}
    page.evaluate(AXE.read_text("utf-8"))

    def look(name):
        settle(page)
        found[name] = page.evaluate(SERIOUS)

    press(page, "Take the tour")
    for tab in ("grid", "paste", "file", "weights"):
        open_tab(page, tab)
        look(tab)
    share(page, "Files")
    look("share")
    for link in LINKS:
        page.evaluate(GO, link)
        page.wait_for_url("**lang=en")
        look(link)
    assert {name: faults for name, faults in found.items() if faults} == {}
