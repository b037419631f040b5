"""The records that an archive page carries in `msgdata`, and that R20Exporter saves."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import Any

from msgspec import Raw, Struct

from journal.games.freeform.kinds import Kind
from journal.importers.chat.message import ODD_SHAPE, Chat, DateOrder, Message, Roll, RolledDie
from journal.importers.parsing import as_markdown, decode_json, parse
from journal.importers.roll20 import messages
from journal.importers.roll20.messages import (
    PUBLIC,
    Result,
    Template,
    TemplateReader,
    report_roll,
    say,
    show_markup,
    table_item,
    time_in,
    typed_roll,
    with_dropped,
)
from journal.importers.times import from_milliseconds

# A roll template in a record: `{{key=value}}` pairs, of which the sheet showed only some.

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
    """Write text as it was shown, with totals for its inline rolls and labels for its buttons."""
    return _INLINE.sub(
        lambda found: results[n].shown if (n := int(found[1])) < len(results) else found[0],
        _BUTTON.sub(r"\1", text),
    )


def read_template(name: str, content: str, results: Sequence[Result]) -> Template:
    """Read a template's fields. Text outside the braces was never shown, and is dropped."""
    content = _TRANSLATED.sub(lambda key: re.sub("[-_]", " ", key[1]).title(), content)
    pairs = (_PAIR_END.split(pair)[0].partition("=") for pair in content.split("{{")[1:])
    fields = {key.strip(): value.strip() for key, _, value in pairs}
    unclaimed = {index: result.roll for index, result in enumerate(results) if result.roll}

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
    """Lay out a check as the sheet does: the skill's three values in a row, and the result."""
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
    """Add a check. A sheet throws two d20s every time, and a flag says which counts."""
    if len(first) != 1 or len(second) != 1 or "normal" in fields:
        thrown = first if "normal" in fields else first + second
        template.rolls += [("", roll) for roll in thrown]
    elif fields.keys() & {"advantage", "disadvantage"}:
        choose = max if "advantage" in fields else min
        kept = choose(*first, *second, key=lambda roll: roll.total or sum(roll.faces or ()))
        template.rolls.append(("", with_dropped(first[0], second[0], kept)))
    else:
        template.add_undecided("", first[0], second[0])


def _shown(fields: dict[str, str], *, critical: bool) -> list[tuple[str, str]]:
    """Keep the fields that the sheet showed. It also throws unused and critical damage."""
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


# The records that an archive page carries in `msgdata`.

Record = dict[str, Any]

_Pages = list[dict[str, Raw] | list[Any] | str | float | bool | None]
_LAID_OUT = re.compile(r"<(?:div|table|span|p|h\d|img|a)\b", re.IGNORECASE)
_PICTURE = re.compile(r"\[[^\[\]]*\]\((https?://[^\s()]+\.(?:png|jpe?g|gif|webp)(?:\?\w*)?)\)")


def records(data: bytes) -> Iterator[tuple[str, Record]]:
    """Yield the records by id. Each is decoded only when it is needed, to save memory."""
    pages = (page for page in decode_json(data, _Pages) if isinstance(page, dict))
    encoded = {key: raw for page in pages for key, raw in page.items()}
    for key, raw in encoded.items():
        if isinstance(record := decode_json(bytes(raw), object), dict):
            yield key, record


def read(records: Iterable[tuple[str, Record]], chat: Chat) -> None:
    templates = TemplateReader()
    for key, record in records:
        if "api" in (record.get("type"), record.get("original_type")):
            chat.left_out["api commands"] += 1
        else:
            chat.messages.append(_message(key, record, templates, chat))
    chat.messages.sort(key=lambda message: message.time.timestamp() if message.time else 0)


def _message(key: str, record: Record, templates: TemplateReader, chat: Chat) -> Message:
    kind, content = str(record.get("type")), str(record.get("content") or "")
    by_script = record.get("playerid") == "API"
    message = Message(
        key,
        from_milliseconds(record.get(".priority")) or time_in(key),
        str(record.get("who") or "").strip() or None,
        "",
        kind=PUBLIC.get(str(record.get("original_type", kind)), Kind.SPEECH),
        private=kind not in PUBLIC or bool(record.get("target")),
        # A script that speaks as a character has its picture.
        bot=by_script and kind != "emote" and not record.get("avatar"),
        to=_recipients(record),
    )
    results = [
        _result(str(roll.get("expression") or "dice"), roll.get("results"), key, chat)
        for roll in _sheet_rolls(record)
    ]
    rolls = [result.roll for result in results if result.roll]

    if name := record.get("rolltemplate"):
        templates.show(read_template(str(name), content, results), message)
        if unshown := _dice_in(rolls) - _dice_in(message.rolls):
            chat.left_out["dice that a sheet never showed"] += unshown
        return message
    message.rolls = rolls
    if "origRoll" in record or kind.endswith("rollresult"):
        typed = filled_in(str(record.get("origRoll") or "dice"), results)
        report_roll(message, typed, _result(typed, content, key, chat))
    elif kind in ("advancedroll", "direct") or (by_script and _LAID_OUT.search(content)):
        show_markup(message, as_markdown(parse(filled_in(content, results))))
    else:
        if message.bot and message.kind is Kind.SPEECH:
            message.kind = Kind.BOOKKEEPING
        picture = _PICTURE.fullmatch(content.strip())
        say(message, picture[1] if picture else filled_in(content, results), results)
    return message


def _recipients(record: Record) -> str:
    if record.get("target") == "gm" or record.get("type") == "gmrollresult":
        return "GM"
    return str(record.get("target_name") or "") if record.get("target") else ""


def _dice_in(rolls: list[Roll]) -> int:
    return sum(len(roll.faces or ()) for roll in rolls)


def _sheet_rolls(record: Record) -> list[dict[str, Any]]:
    """List a record's inline rolls, or the named rolls of the newer sheets."""
    rolls = record.get("inlinerolls") or record.get("rolls")
    listed = rolls.values() if isinstance(rolls, dict) else rolls if isinstance(rolls, list) else ()
    return [roll if isinstance(roll, dict) else {"results": roll} for roll in listed]


def _result(typed: str, results: Any, key: str, chat: Chat) -> Result:
    try:
        results = json.loads(results) if isinstance(results, str) else results
        dice, items = [], []
        for part, dropped in _rolled_parts(results["rolls"], dropped=False):
            for face in part.get("results") or ():
                if part.get("table"):
                    item = face["tableItem"]
                    items.append(table_item(str(item["name"]), str(item.get("avatar") or "")))
                else:
                    dice.append(
                        RolledDie(int(face["v"]), dropped or bool(face.get("d") or face.get("r")))
                    )
        total = str(results["total"])
        return Result(", ".join(items) or total, typed_roll(typed, dice, total))
    except ODD_SHAPE:
        return Result(chat.unreadable_roll(f"{typed} {str(results)[:500]}", key))


def _rolled_parts(parts: list[Any], *, dropped: bool) -> Iterator[tuple[dict[str, Any], bool]]:
    """Yield each set of dice, and whether its group was dropped. Groups hold only subtotals."""
    for part in parts:
        if part.get("type") == "G":
            groups, subtotals = part["rolls"], part.get("results") or []
            for index, group in enumerate(groups):
                out = len(subtotals) == len(groups) and bool(subtotals[index].get("d"))
                yield from _rolled_parts(group, dropped=dropped or out)
        elif part.get("type") == "R":
            yield part, dropped


# R20Exporter's files, which hold the archive page's records.


class _Campaign(Struct):
    chat_archive: Raw


def read_campaign(data: bytes, order: DateOrder | None) -> Chat:
    return read_chat(bytes(decode_json(data, _Campaign).chat_archive), order)


def read_chat(data: bytes, order: DateOrder | None) -> Chat:
    chat = Chat("roll20", "roll20")
    read(((key, _mended(record)) for key, record in records(data)), chat)
    messages.join_game_masters(chat.messages)
    return chat


def _mended(record: Record) -> Record:
    """Undo R20Exporter's misreading of UTF-8 as Latin-1."""
    with suppress(UnicodeError, RecursionError):
        record = json.loads(json.dumps(record, ensure_ascii=False).encode("latin-1").decode())
    return record
