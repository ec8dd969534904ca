"""Serves pages to browsers, and refuses any request that names a foreign host or origin."""

import socket
from collections.abc import Callable, Collection, Mapping
from secrets import choice
from typing import Any, NamedTuple

from panel.io.server import Server, get_server
from tornado.httputil import HTTPServerRequest
from tornado.routing import Matcher, Rule
from tornado.web import RequestHandler

from gems_des.errors import GemsError

type Routes = Mapping[str, Callable[[], Any]]
"""By path, what makes each browser's page. No path lists the others, so one can be a secret."""

LOOPBACK = "127.0.0.1"
_LETTERS = "abcdefghijkmnpqrstuvwxyz23456789"


class Listening(NamedTuple):
    server: Server
    url: str
    """With no slash at the end."""


def listen(
    routes: Routes, title: str, port: int = 0, address: str = LOOPBACK, hosts: Collection[str] = ()
) -> Listening:
    """Start a server on this thread's event loop, which the caller then runs.

    Port 0 takes a free one. Browsers may call it `localhost`, its `address` or one of `hosts`.
    """
    names = [name.lower() for name in (*hosts, address, LOOPBACK, "localhost") if name != "0.0.0.0"]
    try:
        with socket.create_server((address, port)) as probe:
            port = probe.getsockname()[1]
        origins = [f"{name}:{port}" for name in names]
        # Panel takes only plain functions for factories.
        pages: Any = {path: _function(make) for path, make in routes.items()}
        server = get_server(
            pages, port, address, origins, title=title, location=False, use_index=False
        )
    except (OSError, OverflowError) as error:
        raise GemsError(
            f"cannot listen on {address}, port {port} ({error}); choose another with --port"
        ) from error
    known = {*origins, *(names if port == 80 else ())}
    server._tornado.wildcard_router.rules.insert(0, Rule(_Foreign(known), _Refusal))
    server.start()
    return Listening(server, f"http://{origins[0]}")


def secret_path() -> str:
    """80 random bits, in letters that can be read off a projector and typed."""
    return "/" + "-".join("".join(choice(_LETTERS) for _ in range(4)) for _ in range(4))


def _function(make: Callable[[], Any]) -> Callable[[], Any]:
    return lambda: make()


class _Foreign(Matcher):
    """Another site's page can reach loopback, by its own name through DNS or from its origin."""

    def __init__(self, known: set[str]) -> None:
        self._known = known

    def match(self, request: HTTPServerRequest) -> dict[str, Any] | None:
        host = request.headers.get("Host", "").lower()
        origin = request.headers.get("Origin", f"http://{host}").lower()
        return None if host in self._known and origin.partition("://")[2] in self._known else {}


class _Refusal(RequestHandler):
    def prepare(self) -> None:
        self.set_status(403)
        self.set_header("Content-Type", "text/plain")
        self.finish("Refused: unknown host or origin. `gems view --allow-host NAME` adds one.\n")
