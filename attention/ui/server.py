"""The app behind compression. Streamlit sends its own scripts uncompressed, which doubles a first visit."""

import streamlit as st
from starlette.datastructures import Headers
from starlette.middleware import Middleware
from starlette.middleware.gzip import GZipMiddleware
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from attention.paths import ROOT

MOST_FILES = 500


class CompressOnce:
    """Gzip each script and stylesheet once, not once for every student who scans the QR code."""

    def __init__(self, app: ASGIApp) -> None:
        self.app, self.compressing = app, GZipMiddleware(app)
        self.replies: dict[str, list[Message]] = {}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if not self._is_plain_script_request(scope):
            return await self.app(scope, receive, send)
        reply = self.replies.get(scope["path"], [])
        if not reply:

            async def record(message: Message) -> None:
                reply.append(message)

            await self.compressing(scope, receive, record)
            whole = reply and reply[0].get("status") == 200 and not reply[-1].get("more_body")
            if whole and len(self.replies) < MOST_FILES:
                self.replies[scope["path"]] = reply
        for message in reply:
            await send({**message, "headers": list(message["headers"])} if "headers" in message else message)

    @staticmethod
    def _is_plain_script_request(scope: Scope) -> bool:
        if scope.get("method") != "GET" or not scope["path"].endswith((".js", ".css")):
            return False
        headers = Headers(scope=scope)
        return "gzip" in headers.get("accept-encoding", "") and "range" not in headers


app = st.App(ROOT / "app.py", middleware=[Middleware(CompressOnce)])
