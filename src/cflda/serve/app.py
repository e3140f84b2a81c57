"""The routes."""

import asyncio
import io
import os
import secrets
from collections.abc import AsyncIterator, Iterable, Sequence
from contextlib import asynccontextmanager
from functools import partial
from threading import Event, Thread

from fastapi import FastAPI, Request, Response
from fastapi.responses import HTMLResponse
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from starlette.exceptions import HTTPException
from starlette.routing import Route

from cflda.checks import check_number
from cflda.display.as_json import passage_objects, rounded, tags_object
from cflda.display.pages import write_page
from cflda.serve import schemas
from cflda.serve.metrics import Metrics
from cflda.serve.served_model import Loaded, ServedModel
from cflda.serve.work import Passages, Tags, Worker
from cflda.service_defaults import MAX_BYTES, MAX_QUEUE
from cflda.tagging.cutoff import Cutoff
from cflda.tagging.explanation import Explanation
from cflda.tagging.tagger import Tagger
from cflda.version import __version__
from cflda.web.bodies import from_json
from cflda.web.gate import Gate, json_response, refusal, wanted_token
from cflda.web.host_guard import HostGuard, host_names

QUICK_TAGS = 10_000  # writing more in the event loop would keep other routes waiting
LONGEST_HIGHLIGHTED = 50_000  # characters in the page; more would keep a browser busy
TOO_LONG = f"All of it was tagged. Above {LONGEST_HIGHLIGHTED:,} characters, no word is marked."


def make_app(
    tagger: Tagger | str | os.PathLike[str],
    *,
    max_bytes: int = MAX_BYTES,
    max_queue: int = MAX_QUEUE,
    n_jobs: int | None = None,
    encoder: str | os.PathLike[str] | None = None,
    allowed_hosts: Iterable[str] = (),
) -> FastAPI:
    """The service as an ASGI application, with its model warm. docs/deployment.md has the routes.

    `tagger` is a fitted one, or the path of a model file, which is then loaded with `n_jobs` and
    `encoder`, and watched for a new version. `allowed_hosts` are the names by which it is reached,
    besides localhost and IP addresses. If CFLDA_TOKEN is set, requests need that token.
    """
    check_number("max_bytes", max_bytes, whole=True, least=1)
    check_number("max_queue", max_queue, whole=True, least=1)
    token, names, metrics = wanted_token(), host_names(allowed_hosts), Metrics()
    model = ServedModel(tagger, n_jobs, encoder, metrics)

    @asynccontextmanager
    async def watching(_: FastAPI) -> AsyncIterator[None]:
        Thread(target=model.watch, args=[stop := Event()], daemon=True).start()
        yield
        stop.set()

    app = FastAPI(
        title="cflda",
        summary="Tags for texts, and the reasons for them.",
        version=__version__,
        lifespan=watching,
        docs_url=None,  # These two pages load their scripts from elsewhere.
        redoc_url=None,
        exception_handlers={HTTPException: _refuse},
    )
    _add_tagging(app, model, Worker(metrics))
    _add_status(app, model, metrics)
    if token:
        schemes = {"token": {"type": "http", "scheme": "bearer"}}
        app.openapi()["components"]["securitySchemes"] = schemes
        app.openapi()["security"] = [{"token": []}]
    routes = [route for route in app.routes if isinstance(route, Route)]
    app.add_middleware(Gate, routes, token, max_bytes, max_queue, metrics.answered)
    app.add_middleware(HostGuard, names)
    return app


def _add_tagging(app: FastAPI, model: ServedModel, worker: Worker) -> None:
    of_json = partial(schemas.described, media_type=schemas.JSON)

    @app.post("/tag", **of_json(schemas.TagRequest, answer=schemas.TagAnswer))
    async def tag(request: Request) -> Response:
        """Each text's labels and scores."""
        asked = from_json(schemas.TagRequest, await request.body())
        current, texts = model.current, asked.all_texts
        tags = await worker.tags(current, texts, asked.cutoff)
        if asked.passages:
            passages = await worker.passages(current, texts, asked.cutoff)
            return await asyncio.to_thread(_tags_answer, tags, passages)
        if sum(map(len, tags)) > QUICK_TAGS:
            return await asyncio.to_thread(_tags_answer, tags)
        return _tags_answer(tags)

    @app.post("/explain", **of_json(schemas.ExplainRequest, answer=schemas.ExplainAnswer))
    async def explain(request: Request) -> Response:
        """Each text's labels, with the words for and against them."""
        asked = from_json(schemas.ExplainRequest, await request.body())
        current, texts, cutoff = model.current, asked.all_texts, asked.cutoff
        tags = await worker.preview(current, texts, cutoff, is_counted=True)
        render = partial(_reasons, asked.words)
        passages = await worker.passages(current, texts, cutoff) if asked.passages else None
        reasons = await worker.explanations(
            current, texts, tags, cutoff, asked.why_not, render, passages
        )
        return json_response({"results": [{"id": n} | each for n, each in enumerate(reasons, 1)]})

    @app.post("/annif", **schemas.described(schemas.TextForm, schemas.FORM, schemas.AnnifAnswer))
    async def suggest(request: Request) -> Response:
        """The best labels by their URIs, for Annif's `http` back end."""
        asked, current = schemas.from_form(await request.body()), model.current
        [tags] = await worker.tags(current, [asked.text], Cutoff(top_k=asked.limit))
        return _annif_answer(current, tags)

    @app.api_route("/", methods=["GET", "POST"], include_in_schema=False)
    async def page(request: Request) -> Response:
        current = model.current
        render = partial(_page, current.tagger)
        if request.method == "GET":
            return render(None)
        texts = [schemas.from_form(await request.body()).text]
        if len(texts[0]) > LONGEST_HIGHLIGHTED:
            [found] = await worker.tags(current, texts, Cutoff(), is_counted=False)
            return render(Explanation(texts[0], found, {}, []), TOO_LONG)
        # Half-typed texts aren't drift.
        tags = await worker.preview(current, texts, Cutoff(), is_counted=False)
        nearest: Tags = {}
        if texts[0] and not tags[0]:  # Then say what the nearest label lacks.
            [nearest] = await worker.preview(current, texts, Cutoff(top_k=1), is_counted=False)
        [answer] = await worker.explanations(current, texts, tags, Cutoff(), list(nearest), render)
        return answer


def _add_status(app: FastAPI, model: ServedModel, metrics: Metrics) -> None:
    @app.get("/health", openapi_extra={"security": []})
    async def health() -> Response:
        """Answers once the model is warm. It needs no token."""
        return json_response({"status": "ok"})

    @app.get("/model")
    def card() -> Response:
        """What the model is, as from `cflda info MODEL --json`."""
        return json_response(model.current.card)

    @app.get("/annif")
    async def project() -> Response:
        """What Annif asks before it uses a back end."""
        return json_response({"is_trained": True, "modification_time": None})

    @app.get("/metrics", response_class=Response)
    def counts() -> Response:
        """Counts and times, in Prometheus's text format."""
        return Response(generate_latest(metrics.registry), media_type=CONTENT_TYPE_LATEST)


def _tags_answer(tags: list[Tags], passages: Sequence[Passages] = ()) -> Response:
    results = [tags_object(n, each) for n, each in enumerate(tags, 1)]
    for result, own in zip(results, passages, strict=False):
        result["passages"] = passage_objects(own)
    return json_response({"results": results})


def _reasons(n_words: int, why: Explanation) -> dict[str, object]:
    return why.shortened(n_words).to_json()


def _annif_answer(model: Loaded, tags: Tags) -> Response:
    uris = model.card["label_uris"]
    results = [
        {"uri": uris.get(label, label), "label": label, "score": score}
        for label, score in rounded(model.tagger.bounded(tags)).items()
    ]
    return json_response({"results": results})


def _page(tagger: Tagger, why: Explanation | None, note: str = "") -> Response:
    nonce, page = secrets.token_urlsafe(), io.StringIO()
    why = why and why.shortened()
    write_page(page, "try.html", [], why=why, note=note, model=tagger.name, nonce=nonce)
    return HTMLResponse(page.getvalue())


async def _refuse(_: Request, error: Exception) -> Response:
    return refusal(error)
