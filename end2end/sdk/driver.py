"""Makes the calls to the Python SDK that a test sends it as lines of JSON. driver.js is its twin."""

import asyncio
import dataclasses
import json
import re
import socket
import sys
import threading
from typing import Any

import httpx2
import uvicorn
import whosent
from mcp import Client
from mcp.client.streamable_http import streamable_http_client
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import JSONResponse
from starlette.routing import Route

PLAIN = (type(None), bool, int, str, dict)


class Root:
    Whosent = whosent.Whosent
    SecretKey = whosent.SecretKey
    exit = sys.exit

    def __init__(self) -> None:
        self.saved: list[str] = []

    def saver(self) -> object:
        return self.saved.append

    def call_tool(self, agent: whosent.Agent, url: str, tool: str) -> object:
        async def call() -> object:
            async with (
                httpx2.AsyncClient(auth=agent.auth, timeout=60) as http,
                Client(streamable_http_client(url, http_client=http)) as client,
            ):
                return (await client.call_tool(tool, {"id": "42"})).structured_content

        return asyncio.run(call())

    def post(self, agent: whosent.Agent, url: str, body: str) -> int:
        return httpx2.post(url, content=body, auth=agent.auth, timeout=60).status_code

    def serve_functions(self, issuer: str, audience: str | None = None) -> str:
        """Each function answers with its caller."""

        def answer(request: Request) -> JSONResponse:
            caller = whosent.caller_of(request)
            return JSONResponse({**dataclasses.asdict(caller), "tools": sorted(caller.tools)})

        listener = socket.create_server(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{listener.getsockname()[1]}/functions"
        app = Starlette(routes=[Route("/functions/{name}", answer, methods=["POST"])])
        guarded = whosent.RequireToken(app, issuer=issuer, audience=audience or url, protocol="functions")
        server = uvicorn.Server(uvicorn.Config(guarded, log_level="warning"))
        threading.Thread(target=server.run, args=([listener],), daemon=True).start()
        return url


objects: list[Any] = [Root()]


def snake_case(name: str) -> str:
    return name if name[0].isupper() else re.sub("[A-Z]", lambda letter: f"_{letter[0].lower()}", name)


def encode(value: Any) -> object:
    if isinstance(value, list | tuple):
        return [encode(item) for item in value]
    if isinstance(value, whosent.Receipt | whosent.Message):
        return {name: member for name, member in dataclasses.asdict(value).items() if member is not None}
    if isinstance(value, PLAIN):
        return value
    objects.append(value)
    return {"handle": len(objects) - 1}


def call(on: int, name: str, args: list[Any]) -> object:
    """Options come last, as in TypeScript, where a time is in milliseconds."""
    member = getattr(objects[on], snake_case(name))
    options = args.pop() if args and isinstance(args[-1], dict) else {}
    keywords = {
        snake_case(key.removesuffix("Ms")): value / 1000 if key.endswith("Ms") else value
        for key, value in options.items()
    }
    return member(*args, **keywords) if callable(member) else member


for line in sys.stdin:
    request = json.loads(
        line, object_hook=lambda members: objects[members["handle"]] if "handle" in members else members
    )
    try:
        answer = {"value": encode(call(**request))}
    except (whosent.WhosentError, ValueError, TimeoutError) as error:
        answer = {"error": {**vars(error), "name": type(error).__name__, "message": str(error)}}
    print(json.dumps(answer, default=str), flush=True)
