"""The two kinds of pydantic model in this package."""

from pydantic import BaseModel, ConfigDict, model_validator

from ._native import suggestion


class _Record(BaseModel):
    """NaN never turns into null."""

    model_config = ConfigDict(ser_json_inf_nan="constants", defer_build=True)


class Given(_Record):
    """What the user writes. An unknown member is an error."""

    model_config = ConfigDict(extra="forbid")

    @model_validator(mode="before")
    @classmethod
    def _suggest_members(cls, given: object) -> object:
        known = cls.__pydantic_fields__
        for name in given if isinstance(given, dict) else ():
            if name not in known and (hint := suggestion(str(name), list(known))):
                raise ValueError(f"`{cls.__name__}` has no `{name}`; {hint}")
        return given


class Reported(_Record):
    """What the engine says. Members without a declaration here are kept as attributes too."""

    model_config = ConfigDict(extra="allow")
