"""Prometheus metrics. Their labels are routes' patterns, and so name no user or item."""

import time
from functools import cache

from prometheus_client import CollectorRegistry, Gauge, Histogram, ProcessCollector
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from graphrec.recommender import Recommender

BUCKETS = (0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1, 5)
GAUGES = {
    "database": ("graphrec_database_up", "Whether Neo4j answers."),
    "build": ("graphrec_build", "The number of the build that serves."),
    "build_failed": ("graphrec_build_failed", "Whether the last build failed or was refused."),
    "revision": ("graphrec_revision", "The revision of the graph that lists come from."),
}


def make_registry(shop: Recommender) -> CollectorRegistry:
    ProcessCollector(registry=(registry := CollectorRegistry()))
    for field, (name, meaning) in GAUGES.items():

        def read(field: str = field) -> float:
            return float(getattr(shop.health(), field) or 0)

        Gauge(name, meaning, registry=registry).set_function(read)
    return registry


class Stopwatch:
    def __init__(self, app: ASGIApp, registry: CollectorRegistry) -> None:
        labels = ["method", "route", "status"]
        seconds = Histogram(
            "graphrec_request_seconds",
            "Time to answer.",
            labels,
            registry=registry,
            buckets=BUCKETS,
        )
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
