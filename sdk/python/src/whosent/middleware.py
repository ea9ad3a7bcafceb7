"""ASGI middleware for a tool server, so that nothing reaches a tool round Whosent's gateway."""

import asyncio
import json
from collections.abc import Awaitable, Callable, Mapping, MutableMapping
from dataclasses import dataclass
from typing import Any, Literal

import jwt

from .claims import agents_in, person_in
from .events import Person

Scope = MutableMapping[str, Any]
Receive = Callable[[], Awaitable[MutableMapping[str, Any]]]
Send = Callable[[MutableMapping[str, Any]], Awaitable[None]]
App = Callable[[Scope, Receive, Send], Awaitable[None]]

CALLER = "whosent.caller"
# Twice what the gateway takes from an agent.
MAX_BODY_BYTES = 8 << 20
# The gateway judges these MCP methods as tools of the same name.
READING_METHODS = ("resources/read", "prompts/get")


@dataclass(frozen=True)
class Caller:
    """Who a request is for. `authorisation` and `record` are the call's grade and its index in the system's log."""

    person: Person | None
    agents: tuple[str, ...]
    tools: frozenset[str]
    authorisation: str | None
    system: str | None
    record: int | None


def caller_of(request: Mapping[str, Any] | None) -> Caller:
    """Takes an ASGI scope, or a request of Starlette or FastAPI."""
    caller: Caller | None = request.get(CALLER) if request else None
    if caller is None:
        raise LookupError("this request did not pass through RequireToken")
    return caller


class RequireToken:
    """Lets a request through only with a live token that the gateway made for this server, and for the tool it calls.

    `issuer` is Whosent's public URL. `audience` is this server's URL, exactly as the upstream was added. `protocol`
    says where a request names its tool: in the MCP message, or for `functions` at the end of the path.
    """

    def __init__(self, app: App, *, issuer: str, audience: str, protocol: Literal["mcp", "functions"] = "mcp") -> None:
        self._app = app
        self._issuer = issuer.rstrip("/")
        self._audience = audience
        self._protocol = protocol
        self._keys = jwt.PyJWKClient(f"{self._issuer}/oauth/jwks", timeout=10)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self._app(scope, receive, send)
        if scope["type"] != "http":
            return await send({"type": "websocket.close"})
        try:
            caller = await asyncio.to_thread(self._verify, dict(scope["headers"]).get(b"authorization"))
            tool = None
            if self._protocol != "mcp":
                tool = scope["path"].rpartition("/")[2]
            elif scope["method"] == "POST":
                body = await _read_body(receive)
                receive = _replaying(body, receive)
                tool = _tool_called_by(body)
            if tool is not None and tool not in caller.tools:
                raise _Rejection(403, "the token is not for this tool", 'Bearer error="insufficient_scope"')
        except _Rejection as rejection:
            return await rejection.answer(send)
        await self._app({**scope, CALLER: caller}, receive, send)

    def _verify(self, authorization: bytes | None) -> Caller:
        scheme, _, token = (authorization or b"").partition(b" ")
        if scheme.lower() != b"bearer":
            raise _Rejection(401, "call this server through Whosent's gateway", "Bearer")
        try:
            key = self._keys.get_signing_key_from_jwt(token)
            claims = jwt.decode(
                token,
                key,
                algorithms=["EdDSA"],
                issuer=self._issuer,
                audience=self._audience,
                # Whosent's clock may be a little ahead of this one.
                options={"require": ["exp", "sub"], "verify_iat": False},
            )
        except jwt.PyJWKClientConnectionError as error:
            raise _Rejection(503, "Whosent's keys cannot be fetched") from error
        except jwt.PyJWTError as error:
            raise _Rejection(401, "the token is not valid here", 'Bearer error="invalid_token"') from error
        scopes = claims.get("scope", "").split()
        return Caller(
            person=person_in(claims),
            agents=agents_in(claims),
            tools=frozenset(scope.removeprefix("tool:") for scope in scopes if scope.startswith("tool:")),
            authorisation=claims.get("authorisation"),
            system=claims.get("system"),
            record=claims.get("record"),
        )


@dataclass
class _Rejection(Exception):
    status: int
    detail: str
    challenge: str | None = None

    async def answer(self, send: Send) -> None:
        headers = [(b"content-type", b"text/plain")]
        if self.challenge:
            headers.append((b"www-authenticate", self.challenge.encode()))
        await send({"type": "http.response.start", "status": self.status, "headers": headers})
        await send({"type": "http.response.body", "body": self.detail.encode()})


def _tool_called_by(body: bytes) -> str | None:
    try:
        message = json.loads(body)
    except (ValueError, RecursionError):
        message = None
    match message:
        case {"method": "tools/call", "params": {"name": str(name)}}:
            return name
        case {"method": str(method)} if method in READING_METHODS:
            return method
        case dict() if message.get("method") != "tools/call":
            return None
    # A batch, for one, could hide a call.
    raise _Rejection(400, "the body must be one MCP message")


async def _read_body(receive: Receive) -> bytes:
    body = bytearray()
    while True:
        message = await receive()
        body += message.get("body", b"")
        if len(body) > MAX_BODY_BYTES:
            raise _Rejection(413, "the body is too large")
        if not message.get("more_body"):
            return bytes(body)


def _replaying(body: bytes, receive: Receive) -> Receive:
    """Gives the application the body that was read here, and then whatever comes next, such as a disconnect."""
    unread = [{"type": "http.request", "body": body}]

    async def replay() -> MutableMapping[str, Any]:
        return unread.pop() if unread else await receive()

    return replay
