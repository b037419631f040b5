"""The web pages: Jinja, and a little plain JavaScript that writes through the JSON API."""

from flask import Flask, Response, make_response, render_template

from api.http.problems import describe, queue_headers
from api.web import (
    export_page,
    eyes,
    leading,
    manuscript_page,
    markup_page,
    notation_page,
    pages,
    replay_page,
    signin,
    templating,
)
from api.web.campaign import crossings
from api.web.campaign import pages as campaign_pages

POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self';"
    " form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)


def mount(app: Flask) -> None:
    templating.configure(app.jinja_env)
    for module in (
        signin,
        eyes,
        pages,
        replay_page,
        notation_page,
        leading,
        manuscript_page,
        markup_page,
        export_page,
        campaign_pages,
        crossings,
    ):
        app.register_blueprint(module.blueprint)


def error_page(error: Exception) -> Response:
    problem = describe(error)
    template = "signin.html" if problem["status"] == 401 else "error.html"
    headers = queue_headers(error)
    return make_response(render_template(template, problem=problem), problem["status"], headers)
