"""The types of the files that we serve and bind.

`mimetypes` asks the system, and some Windows programs tell it that a script is plain text.
"""

from pathlib import PurePosixPath

_TYPES = {
    ".css": "text/css",
    ".jpg": "image/jpeg",
    ".js": "text/javascript",
    ".png": "image/png",
    ".svg": "image/svg+xml",
}


def media_type(name: str) -> str:
    return _TYPES.get(PurePosixPath(name).suffix.lower(), "application/octet-stream")
