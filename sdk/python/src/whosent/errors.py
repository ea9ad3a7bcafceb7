"""The errors of this package, by what the caller can do about them."""

from collections.abc import Sequence


class WhosentError(Exception):
    """The base of all the others."""


class UnavailableError(WhosentError):
    """Whosent is unreachable, busy or failing. The same request may work later."""

    def __init__(self, message: str, retry_after: float = 0) -> None:
        super().__init__(message)
        self.retry_after = retry_after


class RefusedError(WhosentError):
    """Whosent refused a request, and would refuse it again."""

    def __init__(self, status: int, detail: str, code: str | None = None) -> None:
        super().__init__(f"Whosent answered {status}: {detail}")
        self.status = status
        self.detail = detail
        self.code = code


class CredentialError(WhosentError):
    """The agent got no token. `code` is OAuth's word for the cause, such as `invalid_scope`."""

    def __init__(self, message: str, code: str | None = None) -> None:
        super().__init__(message)
        self.code = code


class QueueFullError(WhosentError):
    """Too many events are waiting, so this one was not taken."""


class UndeliveredError(WhosentError):
    """Some events have no receipt: `failed` were given up, and `waiting` are still queued."""

    def __init__(self, failed: int, waiting: int, causes: Sequence[Exception]) -> None:
        cause = f" ({causes[0]})" if causes else ""
        super().__init__(f"events without a receipt: {failed} failed, {waiting} waiting{cause}")
        self.failed = failed
        self.waiting = waiting
        self.causes = causes
