"""What callers get back, as marshmallow schemas."""

from marshmallow import Schema, fields

from api.http.reply_fields import Open, a_boolean, a_number, a_text, many, some_texts


class Flag(Schema):
    line = a_number(null=True)
    rule = a_text()
    message = a_text()
    step = a_number(null=True)


class Problem(Schema):
    type = a_text()
    title = a_text()
    status = a_number()
    detail = a_text()
    errors = fields.Nested(Flag, many=True)
    warnings = fields.Nested(Flag, many=True)


class Character(Open):
    id = a_text()
    name = a_text()


class CastMember(Schema):
    id = a_text()
    name = a_text()
    player = a_text(null=True)
    status = a_text(null=True)


class CatalogueEntry(Schema):
    id = a_text()
    title = a_text()
    game = a_text()
    needs = fields.String(allow_none=True)
    campaign = a_text(null=True)
    played = a_text(null=True)
    players = some_texts()
    gm = a_text(null=True)
    house_rules = some_texts()
    characters = many(CastMember)
    over = a_boolean()
    steps = a_number()
    revision = a_number()
    recorded = a_text()
    parent = a_text(null=True)
    forked_at = a_number(null=True)
    withdrawn = a_boolean()
    damage = fields.String(metadata={"description": "Where it stops, if it is damaged"})


class Session(CatalogueEntry):
    flags = many(Flag)


class Report(Schema):
    """What a file held. Only a chat export has all of these."""

    format = fields.String()
    messages = fields.Integer()
    private = fields.Integer()
    rolls = fields.Integer()
    private_rolls = fields.Integer()
    kinds = fields.Dict(fields.String(), fields.Integer())
    speakers = fields.List(fields.String())
    messages_without_speaker = fields.Integer()
    left_out = fields.Dict(fields.String(), fields.Integer())
    unreadable = fields.Integer()
    needs_review = fields.Boolean()


class Imported(Session, Report):
    created = a_boolean()
    added = a_number()
    warnings = many(Flag)
    sessions = fields.List(fields.String())
    rereadable = fields.Boolean()
    amendments = fields.List(fields.Nested(lambda: Preview()))  # of a reread
    edited_copy_of = a_text(null=True)


class State(Open):
    game = a_text()
    step = a_number()
    steps = a_number()
    over = a_boolean()
    characters = many(Character)


class Change(Schema):
    text = a_text()
    characters = some_texts()
    memento = a_text(null=True)
    field = a_text(null=True)
    before = fields.Raw(required=True, allow_none=True)
    after = fields.Raw(required=True, allow_none=True)


class SheetChange(Change):
    step = a_number()
    why = a_text()


class Sheet(Character):
    step = a_number()
    changes = many(SheetChange)


class Source(Schema):
    format = a_text()
    message = a_text()
    at = a_text(null=True)
    by = a_text(null=True)
    to = fields.String(metadata={"description": "Whom a whisper went to, if the export says"})
    start = fields.Float(metadata={"description": "Seconds into a recording, to the millisecond"})
    end = fields.Float(metadata={"description": "Where in the recording the message ends"})
    thread = fields.String(metadata={"description": "The thread that it was posted in"})


class Recorder(Schema):
    token = a_text()
    role = a_text()
    label = a_text()


class Step(Schema):
    step = a_number()
    id = a_text()
    kind = a_text()
    message_kind = a_text(null=True)
    text = a_text()
    move = a_text(null=True)
    words = a_text()
    source = fields.Nested(Source, required=True, allow_none=True)
    recorded_by = fields.Nested(Recorder, required=True, allow_none=True)
    events = some_texts()
    changes = many(Change)
    flags = many(Flag)


class CausedEvent(Schema):
    name = a_text()
    step = a_number(null=True)
    data = fields.Dict(required=True)


class Event(CausedEvent):
    position = a_number()
    schema_version = a_number()
    step_id = a_text(null=True)
    at = fields.String()
    hash = fields.String()


class Recorded(Schema):
    step = a_number()
    first_step = a_number()
    revision = a_number()
    text = a_text()
    events = many(CausedEvent)
    flags = many(Flag)
    warnings = many(Flag)


class Period(Schema):
    start = fields.Integer(required=True, data_key="from")
    until = a_number(null=True)


class Account(Schema):
    step = a_number()
    step_id = a_text()
    by = a_text()
    text = a_text()
    true = a_boolean()
    true_during = many(Period)


class Transfer(Schema):
    step = a_number()
    step_id = a_text()
    givers = fields.List(fields.String(), required=True, data_key="from")
    to = some_texts()
    status = a_text()
    reason = a_text()
    words = a_text()


class Belief(Schema):
    step = a_number()
    step_id = a_text()
    whom = a_text()


class History(Schema):
    id = a_text()
    name = a_text()
    about = a_text()
    description = a_text(null=True)
    status = a_text()
    step = a_number()
    brought_by = a_text(null=True)
    also_called = a_text(null=True)
    holders = some_texts()
    truth = fields.List(fields.Dict(fields.String(), fields.String()), required=True)
    transfers = many(Transfer)
    accounts = many(Account)
    beliefs = many(Belief)


class Scene(Open):
    number = a_number()
    title = a_text()
    kind = a_text()
    step = a_number()
    last_step = a_number()
    evening = a_text(null=True)
    characters = some_texts()
    memento = a_text(null=True)
    past = a_boolean()
    when = a_text(null=True)
    outcome = a_text(null=True)


class Amendment(Schema):
    revision = a_number()
    author = a_text()
    reason = a_text()
    at = a_text()
    step_ids = some_texts()


class ToldStep(Schema):
    step = a_number()
    text = a_text()
    outcome = some_texts()


class AmendedStep(Schema):
    kind = a_text()
    step = a_number()
    id = a_text()
    before = fields.Nested(ToldStep, required=True, allow_none=True)
    after = fields.Nested(ToldStep, required=True, allow_none=True)


class Preview(Schema):
    id = a_text()
    stored = a_boolean()
    revision = a_number()
    steps = a_number()
    changes = many(AmendedStep)
    effects = some_texts()
    new_flags = many(Flag)
    flags = many(Flag)
    warnings = many(Flag)


class Merged(Schema):
    log = a_text()
    clashes = a_number()


class Roll(Schema):
    formula = a_text()
    faces = fields.List(fields.Integer(), required=True, allow_none=True)
    dropped = fields.List(fields.Integer(), required=True, allow_none=True)
    total = a_number(null=True)
    private = a_boolean()


class Dates(Schema):
    program = a_text()
    order = a_text(null=True)
    ambiguous = a_text(null=True)


class Check(Report):
    dates = fields.Nested(Dates)
    ok = a_boolean()
    steps = a_number(null=True)
    errors = many(Flag)
    flags = many(Flag)
    warnings = many(Flag)
    hint = fields.String()
    rereadable = fields.Boolean()
    stored_in = fields.List(fields.String())
    added = fields.Integer()
    edited_copy_of = fields.String(allow_none=True)
    roll_results = fields.Nested(Roll, many=True)


class Grant(Schema):
    id = a_text()
    role = a_text()
    session = a_text(null=True)
    campaign = a_text(null=True)
    seat = a_text(null=True)
    label = a_text()
    issued = a_text()


class Token(Grant):
    token = a_text()
    link = a_text()
    warnings = some_texts()


class Photograph(Schema):
    hash = a_text()


class Hit(Schema):
    position = a_number()
    session = a_text()
    step = a_number()
    step_id = a_text(null=True)
    title = a_text()
    game = a_text()
    campaign = a_text(null=True)
    text = a_text()
    marks = fields.List(fields.List(fields.Integer()), required=True)
    damage = fields.String(metadata={"description": "Where its session stops, if it is damaged"})
