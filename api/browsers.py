"""A browser's cookie: a secret of its own that stands for the links opened there."""

import secrets

from api.tokens import Tokens, digest_of
from journal import Archive
from journal.archive import Grant


class Browsers:
    def __init__(self, archive: Archive, tokens: Tokens) -> None:
        self._sign_ins = archive.sign_ins
        self._tokens = tokens

    def grants(self, cookie: str) -> list[Grant]:
        """What a cookie still holds, with the link that was opened last first."""
        held = self._sign_ins.tokens(digest_of(cookie))
        return self._tokens.recall(held, cookie) if held else []

    def sign_in(self, cookie: str, grant: Grant) -> str:
        """A new cookie with one more link, so that a copy of the old one gains nothing."""
        held = dict.fromkeys([grant, *(self.grants(cookie) if cookie else ())])
        new = secrets.token_urlsafe(32)
        references = [self._tokens.reference(each, new) for each in held]
        self._sign_ins.add(digest_of(new), references, follows=digest_of(cookie))
        return new

    def sign_out(self, cookie: str) -> None:
        self._sign_ins.end(digest_of(cookie))
