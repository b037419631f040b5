"""Mounting the routes, and the document that describes them."""

import re
from copy import deepcopy
from functools import partial
from importlib.metadata import version
from typing import Any

from flask import Flask, request
from flask_smorest import Api
from msgspec import json

from api.http import (
    books,
    campaigns,
    corrections,
    jobs,
    manuscripts,
    photographs,
    search,
    sessions,
    sound,
    suggestions,
    tokens,
    views,
)
from api.http.requests import NewSession
from api.http.respond import REPLY_TYPE, ProblemDetails, header, reply, typed
from journal.engine.names import suggestion
from journal.errors import refusal

PREFIX = "/api/v1"
DOCUMENT = f"{PREFIX}/openapi.json"

_ROUTES = (
    sessions,
    search,
    views,
    corrections,
    books,
    photographs,
    sound,
    jobs,
    campaigns,
    suggestions,
    manuscripts,
    tokens,
)
_VARIABLE = re.compile(r"<(?:\w+:)?(\w+)>")
_PROBLEM = {
    "description": "A problem (RFC 9457)",
    "content": {"application/problem+json": {"schema": typed(ProblemDetails)}},
}
_PROBLEMS = {
    "Problem": _PROBLEM,
    "Unauthorized": _PROBLEM | {"headers": header("WWW-Authenticate", "Bearer")},
    "Unavailable": _PROBLEM | {"headers": header("Retry-After", "Seconds to wait")},
}
_WITH_HEADERS = {"401": "Unauthorized", "503": "Unavailable"}
_ANY_FAILURE = ("401", "403", "404", "422", "503", "507")
_WRITE_FAILURE = ("400", "409", "412", "413", "415")


class _Api(Api):  # type: ignore[misc]
    DEFAULT_ERROR_RESPONSE_NAME = None


def mount(app: Flask) -> None:
    app.config.update(API_TITLE="Tuonela", API_VERSION=version("tuonela"), OPENAPI_VERSION="3.1.0")
    api = _Api(app, spec_kwargs={"security": [{"token": []}]})
    api.spec.components.security_scheme("token", {"type": "http", "scheme": "bearer"})
    api.spec.components.schema("NewSession", schema=NewSession)
    for routes in _ROUTES:
        api.register_blueprint(routes.blueprint, url_prefix=PREFIX)
    document = _completed(api.spec.to_dict())
    _describe_jobs(app, document)
    app.add_url_rule(DOCUMENT, "openapi", lambda: reply(document))
    app.before_request(partial(_refuse_unknown_options, document))


def _describe_jobs(app: Flask, document: dict[str, Any]) -> None:
    for rule in app.url_map.iter_rules():
        if hasattr(app.view_functions[rule.endpoint], "is_long_request"):
            [method] = set(rule.methods or ()) - {"HEAD", "OPTIONS"}
            operation = document["paths"][_VARIABLE.sub(r"{\1}", rule.rule)][method.lower()]
            operation.setdefault("parameters", []).extend(jobs.PARAMETERS)
            operation["responses"]["202"] = jobs.ACCEPTED


def _refuse_unknown_options(document: dict[str, Any]) -> None:
    """Refuse a write with an unknown option, so that a misspelt `dry_run` stores nothing."""
    if not (request.query_string and request.url_rule) or request.method in ("GET", "HEAD"):
        return
    path = _VARIABLE.sub(r"{\1}", request.url_rule.rule)
    if operation := document["paths"].get(path, {}).get(request.method.lower()):
        known = [
            given["name"] for given in operation.get("parameters", ()) if given["in"] == "query"
        ]
        for name in (key for key in request.args if key not in known):
            message = f"this route takes no “{name}”{suggestion(name, known)}"
            raise refusal(message, None, "INPUT")


def _completed(document: dict[str, Any]) -> dict[str, Any]:
    """Put our problems in place of flask-smorest's errors, and add what it cannot describe."""
    for path in document["paths"].values():
        for method, operation in path.items():
            if method != "parameters":
                # Given as parameters, flask-smorest would let them replace the query's.
                if headers := operation.pop("headers", None):
                    operation["parameters"] = [*operation.get("parameters", ()), *headers]
                failures = _ANY_FAILURE + (_WRITE_FAILURE if method != "get" else ())
                for status in failures:
                    name = _WITH_HEADERS.get(status, "Problem")
                    operation["responses"][status] = {"$ref": f"#/components/responses/{name}"}
    components = document["components"]
    components["responses"] = deepcopy(_PROBLEMS)
    for unused in ("Error", "PaginationMetadata"):
        components["schemas"].pop(unused, None)
    _describe_replies(document)
    body = document["paths"][f"{PREFIX}/sessions"]["post"]["requestBody"]["content"]
    body["application/json"] = {"schema": {"$ref": "#/components/schemas/NewSession"}}
    return document


def _describe_replies(document: dict[str, Any]) -> None:
    """Put a schema in place of each reply's type. They are made at once, so that no names clash."""
    operations = (
        operation
        for path in document["paths"].values()
        for method, operation in path.items()
        if method != "parameters"
    )
    responses = [
        response for operation in operations for response in operation["responses"].values()
    ]
    responses += document["components"]["responses"].values()
    bodies = [body for response in responses for body in response.get("content", {}).values()]
    bodies = [body for body in bodies if REPLY_TYPE in body["schema"]]
    types = [body["schema"][REPLY_TYPE] for body in bodies]
    schemas, components = json.schema_components(types, ref_template="#/components/schemas/{name}")
    for body, schema in zip(bodies, schemas, strict=True):
        body["schema"] = schema
    requests = document["components"]["schemas"]
    if clashes := requests.keys() & components.keys():
        raise TypeError(f"A request and a reply are both called {sorted(clashes)}")
    requests.update(components)
