"""A static host on loopback that gzips, as GitHub Pages does. It counts bytes, and can be slow or cut."""

import gzip
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import cache, partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

CHUNK = 2**14  # bytes


@dataclass
class Host:
    url: str = ""
    sent: list[tuple[str, int]] = field(default_factory=list)  # each path, with its bytes
    cut: str = ""  # files whose path holds this break off half way
    bytes_per_second: float | None = None  # of one line, which all connections share
    line: threading.Lock = field(default_factory=threading.Lock)

    def megabytes(self, holding: str = "") -> float:
        return sum(size for path, size in self.sent if holding in path) / 1e6


@cache
def compressed(content: bytes) -> bytes:
    return gzip.compress(content, compresslevel=5)


class Compressing(SimpleHTTPRequestHandler):
    def __init__(self, host: Host, *arguments: Any, **options: Any) -> None:
        self.host = host
        super().__init__(*arguments, **options)

    def do_GET(self) -> None:
        path, host = Path(self.translate_path(self.path)), self.host
        if self.path.partition("?")[0].endswith("/"):
            path /= "index.html"
        if not path.is_file():
            return super().do_GET()  # a redirect to the folder, or 404
        is_packed = path.suffix == ".bin"
        body = path.read_bytes() if is_packed else compressed(path.read_bytes())
        self.send_response(200)
        self.send_header("Content-Type", self.guess_type(path))
        self.send_header("Content-Encoding", "identity" if is_packed else "gzip")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        body = body[: len(body) // 2] if host.cut and host.cut in self.path else body
        host.sent.append((self.path, len(body)))
        with suppress(ConnectionError):
            for start in range(0, len(body), CHUNK):
                chunk = body[start : start + CHUNK]
                if speed := host.bytes_per_second:
                    with host.line:
                        time.sleep(len(chunk) / speed)
                self.wfile.write(chunk)

    def log_message(self, format: str, *values: object) -> None:
        pass


@contextmanager
def serve_site(folder: Path, port: int = 0) -> Iterator[Host]:
    """At a sub-path. With the `port` of a host that has stopped, its open pages find it again."""
    host = Host()
    handler = partial(Compressing, host, directory=str(folder.parent))
    with ThreadingHTTPServer(("127.0.0.1", port), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        host.url = f"http://127.0.0.1:{server.server_port}/{folder.name}/"
        try:
            yield host
        finally:
            server.shutdown()
