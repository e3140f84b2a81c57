"""Tagging the requests that are waiting in one call, which costs far less than one call each."""

import asyncio
import time
from collections import deque
from collections.abc import Callable, Hashable, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from math import inf
from typing import Any, NamedTuple

Work = Callable[[list[str], Any], Sequence[Any]]


class _Job(NamedTuple):
    texts: list[str]
    options: Hashable
    render: Callable[[list[Any]], Any]
    share: float
    answer: asyncio.Future[Any]


class _Call(NamedTuple):
    """What a call's time depends on."""

    options: int  # their hash, which doesn't keep a replaced model in memory
    texts: int
    characters: int

    @classmethod
    def of(cls, jobs: list[_Job]) -> "_Call":
        lengths = [len(text) for job in jobs for text in job.texts]
        return cls(hash(jobs[0].options), max(len(lengths), 1), max(sum(lengths), 1))

    def times(self, other: "_Call") -> float:
        """At most how many times as long as the other it takes."""
        if self.options != other.options:
            return inf
        return max(1, self.texts / other.texts, self.characters / other.characters)


class Batcher:
    """Calls `work(texts, options)`, which gives a result for each text, on a thread of its own.

    No request waits for company: those that came during one call share the next. A call that
    should take under `quick_seconds`, going by the last one, is made in the event loop instead.
    Two threads that keep handing over the interpreter's lock would double its time.
    """

    def __init__(self, work: Work, quick_seconds: float = 0) -> None:
        self._work, self._thread, self._quick_seconds = work, ThreadPoolExecutor(1), quick_seconds
        self._last, self._last_seconds = _Call(0, 1, 1), inf
        self._waiting: deque[_Job] = deque()
        self._task: asyncio.Task[None] | None = None

    async def run(
        self,
        texts: list[str],
        options: Hashable,
        render: Callable[[list[Any]], Any],
        share: float = 0,
    ) -> Any:
        """What `render` makes of these texts' results. That is done in the same call.

        `share` is how much of a call they fill. If this is cancelled as it waits, no work is done.
        """
        job = _Job(texts, options, render, share, asyncio.get_running_loop().create_future())
        self._waiting.append(job)
        if self._task is None or self._task.done():
            self._task = asyncio.create_task(self._drain())
        return await job.answer

    async def _drain(self) -> None:
        while jobs := self._next_jobs():
            for job, outcome in zip(jobs, await self._call(jobs), strict=True):
                if job.answer.cancelled():
                    continue
                if isinstance(outcome, Exception):
                    job.answer.set_exception(outcome)
                else:
                    job.answer.set_result(outcome)

    async def _call(self, jobs: list[_Job]) -> list[Any]:
        call, loop, start = _Call.of(jobs), asyncio.get_running_loop(), time.perf_counter()
        if call.times(self._last) * self._last_seconds < self._quick_seconds:
            outcomes = self._outcomes(jobs)
        else:
            outcomes = await loop.run_in_executor(self._thread, self._outcomes, jobs)
        self._last, self._last_seconds = call, time.perf_counter() - start
        return outcomes

    def _next_jobs(self) -> list[_Job]:
        """The oldest job, and as many others with its options as there is room for."""
        jobs: list[_Job] = []
        room = 1.0
        for _ in range(len(self._waiting)):
            job = self._waiting.popleft()
            if job.answer.cancelled():
                continue
            if not jobs or (job.options == jobs[0].options and job.share <= room):
                jobs.append(job)
                room -= job.share
            else:
                self._waiting.append(job)
        return jobs

    def _outcomes(self, jobs: list[_Job]) -> list[Any]:
        """Each job's answer or error. One job's fault fails no other."""
        try:
            results = iter(self._work([t for job in jobs for t in job.texts], jobs[0].options))
            return [job.render(list(islice(results, len(job.texts)))) for job in jobs]
        except Exception as error:
            return [self._outcomes([job])[0] for job in jobs] if jobs[1:] else [error]
