"""Python functions as tools, with schemas derived from their type hints."""

import functools
import inspect
import math
import typing
from collections.abc import Callable
from datetime import date
from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter, ValidationError, create_model
from pydantic.fields import FieldInfo

from ._json import decode, unwrapped
from ._turns import Callback, Rejected
from .errors import RegistrationError
from .specs import EndpointSpec, FieldSpec, ParameterSpec, ToolSpec

F = TypeVar("F", bound=Callable[..., Any])

_OPTIONS = "__schemarouter_options__"
# A shorter text would be found inside ordinary words.
_SHORTEST_SECRET = 8


def schema_tool(
    *,
    name: str | None = None,
    namespace: str | None = None,
    description: str | None = None,
    read_only: bool | None = None,
    destructive: bool | None = None,
) -> Callable[[F], F]:
    """Notes on a function what `add_callable` should know. The function itself stays as it is."""
    options = {
        "name": name,
        "namespace": namespace,
        "description": description,
        "read_only": read_only,
        "destructive": destructive,
    }

    def note(function: F) -> F:
        setattr(function, _OPTIONS, options)
        return function

    return note


def tool_from_callable(
    function: Callable[..., Any],
    *,
    name: str | None = None,
    namespace: str | None = None,
    description: str | None = None,
    read_only: bool | None = None,
    destructive: bool | None = None,
) -> ToolSpec:
    """The tool of a function: one endpoint of the same name. Arguments win over `schema_tool`."""
    return Function(function).spec(name, namespace, description, read_only, destructive)


class Function:
    """A function, with the conversions between JSON and the types that it declares."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function
        is_partial = isinstance(function, functools.partial)
        self._original = function.func if isinstance(function, functools.partial) else function
        # What a partial has fixed is the program's own, and no caller sees or changes it.
        fixed = getattr(function, "keywords", {}) if is_partial else {}
        texts = [*fixed.values(), *(getattr(function, "args", ()) if is_partial else ())]
        self._hidden = tuple(
            text for text in texts if isinstance(text, str) and len(text) >= _SHORTEST_SECRET
        )
        try:
            if inspect.isgeneratorfunction(function) or inspect.isasyncgenfunction(function):
                raise TypeError("it is a generator; return a list instead")
            signature = inspect.signature(function, eval_str=True)
            hints = {}
            if inspect.isroutine(self._original):
                hints = typing.get_type_hints(self._original, include_extras=True)
            self._parameters = {
                f"p{place}": parameter
                for place, parameter in enumerate(signature.parameters.values())
                if parameter.name not in fixed
            }
            self._input = _arguments_model(self._parameters, hints)
            returned = hints.get("return", signature.return_annotation)
            self._output = TypeAdapter[Any](Any if returned is signature.empty else returned)
            self._input_schema = self._input.model_json_schema()
            self._takes_dates = "'format': 'date" in str(self._input_schema)
            self._output_schema = self._output.json_schema(mode="serialization")
        except Exception as cause:
            label = getattr(self._original, "__name__", type(function).__name__)
            reason = str(cause).partition("\n")[0]
            raise RegistrationError(f"`{label}` cannot be a tool: {reason}") from cause

    def spec(
        self,
        name: str | None,
        namespace: str | None,
        description: str | None,
        read_only: bool | None,
        destructive: bool | None,
    ) -> ToolSpec:
        """Its tool. What is not given here comes from `schema_tool`, or the function itself."""
        noted = getattr(self._function, _OPTIONS, None) or getattr(self._original, _OPTIONS, {})
        name = name or noted.get("name") or getattr(self._original, "__name__", None)
        if name is None or not name.replace("-", "_").replace("_", "a").isalnum():
            raise RegistrationError(
                f"`{name or type(self._function).__name__}` cannot name a tool",
                "give it a `name` of letters, digits, `-` and `_`",
            )
        description = description or noted.get("description") or inspect.getdoc(self._original)
        schema = {key: value for key, value in self._input_schema.items() if key != "title"}
        for member in schema["properties"].values():
            # Schemas are stored and shown to models, and a default text may be a credential.
            default = member.get("default")
            is_text = isinstance(default, str | list | dict) and "enum" not in member
            if is_text or (isinstance(default, float) and not math.isfinite(default)):
                del member["default"]
        endpoint = EndpointSpec(
            name=name,
            description=description or "",
            parameters=[
                ParameterSpec(name=key, required=key in schema.get("required", ()), json_schema=own)
                for key, own in schema["properties"].items()
            ],
            output_fields=[
                FieldSpec(name=key, json_schema=own)
                for key, own in self._output_schema.get("properties", {}).items()
            ],
            input_schema=schema,
            output_schema=self._output_schema,
            read_only=noted.get("read_only") if read_only is None else read_only,
            destructive=noted.get("destructive") if destructive is None else destructive,
        )
        return ToolSpec(
            name=name,
            namespace=namespace or noted.get("namespace"),
            description=endpoint.description,
            endpoints=[endpoint],
        )

    def callback(self, _: dict[str, Any], arguments: bytes) -> Callback:
        """One call of it, with arguments that the executor has checked."""
        return Callback(self._function, lambda: self._call(arguments), self._encode, self._hidden)

    def _call(self, arguments: bytes) -> Any:
        try:
            typed = self._input.model_validate_json(arguments)
        except ValidationError as cause:
            problems = (
                f"`{'.'.join(map(str, problem['loc']))}`: {problem['msg']}"
                for problem in cause.errors()
            )
            raise Rejected("; ".join(problems)) from cause
        if self._takes_dates and _has_digits_as_date(
            typed.model_dump(by_alias=True), decode(arguments)
        ):
            raise Rejected("digits alone are no date; write it as 2024-03-15")
        given = {
            parameter.name: getattr(typed, field)
            for field, parameter in self._parameters.items()
            if field in typed.model_fields_set or isinstance(parameter.default, FieldInfo)
        }
        return self._function(**given)

    def _encode(self, value: object) -> bytes:
        # A value of another type is the executor's to judge, against the output schema.
        return self._output.dump_json(value, by_alias=True, warnings=False, fallback=unwrapped)


def _has_digits_as_date(typed: object, given: Any) -> bool:
    """pydantic reads `2024` as that many seconds into 1970."""
    if isinstance(typed, dict) and isinstance(given, dict):
        return any(_has_digits_as_date(typed.get(key), one) for key, one in given.items())
    if isinstance(typed, list | tuple) and isinstance(given, list):
        return any(map(_has_digits_as_date, typed, given))
    return isinstance(typed, date) and isinstance(given, str) and given.replace(".", "").isdigit()


def _arguments_model(
    parameters: dict[str, inspect.Parameter], hints: dict[str, Any]
) -> type[BaseModel]:
    """Its fields have the parameters' names as aliases, since not every name can be a field's."""
    fields: dict[str, Any] = {}
    for field, parameter in parameters.items():
        if parameter.kind not in (parameter.POSITIONAL_OR_KEYWORD, parameter.KEYWORD_ONLY):
            raise TypeError(
                f"its parameter `{parameter.name}` is {parameter.kind.description}, "
                "and arguments are passed by name"
            )
        hint = hints.get(parameter.name, parameter.annotation)
        fields[field] = (
            Annotated[Any if hint is parameter.empty else hint, Field(alias=parameter.name)],
            ... if parameter.default is parameter.empty else parameter.default,
        )
    return create_model("Arguments", __config__=ConfigDict(extra="forbid"), **fields)
