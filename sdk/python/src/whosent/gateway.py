"""Authenticates an HTTP or MCP client at the gateway as an agent."""

import asyncio
from collections.abc import AsyncGenerator, Generator

import httpx2

from .api import bearer
from .credentials import Credential
from .errors import WhosentError


class GatewayAuth(httpx2.Auth):
    """Sends the agent's live token and its session. After a 401 no tool has run, so the request is made once more."""

    requires_request_body = True

    def __init__(self, url: str, credential: Credential, session: str) -> None:
        self._gateway = str(httpx2.URL(f"{url}/gateway/"))
        self._credential = credential
        self._session = session

    def auth_flow(self, request: httpx2.Request) -> Generator[httpx2.Request, httpx2.Response, None]:
        token = self._credential.token()
        response = yield self._authenticated(request, token)
        if response.status_code == 401:
            yield self._authenticated(request, self._credential.token(rejected=token))

    async def async_auth_flow(self, request: httpx2.Request) -> AsyncGenerator[httpx2.Request, httpx2.Response]:
        await request.aread()
        token = await asyncio.to_thread(self._credential.token)
        response = yield self._authenticated(request, token)
        if response.status_code == 401:
            yield self._authenticated(request, await asyncio.to_thread(self._credential.token, token))

    def _authenticated(self, request: httpx2.Request, token: str) -> httpx2.Request:
        # Any other server could use the token in the person's name.
        if not str(request.url).startswith(self._gateway):
            raise WhosentError(f"an agent's token goes only to {self._gateway}")
        request.headers.update({**bearer(token), "whosent-session": self._session})
        return request
