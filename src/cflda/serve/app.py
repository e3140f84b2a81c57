"""The routes."""

import io
import os
import secrets
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial
from threading import Event, Thread
from typing import NamedTuple

from fastapi import FastAPI, Request, Response
from fastapi.responses import HTMLResponse
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from starlette.exceptions import HTTPException
from starlette.routing import Route

from cflda import __version__
from cflda.checks import check_number
from cflda.cli.options import MAX_BYTES, MAX_QUEUE
from cflda.cli.output.highlights import as_json_object
from cflda.cli.output.messages import rounded, tags_object
from cflda.errors import InputError
from cflda.serve import schemas
from cflda.serve.batching import Batcher
from cflda.serve.gate import Gate, json_response, refusal
from cflda.serve.metrics import Metrics
from cflda.serve.served_model import ServedModel
from cflda.tagging.display.pages import shortened, write_page
from cflda.tagging.explanation import Explanation
from cflda.tagging.tagger import Tagger

TOKEN = "CFLDA_TOKEN"
WORDS_ON_THE_PAGE = 6
QUICK_SECONDS = 0.025  # for which tagging may keep other routes waiting


def make_app(
    tagger: Tagger | str | os.PathLike[str],
    *,
    max_bytes: int = MAX_BYTES,
    max_queue: int = MAX_QUEUE,
    n_jobs: int | None = None,
) -> FastAPI:
    """The service as an ASGI application, with its model warm. docs/deployment.md has the routes.

    `tagger` is a fitted one, or the path of a model file, which is then loaded with `n_jobs` and
    watched for a new version. If CFLDA_TOKEN is set, requests need that token.
    """
    check_number("max_bytes", max_bytes, whole=True, least=1)
    check_number("max_queue", max_queue, whole=True, least=1)
    token, metrics = _token(), Metrics()
    model = ServedModel(tagger, n_jobs, metrics)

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
    _add_tagging(app, model, metrics)
    _add_status(app, model, metrics)
    if token:
        schemes = {"token": {"type": "http", "scheme": "bearer"}}
        app.openapi()["components"]["securitySchemes"] = schemes
        app.openapi()["security"] = [{"token": []}]
    routes = [route for route in app.routes if isinstance(route, Route)]
    app.add_middleware(Gate, routes, metrics, token, max_bytes, max_queue)
    return app


class _Options(NamedTuple):
    """Requests that agree in these can be tagged together."""

    tagger: Tagger
    top_k: int | None = None
    threshold: float | None = None
    why_not: tuple[str, ...] = ()
    is_counted: bool = True


def _add_tagging(app: FastAPI, model: ServedModel, metrics: Metrics) -> None:
    def count(tags: list[dict[str, float]], options: _Options) -> None:
        if options.is_counted:
            metrics.tagged(tags, by_own_rule=options.top_k is None and options.threshold is None)

    def tag_all(texts: list[str], options: _Options) -> list[dict[str, float]]:
        tags = options.tagger.tag(texts, top_k=options.top_k, threshold=options.threshold)
        count(tags, options)
        return tags

    def explain_all(texts: list[str], options: _Options) -> list[Explanation]:
        tagger, top_k, threshold, why_not, _ = options
        explanations = tagger.explain(texts, top_k=top_k, threshold=threshold, why_not=why_not)
        count([why.tags for why in explanations], options)
        return explanations

    tagging, explaining = Batcher(tag_all, QUICK_SECONDS), Batcher(explain_all)
    of_json = partial(schemas.described, media_type=schemas.JSON)

    @app.post("/tag", **of_json(schemas.TagRequest, answer=schemas.TagAnswer))
    async def tag(request: Request) -> Response:
        """Each text's labels and scores."""
        asked = schemas.from_json(schemas.TagRequest, await request.body())
        options = _Options(model.current.tagger, asked.top_k, asked.threshold)
        return await tagging.run(asked.all_texts, options, _tags_answer)

    @app.post("/explain", **of_json(schemas.ExplainRequest, answer=schemas.ExplainAnswer))
    async def explain(request: Request) -> Response:
        """Each text's labels, with the words for and against them."""
        asked = schemas.from_json(schemas.ExplainRequest, await request.body())
        options = _Options(model.current.tagger, asked.top_k, asked.threshold, tuple(asked.why_not))
        return await explaining.run(asked.all_texts, options, partial(_reasons_answer, asked.words))

    @app.post("/annif", **schemas.described(schemas.TextForm, schemas.FORM, schemas.AnnifAnswer))
    async def suggest(request: Request) -> Response:
        """The best labels by their URIs, for Annif's `http` back end."""
        asked, (tagger, card) = schemas.from_form(await request.body()), model.current
        render = partial(_annif_answer, card["label_uris"])
        return await tagging.run([asked.text], _Options(tagger, asked.limit), render)

    @app.api_route("/", methods=["GET", "POST"], include_in_schema=False)
    async def page(request: Request) -> Response:
        options = _Options(model.current.tagger, is_counted=False)  # half-typed texts aren't drift
        texts = [schemas.from_form(await request.body()).text] if request.method == "POST" else []
        return await explaining.run(texts, options, partial(_page, options.tagger))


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


def _tags_answer(tags: list[dict[str, float]]) -> Response:
    return json_response({"results": [tags_object(n, own) for n, own in enumerate(tags, 1)]})


def _reasons_answer(n_words: int, explanations: list[Explanation]) -> Response:
    objects = (as_json_object(shortened(why, n_words)) for why in explanations)
    return json_response({"results": [{"id": n} | own for n, own in enumerate(objects, 1)]})


def _annif_answer(uris: dict[str, str], tags: list[dict[str, float]]) -> Response:
    results = [
        {"uri": uris.get(label, label), "label": label, "score": score}
        for label, score in rounded(tags[0]).items()
    ]
    return json_response({"results": results})


def _page(tagger: Tagger, explanations: list[Explanation]) -> Response:
    why = explanations[0] if explanations else None
    if why and why.text and not why.tags:  # Then say what the nearest label lacks.
        [why] = tagger.explain([why.text], why_not=tagger.tag([why.text], top_k=1)[0])
    nonce, page = secrets.token_urlsafe(), io.StringIO()
    why = why and shortened(why, WORDS_ON_THE_PAGE)
    write_page(page, "try.html", [], why=why, model=tagger.name, nonce=nonce)
    return HTMLResponse(page.getvalue())


async def _refuse(_: Request, error: Exception) -> Response:
    return refusal(error)


def _token() -> bytes | None:
    if (token := os.environ.get(TOKEN)) is None:
        return None
    if not token.strip():  # as when a secret wasn't filled in
        raise InputError(f"{TOKEN} is empty. Give it a token, or unset it to ask for none.")
    return os.fsencode(token.strip())
