"""`cflda serve`."""

from importlib.util import find_spec
from pkgutil import resolve_name

from cflda.cli.output.messages import say
from cflda.cli.verbs import Serve
from cflda.errors import InputError

# The service is another front, which the command only starts: by name, as any server would.
SERVICE = "cflda.serve.running:serve_model"


def run(options: Serve) -> None:
    if not all(map(find_spec, ("fastapi", "prometheus_client", "uvicorn"))):
        raise InputError("The service needs more packages: pip install 'cflda[serve]'")
    model, limits = options.model, {"max_bytes": options.max_bytes, "max_queue": options.max_queue}
    address = options.host, options.port, options.allow_host or []
    resolve_name(SERVICE)(
        model.path, *address, say, n_jobs=model.jobs or -1, encoder=model.encoder, **limits
    )
