"""Values as JSON, the one form in which they cross to the engine and back."""

from pydantic_core import PydanticSerializationError, to_json
from pydantic_core import from_json as decode

from .errors import UsageError

__all__ = ["decode", "encode"]


def encode(value: object) -> bytes:
    """The JSON of plain objects, pydantic models, dataclasses, dates and the like."""
    try:
        return to_json(value)
    except PydanticSerializationError as cause:
        raise UsageError(f"a value has no JSON form: {cause}") from cause
