"""Signing in and out. A link joins those that the browser's cookie holds."""

import re
from urllib.parse import unquote

from flask import Blueprint, make_response, redirect, render_template, request, url_for
from werkzeug import Response

from api.http.context import COOKIE, authenticate, cookie_path, remember, services
from projections.media_types import media_type

blueprint = Blueprint("signin", __name__, template_folder="templates", static_folder="static")

_OWN_PAGE = re.compile(r"/\w[^\x00-\x1f\x7f\\]*")  # never another site's
_IN_LINK = re.compile(r"[?&]token=([^&#\s]+)")
_ISSUED = re.compile(r"tuo_[\w-]{32}")


@blueprint.get("/signin")
def sign_in() -> Response:
    token = request.args.get("token", "").strip()
    grant = next(filter(None, map(services().tokens.grant_for, _tokens_in(token))), None)
    if grant is None:
        return make_response(
            render_template("signin.html", refused=bool(token)), 401 if token else 200
        )
    # The redirect takes the token out of the address bar.
    home = url_for("replay.show", id=grant.session) if grant.session else url_for("pages.catalogue")
    wanted = request.args.get("next", "")
    response = redirect(request.script_root + wanted if _OWN_PAGE.fullmatch(wanted) else home, 303)
    return remember(grant, response)


@blueprint.post("/signout")
def sign_out() -> Response:
    authenticate()
    services().browsers.sign_out(request.cookies.get(COOKIE, ""))
    response = Response(status=204)
    response.delete_cookie(COOKIE, cookie_path())
    return response


@blueprint.after_request
def _type_static_file(response: Response) -> Response:
    if request.endpoint == "signin.static" and response.status_code < 300:
        response.mimetype = media_type(request.path)
    return response


def _tokens_in(pasted: str) -> list[str]:
    """List the possible tokens in a pasted token or link, which may have other text round it."""
    found = [pasted, *map(unquote, _IN_LINK.findall(pasted)[:1]), *_ISSUED.findall(pasted)[:1]]
    return [token for token in dict.fromkeys(found) if token]
