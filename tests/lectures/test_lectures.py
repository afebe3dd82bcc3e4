"""The lecture file: what it means, what it refuses, and what the shipped ones say."""

import base64
import io
import re
from html.parser import HTMLParser

import numpy as np
import pytest
from PIL import Image

from attention.base.i18n import LANGUAGES
from attention.cli import main
from attention.course.lessons.start import EMBEDDINGS, PROJECTIONS
from attention.lectures import slides as slides_module
from attention.lectures.lecture import SHIPPED, lecture_page, shipped
from attention.lectures.slides import read_slides
from attention.lectures.views import APP, PARAMETERS, BoardView
from attention.render import page
from attention.sentence.examples import examples
from attention.sentence.file import write_sentence
from attention.sentence.settings import View
from benchmarks.pages import ten_slides
from tests.plain import plain_trace
from tests.support import HOSTILE, ROOT, refusal

KUCING = examples()["kucing"]


@pytest.fixture
def folder(tmp_path):
    folder = tmp_path / "class"
    (folder / "more").mkdir(parents=True)
    for place in (folder / "my example.json", tmp_path / "outside.json"):
        place.write_text(write_sentence(KUCING, View(scale=False, row=3)), "utf-8")
    for place in (folder / "more" / "图 1.png", tmp_path / "outside.png"):
        Image.new("RGB", (3, 2)).save(place)
    return folder


@pytest.fixture
def read(folder):
    def slides(text, encoding="utf-8"):
        (folder / "lecture.md").write_bytes(text.encode(encoding))
        return list(read_slides(folder / "lecture.md", "en"))

    return slides


def tags_in(html):
    found, parser = [], HTMLParser()
    parser.handle_starttag = lambda tag, attributes: found.append((tag, dict(attributes)))
    parser.feed(html)
    return found


def test_the_manuals_example(read, folder):
    (folder / "my example.json").rename(folder / "my-example.json")
    manual = (ROOT / "docs" / "lectures.md").read_text("utf-8")
    first, second = read(re.search(r"```markdown\n(.*?)```", manual, re.DOTALL)[1])
    assert (first.title, first.shown.view) == ("Why divide by √d?", View(row=2, compare="scale", hide=True))
    assert "<msqrt>" in first.html and "localhost" not in first.html
    assert (second.html, second.shown.view) == ("", View("causal", scale=False, stage="output", row=3))


@pytest.mark.parametrize(
    ("text", "count"),
    [
        ("a\n---\nb", 2),
        ("- a\n---\n> b\n-----  \n[view](?row=1)\n---\nd", 4),
        ("---\n\n# a\n\n---\n\n---\n\nb\n\n---\n", 2),
        ("a\n\n```\n---\n```\n\n***\n\n| x | y |\n|---|---|\n| 1 | 2 |\n\nb\n===", 1),
    ],
)
def test_only_a_line_of_dashes_starts_a_slide(read, text, count):
    assert len(read(text)) == count


@pytest.mark.parametrize(
    "written",
    [
        "[view](?example=kucing&row=4)",
        "[**see**](https://school.test/attention?example=kucing&row=4&utm_source=mail 'a title')",
        "[view](https://school.test/demo/index.html?example=kucing&amp;row=4#top)",
        "[view](file:///C:/demo/index.html?example=kucing&row=4)",
        "[view](http://localhost:8501/?row=4&lang=id)",
        "[view](http://localhost:8501/models?example=kucing&row=4)",
        "http://192.168.1.5:8501/?example=kucing&row=4",
        "<http://localhost:8501/?example=kucing&row=4>",
        "[view][it]\n\n[it]: /?example=kucing&row=4",
        "[view](my example.json?row=4)",
        "[view](<./my example.json?row=4>)",
        "[view](more/../my%20example.json?row=4)",
    ],
)
def test_a_view_however_it_is_pasted(read, written):
    [slide] = read(f"Text\n\n{written}\n")
    assert (slide.shown.sentence.tokens, slide.shown.view.row, slide.html) == (
        KUCING.tokens,
        4,
        "<p>Text</p>\n",
    )


@pytest.mark.parametrize(
    "written",
    [
        "[a](http://localhost:8501/learn)",
        "[a](https://school.test/attention/practice?exercise=one-row&variant=1)",
        "[a](https://arxiv.test/abs/1706.03762)",
        "[a](https://hub.test/models?search=bert)",
        "[a](https://hub.test/gpt2/config.json)",
        "[a](https://translate.test/?sl=en&tl=id&text=cat)",
        "See [a](?example=kucing)",
    ],
)
def test_any_other_link_stays_a_link(read, written):
    [slide] = read(written)
    assert slide.shown is None and dict(tags_in(slide.html))["a"]["href"] == written.partition("(")[2][:-1]


@pytest.mark.parametrize(
    ("written", "said"),
    [
        ("[v](?example=nope)", "“nope” is not a valid value for example"),
        ("[v](?example=own&row=1)", "too long for a link"),
        ("[v](?mask=casual)", "“casual” is not a valid value for mask"),
        ("[v](?example=kucing&row=6)", "“6” is not a valid value for row"),
        ("[v](?text=a+b&vectors=best)", "“best” is not a valid value for vectors"),
        ("[v](?lang=fr)", "“fr” is not a valid value for lang"),
        ("[v](https://school.test/?example=kucing&maks=causal)", "“maks” is not a parameter"),
        ("[v](?data=eNqNj79KA0EQ)", "damaged"),
        ("http://[oops/?row=1", "not a valid address"),
        ("[v](gone.json)", "“gone.json” is missing"),
        ("[v](../outside.json)", "outside the lecture's folder"),
        ("[v](%2e%2e%5Coutside.json)", "outside the lecture's folder"),
        ("[v](https://school.test/a.json?row=1)", "outside the lecture's folder"),
        ("![p](gone.png)", "“gone.png” is missing"),
        ("![p](../outside.png)", "outside the lecture's folder"),
        ("![p](C:\\Users\\a.png)", "outside the lecture's folder"),
        ("![p](https://example.test/a.png)", "outside the lecture's folder"),
        ("![p](//example.test/a.png)", "outside the lecture's folder"),
        ("![p](lecture.md)", "not a PNG"),
        ("[v](?text=C#+rocks&mask=causal)", "“#+rocks&mask=causal” would be lost"),
        ("[v](?mask=causal&text=I+like+C#)", "%23"),
        ("[v](?example=kucing#&mask=causal)", "%23"),
        ("[v][a]\n\n[a]: ?row=1\n[a]: ?row=2", "“a” has more than one address"),
        ("See [it][a]\n---\n[a]: /one\n---\n[a]: /two", "“a” has more than one address"),
        ("Why? <!-- because", "never closed"),
        (r"$\left( a \\ b \right)$", "cannot be read"),
        ("$x^$", "“x^” cannot be read"),
        ("$$\\frac{a}$$", "cannot be read"),
        ("$\\sqrrt{d}$", "“\\sqrrt”"),
    ],
)
def test_a_refusal_names_its_line_and_its_cause(read, written, said):
    message = refusal(read, f"# One\n\n---\n\n{written}\n")
    assert message.startswith("Line 5: ") and said in message


@pytest.mark.parametrize("view", ["[v](?row=2)", "?row=2", "[v][a]\n[a]: ?row=2"])
@pytest.mark.parametrize("text", ["Text", "- Point", "1. Point", "> Quote", "| a |\n|---|\n| b |", "$$x$$"])
def test_a_view_needs_no_blank_line_beside_it(read, text, view):
    [alone] = read(text)
    for slide in read(f"{text}\n{view}\n---\n{view}\n{text}"):
        assert (slide.shown.view.row, slide.html) == (2, alone.html)


def test_a_bullet_is_a_view_only_where_it_would_be_a_dead_link(read):
    dead, live, code = read(f"- [v](?row=2)\n---\n- [v]({APP}/?row=2)\n---\n```\n[v](?row=2)\n```")
    assert (dead.shown.view.row, dead.html, live.shown, code.shown) == (2, "", None, None)


def test_a_label_means_what_its_own_slide_says(read):
    slides = read("[v][a]\n\n[a]: ?row=1\n---\n[v][a]\n\n[a]: ?row=2\n---\n[v][b]\n---\n[b]: ?row=3")
    assert [(slide.shown.view.row, slide.html) for slide in slides] == [(1, ""), (2, ""), (3, "")]


@pytest.mark.parametrize(
    "text",
    [
        "Why?<!-- answer -->",
        "<!-- `answer` --> Why?",
        "Why?\n<!--\n\n    answer\n---\n[v](?row=1)\n-->",
        "---\ntitle: answer\n# a remark\nauthor:\n  - A\n\ntags:\n- b\n---\nWhy?",
        "---\r\nmarp: true\r\n...\r\nWhy?",
    ],
)
def test_comments_and_front_matter_are_left_out_and_their_lines_counted(read, text):
    assert [(slide.html, slide.shown) for slide in read(text)] == [("<p>Why?</p>\n", None)]
    assert refusal(read, f"{text}\n\n$x^$").startswith(f"Line {len(text.splitlines()) + 2}: ")


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("`<!-- a -->`", "&lt;!-- a --&gt;"),
        ("~~~\n<!-- a\n\\[ x \\]\n~~~", "&lt;!-- a\n\\[ x \\]"),
        (r"\<!-- a", "&lt;!-- a"),
        (r"The \[CLS\] token \[1\]", "The [CLS] token [1]"),
        ("---\nQuestion: why?\n---\nb", "Question: why?"),
        ("---\nq: the query\nand more\n---\nb", "q: the query"),
    ],
)
def test_what_only_looks_like_them_is_shown(read, text, shown):
    assert shown in read(text)[0].html


@pytest.mark.parametrize(
    ("text", "lines"),
    [
        (r"2\( a_1 * b_1 \)", ["2a1*b1"]),
        (r"\[x\]", ["x"]),
        (r"So \[a^2\].", ["Soa2."]),
        ("- So\n  \\[\n  a\n  =\n  b\n  + c\n  \\]", ["Soa=b+c"]),
        ("> So\n> $$\n> a\n> + c\n> $$", ["Soa+c"]),
        ("$50% + x$", ["50%+x"]),
        ("$$\n50 % + x % a remark\n$$", ["50%+x"]),
        (r"$\text{5\% or 6%}$", ["5%or6%"]),
        (r"$$a=b \\ c=d \\[2pt] e$$", ["a=b", "c=d", "e"]),
        (r"$\mathbb R \mathcal{AB}$", ["ℝ𝒜ℬ"]),
    ],
)
def test_maths_shows_what_was_meant(read, text, lines):
    html = read(text)[0].html
    assert "<math" in html
    assert (
        re.sub(r"<.*?>|\s", "", html.replace("</mtr>", ";")).replace("∗", "*").strip(";").split(";") == lines
    )


def test_a_title_holds_no_markup(read):
    assert read("# Why $d$?")[0].title == "Why d?"


def test_pictures_are_refused_before_the_rest_are_read(read, folder, monkeypatch):
    (folder / "big.svg").write_bytes(b"<svg>".ljust(400_000))
    monkeypatch.setattr(slides_module, "PICTURE_MEGABYTES", 1)
    message = refusal(read, "![p](big.svg)\n" * 3 + "![p](gone.png)")
    assert message.startswith("Line 3: ") and "1 MB of pictures" in message


def test_a_line_within_a_paragraph_or_a_table_is_counted(read):
    assert refusal(read, "a\nb\n![p](gone.png)").startswith("Line 3: ")
    assert refusal(read, "| a |\n|---|\n| b |\n| $x^$ |").startswith("Line 4: ")


def test_a_view_may_have_every_parameter_that_the_manual_gives_models():
    manual = (ROOT / "docs" / "links-and-files.md").read_text("utf-8")
    rows = manual[manual.index("| `/models` |") :].partition("\n\n")[0].splitlines()
    names = {name for row in rows for name in re.findall(r"`(\w+)`", row.split("|")[2])}
    assert len(names) >= 8 and names <= PARAMETERS["models"]


def test_a_second_view_is_refused(read):
    assert refusal(read, "[a](?row=1)\n\n[b](?row=2)").startswith(
        "Line 3: This slide already has a view, on line 1"
    )


def test_neither_a_full_path_nor_a_symbolic_link_leads_outside(read, folder):
    (folder / "link.png").symlink_to(folder.parent / "outside.png")
    for address in ("link.png", folder.parent / "outside.png"):
        assert "outside the lecture's folder" in refusal(read, f"![p]({address})")


def test_the_limits(read, folder, monkeypatch):
    assert len(read("a\n---\n" * 200)) == 200
    assert refusal(read, "a\n---\n" * 201) == "Line 401: The lecture has 201 slides; the limit is 200."
    assert "no slides" in refusal(read, "\n---\n")
    assert "limit of 1 MB" in refusal(read, "a" * (2**20 + 1))
    monkeypatch.setattr(page, "MOST_BYTES", 20_000)
    read("[v](?example=equal-scores)\n---\n[v](?example=real-en)")
    assert refusal(lecture_page, folder / "lecture.md").startswith("Line 3: With this view")


@pytest.mark.parametrize("address", ["<more/图 1.png>", "more\\图%201.png", "./more/%E5%9B%BE%201.png"])
def test_a_picture_is_embedded(read, address):
    kind, data = dict(tags_in(read(f"![p]({address})")[0].html))["img"]["src"].split(",")
    assert (kind, Image.open(io.BytesIO(base64.b64decode(data))).size) == ("data:image/png;base64", (3, 2))


def test_html_stays_text_in_prose_and_in_maths(read):
    markup = " ".join(x for x in HOSTILE if x.startswith("<"))
    maths = f"$\\text{{{markup}}} \\href{{javascript:x}}{{y}} \\style{{color:red}}{{z}}$"
    [slide] = read(f"# {markup}\n\n<script>alert(1)</script>\n\n{maths} see [x](javascript:alert(1))")
    tags = tags_in(slide.html)
    assert {tag for tag, _ in tags} <= {"h1", "p", "math", "mrow", "mtext", "mi", "mstyle"}
    assert not any({"href", "style"} & set(attributes) for _, attributes in tags)


def test_prices_are_not_maths_and_aligned_lines_are(read):
    [slide] = read("$5 and $10\n\n$$\\begin{aligned} a &= b \\\\ c &< d \\end{aligned}$$")
    assert "$5 and $10" in slide.html and slide.html.count("<mtr>") == 2


@pytest.mark.parametrize(("encoding", "title"), [("cp1252", "A café’s row"), ("gbk", "为什么要除")])
def test_a_file_in_an_older_encoding_is_refused_with_how_to_save_it(read, encoding, title):
    assert "Save it again as UTF-8" in refusal(read, f"# {title}", encoding)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_as_windows_saves_it(read, encoding):
    title = "Why “√d”? 为什么"
    text = f"# {title}\n\n[view](?example=kucing&row=4)\n\n---\n\nEnd\n".replace("\n", "\r\n")
    first, second = read(text, encoding)
    assert (first.title, first.shown.view.row, second.html) == (title, 4, "<p>End</p>\n")


@pytest.mark.parametrize("space", ["\xa0", "\u3000"])
def test_other_spaces_count_as_spaces(read, space):
    assert [slide.title for slide in read(f"#{space}One\n---{space}\n# Two")] == ["One", "Two"]


def test_a_refused_lecture_leaves_the_old_page_and_nothing_else(tmp_path, capsys):
    (tmp_path / "a.md").write_text("# Fine\n\n---\n\n[v](?row=99)")
    (tmp_path / "a.html").write_text("old")
    assert main(["export", str(tmp_path / "a.md"), str(tmp_path / "a.html"), "--lang", "id"]) == 2
    assert capsys.readouterr().err.startswith("Baris 5: ")
    assert main(["export", str(tmp_path / "a.html"), str(tmp_path / "a.md")]) == 2  # the wrong way round
    assert {x.name: x.read_text()[:3] for x in tmp_path.iterdir()} == {"a.md": "# F", "a.html": "old"}


def test_a_page_that_cannot_be_written_is_named_and_leaves_nothing(tmp_path, capsys):
    (tmp_path / "a.md").write_text("# Fine")
    (tmp_path / "taken.html").mkdir()
    assert main(["export", str(tmp_path / "a.md"), str(tmp_path / "taken.html")]) == 2
    assert (
        f"{tmp_path / 'taken.html'} is in the way" in capsys.readouterr().err
        and len(list(tmp_path.iterdir())) == 2
    )


def test_the_flag_beats_the_links_language():
    assert '<html lang="zh">' in lecture_page(shipped("causal-mask", "zh"))
    assert '<html lang="id">' in lecture_page(shipped("causal-mask", "zh"), "id")


def test_ten_slides_fit_in_two_and_a_half_megabytes(read, folder):
    assert len(read(ten_slides())) == 10
    assert len(lecture_page(folder / "lecture.md").encode()) <= 2.5e6


def test_a_view_from_models_carries_its_real_head(read, tiny_gpt2, monkeypatch):
    from attention import pretrained

    monkeypatch.setenv("ATTENTION_MODELS", str(tiny_gpt2))
    [slide] = read("[v](http://localhost:8501/models?model=tiny&text=the+cat+sat&layer=1&head=1&row=1)")
    run = pretrained.load(tiny_gpt2).run("the cat sat")
    assert np.allclose(plain_trace(slide.shown.sentence, slide.shown.view.mask)["weights"], run.weights[1, 1])


def test_a_model_that_is_not_here_is_refused_and_not_downloaded(read, monkeypatch):
    from attention.pretrained import offered

    monkeypatch.setenv("ATTENTION_MODELS", "nobody/absent")
    monkeypatch.setattr(offered, "shared_model", lambda name: pytest.fail("this would download"))
    message = refusal(read, "# A\n\n[v](/models?model=absent&text=a)")
    assert message.startswith("Line 3: The model nobody/absent is not on this computer")


def slides_of(name, lang="en"):
    return list(read_slides(shipped(name, lang), lang))


def weights_of(sentence, settings):
    return plain_trace(sentence, **vars(settings))["weights"]


@pytest.mark.parametrize("name", SHIPPED)
@pytest.mark.parametrize("lang", LANGUAGES[1:])
def test_a_translation_has_the_same_views_and_shares(name, lang):
    def facts(slide):
        x = slide.shown
        if (
            isinstance(x, BoardView) and name == "causal-mask"
        ):  # each language opens on a sentence that it reads
            return x.view
        shown = (
            (x.sentence.tokens, x.sentence.q.tolist(), x.view) if isinstance(x, BoardView) else x and x.link
        )
        return shown, re.findall(r"\d+%", slide.html)

    assert list(map(facts, slides_of(name, lang))) == list(map(facts, slides_of(name)))


@pytest.mark.parametrize("lang", LANGUAGES)
def test_the_code_on_the_slides_is_the_librarys(lang):
    text = "".join(
        shipped(name, lang).read_text("utf-8") for name in ("block-and-cost", "learning-and-today")
    )
    listings = re.findall(r"(?s)```python\n(.*?)```", text)
    for listing, module in zip(listings, ("block", "online", "backward"), strict=True):
        source = re.sub(r"(?m)^ +|  #.*", "", (ROOT / "attention" / f"{module}.py").read_text("utf-8"))
        assert listing in source


@pytest.mark.parametrize("name", ["causal-mask", "whole-layer"])
@pytest.mark.parametrize("lang", LANGUAGES)
def test_every_share_on_a_slide_is_in_its_row_and_none_is_given_while_hidden(name, lang):
    quoted = [(x.shown, share) for x in slides_of(name, lang) for share in re.findall(r"\d+%", x.html)]
    assert len(quoted) >= 5
    for shown, share in quoted:
        sides = filter(None, (shown.view.settings, shown.view.other))
        row = [x for side in sides for x in weights_of(shown.sentence, side)[shown.view.row]]
        assert share in [f"{x:.0%}" for x in row] and not shown.view.hide


def test_the_worked_query_is_the_next_slides():
    query = np.array(EMBEDDINGS["verb"]) @ PROJECTIONS["Q"]
    slides = slides_of("whole-layer")
    at = next(i for i, slide in enumerate(slides) if slide.title == "Q, K and V from X")
    written = [float(x.replace("−", "-")) for x in re.findall(r"−?\d", "".join(cells_of(slides[at].html)))]
    assert written == [*EMBEDDINGS["verb"], *PROJECTIONS["Q"].flat, *query]
    board = next(x.shown for x in slides[at:] if isinstance(x.shown, BoardView))
    assert board.sentence.q[2].tolist() == query.tolist()


def cells_of(html):
    return [re.sub(r"<.*?>", "", cell) for cell in re.findall(r"<mtd>(.*?)</mtd>", html)]
