"""What callers get back, as marshmallow schemas."""

from marshmallow import Schema, fields

from api.http.reply_fields import Open, a_boolean, a_number, a_text, many, some_texts


class Flag(Schema):
    line = a_number(null=True)
    rule = a_text()
    message = a_text()
    step = a_number(null=True)


class Character(Open):
    id = a_text()
    name = a_text()


class CastMember(Schema):
    id = a_text()
    name = a_text()
    player = a_text(null=True)
    status = a_text(null=True)


class CampaignSession(Schema):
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
