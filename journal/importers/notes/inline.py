"""Obsidian's markup within a line. Links become `[[target|shown]]`, which stories can tell."""

import html
import re
from typing import NamedTuple

_ADDRESS = r"\((?P<address>(?:[^()\[\]\n]|\([^()\[\]\n]*+\))*+)\)"
# Readers never see these addresses, which may tell more than the words do.
_EMBEDDED = re.compile(
    rf" ?(?:!\[\[[^\[\]]*+\]\]|!\[[^\[\]]*+\](?:{_ADDRESS}|\[[^\[\]]*+\])"
    r"|\[(?:!\[[^\[\]]*+\]\([^()\[\]]*+\))?\]\([^()\[\]]*+\)"  # a link with no words
    r"|<(?:img|iframe|audio|video)\s[^<>]*+>)|<a\s[^<>]*+>"
)
_KANKA_MENTION = re.compile(
    r"(?<!\[)\[(?P<type>entity|character|location|family|organisation|item|note|event|calendar"
    r"|race|creature|quest|journal|tag|ability|map|timeline|post):\d++(?P<options>\|[^\[\]]*+)?\]"
)
_KANKA_OPTION = re.compile(r"(?:anchor|page|tab|params|field|alias|tooltip):")
_FOUNDRY_LINK = re.compile(
    r"@(?P<type>UUID|Compendium|Actor|Item|Scene|JournalEntry|RollTable|Macro|Playlist|Cards)"
    r"\[(?P<id>[^\[\]|]*+)\](?:\{(?P<label>[^{}\[\]|]++)\})?"
)
_FOUNDRY_ID = re.compile(r"[A-Za-z0-9]{16}")
_UNTOLD = re.compile(
    r" ?(?:<%(?:[^%<]|%(?!>))*+%>|\{\{[^{}]*+\}\}|\{%[^{}]*+\}"  # a template's blanks
    r"|\[\^[^\[\]]*+\]|\^\[[^\[\]]*+\]"  # footnotes
    r"|(?<!\S)\^[A-Za-z0-9-]++$)"  # a block's id
)
_LINK = re.compile(rf"(?<!\\)\[(?P<shown>[^\[\]]*+)\](?:{_ADDRESS}|\[(?P<label>[\w -]++)\])")
_WIKILINK = re.compile(r"\[\[([^\[\]|]*+)(?:\|([^\[\]]*+))?\]\]")
_FIELD = re.compile(r"[\[(](\w[\w -]{0,40}):: ([^\[\]()]*+)[\])]")
_HIGHLIGHT = re.compile(r"(?<!=)==(?=[^\s=])((?:[^=]|=(?!=))++)==")
_BREAK = re.compile(r"</?(?:br|p|div|li|td|th|tr|h[1-6]|summary)\b[^<>]*+>", re.IGNORECASE)
_STYLE = re.compile(
    r"</?(?:a|b|i|u|s|em|strong|span|font|mark|sup|sub|small|big|center|del|ins|kbd|hr|ul|ol"
    r"|details|blockquote|section|table|thead|tbody|figure|figcaption|iframe|audio|video)"
    r"(?:\s[^<>=]*+=[^<>]*+| open| ?/)?>",
    re.IGNORECASE,
)
_ENTITY = re.compile(r"&#?\w{1,8};")
_TAG = r"#(?![\d/-]++(?!\w))\w[\w/-]*+"
_TAG_IN_A_SENTENCE = re.compile(rf"\[\[[^\[\]]*+\]\]|(?<![^\s(*_])({_TAG})")
_LAST_TAG = re.compile(rf"{_TAG},?")


class Told(NamedTuple):
    text: str
    left_out: list[str]
    embedded: list[str]  # pictures and the like, which are kept in private


def linked(line: str) -> Told:
    """A line that is kept as it was typed, but for the addresses that a reader would not see."""
    embedded = [found[0].strip() for found in _EMBEDDED.finditer(line)]
    return Told(_with_links(_EMBEDDED.sub("", line)), [], embedded)


def told(line: str) -> Told:
    """The line as a story can take it, and the bits that had to go."""
    left_out: list[str] = []

    def leave_out(found: re.Match[str]) -> str:
        left_out.append(found[0].strip())
        return ""

    embedded = [found[0].strip() for found in _EMBEDDED.finditer(line)]
    line = _with_links(_UNTOLD.sub(leave_out, _EMBEDDED.sub("", line)))
    line = _FIELD.sub(r"\1: \2", line)
    line = _STYLE.sub("", _BREAK.sub(" ", _HIGHLIGHT.sub(r"\1", line)))
    words = _ENTITY.sub(lambda found: html.unescape(found[0]), line).split()
    tags = []
    while words and _LAST_TAG.fullmatch(words[-1]) and not _ends_on_a_name(words):
        tags.append(words.pop())
    line = _TAG_IN_A_SENTENCE.sub(lambda tag: tag[0].removeprefix("#"), " ".join(words))
    return Told(line.removesuffix("\\"), left_out + tags[::-1], embedded)


def shown(line: str) -> str:
    """Only the words that a reader sees, for a title or a name."""
    return _WIKILINK.sub(lambda link: link[2] or link[1], told(line).text).strip()


def _ends_on_a_name(words: list[str]) -> bool:
    """As in "we meet #Tull", where the sentence needs its tag."""
    return len(words) > 1 and words[-1][1].isupper() and words[-2].isalpha()


def _with_links(line: str) -> str:
    line = _KANKA_MENTION.sub(_kanka_mention, _WIKILINK.sub(_wikilink, line))
    return _LINK.sub(_link, _FOUNDRY_LINK.sub(_foundry_link, line))


def _kanka_mention(mention: re.Match[str]) -> str:
    """Only Kanka knows the name of one that has no words, so its type stands in."""
    target, *options = mention[0][1:-1].split("|")
    words = next((part for part in options if part and not _KANKA_OPTION.match(part)), "")
    target = " ".join([target, *(part for part in options if part != words)])
    name = words or f"({mention['type']})"
    return f"[[{target}|{name}]]"


def _foundry_link(link: re.Match[str]) -> str:
    """One with no label names its document, or else gives only its type and id."""
    type_, last = [link["type"], *link["id"].partition("#")[0].split(".")][-2:]
    name = f"({type_})" if _FOUNDRY_ID.fullmatch(last) else last
    return f"[[{link['type']} {link['id']}|{link['label'] or name}]]"


def _wikilink(link: re.Match[str]) -> str:
    target = link[1].removesuffix("\\")
    note, _, place = target.partition("#")
    name = note.rpartition("/")[2].removesuffix(".md")
    if place and not place.startswith("^"):
        name = f"{name} ({place})" if name else place
    name = (link[2] or "").replace("|", " ").strip() or name
    return name and (f"[[{name}]]" if name == target else f"[[{target}|{name}]]")


def _link(link: re.Match[str]) -> str:
    address, name = link["address"] or link["label"] or "", link["shown"].replace("|", "/")
    return f"[[{address.replace('|', '%7C')}|{name}]]" if name else address
