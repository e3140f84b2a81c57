"""What the service tells Prometheus."""

import collections
from collections.abc import Sequence
from functools import cache
from typing import Literal

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector

SECONDS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30)
SCORES = (0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99, 1)


class Metrics:
    """One service's counts, in a registry of their own."""

    def __init__(self) -> None:
        self.registry = own = CollectorRegistry()
        ProcessCollector(registry=own)

        def counter(name: str, meaning: str, *labels: str) -> Counter:
            return Counter(f"cflda_{name}", meaning, labels, registry=own)

        def histogram(name: str, meaning: str, label: str, buckets: Sequence[float]) -> Histogram:
            return Histogram(f"cflda_{name}", meaning, [label], buckets=buckets, registry=own)

        requests = counter("requests", "Requests answered.", "route", "status")
        seconds = histogram("request_seconds", "The time to answer.", "route", SECONDS)
        # Finding a series by its labels costs more than counting in it.
        self._requests, self._seconds = cache(requests.labels), cache(seconds.labels)
        self._texts = counter("texts", "Texts that were read.", "rule")
        self._untagged = counter("untagged_texts", "Texts that got no tag.", "rule")
        self._tags = cache(counter("tags", "Tags given.", "rule", "label").labels)
        self._best = histogram("best_score", "A tagged text's best score.", "rule", SCORES)
        self._refused = counter("refused_models", "New model files that couldn't be used.")
        self._loaded = Gauge(
            "cflda_model_loaded_timestamp_seconds", "When, in Unix time.", registry=own
        )

    def answered(self, route: str, status: int, seconds: float) -> None:
        self._requests(route, status).inc()
        self._seconds(route).observe(seconds)

    def tagged(self, tags: Sequence[dict[str, float]], rule: Literal["model", "request"]) -> None:
        """Count the tags that the model's own thresholds gave, or those of a request's rule."""
        self._texts.labels(rule).inc(len(tags))
        self._untagged.labels(rule).inc(tags.count({}))
        for label, count in collections.Counter(label for own in tags for label in own).items():
            self._tags(rule, label).inc(count)
        best = self._best.labels(rule)
        for own in filter(None, tags):
            best.observe(max(own.values()))

    def model_loaded(self) -> None:
        self._loaded.set_to_current_time()

    def model_refused(self) -> None:
        self._refused.inc()
