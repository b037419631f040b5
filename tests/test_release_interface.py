"""A program that was written against the last release keeps working."""

import inspect
import pkgutil
import re
from pathlib import Path

from api.cli import tuonela
from journal import Archive
from journal.archive import Terms
from tests.support.web import Caller

RELEASED = (Path(__file__).parent / "release_interface.txt").read_text("utf-8").splitlines()


def released(kind):
    found = [words[1:] for words in map(str.split, RELEASED) if words[0] == kind]
    assert found
    return found


def test_every_name_takes_the_arguments_that_it_took():
    for name, *arguments in released("python"):
        found = pkgutil.resolve_name(name)
        if not arguments:
            continue
        signature = inspect.signature(found)
        now = [each for each in signature.parameters if each != "self"]
        in_order = [each for each in arguments if not each.endswith("=")]
        by_name = dict.fromkeys(each[:-1] for each in arguments if each.endswith("="))
        assert now[: len(in_order)] == in_order, name
        assert set(by_name) <= {*now, *(Terms.__annotations__ if "terms" in now else ())}, name
        signature.bind(*["self"] * ("self" in signature.parameters), *in_order, **by_name)


def test_every_command_has_the_options_that_it_had():
    for words in released("tuonela"):
        command = tuonela
        while words and not words[0].startswith("-"):
            listed = command.commands[words.pop(0)]
            command = getattr(listed, "real", listed)
        assert set(words) <= {name for each in command.params for name in each.opts}, command


def test_every_route_takes_the_query_that_it_took(tmp_path):
    with Archive(tmp_path / "archive.db") as archive:
        api = Caller.owning(archive)
        paths = api.get("/openapi.json").json["paths"]
    routes = {(way, each.rule) for each in api.app.url_map.iter_rules() for way in each.methods}
    for method, rule, *query in released("route"):
        assert (method, rule) in routes
        if query:
            operation = paths[re.sub(r"<(?:path:)?(\w+)>", r"{\1}", rule)][method.lower()]
            assert set(query) <= {each["name"] for each in operation["parameters"]}, rule
