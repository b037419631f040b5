"""The CSV export, in both its dialects. It has no ids and no embeds."""

import csv
import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice

from journal import limits
from journal.importers.chat.message import Chat, cut_off, malformed
from journal.importers.discord.messages import add_posts
from journal.importers.discord.posts import Post, User, oldest_first
from journal.importers.parsing.decoding import lines_of
from journal.importers.parsing.timestamps import DateOrder, required_times

_NEEDED = ("Author", "Date", "Content")
_COLUMNS = {name.lower(): name for name in ("AuthorID", *_NEEDED, "Attachments", "Reactions")}
_COLUMN = rf'[ "]*(?:{"|".join(_COLUMNS)})[ "]*'
# A spreadsheet may have saved it again: under a title or a `sep=` line, with its columns moved.
_HEADER = re.compile(
    rf"(?:[^,;|\t]{{0,40}}[,;|\t]){{0,3}}?{_COLUMN}([,;|\t]){_COLUMN}\1{_COLUMN}", re.IGNORECASE
)
_LINES_ABOVE = 10
_LACKS = "CSV holds no polls or embeds, such as Avrae's checks and attacks. An HTML export has them"


def header_in(lines: Iterable[str]) -> tuple[int, str] | None:
    """How many lines stand above the header, and its delimiter."""
    found = (_HEADER.match(line[:500]) for line in islice(lines, _LINES_ABOVE + 1))
    return next(((above, each[1]) for above, each in enumerate(found) if each), None)


def read(data: bytes, order: DateOrder | None) -> Chat:
    chat, rows = Chat("discord-csv", "discord-csv"), list(_rows(data))
    times, posts = required_times([row["Date"] for row in rows], chat, order), []
    for row, time in zip(rows, times, strict=True):
        author = User.tagged(row["Author"], row.get("AuthorID", ""))
        post = Post("", time, author, row["Content"], files=row.get("Attachments", "").split(","))
        text = "\n".join(post.parts()).strip()
        when = str(time.timestamp()) if time and time.tzinfo else f"{row['Date']} {text}"
        post.id = chat.made_up_id(when, author.account or row["Author"])
        post.reactions = len(re.findall(r"\(\d+\)", row.get("Reactions", "")))
        posts.append(post)
    add_posts(chat, oldest_first(posts), lacks=_LACKS)
    return chat


def _rows(data: bytes) -> Iterator[dict[str, str]]:
    csv.field_size_limit(limits.LOG_BYTES)
    data = data.lstrip()
    above, delimiter = header_in(lines_of(data)) or (0, ",")
    # Blank lines stand in for those above the header, so that the others keep their numbers.
    lines = chain(["\n"] * above, islice(lines_of(data, keep_ends=True), above, None))
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    try:
        # The old dialect ends each line with a delimiter.
        names = [name.strip() for name in next(filter(None, reader), [])]
        columns = [_COLUMNS.get(name.lower(), name) for name in names]
        while columns and not columns[-1]:
            columns.pop()
        if missing := [name for name in _NEEDED if name not in columns]:
            raise malformed(f"this CSV has no column called {missing[0]}", above + 1)
        for values in (row for row in reader if "".join(row).strip() not in ("", "```")):
            if len(values) < len(columns):
                raise cut_off("a row stops short", reader.line_num)
            if any(values[len(columns) :]):
                raise malformed("this row has more values than there are columns", reader.line_num)
            yield dict(zip(columns, values, strict=False))
    except csv.Error as error:
        if "end of data" in str(error):
            raise cut_off("it ends inside a quoted value", reader.line_num) from None
        raise malformed(f"this is not well-formed CSV: {error}", reader.line_num) from None
