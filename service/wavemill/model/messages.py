"""Bodies that exist only on the wire. The rest are in `wavemill.model.runs`."""

from base64 import b64decode, b64encode
from typing import Annotated

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, PlainSerializer, WithJsonSchema

from wavemill.model.limits import HIGHEST_MODULES_PER_RUN, MAX_MODULES_PER_UPLOAD


def _decode(value: object) -> object:
    return b64decode(value, validate=True) if isinstance(value, str) else value


# Pydantic's own Base64Bytes skips characters outside the alphabet, which would store a damaged upload.
Base64 = Annotated[
    bytes,
    BeforeValidator(_decode),
    PlainSerializer(lambda data: b64encode(data).decode(), return_type=str, when_used="json"),
    WithJsonSchema({"type": "string", "contentEncoding": "base64"}),
]


class Digests(BaseModel):
    """SHA-256 digests of modules, in lower-case hex."""

    model_config = ConfigDict(extra="forbid")

    digests: list[str] = Field(max_length=HIGHEST_MODULES_PER_RUN, fail_fast=True)


class Upload(BaseModel):
    """The contents of module files, binary or assembly."""

    model_config = ConfigDict(extra="forbid")

    modules: list[Base64] = Field(max_length=MAX_MODULES_PER_UPLOAD, fail_fast=True)


class OutputFile(BaseModel):
    """An optimised module under its job's `output_name`."""

    name: str
    target: str | None
    data: Base64


class Problem(BaseModel):
    """The body of every error."""

    detail: str


class Health(BaseModel):
    status: str
