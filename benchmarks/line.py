"""A slow line to a server on loopback, which can also be cut."""

import asyncio
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field

from benchmarks.harness import free_port


@dataclass
class Line:
    port: int
    server_port: int
    round_trip: float  # seconds; may be changed while in use
    loop: asyncio.AbstractEventLoop = field(default_factory=asyncio.new_event_loop)
    ends: set[asyncio.StreamWriter] = field(default_factory=set)
    connected: bool = True

    @property
    def url(self) -> str:
        return f"http://127.0.0.1:{self.port}"

    def cut(self) -> None:
        """Drop every connection, and refuse new ones until `connected` is set again."""
        self.connected = False
        for end in list(self.ends):
            self.loop.call_soon_threadsafe(end.transport.abort)

    async def connect(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with suppress(OSError):
            if self.connected:
                far_reader, far_writer = await asyncio.open_connection("127.0.0.1", self.server_port)
                self.ends |= {writer, far_writer}
                await asyncio.gather(self.carry(reader, far_writer), self.carry(far_reader, writer))
                self.ends -= {writer, far_writer}
        writer.close()

    async def carry(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        """Each chunk leaves half a round trip after it came, so the line is slow but not narrow."""
        on_the_way: asyncio.Queue[tuple[float, bytes]] = asyncio.Queue()

        async def deliver() -> None:
            while True:
                due, chunk = await on_the_way.get()
                await asyncio.sleep(due - time.monotonic())
                if not chunk or writer.is_closing():
                    return writer.close()
                writer.write(chunk)

        delivery = asyncio.create_task(deliver())
        with suppress(OSError):
            while chunk := await reader.read(2**20):
                on_the_way.put_nowait((time.monotonic() + self.round_trip / 2, chunk))
        on_the_way.put_nowait((0, b""))
        await delivery


@contextmanager
def line_to(server_port: int, round_trip: float = 0.4) -> Iterator[Line]:
    line = Line(free_port(), server_port, round_trip)
    thread = threading.Thread(target=line.loop.run_forever, daemon=True)
    thread.start()
    listening = asyncio.start_server(line.connect, "127.0.0.1", line.port)
    listener = asyncio.run_coroutine_threadsafe(listening, line.loop).result()

    async def close() -> None:
        listener.close()
        line.cut()
        if others := asyncio.all_tasks() - {asyncio.current_task()}:
            await asyncio.wait(others, timeout=2 * line.round_trip + 1)

    try:
        yield line
    finally:
        asyncio.run_coroutine_threadsafe(close(), line.loop).result()
        line.loop.call_soon_threadsafe(line.loop.stop)
        thread.join()
