"""Reads the person and the agents from the claims of a token."""

from collections.abc import Mapping
from typing import Any

import jwt

from .events import Person


def unverified_claims(token: str) -> dict[str, Any]:
    """For an agent's own token, which Whosent checks on every request."""
    try:
        return jwt.decode(token, options={"verify_signature": False})
    except jwt.DecodeError as error:
        raise ValueError("that is no access token") from error


def person_in(claims: Mapping[str, Any]) -> Person | None:
    """An agent that acts for nobody has no `sub_id`."""
    subject_id = claims.get("sub_id")
    return {"issuer": subject_id["iss"], "subject": subject_id["sub"]} if subject_id else None


def agents_in(claims: Mapping[str, Any]) -> tuple[str, ...]:
    """From the person outward. RFC 8693 nests them the other way round."""
    actor = claims.get("act")
    return (*agents_in(actor), actor["sub"]) if actor else ()
