"""What an editor sends."""

from base64 import b64decode
from typing import Any

from marshmallow import Schema, ValidationError, fields, post_load, validate

from api.http.request_fields import Text, about, count, one_of, short
from projections.manuscript.changes import ACTIONS, Change

_MOST_CHANGES = 1000


class Base64(fields.String):
    def _deserialize(self, value: Any, attr: Any, data: Any, **kwargs: Any) -> Any:
        try:
            return b64decode("".join(super()._deserialize(value, attr, data).split()), None, True)
        except ValueError:
            raise ValidationError("Not a file in base64.") from None


class WhoseBook(Schema):
    character = short(metadata=about("Whose story it is; without it, the whole table's"))


class ManuscriptPaging(WhoseBook):
    after = count(load_default=0, metadata=about("The last number of the page before"))
    limit = count(1, 1000, load_default=1000)


class ManuscriptSearch(ManuscriptPaging):
    q = short(load_default="", metadata=about("Only those that hold all of these words"))


class ManuscriptChange(Schema):
    action = one_of(*ACTIONS, required=True)
    key = short(required=True, metadata=about("A line's key, a speaker, a step's id or a field"))
    text = Text()
    through = short(metadata=about("The key of the other end of a run"))
    was = Text(metadata=about("The text that you last saw; 409 if it has changed"))
    picture = Base64(metadata=about("The file, in base64"))

    @post_load
    def _as_change(self, data: dict[str, Any], **_: Any) -> Change:
        return Change(**data)


class ManuscriptChanges(Schema):
    changes = fields.List(
        fields.Nested(ManuscriptChange), required=True, validate=validate.Length(max=_MOST_CHANGES)
    )
    author = short()


class ManuscriptUndo(Schema):
    revision = count(1, metadata=about("By default, the last that made edits and still stands"))
    author = short()
