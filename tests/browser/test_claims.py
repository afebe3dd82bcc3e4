"""What a view says of its numbers stays true: in a frame, a headline, a notice and a slide's text."""

import pytest
from playwright.sync_api import expect

from attention.base.i18n import LANGUAGES, Translator
from attention.lectures.lecture import SHIPPED, lecture_page, shipped
from attention.lectures.slides import read_slides
from attention.lectures.views import BoardView
from attention.sentence.examples import examples
from attention.sentence.settings import View
from attention.sentence.typed import Typed
from tests.browser.screen import cells, choose, download, expect_link, headline, press, share, tool, widget

TEXT = "the dog slept because it was tired"


def test_a_frame_says_why_it_has_no_numbers_and_offers_a_way_on(visit, app, tmp_path):
    link = f"{app.url}/?text={TEXT}&model=elsewhere&row=4&present=1&embed=true"
    (tmp_path / "course.html").write_text(f'<iframe src="{link}" width=700 height=500></iframe>')
    page = visit("/")
    page.goto((tmp_path / "course.html").as_uri())
    inside = page.frame_locator("iframe")
    expect(inside.get_by_text("does not offer the model “elsewhere”")).to_be_in_viewport()
    expect(cells(inside)).to_have_count(0)
    press(inside, "Show constructed vectors")
    expect(headline(inside)).to_contain_text("from position alone")


def test_the_address_of_models_keeps_the_ranking_as_the_board_changes(visit):
    page = visit("/models?text=abc", height=1300)
    choose(page, "habit", "A pair")
    choose(page, "query", "c")
    widget(page, "scale").click()
    expect_link(page, habit="pair", query=2, key=0, scale=0)


def test_a_typed_sentences_headline_names_position_on_a_saved_page_in_present_and_in_a_picture(saved):
    page = saved(Typed(TEXT).sentence(), View(row=4))
    said = headline(page).inner_text()
    assert said.startswith("“it” looks most at “it” (") and said.endswith("%), from position alone")
    share(page, "Picture")
    assert "position alone" in download(page, "Save SVG").decode()
    tool(page, "Present")
    for stage in "1254":
        page.keyboard.press(stage)
        expect(headline(page)).to_contain_text("from position alone")


@pytest.mark.parametrize(
    "view",
    [View("window"), View("causal", fill="0"), View("causal", offset=1)],
    ids=["window", "fill", "offset"],
)
def test_a_notice_is_left_out_beyond_the_two_switches(saved, view):
    foot = saved(examples()["too-wide"], view).locator(".ae-foot")
    expect(foot).to_contain_text("The vectors:")
    expect(foot).not_to_contain_text("What to notice")


@pytest.fixture
def give(visit, tmp_path):
    def open_page(file, lang):
        (tmp_path / "lecture.html").write_text(lecture_page(file, lang), "utf-8")
        page = visit("/", 1280, 720)
        page.goto((tmp_path / "lecture.html").as_uri())
        page.wait_for_selector(".ae-current")
        return page

    return open_page


def test_a_slides_text_says_when_the_board_has_left_its_settings(give, tmp_path):
    (tmp_path / "week.md").write_text("# One\n\n“kucing” gets 35%.\n\n[view](?example=kucing)", "utf-8")
    page = give(tmp_path / "week.md", "en")
    said = page.get_by_text("This text is about other settings")
    press(page, "Compare")  # the text's numbers are still there, as side A
    expect(said).to_be_hidden()
    press(page, "Stop comparing")
    page.keyboard.press("m")
    expect(headline(page)).to_contain_text("53%")
    expect(said).to_be_visible()
    press(page, "Go back to them")
    expect(headline(page)).to_contain_text("35%")
    expect(said).to_be_hidden()


@pytest.mark.slow
@pytest.mark.parametrize("lang", LANGUAGES)
@pytest.mark.parametrize("name", SHIPPED[:2])  # the last has no board
def test_no_shipped_slide_keeps_its_claim_when_a_switch_is_flipped(give, name, lang):
    page = give(shipped(name, lang), lang)
    said = page.locator(".ae-current").get_by_text(Translator(lang)("present.departed"))
    for slide in read_slides(shipped(name, lang), lang):
        if isinstance(slide.shown, BoardView):
            for key, switch in (("m", "mask"), ("s", "scale")):
                expect(said).to_be_hidden()
                page.keyboard.press(key)
                expect(said).to_be_visible(visible=slide.shown.view.compare != switch)  # A and B only swap
                page.keyboard.press(key)
        page.keyboard.press("PageDown")
