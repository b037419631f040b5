"""A real nginx, with TLS and a path prefix."""

import pytest
from playwright.sync_api import expect

from journal import Archive
from tests.support.nginx import find_nginx, nginx
from tests.support.postgres import free_port
from tests.support.server import Server


@pytest.mark.skipif(not find_nginx(), reason="nginx is not installed")
def test_signing_in_replaying_and_sharing_stay_at_the_public_address(
    browser, tmp_path, tower_block
):
    database, port = str(tmp_path / "archive.db"), free_port()
    public = f"https://127.0.0.1:{port}/tuonela"
    with Archive(database) as archive:
        session = archive.import_log(tower_block).session
    with (
        Server(database, "--public-url", f"{public}/", token="") as server,
        nginx(tmp_path, port, server.port),
        browser.new_context(ignore_https_errors=True) as context,
    ):
        page, strays = context.new_page(), []
        page.on("request", lambda sent: sent.url.startswith(public) or strays.append(sent.url))
        page.on("response", lambda answer: answer.status < 402 or strays.append(answer.url))
        page.goto(f"{public}/sessions/{session}?step=15")
        page.get_by_label("Link or token").fill(server.wait_for(rf"{public}/signin\S+")[0])
        page.keyboard.press("Enter")
        expect(page.locator("#board")).to_have_attribute("data-step", "15")
        page.wait_for_load_state()
        [cookie] = context.cookies()
        assert (cookie["secure"], cookie["path"]) == (True, "/tuonela")
        page.get_by_role("button", name="Next step").click()
        expect(page.locator("#board")).to_have_attribute("data-step", "16")

        page.goto(f"{public}/tokens")
        page.get_by_role("button", name="Make a link").click()
        expect(page.get_by_label("The link for")).to_be_visible()
        link = page.get_by_label("The link for").input_value()
        assert link.startswith(f"{public}/signin?token=")
        page.get_by_role("button", name="Sign out").click()
        page.wait_for_url(f"{public}/signin")
        assert context.cookies() == []

        page.goto(link)
        expect(page).to_have_url(f"{public}/sessions/{session}")
        expect(page.locator("h1")).to_contain_text("The Tower Block")
        assert strays == []
    assert "tuo_" not in (tmp_path / "access.log").read_text()
