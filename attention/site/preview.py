"""Serve a site to this computer alone."""

from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from attention.base.errors import InputError
from attention.base.i18n import Translator


class SiteFiles(SimpleHTTPRequestHandler):
    # Some Windows PCs list .js as text/plain, and browsers start no worker from that.
    extensions_map = {".js": "text/javascript"}  # noqa: RUF012

    def log_message(self, format: str, *values: object) -> None:
        pass


def preview(folder: Path, port: int, t: Translator) -> int:
    if not (folder / "index.html").is_file():
        raise InputError("not_a_site", folder=folder)
    if port not in range(2**16):
        raise InputError("bad_value", name="--port", value=port)
    with ThreadingHTTPServer(("127.0.0.1", port), partial(SiteFiles, directory=folder)) as server:
        print(t("cli.previewing", address=f"http://127.0.0.1:{server.server_port}/"), flush=True)
        server.serve_forever()
    return 0
