"""From bytes to text."""

import json

from journal.advice import advise
from journal.errors import Problem, Refused, refusal

# Other old encodings cannot be told apart in a log's few names, so the archivist names them.
_ENCODINGS = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
_GUESSED = "this is not UTF-8, and was read as Windows-1252; if letters look wrong,"


def _encoding_of(data: bytes) -> str:
    import chardet  # most commands read no file, and need not wait for it

    found = chardet.detect(
        data, include_encodings=_ENCODINGS, max_bytes=len(data) + 1, compat_names=False
    )
    # chardet takes unmarked UTF-16 for binary when hardly any of it is Latin.
    return found["encoding"] or json.detect_encoding(data)


def decode(data: bytes, named: str | None = None) -> tuple[str, list[Problem]]:
    """The text, and a warning if it is not Unicode and its encoding was not named."""
    found = _encoding_of(data)
    # A name is often a client's default, so it yields to a file that starts with its own mark.
    encoding = named if named and found not in ("utf-8-sig", "utf-16", "utf-32") else found
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        cause = f"this line is not {named or 'UTF-8'} text;"
        raise Refused([Problem.advising(line, "LOG", cause, advise("encoding"))]) from None
    except (LookupError, ValueError):
        raise refusal(f"“{encoding}” is not a text encoding that fits this file") from None
    if named or found != "cp1252":
        return text, []
    line = data.decode(errors="replace").partition("\ufffd")[0].count("\n") + 1
    return text, [Problem.advising(line, "LOG", _GUESSED, advise("encoding"))]
