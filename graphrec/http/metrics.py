"""Prometheus metrics. Their labels are routes' patterns, and so name no user or item."""

import time
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, partial

from prometheus_client import CollectorRegistry, Histogram, Metric, ProcessCollector
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.multiprocess import MultiProcessCollector
from prometheus_client.registry import Collector
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from graphrec.http.supervisor import Worker
from graphrec.recommender import Recommender

BUCKETS = (0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1, 5)
GAUGES = {
    "database": ("graphrec_database_up", "Whether Neo4j answers."),
    "build": ("graphrec_build", "The number of the build that serves."),
    "build_failed": ("graphrec_build_failed", "Whether the last build failed or was refused."),
    "revision": ("graphrec_revision", "The revision of the graph that lists come from."),
}


def make_metrics(shop: Recommender, worker: Worker | None) -> tuple[CollectorRegistry, Histogram]:
    """All that /metrics gives, and the histogram of requests among it."""
    registry = CollectorRegistry()
    seconds = Histogram(
        "graphrec_request_seconds",
        "Time to answer.",
        ["method", "route", "status"],
        registry=None if worker else registry,
        buckets=BUCKETS,
    )
    if worker:  # each writes its histogram to a file, and this adds them up
        MultiProcessCollector(registry)  # type: ignore[no-untyped-call]
    registry.register(_Processes(worker.pids) if worker else ProcessCollector(registry=None))
    registry.register(_Health(shop))
    return registry, seconds


class _Health(Collector):
    def __init__(self, shop: Recommender) -> None:
        self._shop = shop

    def collect(self) -> Iterator[Metric]:
        health = self._shop.health()
        for field, (name, meaning) in GAUGES.items():
            yield GaugeMetricFamily(name, meaning, float(getattr(health, field) or 0))


class _Processes(Collector):
    """Each worker's by itself, since their memory overlaps."""

    def __init__(self, pids: Sequence[int]) -> None:
        self._pids = pids

    def collect(self) -> Iterable[Metric]:
        joined: dict[str, Metric] = {}
        for number, pid in enumerate(self._pids):
            for metric in ProcessCollector(pid=partial(int, pid), registry=None).collect():
                own = [sample._replace(labels={"worker": str(number)}) for sample in metric.samples]
                metric.samples = []
                joined.setdefault(metric.name, metric).samples += own
        return joined.values()


class Stopwatch:
    def __init__(self, app: ASGIApp, seconds: Histogram) -> None:
        self._app, self._series = app, cache(seconds.labels)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        start, status = time.perf_counter(), 500

        async def noting(message: Message) -> None:
            nonlocal status
            status = message.get("status", status)
            await send(message)

        try:
            return await self._app(scope, receive, noting)
        finally:
            method = scope["method"] if scope["method"] in ("GET", "POST", "DELETE") else "other"
            route = getattr(scope.get("route"), "path_format", "none")
            self._series(method, route, status).observe(time.perf_counter() - start)
