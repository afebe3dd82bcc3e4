"""Servers on loopback, and a Chromium that cannot leave it. The browser tests use these too."""

import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
import urllib.request
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from playwright.sync_api import Browser, Page, Playwright, Route

ROOT = Path(__file__).parent.parent
CONSOLE = (sys.executable, "-m", "attention.cli")
STREAMLIT_RUN = (sys.executable, "-m", "streamlit", "run", str(ROOT / "app.py"))
CLASSROOM = "classroom.test"  # a name for loopback that does not look like it, for the QR code
QUIET = ("gpu", "quic", "background-networking", "component-update", "sync")
# For a page: open another address without loading the page again, and work its rows of controls.
GO = """url => {
    History.prototype.pushState.call(history, null, "", url);
    dispatchEvent(new PopStateEvent("popstate"));
    return new Promise((done) => setTimeout(done));
}"""
TO_THEIR_ENDS = """(groups) => groups.forEach((group) => {
  for (const choice of group.querySelectorAll("label:last-child > [type=radio]")) choice.click();
  for (const next of group.querySelectorAll(".ae-primary")) for (let i = 0; i < 9; i++) next.click();
})"""


@dataclass(frozen=True)
class Server:
    port: int
    process: "subprocess.Popen[bytes]"
    log: Path

    @property
    def url(self) -> str:
        return f"http://127.0.0.1:{self.port}"


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextmanager
def running(
    command: Sequence[str], port: int, health: str, cwd: Path = ROOT, env: Mapping[str, str] | None = None
) -> Iterator[Server]:
    """Start a server, wait until `health` answers, and stop it afterwards."""
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with tempfile.TemporaryDirectory() as folder, (Path(folder) / "log").open("wb") as log:
        process = subprocess.Popen(
            command, stdout=log, stderr=log, cwd=cwd, env={**os.environ, **(env or {})}
        )
        server = Server(port, process, Path(log.name))
        try:
            deadline = time.monotonic() + 60
            while True:
                with suppress(OSError), direct.open(server.url + health, timeout=1):
                    break
                if process.poll() is not None or time.monotonic() > deadline:
                    raise RuntimeError(f"the server did not start:\n{server.log.read_text()}")
                time.sleep(0.1)
            yield server
        finally:
            process.terminate()
            with suppress(subprocess.TimeoutExpired):
                process.wait(5)
            process.kill()
            process.wait()


@contextmanager
def serve(
    command: Sequence[str] = CONSOLE, base: str = "", port: int | None = None, **options: Any
) -> Iterator[Server]:
    """The app on a free port, or on the `port` of a stopped server, to restart it under its open pages."""
    port = port or free_port()
    flags = ["--server.address=127.0.0.1", f"--server.port={port}", "--server.headless=true"]
    flags += ["--browser.gatherUsageStats=false", f"--server.baseUrlPath={base}"]
    with running([*command, *flags], port, f"{base}/_stcore/health", **options) as server:
        yield server


@contextmanager
def serve_baseline() -> Iterator[Server]:
    """From an empty folder, so that it gets Streamlit's defaults and none of our settings."""
    command = (*STREAMLIT_RUN[:-1], str(ROOT / "benchmarks" / "baseline_app.py"))
    with tempfile.TemporaryDirectory() as folder, serve(command, cwd=Path(folder)) as server:
        yield server


@contextmanager
def serve_behind_nginx(replicas: Sequence[Server]) -> Iterator[Server]:
    """deploy/nginx.conf as it is shipped, with only its ports changed."""
    port = free_port()
    site = (ROOT / "deploy" / "nginx.conf").read_text().replace("listen 80;", f"listen 127.0.0.1:{port};")
    for shipped, replica in zip((8501, 8502), replicas, strict=True):
        site = site.replace(f"127.0.0.1:{shipped}", f"127.0.0.1:{replica.port}")
    with tempfile.TemporaryDirectory() as folder:
        Path(folder).chmod(0o755)
        paths = "".join(
            f"{x}_temp_path {folder}/{x};" for x in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
        )
        config = Path(folder) / "nginx.conf"
        config.write_text(
            f"daemon off; pid {folder}/pid; events {{}} http {{ access_log off; {paths}\n{site} }}"
        )
        with running(
            ["nginx", "-e", "stderr", "-c", str(config)], port, "/attention/_stcore/health"
        ) as server:
            yield server


def find_chromium() -> str | None:
    names = (os.environ.get("CHROMIUM", ""), "chromium", "chromium-browser", "google-chrome")
    return next(filter(None, map(shutil.which, names)), None)


def launch(playwright: Playwright) -> Browser:
    only_loopback = f"--host-resolver-rules=MAP {CLASSROOM} 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
    flags = [
        *(f"--disable-{feature}" for feature in QUIET),
        "--no-first-run",
        "--no-proxy-server",
        only_loopback,
    ]
    return playwright.chromium.launch(executable_path=find_chromium(), args=flags)


def new_page(
    browser: Browser, refused: list[str], width: int = 1366, height: int = 768, **options: Any
) -> Page:
    """A first-time visitor. Requests for any other host are stopped, and added to `refused`."""
    context = browser.new_context(viewport={"width": width, "height": height}, **options)

    def refuse(route: Route) -> None:
        refused.append(route.request.url)
        route.abort()

    context.route(lambda url: urlsplit(url).hostname not in ("127.0.0.1", CLASSROOM, None), refuse)
    return context.new_page()


def our_query(tokens: int) -> str:
    """The explorer's counterpart of the baseline's ?n=: random vectors of the same size."""
    return f"text={'+'.join(f't{i}' for i in range(tokens))}&vectors=untrained&d=16&lang=en"
