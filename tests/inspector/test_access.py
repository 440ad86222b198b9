import asyncio
import ssl
import subprocess
import time

import pytest
from pydantic import SecretStr

from otel_consistency_collector.inspector import guard
from otel_consistency_collector.inspector.routes import ROUTES
from otel_consistency_collector.model import InputError
from otel_consistency_collector.settings import Settings
from tests.support import needs, spans

TOKEN = "sesame-4f1c"
MONITORING = ("/metrics", "/healthz", "/readyz")


def every_route():
    for route in ROUTES:
        for path in (route.path, route.api_path):
            yield path.format(id=1, trace_id="a" * 32), route.method


def cookie_of(reply):
    return {"Cookie": reply.headers["Set-Cookie"].partition(";")[0]}


async def test_with_a_token_nothing_but_monitoring_is_open(start):
    site = await start(read_token=TOKEN, ingest_token="other")
    for path, method in [*every_route(), ("/api/openapi.json", "GET"), (f"/?token={TOKEN}", "GET")]:
        for headers in ({}, {"Authorization": "Bearer other"}, {"Cookie": f"{guard.COOKIE}={TOKEN}"}):
            assert (await site.ask(path, method, headers=headers)).status == 401, path
    for path in ("/", "/api/overview"):
        assert (await site.ask(path, headers={"Authorization": f"Bearer {TOKEN}"})).status == 200
    for path in MONITORING:
        assert (await site.ask(path, headers={"Host": "collector.monitoring.svc"})).status == 200


async def test_the_view_token_reads_all_and_every_other_method_is_refused(start):
    site = await start(read_token=TOKEN, view_token="look", ingest_token="other")
    change = site.shop.change(site.shop.step(site.shop.run()))
    signed_in = await site.post("/sign-in", data={"token": "look"})
    for viewer in ({"Authorization": "Bearer look"}, cookie_of(signed_in)):
        for path, method in [*every_route(), ("/api/new", "POST"), ("/api/steps/1", "DELETE")]:
            reply = await site.ask(path, method, headers=viewer)
            assert (reply.status in (401, 403), reply.status == 403) == (method != "GET",) * 2, path
        assert (await site.ask(f"/api/changes/{change.id}", headers=viewer)).json["change"][
            "accepted"
        ] is None
    for path in ("/v1/traces", "/v1/outcomes", "/v1/guidelines"):
        assert (
            await asyncio.to_thread(spans.post, site.processor.otlp_http, {}, path=path, token="look") == 401
        )


async def test_with_only_a_view_token_nobody_can_act(start):
    site = await start(view_token="look")
    viewer = {"Authorization": "Bearer look"}
    assert [(await site.ask("/api/steps", headers=each)).status for each in ({}, viewer)] == [401, 200]
    assert [(await site.post("/api/changes/1/accept", headers=h)).status for h in ({}, viewer)] == [401, 403]


@pytest.mark.parametrize("other", ["read_token", "ingest_token"])
def test_the_view_token_may_not_be_one_that_can_do_more(other):
    with pytest.raises(ValueError, match="view_token must differ"):
        Settings(view_token=f"{TOKEN}\n", **{other: TOKEN})


async def test_signing_in_keeps_the_token_out_of_pages_cookies_and_logs(start, caplog):
    caplog.set_level("DEBUG")
    site = await start(read_token=TOKEN)

    refused = await site.post("/sign-in", data={"token": f"{TOKEN}é"})
    accepted = await site.post("/sign-in", data={"token": TOKEN, "next": "/steps?agent=a"})
    page = await site.ask("/steps", headers=cookie_of(accepted))

    assert (refused.status, "Set-Cookie" in refused.headers) == (401, False)
    assert (accepted.status, accepted.headers["Location"], page.status) == (303, "/steps?agent=a", 200)
    assert "HttpOnly" in accepted.headers["Set-Cookie"] and "SameSite=Lax" in accepted.headers["Set-Cookie"]
    assert TOKEN not in f"{refused}{accepted}{page}{caplog.text}"
    for elsewhere in ("//site.test", "/\\site.test", "https://site.test", "/\t/site.test", "/a\r\nX: y"):
        assert (await site.post("/sign-in", data={"token": TOKEN, "next": elsewhere})).headers[
            "Location"
        ] == "/"


def test_a_session_ends_with_its_time_or_its_token(monkeypatch):
    token = SecretStr(TOKEN)
    session = guard.new_session(token)
    assert guard.is_session(session, token)
    assert not guard.is_session(session, SecretStr("new"))
    assert not guard.is_session(f"9{session}", token)
    later = time.time() + guard.SESSION_SECONDS + 1
    monkeypatch.setattr(time, "time", lambda: later)
    assert not guard.is_session(session, token)


async def test_only_known_hosts_are_served(start):
    site = await start(allowed_hosts=["Inspector.test"])
    for host in ("localhost:9464", "127.0.0.1", "[::1]:9464", "192.0.2.7:80", "inspector.TEST.:443"):
        assert (await site.ask("/", headers={"Host": host})).status == 200, host
    for host in (
        "site.test",
        "localhost.site.test",
        "127.0.0.1.site.test",
        "a.inspector.test",
        "localhost:1@b",
        "[",
    ):
        for path in ("/", "/api/steps", "/static/style.css"):
            reply = await site.ask(path, headers={"Host": host})
            assert (reply.status, "--allowed-hosts" in reply.text) == (403, True), host


async def test_another_site_can_take_no_action(site):
    change = site.shop.change(site.shop.step(site.shop.run()))
    foreign = [{"Origin": origin} for origin in ("http://site.test", "null", "http://127.0.0.1:1")]
    foreign += [{"Sec-Fetch-Site": kind} for kind in ("cross-site", "same-site")]
    for path in [*(path for path, method in every_route() if method == "POST"), "/sign-in", "/sign-out"]:
        for headers in foreign:
            assert (await site.post(path, headers=headers)).status == 403, (path, headers)
    assert (await site.api(f"/changes/{change.id}"))["change"]["accepted"] is None

    assert (await site.post(f"/changes/{change.id}/accept", headers={"Origin": site.url})).status == 303
    assert (await site.api(f"/changes/{change.id}"))["change"]["accepted"]


async def test_every_answer_forbids_script_frames_and_caching(site):
    for path in ("/", "/api/steps", "/steps/9", "/steps?page=x", "/find?q=a"):
        headers = (await site.ask(path)).headers
        policy = headers["Content-Security-Policy"]
        assert "default-src 'none'" in policy and "frame-ancestors 'none'" in policy
        assert "unsafe" not in policy and "script" not in policy
        assert (headers["Cache-Control"], headers["X-Content-Type-Options"]) == ("no-store", "nosniff")


async def test_a_listener_beyond_loopback_needs_a_token(start):
    with pytest.raises(InputError, match="OTEL_CONSISTENCY_READ_TOKEN"):
        await start(http="192.0.2.1:9464")


async def test_over_tls_the_cookie_is_secure(start, tmp_path):
    cert, key = tmp_path / "cert.pem", tmp_path / "key.pem"
    making = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test"
    names = ["-addext", "subjectAltName=IP:127.0.0.1", "-out", cert, "-keyout", key]
    subprocess.run([needs.program("openssl"), *making.split(), *names], check=True, capture_output=True)
    site = await start(read_token=TOKEN, tls_cert=cert, tls_key=key)
    site.url = site.url.replace("http", "https")

    reply = await site.post("/sign-in", data={"token": TOKEN}, ssl=ssl.create_default_context(cafile=cert))

    assert "Secure" in reply.headers["Set-Cookie"]
