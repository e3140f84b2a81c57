"""`cflda serve`."""

import logging
import os
import signal
import socket
from importlib.util import find_spec
from ipaddress import ip_address

from cflda.cli.output.messages import say
from cflda.errors import InputError


def serve_model(
    path: str, host: str, port: int, jobs: int | None, *, max_bytes: int, max_queue: int
) -> None:
    """Answer requests until SIGTERM or Ctrl-C, and then those that have begun."""
    if not all(map(find_spec, ("fastapi", "prometheus_client", "uvicorn"))):
        raise InputError("The service needs more packages: pip install 'cflda[serve]'")
    import uvicorn

    from cflda.serve.app import TOKEN, make_app
    from cflda.serve.gate import FAILURES

    app = make_app(path, max_bytes=max_bytes, max_queue=max_queue, n_jobs=jobs or -1)
    with _listening(host, port) as listener:
        # An access log would hold any text that someone put in an address.
        config = uvicorn.Config(app, log_level="warning", access_log=False, ws="none")
        server = uvicorn.Server(config)
        # A failure's stack has many lines, and the command's notes are one line each.
        failures = logging.getLogger(FAILURES)
        failures.handlers, failures.propagate = [logging.StreamHandler()], False
        # uvicorn raises the signal again when it has finished, which would be a failure's status.
        signal.signal(signal.SIGTERM, server.handle_exit)
        address, port = listener.getsockname()[:2]
        if TOKEN not in os.environ and not ip_address(address).is_loopback:
            say(f"Warning: anyone who can reach this machine can use the model. Set {TOKEN}.")
        say(f"Serving {path} at http://{f'[{address}]' if ':' in address else address}:{port}")
        server.run([listener])


def _listening(host: str, port: int) -> socket.socket:
    try:
        family, *_, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
        listener = socket.create_server(address[:2], family=family)
    except (OSError, UnicodeError) as error:
        cause = str(getattr(error, "strerror", error)).partition(" (while")[0]
        raise InputError(f"Can't listen on {host}, port {port}: {cause}.") from None
    # Connections inherit this. Without it, a body waits 40 ms for its headers to be acknowledged.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
