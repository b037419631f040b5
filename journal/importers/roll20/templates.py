"""A roll template as labelled rolls, and as a card if it has more to say than they do."""

import re
from dataclasses import dataclass, field

from journal.games.freeform.kinds import Kind
from journal.importers.chat.message import Message, Roll
from journal.importers.roll20.rolls import without_options

_MODIFIER = re.compile(r" ?\([+-]?[\d.]*\)$")
_WORD = re.compile(r"\w+")
_LABEL = 100
_CTHULHU = re.compile(r"(?:type-)?coc(?:-|$)", re.IGNORECASE)
_PERCENTILE = re.compile(r"1?d100(?!\d)", re.IGNORECASE)
_LONGEST_OUTCOME = 200


@dataclass
class Template:
    name: str  # the sheet's own, such as `atk`
    title: str = ""
    creature: str = ""
    text: str = ""
    rolls: list[tuple[str, Roll]] = field(default_factory=list)  # each with what it is for

    @property
    def is_cthulhu(self) -> bool:
        return bool(_CTHULHU.match(self.name))

    def add_undecided(self, key: str, first: Roll, second: Roll) -> None:
        """Some sheets always roll twice, and only the table knew which counted."""
        first.label = f"(first of two) {first.label}"
        second.label = f"(second of two) {second.label}"
        self.rolls += [(key, first), (key, second)]


class Sheets:
    """Remembers each speaker's attack, since the damage that follows it has no name."""

    def __init__(self) -> None:
        self._attacks: dict[tuple[str | None, bool], str] = {}

    def show(self, template: Template, message: Message) -> None:
        if template.is_cthulhu and template.rolls:
            _label_with_outcome(template)
        title, roller = _tidy(template.title), (message.speaker, message.private)
        if template.name in ("dmg", "npcdmg"):
            title = title or self._attacks.get(roller, "")
        else:
            self._attacks[roller] = title if template.name in ("atk", "npcatk") else ""
        creature = template.creature[:_LABEL]
        whose = f"({creature})" if creature and creature != message.speaker else ""
        for key, roll in template.rolls:
            purpose = ": ".join(dict.fromkeys(filter(None, (title[:_LABEL], _tidy(key)[:_LABEL]))))
            roll.label = " ".join(f"{purpose} {whose} {roll.label}".split())
            message.rolls.append(roll)
        text = without_options(template.text).strip()
        told = " ".join(f"{roll.label} {roll.total}" for roll in message.rolls)
        if not message.rolls or _words(text) - _words(told):
            message.kind, message.text = Kind.CARD, text
            message.card = f"{title or template.name} {whose}".strip()
            if len(title) > _LABEL // 2:  # a name may be cut short
                message.text = f"{title}\n{text}".strip()


def _label_with_outcome(template: Template) -> None:
    """Beside its dice, a Call of Cthulhu check shows only the skill's value and the result."""
    rolled = _words(" ".join(f"{key} {roll.total}" for key, roll in template.rolls))
    lines = (" ".join(line.replace("*", "").split()) for line in template.text.split("\n"))
    outcome = "; ".join(line.replace(" / ", "/") for line in lines if _words(line) - rolled)
    if len(outcome) > _LONGEST_OUTCOME:  # such as a bout of madness, which stays a card
        return
    checks = [n for n, (_, roll) in enumerate(template.rolls) if _PERCENTILE.match(roll.formula)]
    for n in checks:
        template.rolls[n] = "" if n == checks[0] else "bonus or penalty die", template.rolls[n][1]
    if outcome:
        _, check = template.rolls[checks[0] if checks else 0]
        check.label = f"({outcome}) {check.label}"
    template.text = ""


def _tidy(label: str) -> str:
    """`REED LORE (2)` is `Reed Lore`, but `HP` stays."""
    label = _MODIFIER.sub("", " ".join(without_options(label).split())).strip(" :|+")
    return label.title() if label.isupper() and len(label) > 3 else label


def _words(text: str) -> set[str]:
    return set(_WORD.findall(text.casefold()))
