"""Sends a person to the consent page and takes their answer: OAuth's authorization code flow, with PKCE."""

import hashlib
import secrets
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlencode, urlsplit

from jwt.utils import base64url_encode

from .credentials import scope_of
from .errors import CredentialError


@dataclass(frozen=True)
class Authorization:
    """A request for consent. Send the person to `url`, and keep the rest in their session until they return."""

    url: str
    agent: str
    redirect_uri: str
    state: str
    verifier: str = field(repr=False)


def begin(issuer: str, agent: str, tools: Sequence[str], redirect_uri: str) -> Authorization:
    state = secrets.token_urlsafe(16)
    verifier = secrets.token_urlsafe(32)
    query = {
        "response_type": "code",
        "client_id": agent,
        "redirect_uri": redirect_uri,
        "scope": scope_of(tools),
        "state": state,
        "code_challenge": base64url_encode(hashlib.sha256(verifier.encode()).digest()).decode(),
        "code_challenge_method": "S256",
    }
    return Authorization(f"{issuer}/oauth/authorize?{urlencode(query)}", agent, redirect_uri, state, verifier)


def code_request(authorization: Authorization, returned_url: str) -> dict[str, str]:
    """The token request for the code that the person's browser brought back."""
    answer = _query_of(returned_url)
    if answer.get("state") != authorization.state:
        raise CredentialError("this is the answer to another request for consent")
    if "code" not in answer:
        raise CredentialError(f"the person did not authorise {authorization.agent}", answer.get("error"))
    return {
        "grant_type": "authorization_code",
        "code": answer["code"],
        "code_verifier": authorization.verifier,
        "redirect_uri": authorization.redirect_uri,
    }


class Loopback(ThreadingHTTPServer):
    """Where the browser of a person at this machine comes back to (RFC 8252)."""

    # A request is handled in another thread, so `wait_for` must wake up to see its result.
    timeout = 0.1

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _Callback)
        self.redirect_uri = f"http://127.0.0.1:{self.server_port}/callback"
        self.returned: dict[str | None, str] = {}

    def wait_for(self, authorization: Authorization, timeout: float) -> str:
        deadline = time.monotonic() + timeout
        while authorization.state not in self.returned:
            if time.monotonic() > deadline:
                raise CredentialError(f"nobody authorised {authorization.agent} within {timeout:g} seconds")
            self.handle_request()
        return self.returned[authorization.state]


class _Callback(BaseHTTPRequestHandler):
    server: Loopback

    def do_GET(self) -> None:
        self.send_response(200)
        self.send_header("content-type", "text/html")
        self.end_headers()
        # The empty icon keeps the browser from asking for one after the listener has closed.
        self.wfile.write(b'<link rel="icon" href="data:,">You can close this page.')
        self.server.returned[_query_of(self.path).get("state")] = self.path

    def log_message(self, format: str, *args: object) -> None:
        """Logs nothing, since the URL holds the code."""


def _query_of(url: str) -> dict[str, str]:
    return dict(parse_qsl(urlsplit(url).query))
