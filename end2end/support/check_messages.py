"""Validates `messages` arrays against the official SDKs' types: FORM FILE [FORM FILE]..."""

import json
import sys
from collections.abc import Iterable
from pathlib import Path

from anthropic.types import MessageParam
from openai.types.chat import ChatCompletionMessageParam
from pydantic import TypeAdapter

ADAPTERS: dict[str, TypeAdapter[object]] = {
    "chat": TypeAdapter(list[ChatCompletionMessageParam]),
    "anthropic": TypeAdapter(list[MessageParam]),
}


def exhausted(value: object) -> object:
    """Pydantic validates an `Iterable` only as it is read."""
    if isinstance(value, dict):
        return {name: exhausted(member) for name, member in value.items()}
    if isinstance(value, Iterable) and not isinstance(value, str):
        return [exhausted(item) for item in value]
    return value


for form, path in zip(sys.argv[1::2], sys.argv[2::2], strict=True):
    messages = json.loads(Path(path).read_text(encoding="utf-8"))
    # A member that the type does not have is dropped, and so shows as a difference.
    if exhausted(ADAPTERS[form].validate_python(messages)) != messages:
        sys.exit(f"{path} has members that the SDK does not know")
