"""An MCP tool server that serves only what came through Whosent. Set WHOSENT_ISSUER and PORT."""

import asyncio
import os
import socket

import jwt
import uvicorn
from mcp.server import MCPServer
from mcp.server.auth.middleware.auth_context import get_access_token
from mcp.server.auth.provider import AccessToken
from mcp.server.auth.settings import AuthSettings
from mcp.server.mcpserver.exceptions import ToolError

issuer = os.environ["WHOSENT_ISSUER"]
keys = jwt.PyJWKClient(f"{issuer}/oauth/jwks")
listener = socket.create_server(("127.0.0.1", int(os.environ.get("PORT", "0"))))
url = f"http://127.0.0.1:{listener.getsockname()[1]}/mcp"


class WhosentTokens:
    async def verify_token(self, token: str) -> AccessToken | None:
        try:
            key = await asyncio.to_thread(keys.get_signing_key_from_jwt, token)
            claims = jwt.decode(token, key, ["EdDSA"], {"require": ["exp", "sub"]}, issuer=issuer, audience=url)
        except jwt.PyJWTError:
            return None
        scopes = claims.get("scope", "").split()
        return AccessToken(token=token, client_id=claims.get("client_id", ""), scopes=scopes, claims=claims)


def caller(tool: str) -> dict[str, object]:
    """Every tool starts here, since a token is good for one tool only. The agents run from the person outward."""
    token = get_access_token()
    if not token or not token.claims or token.scopes != [f"tool:{tool}"]:
        raise ToolError(f"The token's scope is not tool:{tool}")
    agents: list[str] = []
    actor = token.claims
    while actor := actor.get("act", {}):
        agents.insert(0, actor["sub"])
    # An agent that acts for nobody has no sub_id.
    return {"person": token.claims.get("sub_id", {}).get("sub"), "agents": agents}


# The SDK need not compare the audience: WhosentTokens has.
auth = AuthSettings.model_validate({"issuer_url": issuer, "resource_server_url": url, "validate_token_resource": False})
server = MCPServer("records", token_verifier=WhosentTokens(), auth=auth, log_level="WARNING")


@server.tool(description="Reads a record.")
def read_record(id: str) -> dict[str, object]:
    return {"id": id, **caller("read_record")}


print(url, flush=True)
uvicorn.Server(uvicorn.Config(server.streamable_http_app(stateless_http=True), log_level="warning")).run([listener])
