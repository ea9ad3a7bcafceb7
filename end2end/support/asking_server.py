"""A tool server on the official Python SDK, with a tool that asks which record is meant. It prints its URL.

With the argument `resumable` it has sessions, and one store of events for them all, as that SDK sets it up.
"""

import socket
import sys
from typing import Annotated

import uvicorn
from mcp.server import MCPServer
from mcp.server.mcpserver import Elicit, Resolve
from mcp.server.streamable_http import EventCallback, EventMessage, EventStore
from mcp_types import JSONRPCMessage
from pydantic import BaseModel

server = MCPServer("asking", log_level="WARNING")


class Choice(BaseModel):
    id: str


class Events(EventStore):
    def __init__(self) -> None:
        self.all: list[tuple[str, JSONRPCMessage | None]] = []

    async def store_event(self, stream_id: str, message: JSONRPCMessage | None) -> str:
        self.all.append((stream_id, message))
        return str(len(self.all) - 1)

    async def replay_events_after(self, last_event_id: str, send_callback: EventCallback) -> str | None:
        wanted, _ = self.all[int(last_event_id)]
        for number, (stream_id, message) in enumerate(self.all):
            if number > int(last_event_id) and stream_id == wanted and message:
                await send_callback(EventMessage(message, str(number)))
        return wanted


def ask() -> Elicit[Choice]:
    return Elicit("Which record?", Choice)


@server.tool(description="Asks which record is meant.")
def confirm_export(id: str, choice: Annotated[Choice, Resolve(ask)]) -> str:
    return f"Exported record {choice.id}, first given as {id}"


@server.tool(description="Reads a record.")
def read_record(id: str) -> str:
    return f"Record {id}"


events = Events() if "resumable" in sys.argv else None
app = server.streamable_http_app(stateless_http=not events, event_store=events)
listener = socket.create_server(("127.0.0.1", 0))
print(f"http://127.0.0.1:{listener.getsockname()[1]}/mcp", flush=True)
uvicorn.Server(uvicorn.Config(app, log_level="warning")).run([listener])
