"""Setting our sentences beside the players' paragraphs, without saying a name over and over."""

import re

from msgspec import Struct

from journal.session.replay import Moment
from projections.model.player_text import capitalised, closed, literal
from projections.story.accounts import Accounts, has_account
from projections.story.document import Passage, Source
from projections.story.english import after_they
from projections.story.voice import PRONOUNS, Voice

_FULL = 3  # sentences
_COMPOUND = re.compile(r", (?:and|but) |[:;]")


class _Sentence(Struct):
    text: str
    topic: str | None  # whom a pronoun in the next sentence would mean
    subject: str | None  # whom a second verb would belong to
    extensible: bool
    sources: list[Source]


class Paragraphs:
    def __init__(self, voice: Voice) -> None:
        self.passages: list[Passage] = []
        self._voice = voice
        self._open: list[_Sentence] = []
        self._step = 0

    def prose(self, words: str, step: int) -> None:
        """The players' words. Those of a move that we have just told run on from our sentence."""
        if not (passages := self._voice.prose(words, step)):
            return
        if self._open and self._step == step:
            ours, first = self.passages.pop(), passages.pop(0)
            theirs, sources = closed(first.text), ours.sources + first.sources
            lead = ours.text.removesuffix(".") + ":" if theirs[0].islower() else ours.text
            self.passages.append(Passage("link", f"{lead} {theirs}", ours.step, sources))
        self.close()
        self.passages += passages

    def account(self, moment: Moment) -> bool:
        """Tells the step if it is an account or a belief of the table's, and says if it was."""
        if told := has_account(moment):
            self.close()
            self.passages += Accounts(self._voice.replay).told(moment, self._voice.past)
        return told

    def say(self, step: int, key: str, who: str | None = None, **fields: str) -> None:
        self.make_room(1)
        text = self._voice.say(key, who, **fields)
        ends_in_their_words = text.endswith(tuple(filter(None, fields.values())))
        self.add(step, self._voice.roles[key], text, who, extensible=not ends_in_their_words)

    def then(self, step: int, key: str, who: str | None = None, **fields: str) -> None:
        self._join("and", step, key, who, fields)

    def but(self, step: int, key: str, who: str, **fields: str) -> None:
        self._join("but", step, key, who, fields)

    def _join(
        self, conjunction: str, step: int, key: str, who: str | None, fields: dict[str, str]
    ) -> None:
        """Say what follows from our last sentence, as its second half if it can take one."""
        last = self._open[-1] if self._open else None
        if not (who and last and last.extensible and last.topic == who):
            self.say(step, key, who, **fields)
            return
        text = self._voice.say(key, who, **fields)
        predicate = text.removeprefix(f"{capitalised(literal(who))} ")
        simple = predicate != text and ", and " not in predicate.partition("“")[0]
        if not (simple and (half := self._second_half(last, conjunction, who, predicate))):
            self.add(step, self._voice.roles[key], text, who)
            return
        last.text, last.extensible = f"{last.text[:-1]}, {half}", False
        last.sources.append(Source(step, self._voice.roles[key]))
        self._write(step, self.passages.pop().step)

    def _second_half(
        self, first: _Sentence, conjunction: str, who: str, predicate: str
    ) -> str | None:
        """None if it would take the name a second time."""
        if first.subject == who:
            return f"{conjunction} {predicate}"
        if pronoun := self._singular(who):
            return f"{conjunction} {pronoun} {predicate}"
        if first.text.endswith(f" {literal(who)}."):
            return f"who {predicate}"
        if self._voice.roster.seat(who).pronoun == "they":
            return f"{conjunction} they {after_they(predicate)}"
        return None

    def add(
        self, step: int, role: str, text: str, who: str | None = None, *, extensible: bool = False
    ) -> None:
        """Continue our paragraph, or start one."""
        self.make_room(1)
        began = self.passages.pop().step if self._open else step
        subject = who if who and text.startswith(f"{capitalised(literal(who))} ") else None
        alone = who is not None and not self._names_another(text, who)
        if who and self._open and self._open[-1].topic == who:
            text = self._with_pronoun(text, who, alone)
        extensible = extensible and not _COMPOUND.search(text)
        topic = who if alone else subject
        self._open.append(_Sentence(text, topic, subject, extensible, [Source(step, role)]))
        self._write(step, began)

    def make_room(self, sentences: int) -> None:
        if len(self._open) + sentences > _FULL:
            self.close()

    def close(self) -> None:
        self._open = []

    def _write(self, step: int, began: int | None) -> None:
        self._step = step
        text = " ".join(each.text for each in self._open)
        sources = tuple(source for each in self._open for source in each.sources)
        self.passages.append(Passage("link", text, began, sources))

    def _with_pronoun(self, text: str, who: str, alone: bool) -> str:
        name, singular = capitalised(literal(who)), self._singular(who)
        forms = PRONOUNS.get(self._voice.roster.seat(who).pronoun or "")
        if forms and text.startswith(f"{name}'s "):
            return capitalised(forms["his"]) + text.removeprefix(f"{name}'s")
        if singular and text.startswith(f"{name} "):
            return capitalised(singular) + text.removeprefix(name)
        if forms and alone and text.endswith(f" {name}.") and text.count(name) == 1:
            return f"{text.removesuffix(f'{name}.')}{forms['him']}."
        return text

    def _singular(self, who: str) -> str | None:
        """A pronoun that our verbs agree with as they are written."""
        pronoun = self._voice.roster.seat(who).pronoun
        return pronoun if pronoun in ("he", "she") else None

    def _names_another(self, text: str, who: str) -> bool:
        seats = self._voice.roster.seats.values()
        return any(seat.name != who and literal(seat.name) in text for seat in seats)
