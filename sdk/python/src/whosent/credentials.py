"""What an agent authenticates with: an ingest key, or a token that is renewed before it expires."""

import hashlib
import json
import math
import threading
import time
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from .api import Api
from .errors import CredentialError, RefusedError

TOKEN_EXCHANGE = "urn:ietf:params:oauth:grant-type:token-exchange"
ACCESS_TOKEN_TYPE = "urn:ietf:params:oauth:token-type:access_token"
RENEWAL_MARGIN_SECONDS = 30

T = TypeVar("T")


class Credential:
    """`obtain` returns a token, and the seconds for which it lasts.

    Credentials with the same `identity` have the same rights, so one may send what the other left in the spool.
    """

    def __init__(self, identity: Sequence[object], obtain: Callable[[], tuple[str, float]]) -> None:
        self.identity = hashlib.sha256(json.dumps(identity).encode()).hexdigest()[:32]
        self._obtain = obtain
        self._lock = threading.Lock()
        self._token = ""
        self._renew_at = 0.0

    def token(self, rejected: str | None = None) -> str:
        """Returns a live token. It is renewed early if it is the one that was `rejected`."""
        # A refresh token works once, so only one thread may renew.
        with self._lock:
            now = time.time()
            if now >= self._renew_at or self._token == rejected:
                self._token, lifetime = self._obtain()
                self._renew_at = now + lifetime - min(RENEWAL_MARGIN_SECONDS, lifetime / 2)
            return self._token

    def use(self, request: Callable[[str], T]) -> T:
        """Makes a request with the token, and once more with a new one if Whosent no longer takes it."""
        token = self.token()
        try:
            return request(token)
        except RefusedError as error:
            if error.status != 401:
                raise
        return request(self.token(rejected=token))


class OAuthClient:
    """An agent that was registered with `whosent agent add`."""

    def __init__(self, api: Api, name: str, secret: str) -> None:
        self.name = name
        self._api = api
        self._secret = secret

    def request_token(self, **form: str) -> dict[str, Any]:
        form |= {"client_id": self.name, "client_secret": self._secret}
        try:
            return self._api.request("POST", "/oauth/token", data=form)
        except RefusedError as error:
            raise CredentialError(f"{self.name} got no token: {error.detail}", error.code) from error


def ingest_key(key: str) -> Credential:
    return Credential([key], lambda: (key, math.inf))


def supplied_token(supply: Callable[[], str]) -> Credential:
    """The supplier knows when its token expires, so it is asked each time."""
    return Credential([supply().strip()], lambda: (supply().strip(), 0))


def directed(
    client: OAuthClient, grant_id: str, first_request: dict[str, str], save: Callable[[str], None] | None
) -> Credential:
    """Tokens under one directive. `grant_id` stands for that directive, which a token does not name."""
    request = first_request

    def obtain() -> tuple[str, float]:
        nonlocal request
        answer = client.request_token(**request)
        request = refresh_request(answer["refresh_token"])
        if save:
            save(f"{grant_id}:{answer['refresh_token']}")
        return answer["access_token"], answer["expires_in"]

    return Credential([grant_id], obtain)


def delegated(client: OAuthClient, parent: Credential, tools: Sequence[str] | None, resource: str | None) -> Credential:
    """A delegated token has no refresh token. It is renewed by exchanging the parent's newest token."""
    form = {"grant_type": TOKEN_EXCHANGE, "subject_token_type": ACCESS_TOKEN_TYPE}
    if tools is not None:
        form["scope"] = scope_of(tools)
    if resource is not None:
        form["resource"] = resource

    def obtain() -> tuple[str, float]:
        subject_token = parent.token()
        try:
            answer = client.request_token(**form, subject_token=subject_token)
        except CredentialError as error:
            if error.code != "invalid_request":
                raise
            answer = client.request_token(**form, subject_token=parent.token(rejected=subject_token))
        return answer["access_token"], answer["expires_in"]

    return Credential([parent.identity, client.name, form], obtain)


def refresh_request(refresh_token: str) -> dict[str, str]:
    return {"grant_type": "refresh_token", "refresh_token": refresh_token}


def scope_of(tools: Sequence[str]) -> str:
    # OAuth reads an empty scope as "everything", and a space as the start of another scope.
    if isinstance(tools, str) or not tools or any(tool.split() != [tool] for tool in tools):
        raise ValueError("tools must be a list of one or more names without spaces")
    return " ".join(f"tool:{tool}" for tool in sorted(tools))
