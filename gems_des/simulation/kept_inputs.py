"""The rows of a replay's `inputs` table, checked, since a replay may come from anywhere."""

from functools import cache
from typing import Annotated, Any, Literal, TypedDict

import polars as pl
from pydantic import BaseModel, ConfigDict, Field, Json, TypeAdapter, ValidationError

from gems_des.errors import GemsError

WITH_THE_TIMELINE = -1
"""The beat of a change that follows the timeline's, before the physics sees any of them."""


class _Row(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False, defer_build=True)
    time_s: float
    beat: int


class _Sending(TypedDict):
    flow: str
    settings: dict[str, Any]


class _Choice(TypedDict):
    message: int
    ask: int
    next: str | None


class KeptSet(_Row):
    kind: Literal["set"]
    data: Json[dict[str, Any]]


class KeptSend(_Row):
    kind: Literal["send"]
    data: Json[_Sending]


class KeptNote(_Row):
    kind: Literal["note"]
    data: Json[str]


class KeptRoute(_Row):
    kind: Literal["route"]
    data: Json[_Choice]


type Kept = Annotated[KeptSet | KeptSend | KeptNote | KeptRoute, Field(discriminator="kind")]


def kept_inputs(table: pl.DataFrame) -> list[Kept]:
    try:
        return _adapter().validate_python(table.to_dicts())
    except ValidationError as error:
        fault = error.errors()[0]
        raise GemsError(
            f"input {fault['loc'][0]} of the replay is damaged: {fault['msg']}"
        ) from None


@cache
def _adapter() -> TypeAdapter[list[Kept]]:
    return TypeAdapter(list[Kept])
