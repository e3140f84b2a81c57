"""Running an application as a program."""

import logging
import signal
import socket
from collections.abc import Callable

import uvicorn
from starlette.types import ASGIApp

from cflda.errors import InputError
from cflda.web.gate import FAILURES


def run(app: ASGIApp, listener: socket.socket, announce: Callable[[str], object]) -> None:
    """Answer requests until SIGTERM or Ctrl-C, and then those that have begun.

    `announce` is given the address, as a browser takes it.
    """
    # An access log would hold any text that someone put in an address.
    server = uvicorn.Server(uvicorn.Config(app, log_level="warning", access_log=False, ws="none"))
    # A failure's stack has many lines, and the command's notes are one line each.
    failures = logging.getLogger(FAILURES)
    failures.handlers, failures.propagate = [logging.StreamHandler()], False
    # A second Ctrl-C cancels whatever runs, and uvicorn would print a traceback for each part.
    logging.getLogger("uvicorn.error").addFilter(lambda _: not server.force_exit)
    # uvicorn raises the signal again when it has finished, which would be a failure's status.
    signal.signal(signal.SIGTERM, server.handle_exit)
    address, port, *_ = listener.getsockname()
    announce(f"http://{f'[{address}]' if ':' in address else address}:{port}")
    server.run([listener])


def resolved(host: str, port: int) -> tuple[socket.AddressFamily, str]:
    try:
        family, *_, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
    except (OSError, UnicodeError) as error:
        raise _cannot_listen(host, port, error) from None
    return family, str(address[0])


def listening(family: socket.AddressFamily, address: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server((address, port), family=family)
    except OSError as error:
        raise _cannot_listen(address, port, error) from None
    # Connections inherit this. Without it, a body waits 40 ms for its headers to be acknowledged.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _cannot_listen(host: str, port: int, error: Exception) -> InputError:
    cause = str(getattr(error, "strerror", error)).partition(" (while")[0]
    return InputError(f"Can't listen on {host}, port {port}: {cause}.")
