"""The labelling page's routes. docs/labelling.md lists them."""

import asyncio
import io
import secrets
from collections.abc import AsyncIterator, Callable, Iterable
from contextlib import asynccontextmanager
from dataclasses import dataclass
from inspect import isawaitable
from typing import Any

from pydantic import BaseModel, ConfigDict, Field
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import HTMLResponse, Response
from starlette.routing import Route, Router
from starlette.types import ASGIApp

from cflda.display.look import excerpt
from cflda.display.pages import write_page
from cflda.errors import InputError
from cflda.labelling.background import Background
from cflda.labelling.curve import curve
from cflda.labelling.desk import AnsweredAlready, Desk
from cflda.labelling.pool import search
from cflda.labelling.rounds import Rounds
from cflda.service_defaults import MAX_BYTES, MAX_QUEUE
from cflda.web.bodies import from_json
from cflda.web.gate import Gate, json_response, wanted_token
from cflda.web.host_guard import HostGuard, host_names

MOST_HITS = 200
# In another site's frame, that site could steer the clicks.
HEADERS = {"Cache-Control": "no-store", "Content-Security-Policy": "frame-ancestors 'none'"}


class Body(BaseModel):
    model_config = ConfigDict(strict=True, extra="forbid")


class Answering(Body):
    key: str
    labels: list[str] | None
    replaces: int | None = None


class Undoing(Body):
    answer: int


class Naming(Body):
    name: str
    label: str | None = None  # the one to rename; with none, a label is added


class Merging(Body):
    label: str
    into: str | None  # with None, it is removed


class Restoring(Body):
    id: int


class Setting(Body):
    one_label: bool


class Searching(Body):
    query: str = Field(max_length=1000)


@dataclass
class Api:
    """A method for each route. Those with a body take POST."""

    desk: Desk
    rounds: Rounds
    model_path: str
    check_model_path: Callable[[], object]

    def progress(self) -> dict[str, Any]:
        desk, rounds = self.desk, self.rounds
        points = curve(desk.work, desk.store.trials, desk.one_label)
        return desk.counts() | {
            "measure": "accuracy" if desk.one_label else "Micro-F1",
            "curve": [point._asdict() for point in points],
            "learned_from": rounds.learned_from,
            "is_training": rounds.is_training,
            "problem": rounds.problem,
        }

    def labels(self) -> dict[str, Any]:
        work, counts = self.desk.work, self.desk.label_counts()
        return {
            "labels": [
                {"name": name, "description": description, "texts": counts[name]}
                for name, description in work.descriptions.items()
            ],
            "gone": [
                {"id": n, "name": own.name, "into": own.merged_into and work.names([n])[0]}
                for n, own in work.labels.items()
                if own.merged_into or own.is_removed
            ],
            "label_changes": self.desk.store.label_changes,
        }

    def answer(self, body: Answering) -> dict[str, Any]:
        try:
            self.desk.answer(body.key, body.labels, body.replaces)
        except AnsweredAlready as labels:
            cause = f"Another tab has labelled this text: {labels}. Answer again to replace that."
            raise HTTPException(409, cause) from None
        return self.desk.shown()

    def undo(self, body: Undoing) -> dict[str, Any]:
        return self.desk.shown(self.desk.undo(body.answer))

    def name(self, body: Naming) -> dict[str, Any]:
        if body.label is None:
            self.desk.store.add_label(body.name)
        else:
            self.desk.store.change_label(self.desk.number_of(body.label), name=body.name)
        return self.labels()

    def merge(self, body: Merging) -> dict[str, Any]:
        desk, number = self.desk, self.desk.number_of(body.label)
        if body.into == body.label:
            raise InputError("Choose two labels to merge.")
        if body.into is not None:
            desk.store.change_label(number, merged_into=desk.number_of(body.into))
        elif desk.label_counts()[body.label]:
            raise InputError(f"Some texts have “{body.label}”. Merge it into another label.")
        else:
            desk.store.change_label(number, is_removed=True)
        return self.labels()

    def restore(self, body: Restoring) -> dict[str, Any]:
        if body.id not in self.desk.work.labels:
            raise InputError(f"There is no label with the id {body.id}.")
        self.desk.store.change_label(body.id, merged_into=None, is_removed=False)
        return self.labels()

    def settings(self, body: Setting) -> dict[str, Any]:
        self.desk.store.set("one_label", body.one_label)
        return self.desk.shown()

    async def search(self, body: Searching) -> dict[str, Any]:
        """Texts with no labels come first."""
        desk = self.desk
        keys = await asyncio.to_thread(search, desk.texts.copy(), body.query)
        first = sorted(keys, key=lambda key: desk.labels_of(key) is not None)[:MOST_HITS]
        hits = [
            {"key": key, "text": excerpt(desk.texts[key].text, 120), "labels": desk.labels_of(key)}
            for key in first
        ]
        return {"found": len(keys), "texts": hits}

    async def save(self, _: Body) -> dict[str, Any]:
        if not self.desk.work.in_use:
            raise InputError("There is no label yet.")
        self.check_model_path()
        return {"path": self.model_path} | await self.rounds.save(self.model_path)


def make_app(
    desk: Desk,
    background: Background,
    pool_names: list[str],
    model_path: str,
    check_model_path: Callable[[], object],
    allowed_hosts: Iterable[str] = (),
) -> ASGIApp:
    """The page behind the service's guards. While it runs, so does the learner."""
    rounds = Rounds(desk, background)
    api = Api(desk, rounds, model_path, check_model_path)

    @asynccontextmanager
    async def learning(_: Any) -> AsyncIterator[None]:
        task = asyncio.create_task(rounds.run())
        try:
            yield
        finally:  # A second Ctrl-C cancels this, and must not wait for the learner.
            task.cancel()
            background.close()

    async def page(_: Request) -> Response:
        stream, nonce = io.StringIO(), secrets.token_urlsafe()
        write_page(stream, "label.html", pool_names, nonce=nonce, model_path=model_path)
        return HTMLResponse(stream.getvalue(), headers=HEADERS)

    def route(name: str, work: Callable[..., Any], body: type[Body] | None = None) -> Route:
        async def respond(request: Request) -> Response:
            given = [from_json(body, await request.body())] if body else []
            desk.store.refresh()
            result = work(*given, *request.query_params.getlist("key")[: name == "text"])
            rounds.wake()
            return json_response(await result if isawaitable(result) else result, headers=HEADERS)

        return Route(f"/api/{name}", respond, methods=["POST" if body else "GET"])

    routes = [
        Route("/", page),
        route("text", desk.shown),
        route("progress", api.progress),
        route("labels", api.labels),
        route("answer", api.answer, Answering),
        route("undo", api.undo, Undoing),
        route("name", api.name, Naming),
        route("merge", api.merge, Merging),
        route("restore", api.restore, Restoring),
        route("settings", api.settings, Setting),
        route("search", api.search, Searching),
        route("save", api.save, Body),
    ]
    gate = Gate(Router(routes, lifespan=learning), routes, wanted_token(), MAX_BYTES, MAX_QUEUE)
    return HostGuard(gate, host_names(allowed_hosts))
