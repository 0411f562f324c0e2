"""The two kinds of pydantic model in this package."""

from pydantic import BaseModel, ConfigDict


class Given(BaseModel):
    """What the user writes. An unknown member is an error, and NaN never turns into null."""

    model_config = ConfigDict(extra="forbid", ser_json_inf_nan="constants", defer_build=True)


class Reported(Given):
    """What the engine says. Members without a declaration here are kept as attributes too."""

    model_config = ConfigDict(extra="allow")
