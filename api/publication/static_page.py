"""One of the server's pages, without what needs a server."""

from collections.abc import Callable
from typing import Any

from lxml import html
from lxml.cssselect import CSSSelector
from lxml.html.builder import E

from projections.model.player_text import CONTROL

_NEEDS_A_SERVER = CSSSelector(
    "script[type=module], form:not([role=search]), [role=search] > :not([name=q]):not(button),"
    " details.menu, details.moment, select[data-parameter], .masthead nav > *"
)
_ACTIONS = CSSSelector(".onward a, .tools a, .tabs a, .aside a, a.then, a.button, a.step")
_ADDRESSES = {"a": "href", "link": "href", "img": "src", "script": "src", "form": "action"}
# No 'self', which a browser does not apply to a disk.
_POLICY = "default-src * file:; object-src 'none'; base-uri 'none'"


class StaticPage:
    def __init__(self, page: str) -> None:
        parser = html.HTMLParser(huge_tree=True)  # a book holds its pictures
        self._root: Any = html.document_fromstring(CONTROL.sub("", page), parser)
        for each in _NEEDS_A_SERVER(self._root):
            each.drop_tree()

    def offer(self, label: str, url: str) -> None:
        """A link among the page's tools, or else under its heading."""
        link = E.a(label, href=url)
        if tools := self._root.find_class("tools"):
            tools[0].append(link)
        else:
            self._root.find(".//h1").addnext(E.p(link, {"class": "onward"}))

    def add_script(self, text: str = "", **attributes: str) -> None:
        self._root.body.append(E.script(CONTROL.sub("", text), **attributes))

    def finished(self, relative: Callable[[str], str | None], search: str) -> bytes:
        """A link to what is not published goes, or if it is a name, becomes plain text."""
        for masthead in self._root.xpath("body/header[@class='masthead']/nav"):
            masthead.append(E.a("Search", href=search))
            policy = {"http-equiv": "Content-Security-Policy", "content": _POLICY}
            self._root.head.insert(1, E.meta(policy))
        dead = set()
        for each in self._root.iter(*_ADDRESSES):
            url = each.get(_ADDRESSES[each.tag], "#")
            if url.startswith(("#", "data:")):
                continue
            if link := relative(url):
                each.set(_ADDRESSES[each.tag], link)
            else:
                dead.add(each)
        actions = set(_ACTIONS(self._root)) if dead else set()
        for each in dead:
            if each.tag == "a" and each not in actions:
                each.drop_tag()
            else:
                _remove(each)
        return bytes(html.tostring(self._root, doctype="<!doctype html>", encoding="utf-8"))


def _remove(element: Any) -> None:
    parent = element.getparent()
    element.drop_tree()
    if parent.tag == "p" and not len(parent):
        parent.text = (parent.text or "").strip(" ·\n")
        if not parent.text:
            parent.drop_tree()
