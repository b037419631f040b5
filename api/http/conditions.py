"""The headers that make a write safe to repeat, or refuse it if the session has moved on."""

import re
from hashlib import sha256
from uuid import UUID

from flask import request
from werkzeug.exceptions import BadRequest

from journal.archive import Conditions
from journal.logfile.header import Edition

_ETAG = re.compile(r"([0-9]{1,9})\.([0-9]{1,9})")
_LONGEST_KEY = 255

CONDITIONAL = [
    {"name": name, "in": "header", "schema": {"type": "string"}, "description": description}
    for name, description in {
        "Idempotency-Key": "Sending the same key again repeats the answer, and adds nothing",
        "If-Match": "The ETag of any read of the session; 412 if it has moved on since",
    }.items()
]
REPEATABLE = CONDITIONAL[:1]


def conditions() -> Conditions:
    """From the Idempotency-Key and If-Match headers."""
    key = request.headers.get("Idempotency-Key")
    if key is not None and not (0 < len(key) <= _LONGEST_KEY and "\0" not in key):
        raise BadRequest(f"An Idempotency-Key has 1 to {_LONGEST_KEY} characters.")
    if "If-Match" not in request.headers or request.if_match.star_tag:
        return Conditions(key)
    # Werkzeug reads an empty tag as None.
    tags = (_ETAG.fullmatch(each or "") for each in request.if_match.as_set(include_weak=True))
    return Conditions(key, tuple(Edition(int(tag[1]), int(tag[2])) for tag in tags if tag))


def new_id(caller: str) -> str | None:
    """With an Idempotency-Key, the same request for a new session always names the same one."""
    if key := conditions().key:
        asked = repr((caller, key, request.path, request.get_data()))
        return str(UUID(bytes=sha256(asked.encode()).digest()[:16], version=4))
    return None
