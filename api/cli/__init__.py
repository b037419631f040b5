"""The `tuonela` command. It exits with 0 when done, 1 when refused, and 2 on wrong usage."""

import gc
import io
import sys
from typing import Any

import click

from api.cli import (
    books,
    campaigns,
    corrections,
    drafts,
    imports,
    maintenance,
    photographs,
    publish,
    purge,
    search,
    serve,
    tokens,
    views,
)
from api.cli.options import database_option
from api.cli.terminal import tell
from journal import TuonelaError


class _Tuonela(click.Group):
    def add_command(self, cmd: click.Command, name: str | None = None) -> None:
        """So that --database can come before the command or after it."""
        for each in cmd.commands.values() if isinstance(cmd, click.Group) else [cmd]:
            database_option(each)
        super().add_command(cmd, name)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise
        except (TuonelaError, OSError, UnicodeError) as error:
            tell(str(error))
            sys.exit(1)


@click.group(cls=_Tuonela, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="tuonela")
@database_option
def tuonela() -> None:
    """Record tabletop games, replay them step by step, and keep their stories.

    SESSION is an id, the start of one, or a title.
    """


for _module in (
    books,
    corrections,
    drafts,
    imports,
    views,
    search,
    campaigns,
    serve,
    tokens,
    maintenance,
    photographs,
    publish,
    purge,
):
    for _name, _each in vars(_module).items():
        if isinstance(_each, click.Command) and not _name.startswith("_"):
            tuonela.add_command(_each)


def main() -> None:
    # Logs are UTF-8 wherever they are piped, whatever the system's code page.
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    # A session is a great many small objects with no cycles, which are not worth scanning often.
    gc.set_threshold(50_000)
    tuonela()
