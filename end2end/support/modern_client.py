"""Calls one tool with the official Python SDK, which speaks MCP 2026-07-28 to any server that can.

Usage: MCP_TOKEN=... modern_client.py URL TOOL JSON_ARGUMENTS JSON_FORM
"""

import asyncio
import json
import os
import sys

import httpx2
from mcp import Client, MCPError
from mcp.client.streamable_http import streamable_http_client
from mcp_types import ElicitResult


async def call(url: str, tool: str, arguments: str, form: str) -> dict[str, object]:
    async def fill_in(context: object, params: object) -> ElicitResult:
        return ElicitResult(action="accept", content=json.loads(form))

    headers = {"authorization": f"Bearer {os.environ['MCP_TOKEN']}"}
    async with (
        httpx2.AsyncClient(headers=headers, timeout=60) as http,
        Client(streamable_http_client(url, http_client=http), elicitation_callback=fill_in) as client,
    ):
        revision = client.protocol_version
        try:
            result = await client.call_tool(tool, json.loads(arguments))
        except MCPError as refusal:
            return {"revision": revision, "error": refusal.error.model_dump(mode="json", exclude_none=True)}
        return {"revision": revision, "result": result.model_dump(mode="json", by_alias=True, exclude_none=True)}


if __name__ == "__main__":
    print(json.dumps(asyncio.run(call(*sys.argv[1:]))))
