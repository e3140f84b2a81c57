"""What every request passes before its route: the token, the limits, and being counted."""

import asyncio
import logging
import os
import time
import traceback
from base64 import b64decode
from collections.abc import Callable, Coroutine, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from hmac import compare_digest
from typing import Any

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Route
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from cflda.display.as_json import json_line
from cflda.errors import DataError, InputError

TOKEN = "CFLDA_TOKEN"
OPEN_ROUTE = "/health"
FAILURES = "cflda.serve"  # the logger
SECONDS_FOR_A_BODY = 30
CLIENT_LEFT = 499  # as nginx counts it
NEEDS_PASSWORD = (
    "This page needs a password, and none or a wrong one was given. Reload it, and enter the token "
    "that you got from whoever runs it as the password. Any user name will do."
)


def wanted_token() -> bytes | None:
    """The one that requests must bring, if any."""
    if (token := os.environ.get(TOKEN)) is None:
        return None
    if not token.strip():  # as when a secret wasn't filled in
        raise InputError(f"{TOKEN} is empty. Give it a token, or unset it to ask for none.")
    return os.fsencode(token.strip())


def json_response(
    value: object, status: int = 200, headers: Mapping[str, str] | None = None
) -> Response:
    return Response(json_line(value) + "\n", status, headers, "application/json")


def refusal(error: Exception) -> Response:
    """The answer to a request that raised an error."""
    if isinstance(error, HTTPException):
        return json_response({"error": error.detail}, error.status_code, error.headers)
    if isinstance(error, DataError) and error.line is not None:
        return json_response({"error": f"Text {error.line}: {error.cause}."}, 422)
    if isinstance(error, InputError | DataError):
        return json_response({"error": str(error)}, 422)
    # The error's own message may quote a text.
    stack = "".join(traceback.format_tb(error.__traceback__))
    logging.getLogger(FAILURES).error("A request failed with %s:\n%s", type(error).__name__, stack)
    return json_response({"error": "The service failed. Its log says where."}, 500)


@dataclass(eq=False)
class Gate:
    """ASGI middleware. Each route has its own queue, so slow explanations shut out no tagging."""

    app: ASGIApp
    routes: Sequence[Route]
    token: bytes | None
    max_bytes: int
    max_queue: int
    on_answer: Callable[[str, int, float], object] = lambda *_: None  # route, status and seconds

    def __post_init__(self) -> None:
        self._queued = {route.path: 0 for route in self.routes}
        # These take only the request. FastAPI's way to them costs more than tagging a short text.
        self._posts = {r.path: r.endpoint for r in self.routes if "POST" in (r.methods or ())}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        path = scope["path"].removeprefix(scope.get("root_path", ""))
        route, start, status = path if path in self._queued else "other", time.perf_counter(), None

        async def watched(message: Message) -> None:
            nonlocal status
            status = message.get("status", status)
            await send(message)

        try:
            answer = await self._answer(route, scope, receive)
            await answer(scope, receive, watched)
        except ClientDisconnect:
            pass
        except Exception as error:
            await refusal(error)(scope, receive, watched)
        self.on_answer(route, status or CLIENT_LEFT, time.perf_counter() - start)

    async def _answer(self, route: str, scope: Scope, receive: Receive) -> ASGIApp:
        if self.token and route != OPEN_ROUTE and not _has_token(scope, self.token):
            if route == "/":  # A browser asks for a password only if it is told to use Basic.
                scheme = 'Basic realm="cflda", charset="UTF-8"'
                return PlainTextResponse(NEEDS_PASSWORD, 401, {"WWW-Authenticate": scheme})
            advice = "Send the service's token, as the header 'Authorization: Bearer TOKEN'."
            raise HTTPException(401, advice, {"WWW-Authenticate": "Bearer"})
        if scope["method"] != "POST" or route not in self._posts:
            return self.app
        self._check_size(int(dict(scope["headers"]).get(b"content-length", 0)))
        if self._queued[route] >= self.max_queue:
            cause = f"The queue is at its limit of {self.max_queue:,} requests. Try again soon."
            raise HTTPException(503, cause, {"Retry-After": "1"})
        self._queued[route] += 1
        try:
            request = Request(scope, self._limited(receive))
            await request.body()
            return await _unless_the_client_leaves(self._posts[route](request), receive)
        finally:
            self._queued[route] -= 1

    def _limited(self, receive: Receive) -> Receive:
        """A body need not say how long it is, and one that stalls holds a place in the queue."""
        size, deadline = 0, asyncio.get_running_loop().time() + SECONDS_FOR_A_BODY

        async def limited() -> Message:
            nonlocal size
            try:
                async with asyncio.timeout_at(deadline):
                    message = await receive()
            except TimeoutError:
                cause = f"The body took over {SECONDS_FOR_A_BODY} seconds to arrive."
                raise HTTPException(408, cause, {"Connection": "close"}) from None
            self._check_size(size := size + len(message.get("body", b"")))
            return message

        return limited

    def _check_size(self, size: int) -> None:
        if size > self.max_bytes:
            raise HTTPException(413, f"The body is over the limit of {self.max_bytes:,} bytes.")


async def _unless_the_client_leaves(
    answering: Coroutine[Any, Any, Response], receive: Receive
) -> Response:
    """No server cancels a route, but each tells of a closed connection once the body is read."""

    async def watch() -> None:
        if (await receive())["type"] == "http.disconnect":
            limit.reschedule(0)

    try:
        async with asyncio.timeout(None) as limit:
            watching = asyncio.create_task(watch())
            try:
                return await answering
            finally:
                watching.cancel()
    except TimeoutError:
        if limit.expired():
            raise ClientDisconnect from None
        raise


def _has_token(scope: Scope, token: bytes) -> bool:
    """As a bearer token, or as a password, which is all that a browser or Annif can send."""
    scheme, _, value = Headers(scope=scope).get("authorization", "").partition(" ")
    given = value.strip().encode("latin-1")
    if scheme.lower() == "basic":
        with suppress(ValueError):
            return compare_digest(b64decode(given).partition(b":")[2], token)
    return scheme.lower() == "bearer" and compare_digest(given, token)
