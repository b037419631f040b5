"""What callers may send, as marshmallow schemas."""

import re
from base64 import b64decode
from contextlib import suppress
from io import BytesIO
from typing import Any, get_args

import msgspec
from flask import Request
from marshmallow import (
    INCLUDE,
    Schema,
    ValidationError,
    fields,
    post_load,
    validate,
    validates_schema,
)
from webargs.flaskparser import FlaskParser

from journal import limits
from journal.archive import ROLES
from journal.games import GAMES
from journal.importers.chat.options import ChatOptions, Hearing, folder_sorts, renamings
from journal.importers.recordings.models import NAMES as SPEECH_MODELS
from journal.logfile.text import UNSTORABLE
from projections.campaign import linking
from projections.indexes.catalogue import Shelf
from projections.manuscript.changes import ACTIONS, Change
from projections.publishing.formats import FORMATS, PAPERS
from projections.story.abridging import FEWEST_WORDS

Query = dict[str, Any]  # a query string, as its schema has loaded it
Body = dict[str, Any]  # the same of a JSON body

_STEP = re.compile(r"^([0-9]{1,9}|s[0-9a-f]{16})$")
_NO_STEP = "Not a step's number or id."
_MATCH = {
    "description": "A place in a recording, and a chat's time or words there: 0:12:30=20:14:05"
}
_ABOUT_FILE = ("name", "together", "reread", "dry_run")
_SHORT_BODY_BYTES = 10_000
_MOST_CHANGES = 1000


class Text(fields.String):
    def _deserialize(self, value: Any, attr: Any, data: Any, **kwargs: Any) -> str:
        text = super()._deserialize(value, attr, data, **kwargs)
        if UNSTORABLE.search(text):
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


# Sessions, campaigns and tokens.


class AsPlayed(Schema):
    as_played = fields.Boolean(load_default=False, metadata=about("Keep breaches, and flag them"))


class ImportQuery(AsPlayed):
    """All but `as_played` are for chat exports."""

    game = one_of(*GAMES)
    title = short()
    campaign = short()
    players = fields.List(short())
    house_rules = fields.List(short())
    zone = short(metadata=about("Where it was exported, such as Europe/Helsinki"))
    dates = one_of("dmy", "mdy")
    rename = fields.List(short(), load_default=list, metadata=about("OLD=NEW"))
    folder = fields.List(
        fields.String(), load_default=list, metadata=about("NAME=SORT: what a vault's folder holds")
    )
    table_talk = fields.Boolean()
    # Only the server's own settings can name a folder or a repository.
    model = one_of(*SPEECH_MODELS, metadata=about("The Whisper model that hears a recording"))
    language = short(metadata=about("A recording's language, such as fi; by default as heard"))
    together = fields.Boolean(
        load_default=False, metadata=about("The body is a form with one evening's files")
    )
    match = short(metadata=_MATCH)
    name = short(load_default="", metadata=about("The file's name, which is the title of notes"))

    @post_load
    def gather(self, data: dict[str, Any], **_: Any) -> dict[str, Any]:
        as_played, rename = data.pop("as_played"), renamings(data.pop("rename"))
        about_file = {key: data.pop(key) for key in _ABOUT_FILE if key in data}
        data["folders"] = folder_sorts(data.pop("folder"))
        data["hearing"] = Hearing(data.pop("model", None), language=data.pop("language", None))
        options = ChatOptions(**data, rename=rename, game_was_chosen="game" in data)
        return {"as_played": as_played, "options": options, **about_file}


class ImportOrRereadQuery(ImportQuery):
    reread = fields.Boolean(
        load_default=False, metadata=about("Read a stored export again, as an amendment")
    )
    dry_run = fields.Boolean(load_default=False, metadata=about("With reread: store nothing"))

    @validates_schema
    def previews_a_reread(self, data: dict[str, Any], **_: Any) -> None:
        if data["dry_run"] and not data["reread"]:
            raise ValidationError("It goes with reread. To try an import, use /checks.", "dry_run")


class Renaming(Schema):
    old = short(required=True)
    new = short(required=True)


class Viewed(Schema):
    viewer = short(data_key="as", metadata=about("A character, a player, GM or spectator"))


class View(Viewed):
    step = step_in_query(metadata=about("A step's number or id; by default the last"))
    revision = count(metadata=about("By default the latest"))


class LogQuery(View):
    salvage = fields.Boolean(
        load_default=False, metadata=about("Of a damaged session, all that can still be read")
    )


class MoveQuery(AsPlayed, Viewed):
    pass


class Limited(Schema):
    limit = count(1, 1000, load_default=1000)


class PagedView(View, Limited):
    after = count(load_default=0)


class TimelineQuery(View):
    order = one_of("table", "story", load_default="table")


class BookQuery(Schema):
    format = one_of(*FORMATS.names, load_default="md")
    order = one_of("table", "story", load_default="table")
    paper = one_of(*PAPERS, load_default="a5")
    mechanics = fields.Boolean(
        load_default=False,
        truthy={*fields.Boolean.truthy, "margin", "dice"},
        falsy={*fields.Boolean.falsy, "none"},
    )
    unedited = fields.Boolean(load_default=False, metadata=about("As generated, without edits"))
    scenes = short(load_default=None, metadata=about("A range such as 3-7"))
    print = fields.Boolean(load_default=False, metadata=about("A PDF as a print shop wants it"))
    voices = fields.Boolean(
        load_default=False, metadata=about("Put the sound into the HTML, and not links to it")
    )
    last = count(1, metadata=about("Only so many evenings, from the last"))
    evenings = short(metadata=about("One, or FIRST..LAST, by number, date or name"))
    words = count(FEWEST_WORDS, metadata=about("Abridge it to at most so many words"))
    server = fields.Url(
        schemes={"http", "https"},
        require_tld=False,
        metadata=about("Where the HTML's passages link to; by default here, unless on loopback"),
    )


class NarrativeQuery(View, BookQuery):
    pass


class CampaignView(Viewed):
    session = short(metadata=about("A session's id, to see the campaign as it stood then"))
    step = step_in_query(metadata=about("A step of that session; by default its last"))


class SheetQuery(View):
    paper = one_of(*PAPERS, load_default="a4")


class CampaignSheetQuery(CampaignView):
    paper = one_of(*PAPERS, load_default="a4")


class CampaignBookQuery(CampaignView, BookQuery):
    pass


class CampaignTimelineQuery(CampaignView):
    order = one_of("table", "story", load_default="table")


class NewLink(Schema):
    name = short(required=True, metadata=about("The name to show"))
    other = short(required=True)
    apart = fields.Boolean(metadata=about("Say instead that the two are not the same"))


class NewSplit(Schema):
    session = short(required=True)
    name = short(required=True)
    new = short(required=True)


class Unlinking(Schema):
    name = short(required=True)
    player = short(metadata=about("Take back only that this player plays `name`"))
    apart_from = short(metadata=about("Take back only that this is not the same as `name`"))


class NewRuling(Schema):
    thing = short(required=True)
    holder = short(metadata=about("Whose claim stands. Without it, the dispute is open again"))


class NewRole(Schema):
    name = short(required=True)
    role = one_of(*linking.ROLES, required=True)
    of = short(metadata=about("The player's character, who need not be known yet"))
    session = short(metadata=about("The character is played from this session on"))
    step = StepField()
    on = fields.Date(metadata=about("Or from the first evening on or after this day"))


class PhotographQuery(Schema):
    carried = fields.Boolean(
        load_default=False, metadata=about("If it has none, the campaign's, where that is covered")
    )


class CatalogueQuery(Limited):
    shelf = one_of(*get_args(Shelf))
    campaign = short()
    game = one_of(*GAMES)
    after = short(metadata=about("A session's id"))


class NewSession(Schema):
    title = short(required=True)
    game = short(required=True, metadata=about(", ".join(GAMES)))
    players = fields.List(short())
    campaign = short(allow_none=True)
    played = short(allow_none=True)
    gm = short(allow_none=True)
    house_rules = fields.List(short())


class NewMove(Schema):
    """Either `text`, or a typed move: `type`, `by`, and that type's own fields."""

    class Meta:
        unknown = INCLUDE

    text = Text(metadata=about("One or more lines of a log"))
    type = short()
    by = short()

    @validates_schema
    def one_form(self, data: dict[str, Any], **_: Any) -> None:
        if "type" not in data and set(data) != {"text"}:
            raise ValidationError("Send “text” alone, or a typed move with “type” and “by”.")


class PreviewQuery(AsPlayed):
    dry_run = fields.Boolean(load_default=False, metadata=about("Preview, and store nothing"))


class AmendQuery(PreviewQuery):
    force = fields.Boolean(load_default=False, metadata=about("Take a stale copy as it is"))


class Reason(Schema):
    reason = Text(validate=validate.Length(1, limits.MOVE_CHARACTERS))
    author = short()


class Undo(Reason):
    marks = fields.Integer(metadata=about("A revision whose marks go, and not the last step"))


class StepEdit(Schema):
    step = StepField()
    after = StepField()
    text = Text()
    move = fields.Dict(metadata=about("A typed move, in place of `text`"))
    kind = short(metadata=about("The kind of message that the step becomes, such as table talk"))
    private = fields.Boolean(metadata=about("Hide the step from all but archivists, or show it"))
    speaker = short(metadata=about("Who really said or did it"))
    words = Text(metadata=about("Give the kind or the privacy only to these words of the step"))
    reads = short(metadata=about("What those words should be. The step's marks stay"))
    everywhere = fields.Boolean(metadata=about("Correct them in every step of the same source"))
    followed_by = Text(metadata=about("What comes after them, if the step has them more than once"))
    dies = short(metadata=about("A character who dies in this step"))
    through = StepField()
    before = StepField()
    rests_on = fields.List(
        short(),
        validate=validate.Length(max=100),
        metadata=about("Ids of the steps that a move was found in. It goes when their words do"),
    )
    remove = fields.Boolean()
    was = Text(metadata=about("The step's text as you last saw it; 409 if it has changed"))

    @validates_schema
    def one_form(self, data: dict[str, Any], **_: Any) -> None:
        if "text" in data and "move" in data:
            raise ValidationError("Send either “text” or “move”.")


class NewAmendment(Reason):
    reason = Text(required=True, validate=validate.Length(1, limits.MOVE_CHARACTERS))
    log = Text()
    edits = fields.List(fields.Nested(StepEdit), validate=validate.Length(max=1000))
    match = short(metadata=_MATCH)
    campaign = short(metadata=about("Put the session in this campaign"))

    @validates_schema
    def one_form(self, data: dict[str, Any], **_: Any) -> None:
        if len(data.keys() & {"log", "edits", "match", "campaign"}) != 1:
            raise ValidationError("Send either “log” or “edits”, a “match” or a “campaign”.")


class EditedLog(Schema):
    log = Text(required=True)


class NewFork(Schema):
    step = StepField(required=True)
    revision = count()
    title = short()


class NewToken(Schema):
    role = one_of(*ROLES, required=True)
    session = short(metadata=about("A session's id"))
    campaign = short()
    seat = short(metadata=about("For a player: a player's or character's name, or GM"))
    label = short()
    voices = fields.Boolean(metadata=about("Whether a player or a reader is given sound"))


# Editing a manuscript.


class Base64(fields.String):
    def _deserialize(self, value: Any, attr: Any, data: Any, **kwargs: Any) -> Any:
        try:
            return b64decode("".join(super()._deserialize(value, attr, data).split()), None, True)
        except ValueError:
            raise ValidationError("Not a file in base64.") from None


class WhoseBook(Schema):
    character = short(metadata=about("Whose story it is; without it, the whole table's"))


class ManuscriptPart(WhoseBook):
    part = short(metadata=about("The session that the changes are in; a long book is then quicker"))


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


class _TextAlone(msgspec.Struct, forbid_unknown_fields=True):
    text: str


def _text_alone(request: Request) -> str | None:
    length = request.content_length or 0
    if request.content_type == "application/json" and 0 < length <= _SHORT_BODY_BYTES:
        body = request.input_stream.read(length)
        request.stream = BytesIO(body)  # in case a schema must read it after all
        with suppress(ValueError):
            text = msgspec.json.decode(body, type=_TextAlone).text
            return None if UNSTORABLE.search(text) else text
    return None


class MoveParser(FlaskParser):
    """Passes the usual move, which is text with no options, without its schemas.

    They took an eighth of its time. Anything else goes to them, and so does every mistake.
    """

    _NO_OPTIONS: Query = MoveQuery().load({})

    def parse(self, argmap: Any, req: Request | None = None, **options: Any) -> Any:
        req = req or self.get_default_request()
        if type(argmap) is MoveQuery and not req.query_string:
            return dict(self._NO_OPTIONS)
        if type(argmap) is NewMove and (text := _text_alone(req)):
            return {"text": text}
        return super().parse(argmap, req, **options)
