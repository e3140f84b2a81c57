"""The service under load, beside `Tagger.tag` in process and an empty route of its framework.

The clients are connections of one small asyncio program, which leaves a core to the server.
"""

import asyncio
import json
import re
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import psutil

import cflda
from benchmarks import corpora
from benchmarks.harness import Row, timed
from benchmarks.tables import Table

CLIENTS, BATCH = 16, 32
BATCHES, SINGLES, MANY, SLOW = 2000, 10_000, 100_000, 3  # requests in each kind of run
SLOW_CHARACTERS, SLOW_TEXTS = 100_000, 15
EMPTY_ROUTE = """
import socket, sys, fastapi, uvicorn
app = fastapi.FastAPI()

@app.post("/tag")
async def nothing():
    return fastapi.Response(b"{}", media_type="application/json")

listener = socket.create_server(("127.0.0.1", 0))
listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
print("at http://127.0.0.1:%d" % listener.getsockname()[1], file=sys.stderr, flush=True)
uvicorn.Server(uvicorn.Config(app, log_level="warning", access_log=False)).run([listener])
"""


def measure(rounds: int) -> Iterator[Row]:
    """banking77's default model and its test texts, on one thread."""
    if not corpora.folder("banking77"):
        return
    train, test = corpora.parts("banking77")
    texts = list(test.texts)
    batches = [texts[start : start + BATCH] for start in range(0, len(texts) - BATCH, BATCH)]
    in_batches = [_post("/tag", {"texts": batch}) for batch in batches]
    one_each = [_post("/tag", {"text": text}) for text in texts]
    with TemporaryDirectory() as folder:
        cflda.Tagger(random_state=0).fit(train).save(model := Path(folder, "model.cflda"))
        tagger = cflda.Tagger.load(model, n_jobs=1)
        tagger.tag(texts)
        serve = ["-m", "cflda", "serve", str(model), "--port", "0", "--jobs", "1"]
        with _server(serve) as (ours, process), _server(["-c", EMPTY_ROUTE]) as (empty, _):
            for _ in range(rounds):
                _, seconds = timed(list, map(tagger.tag, islice(cycle(batches), BATCHES)))
                yield {"run": "in process", "requests": BATCHES, "seconds": seconds}
                yield {"run": "batches", **_load(ours, in_batches, BATCHES)}
                yield {"run": "empty route", **_load(empty, one_each, SINGLES)}
                yield {"run": "one text", **_load(ours, one_each, SINGLES)}
            before = process.memory_info().rss / 2**20
            row = _load(ours, one_each, MANY)
            after = process.memory_info().rss / 2**20
            yield {"run": "many", **row, "mb_before": before, "mb_after": after}
            long_text = " ".join(texts)[:SLOW_CHARACTERS]
            slow = _post("/explain", {"texts": [long_text] * SLOW_TEXTS, "top_k": 1})
            yield {"run": "health", **asyncio.run(_health_beside(ours, slow))}


def table(rows: pd.DataFrame) -> Table:
    """The median of each run's rounds."""
    runs = rows.assign(rate=rows.requests / rows.seconds).groupby("run").median()
    failed, many, health = rows.groupby("run").failed.sum(), runs.loc["many"], runs.loc["health"]

    def beside(name: str, peer: str, words: str) -> str:
        own, rate = runs.loc[name], runs.rate[peer]
        return (
            f"{own.rate:,.0f} a second: {own.rate / rate:.0%} of {words}, at {rate:,.0f}. "
            f"99% are answered within {own.p99_ms:.0f} ms, and {failed[name]:.0f} fail."
        )

    return [
        [f"banking77, {CLIENTS} clients", "Result"],
        [f"Requests of {BATCH} texts", beside("batches", "in process", "`Tagger.tag` in process")],
        ["Requests of one text", beside("one text", "empty route", "an empty FastAPI route")],
        [
            f"{many.requests:,.0f} requests",
            f"{many.failed:.0f} fail. Memory goes from {many.mb_before:.0f} MB to "
            f"{many.mb_after:.0f} MB.",
        ],
        [
            f"`/health`, during requests of {health.seconds / health.requests:.1f} s",
            f"99% are answered within {health.p99_ms:.0f} ms, and all within "
            f"{health.slowest_ms:.0f} ms.",
        ],
    ]


@contextmanager
def _server(arguments: list[str]) -> Iterator[tuple[int, psutil.Process]]:
    """A server's port and its process."""
    with subprocess.Popen([sys.executable, *arguments], stderr=subprocess.PIPE, text=True) as own:
        try:
            address = next(line for line in own.stderr if "at http://" in line)
            yield int(address.rpartition(":")[2]), psutil.Process(own.pid)
        finally:
            own.terminate()


def _post(route: str, value: object) -> bytes:
    body = json.dumps(value).encode()
    head = f"POST {route} HTTP/1.1\r\nHost: localhost\r\nContent-Length: {len(body)}\r\n\r\n"
    return head.encode() + body


def _load(port: int, requests: list[bytes], count: int) -> Row:
    waiting = islice(cycle(requests), count)

    async def all_clients() -> list[list[tuple[float, bool]]]:
        return await asyncio.gather(*(_client(port, waiting) for _ in range(CLIENTS)))

    answers, seconds = timed(asyncio.run, all_clients())
    return {"requests": count, "seconds": seconds, **_waits([a for own in answers for a in own])}


async def _health_beside(port: int, slow: bytes) -> Row:
    work = asyncio.create_task(_client(port, iter([slow] * SLOW)))
    answers = []
    while not work.done():
        answers += await _client(port, iter([b"GET /health HTTP/1.1\r\nHost: localhost\r\n\r\n"]))
        await asyncio.sleep(0.01)
    if _waits(work.result())["failed"]:
        raise RuntimeError("The slow requests were refused.")
    return {"requests": SLOW, "seconds": sum(wait for wait, _ in work.result()), **_waits(answers)}


async def _client(port: int, requests: Iterator[bytes]) -> list[tuple[float, bool]]:
    """Send one request after another on one connection: each one's seconds, and its success."""
    reader, writer = await asyncio.open_connection("127.0.0.1", port)
    answers = []
    for request in requests:
        start = time.perf_counter()
        writer.write(request)
        head = await reader.readuntil(b"\r\n\r\n")
        await reader.readexactly(int(re.search(rb"content-length: (\d+)", head)[1]))
        answers.append((time.perf_counter() - start, head.startswith(b"HTTP/1.1 200")))
    writer.close()
    return answers


def _waits(answers: list[tuple[float, bool]]) -> Row:
    waits = [1000 * seconds for seconds, _ in answers]
    failed = sum(not is_good for _, is_good in answers)
    return {"failed": failed, "p99_ms": np.quantile(waits, 0.99), "slowest_ms": max(waits)}
