"""What the views of a campaign hold."""

from marshmallow import Schema, fields

from api.http import response_schemas as of_session
from api.http.reply_fields import a_boolean, a_number, a_text, many, some_texts


class Place(Schema):
    session = a_text()
    step = a_number()
    step_id = a_text()


class CampaignWarning(Schema):
    session = a_text()
    title = a_text()
    step = a_number(null=True)
    character = a_text()
    message = a_text()


class Appearance(Schema):
    session = a_text()
    title = a_text()


class CampaignCharacter(of_session.CastMember, Appearance):
    pass


class SessionHistory(of_session.History, Appearance):
    pass


class CampaignMemento(Schema):
    name = a_text()
    sessions = many(SessionHistory)


class Die(Schema):
    sides = a_number()
    rolled = a_number()
    counts = fields.List(fields.Integer(), required=True)
    expected = fields.Float(required=True)
    mean = fields.Float(required=True)
    expected_mean = fields.Float(required=True)


class Campaign(Schema):
    name = a_text()
    sessions = many(of_session.CampaignSession)
    characters = many(CampaignCharacter)
    mementoes = many(CampaignMemento)
    dice = many(Die)
    warnings = many(CampaignWarning)


class Named(Schema):
    id = a_text()
    name = a_text()
    also_called = some_texts()
    sessions = some_texts()
    pictured = a_boolean()


class Member(Named):
    role = a_text()
    player = a_text(null=True)
    plays = some_texts()
    pronoun = a_text(null=True)
    status = a_text(null=True)


class Thing(Named):
    about = a_text()
    status = a_text()
    holders = some_texts()


class NearMatch(Schema):
    sort = a_text()
    name = a_text()
    other = a_text()


class Link(Schema):
    """A link has `other` and `renaming`, and a split has `session` and `new`."""

    type = a_text()
    sort = a_text()
    name = a_text()
    text = a_text()
    other = fields.String()
    renaming = fields.Boolean()
    session = fields.String()
    new = fields.String()


class Cast(Schema):
    characters = many(Member)
    objects = many(Thing)
    places = many(Named)
    near_matches = many(NearMatch)
    links = many(Link)


class Said(Schema):
    by = a_text()
    text = a_text()


class Tie(Schema):
    kind = a_text()
    others = fields.List(fields.String(), required=True, data_key="with")
    views = many(Said)
    session = a_text()
    step = a_number()


class CarriedChange(of_session.SheetChange, Place):
    pass


class CampaignSheet(Member):
    counters = fields.Dict(fields.String(), fields.Integer(), required=True)
    items = some_texts()
    ties = many(Tie)
    death = fields.Nested(Place, required=True, allow_none=True)
    in_last_session = fields.Dict(required=True)
    changes = many(CarriedChange)
    warnings = many(CampaignWarning)


class CampaignPeriod(of_session.Period):
    from_session = a_text()
    until_session = a_text(null=True)


class CampaignAccount(of_session.Account, Place):
    true_during = many(CampaignPeriod)


class CampaignTransfer(of_session.Transfer, Place):
    pass


class CampaignBelief(of_session.Belief, Place):
    pass


class CampaignHistory(of_session.History):
    session = a_text()
    transfers = many(CampaignTransfer)
    accounts = many(CampaignAccount)
    beliefs = many(CampaignBelief)


class CampaignScene(of_session.Scene):
    session = a_text()
