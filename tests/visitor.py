"""A visitor without a browser: keeps a page's state, and works its controls through `answer`."""

import base64
import html
import json
import re
from urllib.parse import urlencode

from attention.course.answer import answer
from tests.support import decoded


def within(blocks):
    for block in blocks:
        yield block
        yield from within(block.get("blocks", []))


def upload(name, data):
    return f"{name}\n{base64.b64encode(data).decode()}"


class Visitor:
    def __init__(self, page="explore", link="", lang="en", **host):
        self.page, self.lang, self.state, self.earlier, self.host = page, lang, {}, [], host
        self.do("link", link if isinstance(link, str) else urlencode(link))

    def ask(self, *steps, **more):
        """Both ways as JSON, which is all that a host carries."""
        request = {"page": self.page, "lang": self.lang, "state": self.state, "steps": steps, **more}
        reply = answer(json.loads(json.dumps(request)), **self.host)
        return json.loads(json.dumps(reply, ensure_ascii=False, allow_nan=False).encode())

    def send(self, *steps):
        self.reply = self.ask(*steps)
        assert "refusal" not in self.reply, self.reply
        for step in self.reply["steps"]:
            if step["undoable"]:
                self.earlier.append(self.state)
            self.state = {name: x for name, x in (self.state | step["changes"]).items() if x is not None}
        return self

    def do(self, name, value="1"):
        return self.send([name, str(value)])

    def upload(self, name, file, data):
        return self.do(name, upload(file, data))

    def undo(self):
        self.state = self.earlier.pop()
        return self.send()

    def file(self, want):
        return self.ask(want=want)["file"]

    def saved(self, want):
        """What a Download button saves."""
        return base64.b64decode(self.file(want)["base64"])

    def blocks(self, kind=None):
        return [block for block in within(self.reply["blocks"]) if kind in (None, block["kind"])]

    def named(self, name):
        return [block for block in self.blocks() if block.get("name") == name]

    def __getitem__(self, name):
        return self.named(name)[0]

    def words(self, holding=""):
        """What the screen's texts say; only those whose markup is `holding` something, such as a class."""
        texts = [block["html"] for block in self.blocks("Text") if holding in block["html"]]
        return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", " ".join(texts))).split())

    @property
    def errors(self):
        return self.words("ae-error")

    @property
    def board(self):
        [board] = self.blocks("Board")
        return board

    @property
    def tokens(self):
        return self.board["payload"]["keys"]["labels"]

    def table(self, name):
        """Q, K or V in lower case, or a step of the result on screen, such as "weights"."""
        payload = self.board["payload"]
        return decoded(self.board["tables"][(payload["results"][0]["tables"] | payload["vectors"])[name]])
