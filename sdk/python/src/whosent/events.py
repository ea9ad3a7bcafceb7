"""Events and their receipts. The manual's page on events explains each member."""

from collections.abc import Sequence
from concurrent.futures import Future
from dataclasses import dataclass
from typing import Literal, NotRequired, TypedDict

MessageKind = Literal["spawn_agent", "send_message", "followup_task"]
TextKind = Literal["prompt", "reply", "context", "reasoning", "compaction", "gap"]
OversightKind = Literal["approval", "override", "stop"]
BiometricKind = Literal["use_start", "use_end", "reference_database", "match", "verification"]
Kind = Literal["tool_call", "tool_result", "tool_input"] | MessageKind | TextKind | OversightKind | BiometricKind


class Person(TypedDict):
    subject: str
    issuer: NotRequired[str]
    name: NotRequired[str]
    email: NotRequired[str]


class Context(TypedDict, total=False):
    """The members that any event can have."""

    id: str
    caused_by: str
    time: str
    session: str
    call_id: str
    about: Sequence[Person]
    model: str


class Members(Context, total=False):
    """All that an agent can say of an event, beside its kind."""

    person: Person
    recipient: str
    tool: str
    resource: str
    outcome: Literal["success", "error", "denied", "timeout", "cancelled"]
    text: str
    author: Literal["agent", "harness", "unknown"]
    arguments: object
    result: object
    transport: str
    hole: dict[str, object]
    approximate: Sequence[str]


class Event(Members):
    kind: Kind
    agents: NotRequired[Sequence[str]]


@dataclass(frozen=True)
class Receipt:
    """Whosent's proof that it accepted an event. `signature` is the log's, over `header`."""

    id: str
    index: int
    duplicate: bool
    header: str
    signature: str
    warnings: tuple[str, ...]


@dataclass(frozen=True)
class Pending:
    """An event on its way. A later event can name its `id` as `caused_by` at once."""

    id: str
    _future: Future[Receipt]

    def receipt(self, timeout: float | None = None) -> Receipt:
        """Waits until the event is recorded. Raises the reason if it was given up, or `TimeoutError`."""
        return self._future.result(timeout)
