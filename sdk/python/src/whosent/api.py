"""Requests to Whosent, with each failure sorted into those that may pass and those that will not."""

import random
import time
from typing import Any

import httpx2

from .errors import RefusedError, UnavailableError

# A refresh whose answer was lost must be repeated within 30 seconds, or Whosent takes its token for stolen.
TIMEOUT_SECONDS = 10.0
ATTEMPTS = 3
FIRST_DELAY_SECONDS = 0.25
MAX_DELAY_SECONDS = 5.0


class Api:
    def __init__(self, url: str) -> None:
        self.url = url.rstrip("/")
        if not self.url.startswith(("http://", "https://")):
            raise ValueError("Whosent's URL must start with https:// or http://")
        self._http = httpx2.Client(timeout=TIMEOUT_SECONDS)

    def request(self, method: str, path: str, **options: Any) -> dict[str, Any]:
        """For a caller who is waiting: it rides out a short failure, and raises on a long one."""
        for failures in range(ATTEMPTS - 1):
            try:
                return self.request_once(method, path, **options)
            except UnavailableError as error:
                if error.retry_after > MAX_DELAY_SECONDS:
                    raise
                time.sleep(delay_after(error, failures))
        return self.request_once(method, path, **options)

    def request_once(self, method: str, path: str, **options: Any) -> dict[str, Any]:
        try:
            response = self._http.request(method, self.url + path, **options)
        except httpx2.LocalProtocolError:
            # This is no outage, and its own message would repeat the key.
            raise ValueError("the key or token holds a character that no header can") from None
        except httpx2.RequestError as error:
            raise UnavailableError(f"Whosent cannot be reached at {self.url}: {error!r}") from error
        status = response.status_code
        body = _json_object(response)
        if response.is_success and body:
            return body
        detail = body.get("detail") or body.get("error_description") or "the answer is not one of Whosent's"
        if response.is_success or response.is_server_error or status in (408, 429):
            retry_after = response.headers.get("retry-after", "")
            seconds = int(retry_after) if retry_after.isdecimal() else 0
            raise UnavailableError(f"Whosent answered {status}: {detail}", seconds)
        raise RefusedError(status, detail, body.get("error"))

    def close(self) -> None:
        self._http.close()


def bearer(token: str) -> dict[str, str]:
    return {"authorization": f"Bearer {token}"}


def delay_after(error: UnavailableError, earlier_failures: int) -> float:
    """Exponential backoff. The jitter keeps many agents from returning at the same moment."""
    ceiling = min(FIRST_DELAY_SECONDS * (1 << min(earlier_failures, 16)), MAX_DELAY_SECONDS)
    return error.retry_after + random.uniform(ceiling / 2, ceiling)


def _json_object(response: httpx2.Response) -> dict[str, Any]:
    try:
        body = response.json()
    except ValueError:
        return {}
    return body if isinstance(body, dict) else {}
