"""Keeping other sites' pages, open in the user's browser, away from a local server.

Such a page can send requests to the server's address, and they carry its own `Origin`. It can also
point its own name at that address (DNS rebinding) and read the answers, and then `Host` is its own.
"""

import re
from collections.abc import Iterable
from contextlib import suppress
from ipaddress import IPv4Address, IPv6Address, ip_address
from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from cflda.errors import InputError

ANY_HOST = "*"


class HostGuard:
    """ASGI middleware that answers a foreign `Host` or `Origin` with status 403.

    `Host` may be an IP address, localhost, or one of `allowed_hosts`, as from `host_names`. With
    none of those given, a connection to an address beyond loopback may use any name.
    `Origin` may be the request's own, or one of `allowed_hosts` at any port.
    """

    def __init__(self, app: ASGIApp, allowed_hosts: frozenset[str] = frozenset()) -> None:
        self._app, self._allowed = app, allowed_hosts

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        answer = self._app
        if scope["type"] != "lifespan" and (fault := self._fault(scope)):
            advice = "If it is yours, add its name with --allow-host (in Python, allowed_hosts)."
            refusal = JSONResponse({"error": f"{fault} is not allowed. {advice}"}, 403)
            answer = refusal if scope["type"] == "http" else WebSocketClose()
        await answer(scope, receive, send)

    def _fault(self, scope: Scope) -> str | None:
        headers = Headers(scope=scope)
        host, origin = headers.get("host"), headers.get("origin")
        own_address = (scope.get("server") or [""])[0]
        # A browser always sends a host, but a health probe may not.
        if host is not None and not self._allows_host(_name_in(f"//{host}"), own_address):
            return f"The host {host[:100]!r}"
        if origin is None or _name_in(origin) in self._allowed - {ANY_HOST}:
            return None
        # No page can set Sec-Fetch-Site, and it stays true where a proxy rewrites the host.
        if origin.partition("://")[2] == host or headers.get("sec-fetch-site") == "same-origin":
            return None
        return f"The origin {origin[:100]!r}"

    def _allows_host(self, name: str, own_address: str) -> bool:
        if name in self._allowed or ANY_HOST in self._allowed or is_fixed(name):
            return True
        if (address := _address(own_address)) is None:
            return bool(name) and name == own_address  # a test client has a name for an address
        return not self._allowed and not address.is_loopback and not address.is_unspecified


def host_names(hosts: Iterable[str]) -> frozenset[str]:
    """The names that a user gave, as a browser spells them, without any scheme or port."""
    names = set()
    for host in [hosts] if isinstance(hosts, str) else hosts:
        name = ""
        with suppress(UnicodeError):
            name = _name_in(host if "://" in host else f"//{host}").encode("idna").decode()
        if host != ANY_HOST and not re.fullmatch(r"[\w.:-]+", name):
            raise InputError(f"{host!r} is not one host's name, such as tags.example.org.")
        names.add(name)
    return frozenset(names)


def is_fixed(name: str) -> bool:
    """Whether no name server has a say in where this host is."""
    return name == "localhost" or name.endswith(".localhost") or _address(name) is not None


def _name_in(url: str) -> str:
    try:
        return (urlsplit(url).hostname or "").removesuffix(".")
    except ValueError:
        return ""


def _address(name: str) -> IPv4Address | IPv6Address | None:
    try:
        # A socket for both versions of IP gives an address of version 4 in this form.
        return ip_address(name.removeprefix("::ffff:"))
    except ValueError:
        return None
