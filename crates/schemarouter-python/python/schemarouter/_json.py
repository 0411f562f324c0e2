"""Values as JSON, the one form in which they cross to the engine and back."""

import json
from decimal import Decimal
from typing import Any

from pydantic_core import PydanticSerializationError, from_json, to_json

from .errors import UsageError


def encode(value: object) -> bytes:
    """The JSON of plain objects, pydantic models, dataclasses, dates and the like."""
    try:
        return to_json(value)
    except PydanticSerializationError as cause:
        raise UsageError(f"a value has no JSON form: {cause}") from cause


def decode(text: bytes) -> Any:
    """The plain Python objects of the engine's JSON."""
    try:
        return from_json(text)
    except ValueError:
        # The fast parser and `int` both stop at 4,300 digits.
        return json.loads(text, parse_int=lambda digits: int(Decimal(digits)))
