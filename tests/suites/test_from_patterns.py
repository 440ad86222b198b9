"""From a stored pattern to a suite and a fix: `suite export`, the inspector and its API."""

import asyncio
import json
import random
from functools import partial

import pytest

from otel_consistency_collector import providers, run_suite
from otel_consistency_collector.model import Api, Request
from otel_consistency_collector.store.tables import counters
from otel_consistency_collector.suites import Case, Suite
from otel_consistency_collector.suites.export import exported
from otel_consistency_collector.suites.masking import Masker
from otel_consistency_collector.suites.merging import merged
from otel_consistency_collector.suites.selection import Selection
from tests.patterns import release
from tests.patterns.release import NEW, OLD, refund, replacement
from tests.support.provider import call, error, hang
from tests.support.recordings import invoke

pytestmark = pytest.mark.slow

FIXED = "Damaged goods are refunded."


def model():
    """Release 1.5's policy is a toss-up. Any other gets a refund."""
    turns = {}

    def decide(body):
        order = json.loads(body["messages"][-1]["content"])["order_id"]
        turns[order] = turns.get(order, 0) + 1
        return (
            replacement(order)
            if NEW in body["messages"][0]["content"] and turns[order] % 2
            else refund(order)
        )

    return decide


@pytest.fixture
def released(start, provider):
    async def started(**options):
        provider.decide = model()
        site = await start(replay_url=provider.url, **options)
        site.torn = await release.bad_release(site, old=16, new=9)
        pattern = (await site.api("/patterns"))["patterns"][0]["pattern"]
        site.pattern, site.here = pattern["id"], f"/patterns/{pattern['id']}"
        right = next(at for at, side in enumerate(pattern["options"], 1) if "refund" in side)
        assert (await site.post(f"/api{site.here}/right", json={"option": right})).status == 200
        return site

    return started


async def command(*arguments, status=0):
    result = await asyncio.to_thread(invoke, "suite", *arguments)
    assert result.exit_code == status, result.output
    return result


async def ended(site, job):
    while job["state"] == "running":
        await asyncio.sleep(0.05)
        job = await site.api(f"/jobs/{job['id']}")
    return job


def lines(text):
    return [json.loads(line) for line in text.splitlines()]


async def test_a_saved_pattern_fails_and_passes_with_the_edit(released, provider, store_options, tmp_path):
    site, file, prompt = await released(**store_options), tmp_path / "tests/s.jsonl", tmp_path / "was.txt"
    store = [f"--{name.replace('_', '-')}={value}" for name, value in store_options.items()]
    said = (await command("export", file, "--pattern", site.pattern, "--save-prompt", prompt, *store)).stderr
    assert "Saved 8 cases and 10 steady ones" in said and "Retention and deletion do not reach it" in said
    cases = lines(file.read_text())
    assert {case["id"] for case in cases[:8]} == {f"{release.SITE}/step-{step.id}" for step in site.torn}
    for case in cases:  # Each expects its own order.
        order = json.loads(case["request"]["messages"][-1]["content"])["order_id"]
        assert providers.message_decision(case["expect"]) == refund(order)
    assert "exists" in (await command("export", file, "--pattern", site.pattern, *store, status=2)).stderr
    assert lines((await site.ask(f"/api{site.here}/suite/export")).text) == cases

    # The command is not run here, since it would set a signal handler outside the main thread.
    run = partial(asyncio.to_thread, run_suite, file, replay_url=provider.url)
    assert not await run()
    provider.requests.clear()
    result = await run(system_prompt=prompt.read_text().strip().replace(NEW, FIXED), edited_from=prompt)
    assert result and result.figures["right"].reading == "better"
    sent = {each.body["messages"][0]["content"] for each in provider.requests}
    saved = [case["request"]["messages"][0]["content"] for case in cases]
    assert sent == {*saved, *(text.replace(NEW, FIXED).replace(OLD, FIXED) for text in saved)}


async def test_a_rule_goes_into_the_file(released, provider, tmp_path):
    site, file = await released(), tmp_path / "s.jsonl"
    assert (await site.post(f"/api{site.here}/same")).status == 200
    export = "export", file, "--data-dir", tmp_path / "store"
    assert "A rule calls" in (await command(*export, "--pattern", site.pattern, status=2)).stderr
    await command(*export, "--step", site.torn[0].id, "--steady", 0)
    run = partial(asyncio.to_thread, run_suite, file, replay_url=provider.url)
    assert await run()
    answers = iter([call("escalate"), *[refund("W")] * 4])
    provider.decide = lambda body: next(answers)
    assert not await run()


async def test_compare_follows_a_rule_too(released, provider, tmp_path):
    site = await released()
    flags = "--data-dir", tmp_path / "store", "--replay-url", provider.url, "--json"
    rates = []
    for _ in range(2):
        found = json.loads((await asyncio.to_thread(invoke, "compare", *flags)).stdout)
        rates.append(found["flip_after"])
        await site.post(f"/api{site.here}/same")
    assert rates == [pytest.approx(0.6 * 9 / 25), 0]


async def test_export_says_what_it_cannot_save(released, tmp_path):
    site = await released()
    export = partial(command, "export", "--data-dir", tmp_path / "store")
    other = release.request() | {
        "messages": [{"role": "system", "content": "You plan."}, {"role": "user", "content": "{}"}]
    }
    release.add(site.shop, [refund("P")] * 5, asked=other, version="1.5")
    assert "You plan." not in (await export("--pattern", site.pattern, "--steady", 99)).stdout
    assert "no step 999" in (await export("--step", 999, status=2)).stderr
    assert "no pattern" in (await export("--pattern", "typo", status=2)).stderr
    assert "--pattern or --step" in (await export(status=2)).stderr
    assert "regular expression" in (await export("--step", 1, "--redact", "(", status=2)).stderr
    one = await export("--step", 1, "--steady", 0, "--redact", r"W-\d+")
    assert "W-2" not in one.stdout and "redacted in 1 case" in one.stderr and "No right answer" in one.stderr
    await site.store.writing(lambda tx: tx.execute("UPDATE steps SET parts = NULL"))
    assert "have expired" in (await export("--pattern", site.pattern, status=2)).stderr
    assert "has expired" in (await export("--step", 1, status=2)).stderr
    assert "have expired" in (await site.post(f"/api{site.here}/try")).json["message"]


async def test_a_fix_that_is_too_large_for_the_budget_or_for_memory_is_refused(
    released, provider, monkeypatch
):
    site = await released(tokens_per_hour=100)
    path = f"/api{site.here}/try"
    assert "budget has" in (await site.post(path, json={"dry_run": True})).json["budget"]["shortfall"]
    job = await ended(site, (await site.post(path)).json)
    assert job["state"] == "failed" and "Nothing was spent" in job["outcomes"][0]["text"]
    monkeypatch.setattr("otel_consistency_collector.inspector.views.suites._MOST_BYTES", 5000)
    assert "Choose fewer" in (await site.post(path)).json["message"] and not provider.requests


async def test_a_fix_through_the_api(released, provider):
    site = await released()
    was = (await site.api(f"{site.here}/suite"))["system_prompt"]
    fix, path = {"system_prompt": was.replace(NEW, FIXED), "edited_from": was}, f"/api{site.here}/try"
    planned = (await site.post(path, json=fix | {"dry_run": True})).json
    assert planned["state"] == "planned" and planned["cost"]["input_tokens"] > 0 and not provider.requests
    job = await ended(site, (await site.post(path, json=fix)).json)
    assert (job["state"], job["details"]["passed"], job["done"]) == ("done", True, 36)
    spent = (await site.store.reading(counters.read))[
        "agent_consistency_replay_tokens_total", ("simulated", "suites")
    ]
    assert spent == provider.billed.total == job["details"]["spent"]["tokens"]
    as_it_is = await ended(site, (await site.post(path)).json)
    assert (as_it_is["state"], as_it_is["details"]["passed"]) == ("failed", False)
    assert "FAILED" in await site.page(f"/jobs/{as_it_is['id']}")
    listed = await site.page("/jobs")
    assert as_it_is["details"]["verdict"] in listed and job["details"]["verdict"] in listed

    for wrong in ({"tools": "refund"}, {"temperature": 3}, {"dryrun": True}, {"system_prompt": " "}):
        assert (await site.post(path, json=wrong)).status == 400
    provider.fail(error(404), when=lambda received: received.model == "typo")
    failed = await ended(site, (await site.post(path, json={"model": "typo"})).json)
    assert failed["state"] == "failed" and "status 404" in failed["outcomes"][0]["text"]
    assert "status 404" in await site.page(f"/jobs/{failed['id']}")
    provider.fail(hang)
    running = (await site.post(path, json=fix)).json
    await site.post(f"/api/jobs/{running['id']}/cancel")
    assert (await ended(site, running))["state"] == "cancelled"


async def test_a_fix_in_the_browser(released, provider, tab):
    site = await released()
    asked = release.request(f"{NEW}\nBe <b>brief</b>\u200b.", order="W-last")
    release.add(site.shop, [refund("W-last"), replacement("W-last")] * 2, asked=asked, version="1.5")
    await release.filed(site)
    await tab.goto(site.url + site.here)
    await tab.get_by_text("Try a fix, or save as a suite").click()
    async with tab.expect_download() as download:
        await tab.get_by_role("button", name="Download").click()
    assert len(lines((await (await download.value).path()).read_text())) == 19

    field = tab.locator("textarea[name=system_prompt]")
    await field.fill((await field.input_value()).replace(NEW, FIXED))
    await tab.get_by_role("button", name="Try it").click()
    await tab.get_by_text("Budget left").wait_for()
    assert not provider.requests
    await tab.get_by_role("button", name="Start").click()
    await tab.get_by_role("heading", name="Before and after").wait_for()
    assert "PASSED: 19 of 19 cases passed with the fix" in await tab.inner_text("main")
    sent = {each.body["messages"][0]["content"] for each in provider.requests}
    assert asked["messages"][0]["content"].replace(NEW, FIXED) in sent


def test_masking_keeps_different_details_apart_and_leaves_ordinary_values():
    private = ["ana@shop.co", "bo@shop.co", "4111 1111 1111 1111", "+44 20 7946 0958", "(415) 555-2671"]
    private += ["sk-proj-4bcdefghijklmnopqrstuv"]
    ordinary = "W-20418, 2026-03-01 10:00:00, 1767225600000, 149.00, 3.141592653589793, sk-learn-is-a-library"
    messages = [{"role": "user", "content": f"{' or '.join(private)}. {ordinary}"}]
    saved = Case(
        id="a", request=Request(Api.CHAT, {"messages": messages}), expect=call("write", to=private[1])
    )
    masked = Masker((), details=True).case(saved)
    text = masked.request.body["messages"][0]["content"]
    assert not any(detail in text for detail in private) and text.endswith(ordinary)
    assert text.startswith("person1@example.com or person2@example.com or 0000 0000 0000 0003")
    assert json.loads(masked.expect.tool_calls[0].arguments) == {"to": "person2@example.com"}
    assert Masker((), details=False).case(saved) == saved


def test_a_detail_gets_one_stand_in_however_it_is_written():
    messages = [
        {"role": "tool", "content": '{"phone": "4155552671", "order": 4000123456789011, "at": 1767225600}'},
        {"role": "user", "content": "I am Ana@Shop.co, on (415) 555-2671. It is order 4000123456789011."},
    ]
    expect = call("reach", email="ana@shop.co", phone="+14155552671", order=4000123456789011)
    masked = Masker((), details=True).case(
        Case(id="a", request=Request(Api.CHAT, {"messages": messages}), expect=expect)
    )
    result, said = (message["content"] for message in masked.request.body["messages"])
    assert said == "I am person1@example.com, on (400) 000-0002. It is order 4000123456789011."
    assert json.loads(result) == {"phone": "4000000002", "order": 4000123456789011, "at": 1767225600}
    assert json.loads(masked.expect.tool_calls[0].arguments) == {
        "email": "person1@example.com",
        "phone": "+14000000002",
        "order": 4000123456789011,
    }


def test_fields_that_name_the_customer_are_not_saved():
    body = {"model": "m", "messages": [{"role": "user", "content": "Hi"}]}
    named = {"user": "ana", "safety_identifier": "ana", "metadata": {"account": "ana"}}
    selection = Selection(Suite((Case(id="a", request=Request(Api.CHAT, body | named)),)), (1,), ())
    assert json.loads(exported(selection, (), mask_details=False).content)["request"] == body


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_an_edit_is_carried_to_a_prompt_of_80_000_tokens(line_end):
    base = "".join(f"# Part {n}\n\nRefund goods of kind {n} within a week.\n\n" for n in range(6000))

    def edited(text):
        return "Be kind." + text.replace("kind 3000 within a week", "kind 3000 at once") + "Replace."

    own = base.replace("# Part 2999", "You serve Bo\nYou are new\n# Part 2999").replace("\n", line_end)
    assert merged(base, edited(base), own).replace("\r", "") == edited(own).replace("\r", "")


def test_an_edit_is_carried_to_a_prompt_that_was_filled_in_differently():
    chance = random.Random(0)
    for _ in range(500):
        base = [f" Rule {n}." for n in range(chance.randint(2, 8))]
        filled, changed = chance.sample(range(len(base)), 2)
        filling = chance.choice([" Dear Bo.", " Dear Bo. You are new.", "", f"{base[filled]} You are new."])
        edit = chance.choice([" New rule.", "", " Two. Rules.", f"{base[changed]} And more."])

        def written(replaced, base=base):
            return "".join(replaced.get(at, sentence) for at, sentence in enumerate(base))

        texts = written({}), written({changed: edit}), written({filled: filling})
        assert merged(*texts) == written({changed: edit, filled: filling}), texts
        assert (
            merged(texts[0], texts[1], texts[0]) == texts[1]
            and merged(texts[0], texts[0], texts[2]) == texts[2]
        )
