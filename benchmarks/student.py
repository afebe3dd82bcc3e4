"""A student without a browser: speaks Streamlit's websocket protocol and flips the mask."""

import asyncio
import time
from dataclasses import dataclass

from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.asyncio.client import ClientConnection, connect
from websockets.typing import Origin, Subprotocol

PATIENCE = 40  # seconds


@dataclass
class Student:
    socket: ClientConnection
    query: str
    switch: str = ""
    fragment: str = ""
    page: str = ""
    masked: bool = False

    @classmethod
    async def join(cls, port: int, query: str) -> "Student":
        socket = await connect(
            f"ws://127.0.0.1:{port}/_stcore/stream",
            origin=Origin(f"http://127.0.0.1:{port}"),
            subprotocols=[Subprotocol("streamlit")],
            proxy=None,
            max_size=None,
            ping_interval=None,
            open_timeout=PATIENCE,
        )
        student = cls(socket, query)
        await student.flip()  # the first rerun loads the page and finds the switch
        if not student.switch:
            raise LookupError("the page has no mask switch")
        return student

    async def flip(self) -> float:
        """Milliseconds from sending the click to the end of the rerun."""
        message = BackMsg()
        state = message.rerun_script
        state.query_string, state.page_script_hash, state.fragment_id = self.query, self.page, self.fragment
        if self.switch:
            self.masked = not self.masked
            state.widget_states.widgets.add(id=self.switch, bool_value=self.masked)
        start = time.perf_counter()
        await self.socket.send(message.SerializeToString())
        async with asyncio.timeout(PATIENCE):
            while True:
                reply = ForwardMsg.FromString(await self.socket.recv(decode=False))
                element = reply.delta.new_element
                if reply.HasField("script_finished"):
                    return (time.perf_counter() - start) * 1000
                if reply.HasField("new_session"):
                    self.page = reply.new_session.page_script_hash
                elif reply.HasField("page_info_changed"):
                    self.query = reply.page_info_changed.query_string  # as the address bar would
                elif element.HasField("exception"):
                    raise RuntimeError(element.exception.message)
                elif element.checkbox.label == "Causal mask":
                    self.switch, self.fragment = element.checkbox.id, reply.delta.fragment_id
