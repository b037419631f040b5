"""What an editor sends, and what the views of a manuscript hold."""

from base64 import b64decode
from typing import Any, get_args

from marshmallow import Schema, ValidationError, fields, post_load, validate

from api.http.reply_fields import a_boolean, a_number, a_text, many
from api.http.request_fields import Text, about, count, one_of, short
from projections.manuscript.changes import ACTIONS, MATTER, Change
from projections.manuscript.lines import Part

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


class ManuscriptLine(Schema):
    number = a_number()
    key = a_text()
    part = one_of(*get_args(Part), required=True)
    kind = a_text()
    text = a_text()
    dateline = a_text(null=True)
    picture = a_text(null=True)
    speaker = a_text(null=True)
    session = a_text()
    step_id = a_text(null=True)
    mark = a_text(null=True)
    was = a_text(null=True)
    look = a_text(null=True)


class EditSetAside(Schema):
    key = a_text()
    text = a_text()
    why = a_text()


class ManuscriptState(Schema):
    revision = a_number()


class Manuscript(ManuscriptState):
    next_undo = a_number(null=True)
    lines = a_number()
    matter = fields.Nested(
        Schema.from_dict({field: a_text() for field in MATTER}, name="FrontMatter"), required=True
    )
    needs_a_look = many(ManuscriptLine)
    set_aside = many(EditSetAside)


class ManuscriptSpeaker(Schema):
    name = a_text()
    passages = a_number()


class StepLeftOut(Schema):
    number = a_number()
    session = a_text()
    step_id = a_text()
    text = a_text()


class ManuscriptRevision(ManuscriptState):
    author = a_text()
    at = a_text()
    edits = fields.Dict(fields.String(), fields.Integer(), required=True)
    undoes = a_number(null=True)
    undone = a_boolean()
