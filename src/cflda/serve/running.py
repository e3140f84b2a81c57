"""Running the service as a program."""

import logging
import os
import signal
import socket
from collections.abc import Callable
from ipaddress import ip_address
from typing import Any

import uvicorn

from cflda.errors import InputError
from cflda.serve.app import TOKEN, make_app
from cflda.serve.gate import FAILURES
from cflda.serve.host_guard import ANY_HOST, is_fixed


def serve_model(
    path: str,
    host: str,
    port: int,
    allowed_hosts: list[str],
    say: Callable[[str], object],
    **settings: Any,
) -> None:
    """Answer requests until SIGTERM or Ctrl-C, and then those that have begun."""
    family, address = _resolved(host, port)
    is_local = ip_address(address).is_loopback
    if not is_local and not allowed_hosts:  # a container can't know the names that it is given
        allowed_hosts = [ANY_HOST]
    elif not is_fixed(host):
        allowed_hosts = [*allowed_hosts, host]
    app = make_app(path, allowed_hosts=allowed_hosts, **settings)
    with _listening(family, address, port) as listener:
        # An access log would hold any text that someone put in an address.
        config = uvicorn.Config(app, log_level="warning", access_log=False, ws="none")
        server = uvicorn.Server(config)
        # A failure's stack has many lines, and the command's notes are one line each.
        failures = logging.getLogger(FAILURES)
        failures.handlers, failures.propagate = [logging.StreamHandler()], False
        # uvicorn raises the signal again when it has finished, which would be a failure's status.
        signal.signal(signal.SIGTERM, server.handle_exit)
        port = listener.getsockname()[1]
        if TOKEN not in os.environ and not is_local:
            say(f"Warning: anyone who can reach this machine can use the model. Set {TOKEN}.")
        say(f"Serving {path} at http://{f'[{address}]' if ':' in address else address}:{port}")
        server.run([listener])


def _resolved(host: str, port: int) -> tuple[socket.AddressFamily, str]:
    try:
        family, *_, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
    except (OSError, UnicodeError) as error:
        raise _cannot_listen(host, port, error) from None
    return family, str(address[0])


def _listening(family: socket.AddressFamily, address: str, port: int) -> socket.socket:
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
