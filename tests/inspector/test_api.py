"""The API against its description, and bad requests."""

import re

import pytest
from yarl import URL

from otel_consistency_collector.inspector.routes import ROUTES
from tests.support import needs
from tests.support.provider import simulated
from tests.support.stores import postgres_server

ENTITY = {"type": "guideline", "content": "Read the policy first."}


@pytest.mark.slow
async def test_every_answer_fits_the_description_and_has_its_page(start, store_options):
    jsonschema = needs.module("jsonschema")
    with simulated() as provider:
        site = await start(replay_url=provider.url, guideline_model="writer", **store_options)
    step = site.shop.week(10)
    document = await site.api("/openapi.json")
    for schema in document["components"]["schemas"].values():
        if "properties" in schema:  # So that a field which is not described fails, and one that is missing.
            schema |= {"additionalProperties": False, "required": list(schema["properties"])}
    job = (await site.post("/api/guidelines/1/verify", json={"dry_run": True})).json
    known = {"steps": step.id, "runs": step.run, "traces": step.trace.hex(), "jobs": job["id"]}
    bodies = {"import": [ENTITY], "generate": {"dry_run": True}, "verify": {"dry_run": True}}
    await site.processor.components.filer.catch_up()
    listed = [row["pattern"] for row in (await site.api("/patterns?site=choose-refund"))["patterns"]]
    known["patterns"] = next(pattern["id"] for pattern in listed if pattern["options"])
    bodies |= {"try": {"dry_run": True}}
    bodies |= {"right": {"clear": True}}
    reject_last = sorted(document["paths"].items(), key=lambda each: each[0].endswith("reject"))
    reject_last.sort(
        key=lambda each: not re.search("/suite|/try", each[0])
    )  # Before a rule empties the pattern.

    for template, operations in reject_last:
        ((method, operation),) = operations.items()
        path = re.sub(r"\{\w+\}", str(known.get(template.split("/")[2], 1)), template)
        reply = await site.ask(path, method, json=bodies.get(template.rsplit("/")[-1]))
        assert reply.status == 200, (path, reply.text)
        ((kind, content),) = operation["responses"]["200"]["content"].items()
        assert reply.headers["Content-Type"].startswith(kind)
        schema = content.get("schema", {})
        jsonschema.Draft202012Validator(schema | {"components": document["components"]}).validate(reply.json)

    for rule in (await site.api("/rules"))["rules"]:
        await site.post(f"/api/rules/{rule['id']}/undo")
    for route in (route for route in ROUTES if route.method == "GET" and route.template):
        page = await site.page(re.sub(r"\{\w+\}", str(known.get(route.path.split("/")[1], 1)), route.path))
        twin = re.search(r'href="/api([^"]*)">This page as JSON', page)[1]
        assert await site.api(twin)


@pytest.mark.slow
async def test_the_description_is_valid_and_names_every_route(site):
    document = await site.api("/openapi.json")
    needs.module("openapi_spec_validator").validate(document)
    assert set(document["paths"]) == {route.api_path for route in ROUTES}
    asked = {parameter["name"] for parameter in document["paths"]["/api/steps"]["get"]["parameters"]}
    assert asked == {"service", "agent", "model", "site", "mode", "window", "show", "page"}


BAD = {
    "/steps?page=0": "page",
    "/steps?page=x": "page",
    f"/steps?page={'9' * 30}": "page",
    "/steps?mode=both": "'faithful' or 'stress'",
    "/steps?window=1y": "window",
    "/steps?show=none": "show",
    "/steps?site=a%00b": "NUL",
    f"/steps?site={'x' * 2000}": "at most 1000",
    "/steps?agent=a&agent=b": "give one value",
    "/steps/-1": "id",
    f"/steps/{2**63}": "id",
    "/runs/one": "id",
    "/runs?run_id=%00": "NUL",
    "/traces/abc": "trace_id",
    f"/traces/{'a' * 32}%0A": "trace_id",
    f"/traces/{'a' * 32}?span=xyz": "span",
    "/guidelines?status=new": "status",
    "/jobs/1": "id",
}


async def test_bad_values_are_named_and_odd_ones_are_harmless(site_on_each_engine):
    site = site_on_each_engine
    for path, cause in BAD.items():
        reply = await site.ask(f"/api{path}")
        assert (reply.status, cause in reply.json["message"]) == (400, True), path
        assert (await site.ask(path)).status == 400
    for path in (
        "/steps?site=%ED%A0%BD",
        "/?agent=%FF%22%3C",
        "/find?q=%FF",
        "/steps?page=1000000",
        "/?page=9",
    ):
        async with site.session.get(URL(site.url + path, encoded=True)) as reply:
            assert reply.status == 200, path
    for path in (
        "/steps/9",
        f"/runs/{2**63 - 1}",
        "/changes/9",
        "/guidelines/9",
        f"/jobs/{'0' * 16}",
        "/none",
    ):
        assert [(await site.ask(prefix + path)).status for prefix in ("", "/api")] == [404, 404], path
    assert (await site.ask("/api/changes/1/accept")).status == 405


@pytest.mark.parametrize(
    ("body", "status", "cause"),
    [
        (b"{", 400, "JSON"),
        (b"\xff", 400, "JSON"),
        (b"[" * 50_000, 400, "JSON"),
        (b"[]", 400, "object"),
        (b'{"dryrun": true}', 400, "dryrun"),
        (b'{"most": 0}', 400, "most"),
        (b'{"agent": "\\ud83d"}', 400, "agent"),
        (b'{"\\ud83d": 1}', 400, ""),
        (b" " * 70_000, 413, "at most"),
    ],
    ids=lambda value: str(value)[:20],
)
async def test_a_bad_body_is_refused(site, body, status, cause):
    reply = await site.post("/api/guidelines/generate", data=body)
    assert (reply.status, cause in reply.json["message"]) == (status, True)


async def test_a_broken_form_is_refused(site):
    for kind in (
        "multipart/form-data; boundary=x",
        "multipart/form-data",
        "application/x-www-form-urlencoded; charset=no",
    ):
        assert (
            await site.post("/guidelines/import", data=b"--x\r\nbroken", headers={"Content-Type": kind})
        ).status == 400


@pytest.mark.slow
async def test_a_store_that_is_away_gets_503(start):
    with postgres_server() as server:
        site = await start(database_url=server.new_url())
        await site.page("/")
    for path in ("/", "/api/steps"):
        reply = await site.ask(path)
        assert (reply.status, reply.headers["Retry-After"]) == (503, "5")
