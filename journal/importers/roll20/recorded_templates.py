"""A roll template in a record: `{{key=value}}` pairs, of which the sheet showed only some."""

import re
from collections.abc import Sequence

from journal.importers.chat.message import Roll
from journal.importers.roll20.rolls import Result, with_dropped
from journal.importers.roll20.templates import Template

_INLINE = re.compile(r"\$\[\[(\d{1,6})(?:\.computed)?\]\]")
# A button, or a link whose address smuggles in a style.
_BUTTON = re.compile(
    r"""\[([^\[\]]{0,2000})\]\((?:[~!#]|[^\s"()\[]{0,200}")(?:[^()\[]|\([^()\[]*\))*+\)"""
)
_PAIR_END = re.compile(r"\}\}(?!\})")
_TRANSLATED = re.compile(r"\^\{([^{}]{1,80}?)(?:-u)?\}")
_CRITICAL_FROM = re.compile(r"cs>(\d{1,3})")
_TITLES = ("rname", "name", "title", "header", "roll_name", "label")
_CREATURES = ("charname", "character_name", "name")
# What the D&D sheet, and those modelled on it, use to lay a roll out.
_LAYOUT = {"normal", "advantage", "disadvantage", "always", "query", "attack", "damage", "crit"}
_LAYOUT |= {"save", "mod", "rnamec", "type", "typec", "range", "charid", "spelldesc_link"}
_LAYOUT |= {"dmg1flag", "dmg2flag", "dmg1type", "dmg2type", "globaldamagetype", "spelllevel"}
_EXTRA_DICE = {
    "global": "Bonus",
    "globalattack": "Bonus",
    "globaldamage": "Bonus damage",
    "hldmg": "Higher level",
}
_CRITICAL_DICE = ("crit1", "crit2", "hldmgcrit", "globaldamagecrit")


def filled_in(text: str, results: Sequence[Result]) -> str:
    """As it was shown: with its totals, and its buttons as their words."""
    return _INLINE.sub(
        lambda found: results[n].shown if (n := int(found[1])) < len(results) else found[0],
        _BUTTON.sub(r"\1", text),
    )


def read(name: str, content: str, results: Sequence[Result]) -> Template:
    """What stands outside the braces was shown to nobody, and may be a monster's hidden name."""
    content = _TRANSLATED.sub(lambda key: re.sub("[-_]", " ", key[1]).title(), content)
    pairs = (_PAIR_END.split(each)[0].partition("=") for each in content.split("{{")[1:])
    fields = {key.strip(): value.strip() for key, _, value in pairs}
    unclaimed = {index: each.roll for index, each in enumerate(results) if each.roll}

    def rolls_in(text: str) -> list[Roll]:
        return [unclaimed.pop(n) for n in map(int, _INLINE.findall(text)) if n in unclaimed]

    template = Template(name)
    title = fields.pop(next((key for key in _TITLES if fields.get(key)), "="), "")
    creature = fields.pop(next((key for key in _CREATURES if fields.get(key)), "="), "")
    template.title, template.creature = filled_in(title, results), filled_in(creature, results)
    template.rolls += [("", roll) for roll in rolls_in(title)]

    if name != "default" and fields.keys() & {"r1", "dmg1", "dmg1flag"}:
        result = fields.get("r1", "") if "dmg1flag" not in fields or "attack" in fields else ""
        first, second = (rolls_in(fields.pop(key, "")) for key in ("r1", "r2"))
        _add_check(template, first, second, fields)
        shown = _shown(fields, critical=any(_is_critical(roll) for _, roll in template.rolls))
        if result and not first:  # dice that were thrown elsewhere
            shown.insert(0, ("result", result))
    elif template.is_cthulhu:
        shown = _cthulhu_rows(name, fields, results)
    else:
        shown = list(fields.items())

    lines = []
    for key, value in shown:
        template.rolls += [(_INLINE.sub("", key), roll) for roll in rolls_in(f"{key} {value}")]
        line = filled_in(f"{key}: {value}" if value else key, results)
        # The default template shows a key that has no value. A sheet's is an empty box.
        if name == "default" or (value and filled_in(value, results) != "0"):
            lines.append(line)
    template.text = "\n".join(lines)
    return template


def _cthulhu_rows(
    name: str, fields: dict[str, str], results: Sequence[Result]
) -> list[tuple[str, str]]:
    """The sheet shows a skill's three values in one row, and works out a lone roll's result."""
    if name.endswith("-1"):  # the templates without bonus and penalty dice
        fields = {key: value for key, value in fields.items() if key not in ("roll2", "roll3")}
    keys = ("success", "hard", "extreme")
    numbers = [filled_in(fields.get(key, ""), results) for key in ("roll1", *keys)]
    if not all(re.fullmatch("[0-9]{1,4}", number) for number in numbers):
        return list(fields.items())
    rows = [("Value", "/".join(numbers[1:]))]
    rows += [(key, value) for key, value in fields.items() if key not in keys]
    if "roll2" not in fields:
        rows.append(("Result", _level_of_success(*map(int, numbers))))
    return rows


def _level_of_success(roll: int, value: int, hard: int, extreme: int) -> str:
    for most, level in ((1, "Critical"), (extreme, "Extreme"), (hard, "Hard"), (value, "Success")):
        if roll <= most:
            return level
    return "Fumble" if roll >= (100 if value >= 50 else 96) else "Fail"


def _add_check(
    template: Template, first: list[Roll], second: list[Roll], fields: dict[str, str]
) -> None:
    """A sheet throws two d20s every time, and a flag says which counts."""
    if len(first) != 1 or len(second) != 1 or "normal" in fields:
        template.rolls += [("", roll) for roll in first + second * ("normal" not in fields)]
    elif fields.keys() & {"advantage", "disadvantage"}:
        choose = max if "advantage" in fields else min
        kept = choose(*first, *second, key=lambda roll: roll.total or sum(roll.faces or ()))
        template.rolls.append(("", with_dropped(first[0], second[0], kept)))
    else:
        template.add_undecided("", first[0], second[0])


def _shown(fields: dict[str, str], *, critical: bool) -> list[tuple[str, str]]:
    """A sheet also throws damage that it has no use for, and a critical hit's just in case."""
    hidden = set(_LAYOUT)
    if not (critical or fields.get("crit")):
        hidden.update(_CRITICAL_DICE)
    for n in "12":
        if not fields.get(f"dmg{n}flag"):
            hidden.update((f"dmg{n}", f"crit{n}"))
    return [(_purpose(key, fields), value) for key, value in fields.items() if key not in hidden]


def _is_critical(roll: Roll) -> bool:
    found = _CRITICAL_FROM.search(roll.formula)
    kept = (face for n, face in enumerate(roll.faces or ()) if n not in (roll.dropped or ()))
    return next(kept, 0) >= (int(found[1]) if found else 20)


def _purpose(key: str, fields: dict[str, str]) -> str:
    if key in ("dmg1", "dmg2"):
        return fields.get(f"{key}type") or "Damage"
    return "Critical" if key in _CRITICAL_DICE else _EXTRA_DICE.get(key, key)
