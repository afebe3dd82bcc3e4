"""A student without a browser: speaks Streamlit's websocket protocol, and waits for the board."""

import asyncio

from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.asyncio.client import ClientConnection, connect
from websockets.typing import Origin, Subprotocol

PATIENCE = 40  # seconds


async def arrive(port: int, query: str, mark: bytes = b'"kind":"board"') -> ClientConnection:
    """Returns once the page is complete, and held `mark`. The connection stays open, as a tab's does."""
    socket = await connect(
        f"ws://127.0.0.1:{port}/_stcore/stream",
        origin=Origin(f"http://127.0.0.1:{port}"),
        subprotocols=[Subprotocol("streamlit")],
        proxy=None,
        max_size=None,
        ping_interval=None,
        open_timeout=PATIENCE,
    )
    message = BackMsg()
    message.rerun_script.query_string = query
    await socket.send(message.SerializeToString())
    has_board = False
    async with asyncio.timeout(PATIENCE):
        while True:
            reply = ForwardMsg.FromString(await socket.recv(decode=False))
            has_board |= mark in reply.delta.new_element.bidi_component.bytes
            if reply.HasField("script_finished"):
                break
    if not has_board:
        raise LookupError("the page has no board")
    return socket
