"""The parts that requests are described with."""

import re
from typing import Any

from marshmallow import ValidationError, fields, validate

from journal import limits

_UNSTORABLE = re.compile("[\0\ud800-\udfff]")
_STEP = re.compile(r"^([0-9]{1,9}|s[0-9a-f]{16})$")
_NO_STEP = "Not a step's number or id."


class Text(fields.String):
    def _deserialize(self, value: Any, attr: Any, data: Any, **kwargs: Any) -> str:
        text = super()._deserialize(value, attr, data, **kwargs)
        if _UNSTORABLE.search(text):
            raise ValidationError("Holds a NUL or a lone surrogate, which is not text.")
        return text


def about(description: str) -> dict[str, str]:
    return {"description": description}


def count(least: int = 0, most: int = 2**31 - 1, **options: Any) -> fields.Integer:
    return fields.Integer(validate=validate.Range(least, most), **options)


def short(**options: Any) -> Text:
    return Text(validate=validate.Length(max=limits.TITLE_CHARACTERS), **options)


def one_of(*choices: str, **options: Any) -> fields.String:
    return fields.String(validate=validate.OneOf(choices), **options)


def step_in_query(**options: Any) -> fields.String:
    return fields.String(validate=validate.Regexp(_STEP, error=_NO_STEP), **options)


class StepField(fields.Field[int | str]):
    """A step's number or id."""

    def __init__(self, **options: Any) -> None:
        super().__init__(
            metadata={"type": ["integer", "string"], **about(self.__doc__ or "")}, **options
        )

    def _deserialize(self, value: Any, attr: Any, data: Any, **kwargs: Any) -> int | str:
        if type(value) not in (int, str) or not _STEP.fullmatch(str(value)):
            raise ValidationError(_NO_STEP)
        return str(value)
