"""The connection to one Whosent, which makes agents and delivers their events."""

import atexit
import contextlib
import os
import sys
import uuid
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Self

from . import consent
from .agent import Agent
from .api import Api
from .claims import agents_in, person_in, unverified_claims
from .consent import Authorization, Loopback
from .credentials import Credential, OAuthClient, directed, ingest_key, refresh_request, supplied_token
from .errors import UndeliveredError
from .events import Person
from .outbox import Outbox
from .spool import Spool, default_folder

Save = Callable[[str], None]


def _print_link(url: str) -> None:
    print(f"Open this page to authorise the agent: {url}", file=sys.stderr, flush=True)


class Whosent:
    """Make one for each process, and close it or use it in a `with` block. Threads can share it.

    `key` is an ingest key, which only `agent` needs. `folder` keeps the receipts, and the events that have none yet.
    `close_timeout` is how many seconds closing, or the end of the process, waits for those events.
    """

    def __init__(
        self,
        url: str,
        *,
        key: str | None = None,
        folder: str | os.PathLike[str] | None = None,
        max_queued: int = 10_000,
        close_timeout: float = 10,
    ) -> None:
        self._api = Api(url)
        self._outbox = Outbox(self._api, Spool(Path(folder or default_folder()).absolute()), max_queued)
        self._close_timeout = close_timeout
        self._key = ingest_key(key.strip()) if key else None
        if self._key:
            self._outbox.recover(self._key)
        atexit.register(self._close_quietly)

    def agent(self, name: str, person: str | Person | None = None) -> Agent:
        """An agent that records with the ingest key. It only names its person, so its actions are `asserted`."""
        if not self._key:
            raise ValueError("give Whosent an ingest key, or get an agent from `authorize`")
        named: Person | None = {"subject": person} if isinstance(person, str) else person
        return Agent(self._api, self._outbox, self._key, _has_token=False, person=named, agents=(name,))

    def authorize(
        self,
        name: str,
        secret: str,
        *,
        tools: Sequence[str],
        show: Callable[[str], object] = _print_link,
        timeout: float = 300,
        save: Save | None = None,
    ) -> Agent:
        """Shows the person at this machine a link to the consent page, and waits until they have answered."""
        with Loopback() as loopback:
            authorization = self.begin_authorization(name, tools=tools, redirect_uri=loopback.redirect_uri)
            show(authorization.url)
            returned_url = loopback.wait_for(authorization, timeout)
        return self.finish_authorization(authorization, secret, returned_url, save=save)

    def begin_authorization(self, name: str, *, tools: Sequence[str], redirect_uri: str) -> Authorization:
        """The first half of `authorize`, for a web application."""
        return consent.begin(self._api.url, name, tools, redirect_uri)

    def finish_authorization(
        self, authorization: Authorization, secret: str, returned_url: str, *, save: Save | None = None
    ) -> Agent:
        """The second half. `save` is given a secret text for `resume`, and a new one whenever the token is renewed."""
        client = OAuthClient(self._api, authorization.agent, secret)
        request = consent.code_request(authorization, returned_url)
        return self._agent_with(directed(client, uuid.uuid4().hex, request, save))

    def resume(self, name: str, secret: str, saved: str, *, save: Save) -> Agent:
        """Carries on under an earlier consent. Give it the newest saved text: an older one ends the directive."""
        grant_id, _, refresh_token = saved.strip().partition(":")
        client = OAuthClient(self._api, name, secret)
        return self._agent_with(directed(client, grant_id, refresh_request(refresh_token), save))

    def from_token(self, token: str | Callable[[], str]) -> Agent:
        """An agent with a token from elsewhere. A function is asked for a live one before each request."""
        return self._agent_with(supplied_token(token if callable(token) else lambda: token))

    def flush(self, timeout: float | None = 30) -> None:
        """Waits for the events so far. Raises `UndeliveredError` if any waits still, or failed since the last flush."""
        self._outbox.flush(timeout)

    def close(self) -> None:
        """Flushes, and stops sending. What has no receipt by then stays in the folder."""
        atexit.unregister(self._close_quietly)
        try:
            self._outbox.close(self._close_timeout)
        finally:
            self._api.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error_type: type[BaseException] | None, *_: object) -> None:
        if error_type:
            self._close_quietly()
        else:
            self.close()

    def _close_quietly(self) -> None:
        """For when an error would reach nobody, or would hide another. The outbox has logged it."""
        with contextlib.suppress(UndeliveredError):
            self.close()

    def _agent_with(self, credential: Credential) -> Agent:
        claims = unverified_claims(credential.token())
        self._outbox.recover(credential)
        return Agent(
            self._api, self._outbox, credential, _has_token=True, person=person_in(claims), agents=agents_in(claims)
        )
