"""An agent that acts for a person: it records, delegates, and exchanges sealed messages."""

import uuid
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from typing import Any, Unpack

import httpx2

from .api import Api, bearer
from .claims import agents_in, unverified_claims
from .credentials import Credential, OAuthClient, delegated
from .events import Context, Event, Kind, Members, MessageKind, Pending, Person
from .gateway import GatewayAuth
from .outbox import Outbox
from .sealing import SecretKey


@dataclass(frozen=True)
class Message:
    """`sender` and `text` are `None` if none of the given senders sealed it to this agent's key."""

    index: int
    sender: str | None
    text: str | None


@dataclass(frozen=True)
class Agent:
    """`Whosent` makes the first agent, and `delegate` the others. `agents` is the chain from the person to this one."""

    _api: Api = field(repr=False)
    _outbox: Outbox = field(repr=False)
    _credential: Credential = field(repr=False)
    _has_token: bool = field(repr=False)
    person: Person | None
    agents: tuple[str, ...]
    session: str = field(default_factory=lambda: str(uuid.uuid4()))
    key: SecretKey = field(default_factory=SecretKey, repr=False)

    @property
    def public_key(self) -> str:
        """Give it to other agents by another channel than Whosent."""
        return self.key.public_key

    @property
    def auth(self) -> httpx2.Auth:
        """For an HTTP or MCP client that calls tools through the gateway."""
        self._require_token()
        return GatewayAuth(self._api.url, self._credential, self.session)

    def token(self) -> str:
        """A live access token, such as for `Whosent.from_token` in another process."""
        self._require_token()
        return self._credential.token()

    def with_session(self, session: str) -> "Agent":
        """The same agent in another conversation."""
        return replace(self, session=session)

    def with_key(self, key: SecretKey) -> "Agent":
        """The same agent with a lasting key for its messages, in place of the one that was made for it."""
        return replace(self, key=key)

    def record(self, kind: Kind, **members: Unpack[Members]) -> Pending:
        """Queues an event, and returns without waiting for Whosent."""
        event: Event = {"kind": kind, "agents": self.agents, **members}
        # The id and the time are fixed here, so that every attempt sends the same event.
        event["id"] = members.get("id") or str(uuid.uuid4())
        event["time"] = members.get("time") or datetime.now(UTC).isoformat()
        event["session"] = members.get("session") or self.session
        if self.person:
            event.setdefault("person", self.person)
        return self._outbox.add(self._credential, event)

    def delegate(
        self, name: str, secret: str | None = None, *, tools: Sequence[str] | None = None, resource: str | None = None
    ) -> "Agent":
        """Returns a sub-agent, whose token is narrowed to `tools` and to the gateway URL `resource`.

        An agent with an ingest key has no token to narrow, and gives only the sub-agent's name.
        """
        if not self._has_token and (secret, tools, resource) == (None, None, None):
            return replace(self, agents=(*self.agents, name), key=SecretKey())
        self._require_token()
        if secret is None:
            raise ValueError(f"give the secret that `whosent agent add {name}` printed")
        credential = delegated(OAuthClient(self._api, name, secret), self._credential, tools, resource)
        agents = agents_in(unverified_claims(credential.token()))
        self._outbox.recover(credential)
        return replace(self, _credential=credential, agents=agents, key=SecretKey())

    def send(
        self, recipient: str, public_key: str, text: str, kind: MessageKind = "send_message", **context: Unpack[Context]
    ) -> Pending:
        """Seals `text` for the recipient, and records the ciphertext and the readable copy as one event."""
        transport = self.key.seal_to(public_key, text)
        return self.record(kind, recipient=recipient, text=text, transport=transport, **context)

    def receive(self, senders: Mapping[str, str], *, after: int = 0, session: str | None = None) -> list[Message]:
        """Fetches and opens the messages after record `after`, the oldest first. `senders` has public keys by name."""
        self._require_token()
        messages: list[Message] = []
        while page := self._fetch_messages(after, session):
            for sealed in page:
                sender, text = self.key.open_from(senders, sealed["ciphertext"]) or (None, None)
                messages.append(Message(sealed["index"], sender, text))
            after = messages[-1].index
        return messages

    def _fetch_messages(self, after: int, session: str | None) -> list[dict[str, Any]]:
        query = {"after": after} if session is None else {"after": after, "session": session}
        answer = self._credential.use(
            lambda token: self._api.request("GET", "/v1/messages", params=query, headers=bearer(token))
        )
        return list(answer["messages"])

    def _require_token(self) -> None:
        if not self._has_token:
            raise ValueError("this needs an agent with a token, and this one has an ingest key")
