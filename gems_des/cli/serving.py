"""Where the commands that serve pages listen, and the links that they print."""

import signal
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter

from gems_des.errors import GemsError

if TYPE_CHECKING:
    from tornado.ioloop import IOLoop

    from gems_des.views.live.audience import Audience
    from gems_des.views.server import Routes


@Parameter(name="*")
@dataclass(frozen=True, kw_only=True)
class Serving:
    port: Annotated[int, Parameter(help="By default, any that is free.", show_default=False)] = 0
    no_browser: Annotated[bool, Parameter(help="Only print the address.")] = False
    address: Annotated[
        str, Parameter(help="Where to listen. Beyond this computer, each page needs a secret link.")
    ] = "127.0.0.1"
    allow_host: Annotated[
        tuple[str, ...],
        Parameter(help="A name by which others reach this computer.", show_default=False),
    ] = ()

    @property
    def is_private(self) -> bool:
        return self.address in ("127.0.0.1", "localhost") and not self.allow_host

    def check(self) -> None:
        if self.address in ("0.0.0.0", "") and not self.allow_host:
            raise GemsError(
                "--address 0.0.0.0 needs --allow-host, with the name that others will type"
            )

    def start(self, title: str, routes: Routes, audience: Audience | None = None) -> IOLoop:
        """Listen and print the links. An `audience`'s routes are secret already."""
        import webbrowser

        from gems_des.cli.output import say
        from gems_des.views.server import listen, secret_path

        root = "" if self.is_private or audience else secret_path()
        routes = {(root + path).rstrip("/") or "/": make for path, make in routes.items()}
        server, url = listen(routes, title, self.port, self.address, self.allow_host)
        own = url + (root or "/")
        if audience:
            audience.url = url
            links = audience.links()
            own = next(iter(links.values()))
            say("Give each student the link of their role, and no other. Ctrl+C stops the server.")
            for role, link in links.items():
                say(f"  {role:<{max(map(len, links))}}  {link}")
        else:
            say(f"Serving at {own} (Ctrl+C stops it)")
        if not self.no_browser:
            webbrowser.open(own)
        return server.io_loop


ON_THIS_COMPUTER = Serving()


def treat_hang_up_as_sigterm() -> None:
    """So that closing the terminal loses nothing. Under `nohup` the server carries on."""
    hang_up = getattr(signal, "SIGHUP", None)
    if hang_up and signal.getsignal(hang_up) != signal.SIG_IGN:
        signal.signal(hang_up, lambda *_: signal.raise_signal(signal.SIGTERM))
