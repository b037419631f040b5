"""A message's HTML without what players never saw."""

import re
from collections.abc import Iterator

from lxml import etree

from journal.importers.parsing.markup import Element, has, parse

# Beside Foundry's own: dnd5e's difficulty, and Midi-QOL's true names, armour and saves of foes.
_SECRET = {"secret", "gm-only", "gmonly", "visible-dc", "midi-qol-gmTokenName", "midi-qol-saveDC"}
_SECRET |= {"midi-qol-hits-display", "midi-qol-saves-display", "midi-qol-npc-ac"}
_SECRET |= {"gm-visible-only"}  # Call of Cthulhu's blind rolls
_UNSHOWN = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.IGNORECASE)
_END_TAG = re.compile(r"</([a-z][^\s/<>]*)", re.IGNORECASE)
_END_OF_PAGE = re.compile(r"</(?:body|html)\s*>", re.IGNORECASE)
_VOID = {"br", "hr", "img", "input", "meta", "link", "col", "area", "base", "html", "body"}
# lxml closes `<section/>` at once, where a browser leaves it open. This is no longer that form.
_LEFT_OPEN = "/\ue000>"


class Shown:
    """It is `doubtful` if a browser might have ended a hidden part elsewhere than we do."""

    def __init__(self, html: str) -> None:
        html = _END_OF_PAGE.sub("", html)
        self.root = parse("<body>" + html.replace("/>", _LEFT_OPEN))
        for section in self.root.iter("section"):
            # The GM has shown this secret to everyone, so it is text like any other.
            if has(section, "secret") and has(section, "revealed"):
                section.classes -= {"secret", "revealed"}
        parts = list(_hidden_parts(self.root))
        self.secrets = sum(is_secret for _, is_secret in parts)
        self.hidden = " ".join(text for each, secret in parts if secret for text in _texts(each))
        self.doubtful = bool(parts) and not _is_well_nested(html, self.root)
        for element, _ in parts:
            element.clear(keep_tail=True)
            element.tag = "span"


def as_written(text: str) -> str:
    return text.replace(_LEFT_OPEN, "/>")


def _texts(element: Element) -> Iterator[str]:
    return map(str, element.itertext())


def _hidden_parts(root: Element) -> Iterator[tuple[Element, bool]]:
    """Each, and whether it is a secret and not just folded away."""
    waiting = [(root, False)]
    while waiting:
        element, concealed = waiting.pop()
        concealed = concealed or "data-concealed" in element.attrib
        if _is_secret(element) or (concealed and has(element, "details")):
            yield element, True
        elif "hidden" in element.attrib or _UNSHOWN.search(element.get("style", "")):
            yield element, False
        else:
            waiting += ((child, concealed) for child in element.iterchildren("*"))


def _is_secret(element: Element) -> bool:
    """Any visibility but "all" keeps it from someone: there are "gm", "owner" and "none"."""
    visibility = element.get("data-visibility", "").strip().lower()
    classes = element.get("class", "").split()
    return visibility not in ("", "all") or not _SECRET.isdisjoint(classes)


def _is_well_nested(html: str, root: Element) -> bool:
    """Whether every element ends at its own end tag, as in all that Foundry's server has kept."""
    written = [tag for tag in map(str.lower, _END_TAG.findall(html)) if tag not in _VOID]
    return written == [each.tag for _, each in etree.iterwalk(root) if each.tag not in _VOID]
