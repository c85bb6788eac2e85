"""The service as an ASGI application."""

from importlib.metadata import version
from typing import Any

from fastapi import Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse, PlainTextResponse
from fastapi_offline import FastAPIOffline
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from starlette.convertors import PathConvertor, register_url_convertor
from starlette.types import ASGIApp

from graphrec.console.routes import add_console
from graphrec.errors import GraphrecError, InputError, UnknownIdError
from graphrec.http import schema
from graphrec.http.access import Keys
from graphrec.http.changes import add_changes
from graphrec.http.deadlines import read_in_thread
from graphrec.http.direct import Direct
from graphrec.http.guard import Guard
from graphrec.http.lists import add_lists
from graphrec.http.metrics import Stopwatch, make_metrics
from graphrec.http.sign_in import add_sign_in
from graphrec.http.supervisor import Worker
from graphrec.recommender import Recommender
from graphrec.results import Health, Status, VariantReport

FAULTS_NAMED = 4


class _IdConvertor(PathConvertor):
    """Any text. Starlette's `path` stops at a line break."""

    regex = "(?s:.*)"


register_url_convertor("id", _IdConvertor())


def make_app(shop: Recommender, keys: Keys | None = None, worker: Worker | None = None) -> ASGIApp:
    """`shop` must be following: see `Recommender.warm`."""
    # FastAPI's own page of documentation would load its scripts from third parties.
    app = FastAPIOffline(
        title="graphrec",
        version=version("graphrec"),
        description=schema.DESCRIPTION,
        redoc_url=None,
        static_url="/docs/static",
        swagger_ui_parameters={"tryItOutEnabled": True, "validatorUrl": None},
        redirect_slashes=False,
    )
    acknowledged = worker.acknowledged if worker else None
    direct = add_lists(app, shop, acknowledged) + add_changes(app, shop, acknowledged)
    add_console(app, shop, read_in_thread)
    registry, seconds = make_metrics(shop, worker)

    @app.get("/health", tags=["operations"], responses={503: {"model": Health}})
    async def health(response: Response) -> Health:
        """200 while lists are served, even with Neo4j down; else 503. It needs no key."""
        response.status_code = 503 if (found := shop.health()).build is None else 200
        return found

    @app.get("/status", tags=["operations"])
    async def status() -> Status:
        """What the graph holds, and how far it has drifted since the build."""
        return await read_in_thread(shop.status)

    @app.get("/report", tags=["operations"])
    async def report() -> list[VariantReport]:
        """What each placement and variant has sold, with intervals and a test. It is for staff."""
        return await read_in_thread(shop.report)

    @app.get("/metrics", tags=["operations"], response_class=PlainTextResponse)
    async def metrics() -> Response:
        """For Prometheus."""
        return Response(generate_latest(registry), media_type=CONTENT_TYPE_LATEST)

    app.exception_handler(GraphrecError)(_explain_error)
    app.exception_handler(RequestValidationError)(_explain_misfit)
    if keys:
        add_sign_in(app, keys)
    schema.complete(app.openapi(), bool(keys))
    return Stopwatch(Guard(Direct(app, direct), keys or Keys(), app.routes), seconds)


def _refusal(status: int, detail: str) -> Response:
    headers = {"Retry-After": "1"} if status == 503 else None
    return JSONResponse(
        {"detail": detail.encode(errors="backslashreplace").decode()}, status, headers
    )


async def _explain_error(request: Request, error: GraphrecError) -> Response:
    status = (
        404 if isinstance(error, UnknownIdError) else 422 if isinstance(error, InputError) else 503
    )
    return _refusal(status, str(error))


async def _explain_misfit(request: Request, error: RequestValidationError) -> Response:
    """A body may be one object or a list. Only the faults of the form that it has are of use."""
    if isinstance(error.body, bytes):
        return _refusal(415, "Send the body as JSON, with `Content-Type: application/json`.")

    def concerns(fault: dict[str, Any]) -> bool:
        is_of_list = any(str(part).startswith("list[") for part in fault["loc"])
        return is_of_list == isinstance(error.body, list)

    def place(fault: dict[str, Any]) -> str:
        # A write's body is one of two forms, whose name comes first.
        has_forms = fault["loc"][0] == "body" and "lists" not in request.scope["route"].tags
        parts = fault["loc"][2 if has_forms else 1 :]
        return (
            ".".join(str(part) for part in parts if part not in ("str", "int", "float")) or "body"
        )

    faults = [fault for fault in error.errors() if concerns(fault)] or list(error.errors())
    told = {place(fault)[:100]: fault["msg"] for fault in reversed(faults[:FAULTS_NAMED])}
    return _refusal(422, " ".join(f"{where}: {what}." for where, what in reversed(told.items())))
