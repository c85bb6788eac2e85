"""The schema tells the truth, and its page works with no third party."""

import shutil
from urllib.parse import urlsplit

import pytest
import schemathesis
from hypothesis import HealthCheck, Phase, given, settings
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi import checks
from serving import client_of, service

from graphrec.http.access import Keys
from graphrec.http.app import make_app

# Whether a value is valid can depend on the shop, which no schema can say.
CHECKS = [
    not_a_server_error,
    checks.status_code_conformance,
    checks.content_type_conformance,
    checks.response_headers_conformance,
    checks.response_schema_conformance,
]
STAFF = {"Authorization": "Bearer sesame"}


def test_every_answer_is_one_that_the_schema_describes(running, long):
    app = make_app(running, Keys("sesame"))
    schema = schemathesis.openapi.from_asgi("/openapi.json", app, headers=STAFF)
    user, item = running.query("MATCH (u)-[:RATED]->(i) RETURN u.id, i.id ORDER BY u.id").iloc[0]
    known, statuses = {"user_id": user, "item_id": item}, set()
    modes = list(schemathesis.GenerationMode)[: 1 + long]
    for operation in (found.ok() for found in schema.get_all_operations()):
        for mode in modes:
            has_input = operation.path_parameters or operation.query or operation.body

            @settings(
                max_examples=12 if long else 2,
                phases=[Phase.generate],
                suppress_health_check=list(HealthCheck),
            )
            @given(operation.as_strategy(mode if has_input else modes[0]))
            def conforms(case):
                def call(headers):
                    # The first write of a kind may compile kernels.
                    answer = case.call_and_validate(headers=headers, checks=CHECKS, timeout=300)
                    statuses.add(answer.status_code)

                call({"Authorization": "Bearer wrong"})
                call(STAFF)
                if case.method != "DELETE" and known.keys() & case.path_parameters.keys():
                    case.path_parameters = {name: known[name] for name in case.path_parameters}
                    call(STAFF)

            conforms()
    assert {200, 401, 404, 422} <= statuses


@pytest.mark.parametrize("name", ["a\0b", "x" * 1001, "\\ud800"], ids=["NUL", "long", "surrogate"])
def test_a_name_that_no_property_can_have_is_bad_input(running, name):
    escaped = name.replace("\0", "\\u0000")
    body = f'{{"item_id": "new", "{escaped}": "red"}}'
    headers = {"Content-Type": "application/json"}
    assert client_of(running).post("/items", content=body, headers=headers).status_code == 422


@pytest.mark.long
def test_a_developer_signs_in_and_tries_a_route_with_no_third_party(served, home):
    if not (chromium := shutil.which("chromium")):
        pytest.skip("There is no chromium on PATH.")
    from playwright.sync_api import sync_playwright

    outside = []

    def refuse(route):
        outside.append(route.request.url)
        route.abort()

    with service(home, env={"GRAPHREC_API_KEY": "sesame"}) as http, sync_playwright() as playwright:
        quiet = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
        page = playwright.chromium.launch(executable_path=chromium, args=quiet).new_page()
        page.route(lambda url: urlsplit(url).hostname != "127.0.0.1", refuse)
        page.goto(str(http.base_url.join("/docs")))
        page.get_by_label("The staff key").fill("sesame")
        page.get_by_role("button", name="Sign in").click()
        page.get_by_role("button", name="Authorize").click()
        page.locator(".modal-ux input").fill("sesame")
        page.locator(".modal-ux button[type=submit]").click()
        page.get_by_role("button", name="Close", exact=True).last.click()
        page.locator(".opblock-get", has_text="/trending").first.locator("button").first.click()
        page.get_by_role("button", name="Execute").click()
        assert "item_id" in page.locator(".live-responses-table .response").first.inner_text()
    assert outside == []
