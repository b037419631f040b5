"""What the OpenAPI document says of replies, of headers, and of bodies that have no schema."""

from typing import NotRequired, TypedDict

from journal.advice import Advice
from journal.errors import Problem

REPLY_TYPE = "x-reply-type"

LINES = {
    "description": "Lines of a log",
    "content": {"application/json": {"schema": {"type": "array", "items": {"type": "string"}}}},
}


def header(name: str, description: str, *, required: bool = True) -> dict[str, object]:
    return {name: {"description": description, "required": required, "schema": {"type": "string"}}}


ETAG = header("ETag", "The session's revision and steps, to send as If-Match")
LINK = header("Link", "The next page, if there is one", required=False)
LOCATION = header("Location", "The session")
FILE_NAME = header("Content-Disposition", "A name for the file")


def content(*mimetypes: str) -> dict[str, object]:
    """For a response or a request body that is not JSON."""
    return {"content": {each: {"schema": {"type": "string"}} for each in mimetypes}}


def typed(reply: object) -> dict[str, object]:
    """A reply's schema, for `blueprint.response`, from any type that msgspec can encode."""
    return {REPLY_TYPE: reply}


class ProblemDetails(TypedDict):
    """What any route answers when it fails."""

    type: str
    title: str
    status: int
    detail: str
    errors: NotRequired[list[Problem]]
    warnings: NotRequired[list[Problem]]
    advice: NotRequired[Advice]
