"""The address that links are made for, whose word is taken for it, and what is served there."""

import mimetypes
import re
from importlib.resources import files

import pytest
from werkzeug.test import Client

from api.server import PublicAddress, behind_proxies, local_address, published_at
from journal import Archive, TuonelaError
from tests.support.web import OWNER, app_for

FORWARDED = {"X-Forwarded-Proto": "https", "X-Forwarded-Host": "proxied.example"}
AS_OWNER = {"Authorization": f"Bearer {OWNER}"}


@pytest.fixture(scope="module")
def archive(tmp_path_factory):
    with Archive(tmp_path_factory.mktemp("addresses") / "archive.db") as opened:
        yield opened


def link(app, prefix="", peer="127.0.0.1"):
    made = Client(app).post(
        f"{prefix}/api/v1/tokens",
        json={"role": "reader", "campaign": "C"},
        headers=AS_OWNER | FORWARDED,
        environ_base={"REMOTE_ADDR": peer},
    )
    return made.json["link"].partition("/signin")[0]


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        (" HTTPS://Example.org:443/Games/tuonela/ ", "https://example.org/Games/tuonela"),
        ("http://[::1]:8000/", "http://[::1]:8000"),
        ("https://yö.example", "https://xn--y-1ga.example"),
    ],
)
def test_links_go_to_the_public_address_whether_or_not_the_proxy_cuts_its_path(
    archive, typed, meant
):
    address = PublicAddress.read(typed)
    app = behind_proxies("*", published_at(address, app_for(archive)))
    assert link(app) == link(app, address.prefix) == meant


@pytest.mark.parametrize(
    "typed",
    ["a.org", "ftp://a.org", "https://", "https://a.org:x", "https://me@a.org"]
    + [f"https://a.org/{path}" for path in ("?a=1", "our games", "../a", "a;b")],
)
def test_a_public_address_that_cannot_work_is_refused(typed):
    with pytest.raises(TuonelaError, match="should look like"):
        PublicAddress.read(typed)


def test_no_page_leads_out_of_the_prefix(archive, tower_block):
    archive.import_log(tower_block)
    client = Client(published_at(PublicAddress.read("https://a.org/in"), app_for(archive)))
    waiting, seen = ["/in"], set()
    while waiting:
        answer = client.get(waiting.pop(), headers=AS_OWNER)
        page = re.sub(r'data-(path|api)="', "", answer.text)  # scripts put the prefix on these
        found = re.findall(r'="(/[^"?#]*)', page) + answer.headers.getlist("Location")
        for path in (each.removeprefix("https://a.org") for each in found):
            assert f"{path}/".startswith("/in/"), answer.request.path
            kind = re.sub(r"(characters|mementoes)/[^/]+", "", path)
            if kind not in seen and not re.search("/(api|static)/", path):
                seen.add(kind)
                waiting.append(path)
    assert len(seen) > 15


@pytest.mark.parametrize("proxy", ["127.0.0.1", "localhost", "127.0.0.0/8", "::1, 127.0.0.1/24"])
def test_a_proxy_is_an_address_a_name_or_a_network(archive, proxy):
    app = behind_proxies(proxy, app_for(archive))
    assert link(app) == "https://proxied.example"
    assert link(app, peer="192.0.2.1") == "http://localhost"


@pytest.mark.parametrize("proxy", ["127.0.0.1:443", "127.0.0.0/33", "https://localhost"])
def test_any_other_proxy_is_refused(archive, proxy):
    with pytest.raises(TuonelaError, match="no address, network or known name"):
        behind_proxies(proxy, app_for(archive))


@pytest.mark.parametrize(
    ("host", "bound", "shown"),
    [
        ("::", "::", "[::1]"),
        ("[::1]", "::1", "[::1]"),
        ("0.0.0.0", "0.0.0.0", "127.0.0.1"),
        ("*", "0.0.0.0", "127.0.0.1"),
        ("localhost", "127.0.0.1", "localhost"),
    ],
)
def test_the_printed_address_is_one_that_is_listened_on(host, bound, shown):
    assert local_address(host, bound, 8000) == f"http://{shown}:8000"


def test_a_token_is_printed_as_a_link_if_the_address_is_known(run, monkeypatch):
    monkeypatch.setenv("TUONELA_PUBLIC_URL", "https://a.org/in/")
    issued = run("token", "issue", "reader", "--campaign", "C")
    assert f"https://a.org/in/signin?token={issued.stdout}" in issued.stderr


def test_files_keep_their_types_whatever_the_system_says(archive, monkeypatch):
    monkeypatch.setattr(mimetypes, "guess_type", lambda *_: ("text/plain", None))
    client = Client(app_for(archive))
    served = {
        (each.suffix, client.get(f"/static/{each.name}", buffered=True).mimetype)
        for each in (files("api.web") / "static").iterdir()
    }
    assert served == {(".js", "text/javascript"), (".css", "text/css"), (".svg", "image/svg+xml")}
