"""Running the service as a program."""

import os
from collections.abc import Callable
from ipaddress import ip_address
from typing import Any

from cflda.serve.app import make_app
from cflda.web.gate import TOKEN
from cflda.web.host_guard import ANY_HOST, is_fixed
from cflda.web.listening import listening, resolved, run


def serve_model(
    path: str,
    host: str,
    port: int,
    allowed_hosts: list[str],
    say: Callable[[str], object],
    **settings: Any,
) -> None:
    """Answer requests until SIGTERM or Ctrl-C, and then those that have begun."""
    family, address = resolved(host, port)
    is_local = ip_address(address).is_loopback
    if not is_local and not allowed_hosts:  # a container can't know the names that it is given
        allowed_hosts = [ANY_HOST]
    elif not is_fixed(host):
        allowed_hosts = [*allowed_hosts, host]
    app = make_app(path, allowed_hosts=allowed_hosts, **settings)
    with listening(family, address, port) as listener:
        if TOKEN not in os.environ and not is_local:
            say(f"Warning: anyone who can reach this machine can use the model. Set {TOKEN}.")
        run(app, listener, lambda url: say(f"Serving {path} at {url}"))
