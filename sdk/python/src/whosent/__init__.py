"""What agents and tool servers import. An agent starts with `Whosent`, and a tool server with `RequireToken`."""

from .agent import Agent, Message
from .client import Whosent
from .consent import Authorization
from .errors import CredentialError, QueueFullError, RefusedError, UnavailableError, UndeliveredError, WhosentError
from .events import Event, Kind, Members, Pending, Person, Receipt
from .middleware import Caller, RequireToken, caller_of
from .sealing import SecretKey

__all__ = [
    "Agent",
    "Authorization",
    "Caller",
    "CredentialError",
    "Event",
    "Kind",
    "Members",
    "Message",
    "Pending",
    "Person",
    "QueueFullError",
    "Receipt",
    "RefusedError",
    "RequireToken",
    "SecretKey",
    "UnavailableError",
    "UndeliveredError",
    "Whosent",
    "WhosentError",
    "caller_of",
]
