"""Every JSON reply that a test gets is held to the schema that its route documents.

It is checked against the OpenAPI document, which is made from the replies' types. The document lets
a reply gain fields, but here only those that a game adds to may have any that it does not list.
"""

import re
from functools import cache

import jsonschema_rs
from flask.testing import FlaskClient
from werkzeug.exceptions import HTTPException

from api.http.openapi import DOCUMENT, PREFIX

_VARIABLE = re.compile(r"<(?:\w+:)?(\w+)>")
_PROBLEM = {"$ref": "#/components/schemas/ProblemDetails"}
_OPEN = {"State", "Character", "SessionSheet"}
_document = {}  # every app has the same one


class CheckingClient(FlaskClient):
    def open(self, *arguments, **options):
        response = super().open(*arguments, **options)
        request = response.request
        documented = request.path.startswith(f"{PREFIX}/") and request.path != DOCUMENT
        if documented and response.is_json and response.data:
            if not _document:
                _document.update(FlaskClient(self.application).get(DOCUMENT).json)
                for name, schema in _document["components"]["schemas"].items():
                    if name not in _OPEN:
                        schema.setdefault("additionalProperties", False)
            where = request.method, self._route(request), response.status_code, response.mimetype
            faults = [
                f"{each.instance_path}: {each.message}"
                for each in _validator(*where).iter_errors(response.json)
            ]
            assert not faults, f"{where} strays from the OpenAPI document: {faults[:5]}"
        return response

    def _route(self, request):
        try:
            routes = self.application.url_map.bind("localhost")
            rule, _ = routes.match(request.path, request.method, return_rule=True)
        except HTTPException:
            return None
        return _VARIABLE.sub(r"{\1}", rule.rule)


@cache
def _validator(method, route, status, mimetype):
    if mimetype == "application/problem+json":
        schema = _PROBLEM
    else:
        responses = _document["paths"][route][method.lower()]["responses"]
        assert str(status) in responses, f"{method} {route} does not document a {status}"
        schema = responses[str(status)]["content"][mimetype]["schema"]
    return jsonschema_rs.Draft202012Validator({**schema, "components": _document["components"]})
