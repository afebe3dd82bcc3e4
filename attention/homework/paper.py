"""A page to print. It has no script."""

from attention.base.i18n import Translator
from attention.base.text import render
from attention.render.scripts import HOSTS, WEB

STYLES = (HOSTS / "paper.css", WEB / "blocks" / "matrices.css")


def paper(template: str, t: Translator, **values: object) -> str:
    return render(template, t=t, styles=[path.read_text("utf-8") for path in STYLES], **values)
