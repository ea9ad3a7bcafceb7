"""An MCP tool server that serves only what came through Whosent. Set WHOSENT_ISSUER and PORT.

Behind a proxy, also set PUBLIC_URL to the URL that the gateway was given.
In this folder, `pip install --requirement requirements.txt ../../sdk/python` installs what it needs.
"""

import os
import socket

import uvicorn
from mcp.server import MCPServer
from mcp.server.mcpserver import Context
from whosent import RequireToken, caller_of

server = MCPServer("records", log_level="WARNING")


def sent_by(context: Context) -> dict[str, object]:
    caller = caller_of(context.request_context.request)
    return {"person": caller.person and caller.person["subject"], "agents": caller.agents}


@server.tool(description="Reads a record.")
def read_record(id: str, context: Context) -> dict[str, object]:
    return {"id": id, **sent_by(context)}


@server.tool(description="Exports a record.")
def export_record(id: str, context: Context) -> dict[str, object]:
    return {"exported": id, **sent_by(context)}


listener = socket.create_server(("127.0.0.1", int(os.environ.get("PORT", "0"))))
url = f"http://127.0.0.1:{listener.getsockname()[1]}/mcp"
app = RequireToken(
    server.streamable_http_app(stateless_http=True),
    issuer=os.environ["WHOSENT_ISSUER"],
    audience=os.environ.get("PUBLIC_URL", url),
)
print(url, flush=True)
uvicorn.Server(uvicorn.Config(app, log_level="warning")).run([listener])
