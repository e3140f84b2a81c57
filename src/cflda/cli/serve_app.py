"""The arguments and help of `cflda serve`."""

from typing import Annotated

from cflda.cli.options import MAX_BYTES, MAX_QUEUE, Jobs, Model, MovedEncoder, option


def serve(
    model: Model,
    *,
    host: Annotated[str, option("The address to listen on.", metavar="ADDRESS")] = "127.0.0.1",
    port: Annotated[int, option("0 takes any free one.", metavar="N", min=0, max=65535)] = 8000,
    allow_host: Annotated[
        list[str] | None,
        option("A name by which it is reached, such as a proxy's. Repeat it.", metavar="NAME"),
    ] = None,
    max_bytes: Annotated[int, option("The largest request.", metavar="N", min=1)] = MAX_BYTES,
    max_queue: Annotated[
        int, option("The most requests that may wait for a route.", metavar="N", min=1)
    ] = MAX_QUEUE,
    jobs: Jobs = None,
    encoder: MovedEncoder = None,
) -> None:
    """Tag and explain over HTTP, with a page to try texts on.

    A new MODEL file is taken up while it runs. If CFLDA_TOKEN is set, requests need that token.
    """
    from cflda.cli.commands.serve import serve_model

    serve_model(
        model, host, port, allow_host or [], jobs, encoder, max_bytes=max_bytes, max_queue=max_queue
    )
