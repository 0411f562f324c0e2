"""Values as JSON, the one form in which they cross to the engine and back."""

from typing import Any

from pydantic import TypeAdapter
from pydantic_core import PydanticSerializationError, to_json
from pydantic_core import from_json as decode

from .errors import UsageError

__all__ = ["decode", "encode", "unwrapped"]

_MASK = b'"**********"'


def encode(value: object) -> bytes:
    """The JSON of plain objects, pydantic models, dataclasses, dates and the like."""
    try:
        text = to_json(value, fallback=unwrapped)
    except PydanticSerializationError as cause:
        raise UsageError(f"a value has no JSON form: {cause}") from cause
    if _MASK in text and _has_secret(TypeAdapter[Any](Any).dump_python(value)):
        raise UsageError(
            "a pydantic secret would be sent as asterisks", "pass its `get_secret_value()`"
        )
    return text


def unwrapped(value: Any) -> Any:
    """A number or array of numpy as plain objects."""
    if not hasattr(value, "tolist"):
        raise PydanticSerializationError(f"it has the type `{type(value).__name__}`")
    return value.tolist()


def _has_secret(value: object) -> bool:
    if isinstance(value, dict):
        return any(map(_has_secret, value.values()))
    if isinstance(value, list | tuple | set | frozenset):
        return any(map(_has_secret, value))
    return hasattr(value, "get_secret_value")
