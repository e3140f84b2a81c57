"""Tagging the requests that are waiting in one call, which costs far less than one call each."""

import asyncio
from collections import deque
from collections.abc import Callable, Hashable, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from typing import Any, NamedTuple

MOST_TEXTS = 1000  # in one call, unless a single request has more
Work = Callable[[list[str], Any], Sequence[Any]]


class _Job(NamedTuple):
    texts: list[str]
    options: Hashable
    render: Callable[[list[Any]], Any]
    answer: asyncio.Future[Any]


class Batcher:
    """Calls `work(texts, options)`, which gives a result for each text, on a thread of its own.

    No request waits for company: those that came during one call share the next.
    """

    def __init__(self, work: Work) -> None:
        self._work, self._thread = work, ThreadPoolExecutor(1)
        self._waiting: deque[_Job] = deque()
        self._task: asyncio.Task[None] | None = None

    async def run(
        self, texts: list[str], options: Hashable, render: Callable[[list[Any]], Any]
    ) -> Any:
        """What `render` makes of these texts' results. That is done on the thread too."""
        job = _Job(texts, options, render, asyncio.get_running_loop().create_future())
        self._waiting.append(job)
        if self._task is None or self._task.done():
            self._task = asyncio.create_task(self._drain())
        return await job.answer

    async def _drain(self) -> None:
        loop = asyncio.get_running_loop()
        while self._waiting:
            jobs = self._next_jobs()
            outcomes = await loop.run_in_executor(self._thread, self._outcomes, jobs)
            for job, outcome in zip(jobs, outcomes, strict=True):
                if job.answer.cancelled():
                    continue
                if isinstance(outcome, Exception):
                    job.answer.set_exception(outcome)
                else:
                    job.answer.set_result(outcome)

    def _next_jobs(self) -> list[_Job]:
        """The oldest job, and as many others with its options as there is room for."""
        jobs = [first := self._waiting.popleft()]
        room = MOST_TEXTS - len(first.texts)
        for _ in range(len(self._waiting)):
            job = self._waiting.popleft()
            if job.options == first.options and len(job.texts) <= room:
                jobs.append(job)
                room -= len(job.texts)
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
