"""What the OpenAPI schema must say beyond what FastAPI can see: refusals, headers and keys."""

from typing import Any

from graphrec.http.access import STOREFRONT
from graphrec.http.lists import UNKNOWN_HEADER, VARIANT_HEADER

DESCRIPTION = """Lists for a shop's pages, and the events that they learn from.

Ids in a path are percent-encoded. The routes under **storefront** are all that the storefront's key
may call."""
_REFUSAL = {
    "type": "object",
    "properties": {"detail": {"type": "string", "description": "What is wrong, and what to do."}},
    "required": ["detail"],
}
_REASONS = {
    400: "The body is not UTF-8, or is nested too deeply.",
    401: "The key is missing or wrong.",
    403: "The key may not do this, or the caller is a page of another origin.",
    404: "A user, item, event, concept or placement is unknown.",
    413: "The body is over 1 MiB.",
    414: "The address is over 32 KiB.",
    415: "The body is not sent as JSON.",
    422: "A field is unknown, or its value is not valid.",
    503: "There is no build, Neo4j is down, or the wait was too long. Send it again.",
}
_TEXT = {"schema": {"type": "string"}}
_LIST_HEADERS = {
    UNKNOWN_HEADER: {"description": "Items that were passed over, parted by commas.", **_TEXT},
    VARIANT_HEADER: {"description": "A placement's variant, unless it is its own.", **_TEXT},
}


def complete(schema: dict[str, Any], has_keys: bool) -> None:
    shapes = schema["components"]["schemas"]
    del shapes["HTTPValidationError"], shapes["ValidationError"]
    shapes["Refusal"] = _REFUSAL
    if has_keys:
        schema["components"]["securitySchemes"] = {"key": {"type": "http", "scheme": "bearer"}}
    for path, operations in schema["paths"].items():
        for method, operation in operations.items():
            needs_key = has_keys and path != "/health"
            if needs_key:
                operation["security"] = [{"key": []}]
            responses = operation["responses"]
            for status in _refusals(path, method, operation, needs_key):
                responses[str(status)] = _refusal(status)
            if {"lists", STOREFRONT} <= set(operation["tags"]):
                responses["200"]["headers"] = _LIST_HEADERS
            operation["responses"] = dict(sorted(responses.items()))


def _refusals(path: str, method: str, operation: dict[str, Any], needs_key: bool) -> list[int]:
    statuses = [401, 403, 414] if needs_key else [403, 414]
    if path not in ("/health", "/metrics"):
        statuses.append(503)
    if "parameters" in operation or "requestBody" in operation:
        statuses += [404, 422]
    if "requestBody" in operation:
        statuses += [400, 415]
    return [*statuses, 413] if method == "post" else statuses


def _refusal(status: int) -> dict[str, Any]:
    content = {"application/json": {"schema": {"$ref": "#/components/schemas/Refusal"}}}
    response = {"description": _REASONS[status], "content": content}
    if status == 503:
        response["headers"] = {"Retry-After": {"description": "Seconds.", **_TEXT}}
    return response
