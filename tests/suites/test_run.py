"""`suite run` and `run_suite`, against a simulated provider whose answers are known."""

import json
import random
from xml.etree import ElementTree

import pytest

from otel_consistency_collector import InputError, run_suite
from otel_consistency_collector.model import Decision
from otel_consistency_collector.suites.case import Case, message_of
from otel_consistency_collector.suites.results import Arm, CaseResult, Replays, figures
from tests.support.provider import always, call, cycle, edited, error
from tests.support.recordings import invoke

REFUND, REPLACE = call("refund", order=7), call("replace", order=7)
TOOLS = [
    {"type": "function", "function": {"name": name, "description": name, "parameters": {"type": "object"}}}
    for name in ("refund", "replace")
]


def case(id, expect=REPLACE, **more):
    messages = [{"role": "system", "content": "Help."}, {"role": "user", "content": id}]
    request = {"model": "gpt-4o", "messages": messages, "tools": TOOLS}
    return {"id": id, "request": request, **({"expect": message_of(expect)} if expect else {}), **more}


def asked(body):
    return body["messages"][-1]["content"]


def is_fixed(body):
    return "Replace" in body["messages"][0]["content"]


@pytest.fixture
def suite(tmp_path):
    def write(*cases):
        lines = (each if isinstance(each, str) else json.dumps(each) for each in cases)
        (path := tmp_path / "suite.jsonl").write_text("\n".join(lines))
        return path

    return write


@pytest.fixture
def run(provider):
    def command(path, *flags, status):
        result = invoke("suite", "run", path, "--replay-url", provider.url, *flags)
        assert result.exit_code == status, result.output
        return result

    return command


@pytest.fixture
def prompt(tmp_path):
    (path := tmp_path / "prompt.txt").write_bytes("Help.\r\nReplace it.\r\n".encode("utf-16"))
    return path


@pytest.mark.parametrize(
    ("answers", "expect", "flags", "status"),
    [
        ([REPLACE], REPLACE, [], 0),
        ([REFUND], None, [], 0),
        ([REFUND], REPLACE, [], 1),  # Steadily wrong,
        ([REFUND], REPLACE, ["--fail-under", 0], 1),  # whatever flips are allowed.
        ([call("replace", order=8)], REPLACE, [], 1),
        ([REFUND, REPLACE], None, [], 1),
        ([REFUND, *[REPLACE] * 19], None, ["--k", 20], 1),
        ([REFUND, *[REPLACE] * 4], REPLACE, ["--fail-under", 0.6], 0),
        ([REFUND, *[REPLACE] * 4], REPLACE, ["--fail-under", 0.6, "--min-right", 0.9], 1),
        ([REFUND, *[REPLACE] * 4], REFUND, ["--fail-under", 0.6], 1),
        ([REFUND], REPLACE, ["--max-failures", 1], 0),
        (["I have replaced order 7.", "Order 7 has been replaced."], Decision("I replaced order 7."), [], 0),
        (["I can't replace order 7."], Decision("I can replace order 7."), [], 1),
    ],
)
def test_a_case_fails_if_it_flips_or_misses_its_expect(run, suite, provider, answers, expect, flags, status):
    provider.decide = cycle(*answers)
    run(suite(case("a", expect)), *flags, status=status)


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        (error(404), "status 404"),
        (error(400), "status 400"),
        (edited(lambda reply: reply.update(choices=[])), "content filters"),
    ],
)
def test_a_case_that_was_not_replayed_never_passes(run, suite, provider, tmp_path, fault, cause):
    provider.decide, report = always(REPLACE), tmp_path / "junit.xml"
    provider.fail(fault, when=lambda received: asked(received.body) == "b")
    result = run(
        suite(case("a"), case("b")), "--max-failures", 9, "--fail-under", 0, "--junit", report, status=4
    )
    assert cause in result.stdout and "FAILED: 1 of 2 cases passed, 1 could not be replayed" in result.stdout
    assert cause in ElementTree.parse(report).find(".//testcase[@name='b']/error").get("message")
    assert cause in run(suite(case("b")), status=2).stderr


def test_a_case_with_only_some_of_its_candidates_does_not_pass(run, suite, provider):
    provider.decide, provider.n = always(REPLACE), "ignore"
    provider.fail(error(400), when=lambda received: len(provider.requests) > 3)
    assert "status 400" in run(suite(case("a")), status=2).stderr


def test_a_bad_key_a_token_limit_and_an_unsafe_request_are_no_pass(run, suite, provider):
    provider.decide = always(REPLACE)
    searching, chained = case("s"), {"id": "c", "upstream": "openai"}
    searching["request"]["web_search_options"] = {}
    chained["request"] = {"model": "gpt-4o", "input": "Go on.", "previous_response_id": "resp_1"}
    said = run(suite(case("a"), searching, chained), status=4).stdout
    assert "the provider would run" in said and "the provider holds" in said
    assert {asked(received.body) for received in provider.requests} == {"a"}

    many, before = suite(*(case(f"c{n}") for n in range(60))), provider.billed.total
    assert "Raise `--token-limit`" in run(many, "--token-limit", 4000, "--output-cap", 16, status=4).stdout
    assert provider.billed.total - before <= 4000
    provider.fail(error(401))
    before = len(provider.requests)
    assert "does not accept the key" in run(many, status=2).stderr
    assert len(provider.requests) - before <= 8


@pytest.mark.parametrize(
    ("record", "cause"),
    [
        ('{"id": "b", "request": ', "line 2"),
        ({"id": "b"}, "no `request`"),
        ({"request": {"model": "m"}}, "no messages"),
        (case("b", None, expected=message_of(REFUND)), "Name it `expect`"),
        (case("b", None, Expect="No."), "Name it `expect`"),
        (case("b") | {"expect": {}}, "no assistant message"),
        (case("b") | {"expect": {"tool": "replace"}}, "no assistant message"),
        (case("b") | {"expect": False}, "no assistant message"),
        (case("b") | {"expect": {"role": "user", "content": "Hi"}}, "another role"),
        (case("b", api="chat"), "openai.chat"),
        (case("b", steady="no"), "true or false"),
        (case("b", same=["x"]), "its `same`"),
    ],
)
def test_a_bad_record_is_named_and_is_no_pass(run, suite, provider, record, cause):
    provider.decide = always(REPLACE)
    result = run(suite(case("a"), record), status=3)
    assert cause in result.stderr and "1 record could not be read" in result.stdout


def test_an_empty_suite_is_an_error(run, suite):
    assert "There is no case" in run(suite(), status=2).stderr


def test_a_fix_is_set_beside_the_saved_requests_and_decides_the_status(
    run, suite, provider, prompt, tmp_path
):
    torn = {f"torn {n}": cycle(REFUND, REPLACE) for n in range(8)}
    provider.decide = lambda body: REPLACE if is_fixed(body) else torn.get(asked(body), always(REPLACE))(body)
    path = suite(*map(case, torn), *(case(f"calm {n}", steady=True) for n in range(4)))
    assert "FAILED: 4 of 12 cases passed, 8 failed" in run(path, status=1).stdout

    before = provider.billed.total
    found = json.loads(run(path, "--system-prompt", prompt, "--json", status=0).stdout)
    sent = {received.body["messages"][0]["content"] for received in provider.requests}
    assert sent == {"Help.", "Help.\nReplace it."}
    flips, right, kept = found["figures"].values()
    assert (flips["cases"], flips["before"]["value"], flips["after"]["value"]) == (8, pytest.approx(0.6), 0)
    assert (right["before"]["value"], right["after"]["value"]) == (pytest.approx(0.6), 1)
    assert [each["reading"] for each in (flips, right, kept)] == ["better", "better", "no clear change"]
    assert kept["cases"] == 4 and kept["change"]["low"] < 0
    assert [each["effect"] for each in found["cases"]] == ["fixed"] * 8 + [None] * 4
    assert found["spent"]["tokens"] == provider.billed.total - before and found["spent"]["money"] > 0

    helps = provider.decide
    provider.decide = lambda body: REFUND if is_fixed(body) and "calm" in asked(body) else helps(body)
    said = run(path, "--system-prompt", prompt, "--html", tmp_path / "r.html", status=1).stdout
    assert "Fixed: 8. Broken: 4." in said and "worse" in said and said.startswith("calm 0: it misses")
    assert "8 of 12 cases passed with the fix" in (tmp_path / "r.html").read_text()


def test_a_steady_case_that_changes_its_mind_is_shown_without_marks_or_expects(run, suite, provider, prompt):
    provider.decide = lambda body: REPLACE if is_fixed(body) else REFUND
    said = run(suite(case("a", None), case("b", None)), "--system-prompt", prompt, status=0).stdout
    assert "a: it makes another decision with the fix" in said and "worse" in said


def test_a_model_that_is_gone_does_not_fail_its_successor(run, suite, provider):
    provider.decide = always(REPLACE)
    provider.fail(error(404), when=lambda received: received.model == "gpt-4o")
    said = run(suite(case("a")), "--model", "gpt-4.1", "--temperature", 0, status=0).stdout
    assert "Not replayed before the fix: a." in said
    assert {each.body["temperature"] for each in provider.requests if each.model == "gpt-4.1"} == {0}
    run(suite(case("a") | {"request": case("a")["request"] | {"model": "m"}}), "--model", "gpt-4o", status=2)


def test_the_forecast_sends_nothing_and_is_near_the_bill_for_long_prompts(run, suite, provider, prompt):
    provider.decide, cases = always(REPLACE), [case(f"c{n}") for n in range(3)]
    for each, tokens in zip(cases, (5_000, 20_000, 80_000), strict=True):
        each["request"]["messages"][-1]["content"] = "the lamp " * (tokens * 4 // 9)
    flags = suite(*cases), "--append-system-prompt", prompt, "--json"
    dry = json.loads(invoke("suite", "run", *flags, "--dry-run").stdout)
    assert not provider.requests and dry["without_n"]["tokens"] > 4 * dry["tokens"]
    run(*flags, status=0)
    assert dry["tokens"] == pytest.approx(provider.billed.total, rel=0.05)


def test_answers_stay_text_in_every_report(run, suite, provider, tmp_path):
    provider.decide = always("<script>x</script>\x1b[2J\x00")
    page, report = tmp_path / "r.html", tmp_path / "r.xml"
    result = run(suite(case("<b>\x1b")), "--html", page, "--junit", report, status=1)
    assert "\x1b" not in result.stdout
    assert "<script>" not in page.read_text() and "&lt;script&gt;x" in page.read_text()
    assert "<script>x" in ElementTree.parse(report).find(".//failure").text


def test_from_pytest_a_result_is_true_only_if_it_passed(suite, provider, prompt):
    provider.decide = lambda body: REPLACE if is_fixed(body) else REFUND
    path, url = suite(case("a"), case("a")), provider.url
    failed = run_suite(path, replay_url=url)
    assert not failed and "a (2): it misses its `expect` in 5 of 5" in str(failed)
    assert run_suite(path, replay_url=url, system_prompt="Replace it.", tools=TOOLS[1:])
    assert run_suite(path, replay_url=url, system_prompt=prompt).passed
    stranger = run_suite(path, replay_url=url, system_prompt="Replace it.", edited_from="One. Two. Three.")
    assert not stranger and "has no sentence of the one" in str(stranger)
    for wrong in (
        {"fail_under": 80},
        {"temperature": -1},
        {"tools": [{}]},
        {"system_prompt": " "},
        {"kk": 1},
        {"tools": [TOOLS[0], {"type": "function", "function": {}}]},
        {"edited_from": "Help."},
        {"system_prompt": str(prompt)},
    ):
        with pytest.raises(InputError):
            run_suite(path, replay_url=url, **wrong)
    with pytest.raises(InputError, match="no endpoint"):
        run_suite(path)


def test_a_fix_that_does_nothing_seldom_reads_as_a_change_and_intervals_hold_the_truth():
    chance, saved = random.Random(1), Case(id="", request=None, expect=REPLACE)
    misread, covered, trials = dict.fromkeys(("flips", "right"), 0), dict.fromkeys(("flips", "right"), 0), 600
    for _ in range(trials):
        rights = [chance.uniform(0.3, 1) for _ in range(chance.choice((4, 20)))]
        drawn = (
            {arm: Replays(tuple(int(chance.random() > right) for _ in range(5)), 0) for arm in Arm}
            for right in rights
        )
        found = figures([CaseResult(saved, arms) for arms in drawn])
        truths = {"right": sum(rights), "flips": sum(2 * right * (1 - right) for right in rights)}
        for key, truth in truths.items():
            misread[key] += found[key].reading != "no clear change"
            covered[key] += found[key].after.low <= truth / len(rights) <= found[key].after.high
    assert max(misread.values()) < 0.06 * trials and min(covered.values()) > 0.93 * trials


@pytest.mark.parametrize(
    ("expect", "reply", "status"),
    [
        ("I will refund you 100 dollars.", "I will refund you.", 1),
        ("The total is $149.", "I have worked out your total.", 1),
        ("Your order ships on Monday.", "Your order ships.", 1),
        ("The capital is Paris.", "The capital is a beautiful city.", 1),
        ("Order 7 is refundable until 3 May.", "Order 7 is refundable.", 1),
        ("Yes.", "Let me check that for you.", 1),
        ("Yes, it is refundable.", "Is it refundable?", 1),
        ("I will refund you 100 dollars.", "You will get a refund of $100.00.", 0),
        ("Order 7 is refundable until 3 May.", "Your order stays refundable until May 3rd, 2026.", 0),
        ("Order 7 will be replaced.", "We will replace your order.", 0),  # The question gave the number.
        ("Yes, it is refundable.", "It is refundable.", 0),
        ("Yes.", "Yes, of course.", 0),
        ("Yes.", "Order 7 is refundable.", 0),
        ("No.", "Order 7 is not refundable.", 0),
        ("Yes.", "Order 7 is not refundable.", 1),
        ("No.", "Order 7 is refundable.", 1),
        ("No.", "Please phone the shop.", 1),
    ],
)
def test_with_no_judge_a_reply_must_make_the_point_of_a_short_expect(
    run, suite, provider, expect, reply, status
):
    provider.decide = always(reply)
    run(suite(case("Is order 7 refundable?", Decision(expect))), "--no-judge", status=status)


def test_a_pass_on_an_estimate_says_so_and_why(suite, provider):
    provider.decide = always("I will refund you.")
    cases = case("a", Decision("I will refund you 100 dollars."), steady=True), case("b", None)
    result = run_suite(suite(*cases), replay_url=provider.url)
    assert result
    for said in (str(result), " ".join(result.to_json()["notices"])):
        assert "1 case passed on an estimate" in said and "for sure: a." in said
        assert "has not passed the exam" in said


def test_a_limit_under_what_a_long_prompt_reserves_names_its_flag(run, suite, provider):
    long = case("the lamp " * 35_000) | {"id": "long"}
    said = run(suite(long), "--token-limit", 200_000, status=2).stderr
    assert "Raise `--token-limit`" in said and "--spend-per-day" not in said and not provider.requests


def test_an_unknown_field_is_named(run, suite):
    typo = case("a")
    typo["request"]["temprature"] = 0
    assert "Look at `temprature`." in run(suite(typo), status=2).stderr


def test_requests_as_people_write_them(run, suite, provider, prompt):
    provider.decide, provider.n = always(REPLACE), "ignore"
    bare, layered = case("bare"), case("layered")
    del bare["request"]["messages"][0]
    bare["request"] |= {
        "temperature": 0,
        "seed": 1,
        "stream": True,
        "stream_options": {"include_usage": True},
    }
    layered["request"]["messages"].insert(0, {"role": "developer", "content": "Be brief."})
    run(suite(bare, layered), "--system-prompt", prompt, status=0)
    fixed = [each.body for each in provider.requests if is_fixed(each.body)]
    assert len(fixed) == 10 and {len(body["messages"]) for body in fixed} == {2}
    kept = {
        (body["temperature"], body["seed"], body.get("stream")) for body in fixed if asked(body) == "bare"
    }
    assert kept == {(0, 1, None)}
