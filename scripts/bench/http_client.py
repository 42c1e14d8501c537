"""A client of `serve --http` that keeps its connection. The tests use it too."""

import json
from http.client import HTTPConnection
from typing import Any


class HttpClient:
    def __init__(self, port: int) -> None:
        self.connection = HTTPConnection("127.0.0.1", port, timeout=60)

    def send(self, path: str, body: bytes | None = None, **headers: str) -> tuple[int, bytes]:
        """The status and the body of a POST, or with no body of a GET."""
        self.connection.request("GET" if body is None else "POST", path, body, headers)
        response = self.connection.getresponse()
        return response.status, response.read()

    def answers(self, body: bytes, query: str = "") -> Any:
        status, reply = self.send(f"/v1/disambiguate?{query}", body)
        if status != 200:
            raise ValueError(f"{status}: {reply!r}")
        return json.loads(reply)["answers"]

    def health(self) -> Any:
        return json.loads(self.send("/health")[1])
