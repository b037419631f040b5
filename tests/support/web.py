"""Calling the API in tests."""

from api.app import create_app

OWNER = "the-owners-token"


class Caller:
    def __init__(self, app, token=OWNER):
        self.app = app
        self.client = app.test_client()
        self.headers = {"Authorization": f"Bearer {token}"}

    @classmethod
    def owning(cls, archive):
        return cls(create_app(archive, OWNER))

    def request(self, method, path, headers=None, **options):
        headers = self.headers | (headers or {})
        return self.client.open(f"/api/v1{path}", method=method, headers=headers, **options)

    def get(self, path, **query):
        return self.request("GET", path, query_string=query or None)

    def post(self, path, json=None, headers=None, **query):
        return self.request("POST", path, headers, json=json, query_string=query or None)

    def post_log(self, log, **query):
        return self.request(
            "POST", "/sessions", data=log, content_type="text/markdown", query_string=query
        )

    def imported(self, log, **query):
        """The path of the log's session."""
        response = self.post_log(log, **query)
        assert response.status_code == 201, response.json
        return f"/sessions/{response.json['id']}"
