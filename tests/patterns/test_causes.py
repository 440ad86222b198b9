import random

import numpy as np
import pytest

from otel_consistency_collector.model import Api, Request
from otel_consistency_collector.patterns import causes, diffs
from otel_consistency_collector.patterns.setups import lines_of, releases, setup_of
from otel_consistency_collector.store.queries.patterns import ScoredStep
from tests.patterns.release import (
    NAMES,
    NEW,
    OLD,
    SITE,
    add,
    bad_release,
    filed,
    refund,
    replacement,
    request,
)

STEADY, TORN = [refund("W-1")] * 5, [refund("W-1")] * 3 + [replacement("W-1")] * 2


@pytest.fixture
def cause_of(timed_store):
    """Each step is its flip rate, and the fields in which it differs from a run's only step."""

    def of(*steps):
        plain = ScoredStep(0, 0, 0, "", 0, "start", "1", "m", 0, 1, 1, 0, 0, False, False)
        made = [
            plain._replace(**{"run": at, "at": at, "flips": flips, "sure_flips": flips} | fields)
            for at, (flips, fields) in enumerate(steps)
        ]
        with timed_store.read() as tx:
            return causes.cause_among(tx, made)

    return of


def rows(cause, by="version"):
    return {row.value: row for each in cause.breakdowns if each.by == by for row in each.rows}


async def test_the_version_and_its_prompt_are_named_while_two_run_side_by_side(site_on_each_engine):
    site = site_on_each_engine
    await bad_release(site)
    cause = (await site.api(f"/patterns?service=shop&agent=support&site={SITE}"))["cause"]

    version, prompt = cause["suspects"]
    assert (version["row"]["value"], version["row"]["flagged"], version["row"]["steps"]) == ("1.5", 49, 50)
    assert version["row"]["flip_rate"]["value"] == pytest.approx(0.6 * 49 / 50)
    assert (prompt["by"], prompt["came_with"]) == ("prompt", "version")
    # The customer and the date are in every prompt, and make no release.
    assert [[row["steps"] for row in each["rows"]] for each in cause["breakdowns"]] == [
        [50, 60],
        [50, 60],
        [110],
        [110],
    ]
    [edit] = cause["diffs"][0]["edits"]
    assert ["".join(piece["text"] for piece in edit[side]["pieces"]) for side in ("before", "after")] == [
        OLD,
        NEW,
    ]


async def test_a_tools_new_description_is_a_release_under_one_version(site):
    for number in range(24):
        asked = request(customer=NAMES[number])
        asked["tools"][2]["function"]["description"] = "Refund or not." if number % 2 else "Refund an order."
        random.Random(number).shuffle(asked["tools"])
        add(site.shop, TORN if number % 2 else STEADY, asked=asked, ago=100 - number)
    await filed(site)
    with site.store.read() as tx:
        cause = causes.cause(tx, causes.Scope(site=SITE))
        [[edit]] = [diff.edits for diff in diffs.diffs(tx, cause)]
    assert [(each.by, each.row.steps) for each in cause.suspects] == [("tools", 12)]
    assert (
        "Refund an order." in edit.before and "Refund or not." in edit.after and "issue_refund" in edit.after
    )


def test_steps_count_by_their_chance_of_being_scored(cause_of):
    thinned = [(0, {"rate": 0.1})] * 10 + [(0, {"weight": 5, "rate": 0.5})] * 10
    assert rows(cause_of(*thinned, *[(0.6, {})] * 50))["1"].flip_rate.value == pytest.approx(0.6 * 50 / 250)


def test_extra_steps_count_for_their_site_alone(cause_of):
    extra = [(0.6, {"weight": 0, "rate": 0.01})] * 10
    assert cause_of(*extra).flip_rate.value == pytest.approx(0.6)
    assert cause_of(*extra, *[(0, {"rate": 0.01})] * 10).flip_rate.value == pytest.approx(0.3)
    across = cause_of(*extra, *[(0, {"site": "elsewhere"})] * 10)
    assert (across.flip_rate.value, [each.by for each in across.breakdowns]) == (0, ["version"])


def test_one_task_that_is_retried_is_no_evidence(cause_of):
    old = [(0, {})] * 60
    assert cause_of(*old, *[(0.6, {"version": "2"})] * 30).suspects
    assert not cause_of(*old, *[(0.6, {"version": "2", "task": "hard"})] * 30).suspects


def test_the_release_that_brought_the_rise_is_named_and_not_its_heir(cause_of):
    steps = [
        (flips, {"version": name})
        for name, flips, n in [("1", 0, 40), ("2", 0.6, 40), ("3", 0.6, 400)]
        for _ in range(n)
    ]
    [suspect] = cause_of(*steps).suspects
    assert (suspect.row.value, suspect.against.value) == ("2", "1")


def test_a_version_is_not_blamed_for_a_model_that_changed_in_its_time(cause_of):
    new = {"version": "2"}
    found = cause_of(*[(0, {})] * 100, *[(0, new)] * 60, *[(0.6, new | {"served_model": "n"})] * 60).suspects
    assert [(each.by, each.explained_by) for each in found] == [
        ("served_model", None),
        ("version", "served_model"),
    ]


def test_many_versions_share_a_row_but_a_small_bad_one_keeps_its_own(cause_of):
    cause = cause_of(
        *[(0, {"version": str(at // 20)}) for at in range(600)], *[(0.6, {"version": "bad"})] * 10
    )
    assert len(rows(cause)) == 9 and sum(row.steps for row in rows(cause).values()) == 610
    assert cause.suspects[0].row.value == "bad"


def deploys(*rates, steps=40):
    return [(flips, {"version": str(at)}) for at, flips in enumerate(rates, start=1) for _ in range(steps)]


def test_among_many_deploys_the_one_that_brought_the_rise_is_named_and_the_newest_has_a_row(cause_of):
    cause = cause_of(*deploys(*[0] * 11, 0.4, *[0.42] * 18), (0, {"version": "newest"}))
    [suspect] = cause.suspects
    assert (suspect.row.value, suspect.against.value) == ("12", "11")
    assert (suspect.others.value, suspect.others.steps) == ("11, 10, 9 and 8 more", 440)
    assert len(rows(cause)) == 9 and {"newest", "11", "12"} <= rows(cause).keys()


@pytest.mark.parametrize(
    ("rates", "named", "against"),
    [
        pytest.param((0, 0.8, 0, 0.3), "4", "3", id="a worse release was mended"),
        pytest.param((0.8, 0, 0.3), "3", "2", id="the window begins with a worse one"),
        pytest.param((0, 0.3, 0.8), "3", "1", id="it rose twice"),
        pytest.param((0, 0.6, 0), "2", "1", id="it is over"),
        pytest.param((0.6, 0), "1", "2", id="only the mend is in the window"),
    ],
)
def test_the_latest_rise_is_named(cause_of, rates, named, against):
    [suspect] = cause_of(*deploys(*rates)).suspects
    assert (suspect.row.value, suspect.against.value) == (named, against)


def test_a_worse_release_that_still_runs_is_named_before_a_later_one(cause_of):
    [suspect] = cause_of(*deploys(0, 0.8, 0, 0.3), (0.8, {"version": "2"})).suspects
    assert suspect.row.value == "2"


def test_steps_without_a_version_are_compared_but_not_those_without_a_served_model(cause_of):
    [suspect] = cause_of(*[(0, {"version": "", "served_model": ""})] * 60, *[(0.6, {})] * 50).suspects
    assert (suspect.by, suspect.row.value, suspect.others.value) == ("version", "1", "unknown")


@pytest.mark.slow
def test_one_of_sixty_equal_pods_is_seldom_blamed(cause_of):
    chance = random.Random(1)

    def step():
        return 0.5 * (chance.random() < 0.1), {"version": str(chance.randrange(60))}

    assert sum(bool(cause_of(*(step() for _ in range(900))).suspects) for _ in range(100)) <= 4


@pytest.mark.slow
def test_intervals_cover_and_equal_versions_are_seldom_blamed(cause_of):
    """The steps of a run flip together, and runs that are sampled less often flip more."""
    chance, covered, blamed = random.Random(1), 0, 0
    for _ in range(200):
        steps = []
        for run in range(600):
            rate = chance.choice((0.2, 1))
            flips = 0.6 * (chance.random() < (0.4 if rate < 1 else 0.1))
            if chance.random() < rate:
                steps += [(flips, {"run": run, "rate": rate, "version": chance.choice("abc")})] * 2
        cause = cause_of(*steps)
        covered += rows(cause)["a"].flip_rate.low <= 0.15 <= rows(cause)["a"].flip_rate.high
        blamed += bool(cause.suspects)
    assert covered >= 180 and blamed <= 10


def profile(at):
    chance = random.Random(at)
    return f"Tier: {chance.choice(['gold', 'silver', 'basic'])}. Write in {chance.choice(['Dutch', 'Thai'])}."


def names(prompts, versions=None):
    packed = [
        setup_of(Request(Api.CHAT, {"messages": [{"role": "system", "content": text}]})).prompt
        for text in prompts
    ]
    variants = list(dict.fromkeys(packed))
    versions = np.array(versions or [0] * len(packed))
    found = releases(variants, np.array([*map(variants.index, packed)]), np.arange(len(packed)), versions)
    return [found.names[variants.index(each)] for each in packed]


@pytest.mark.parametrize(
    "filled",
    [
        lambda at: f"Today is {('Monday', 'Tuesday')[at // 100]}, May {1 + at // 100}, 2026.",
        lambda at: f"The current time is 2026-05-0{1 + at // 100} {at // 20:02}:00:00 EST.",
        lambda at: f"Now: 2026-05-01T{at // 20:02}:15:00Z",
        lambda at: f"Date: {1 + at // 50}th of June 2026, in the {('morning', 'evening')[at // 10 % 2]}",
        lambda at: f"Nous sommes le {('lundi', 'mardi')[at // 100]} {1 + at // 100} janvier 2026.",
        lambda at: f"Hoy es {1 + at // 100} de enero de 2026. Stamp 2026010{1 + at // 100}.",
        lambda at: f"Today is {('Monday', 'Tuesday')[at // 100]}, 2026-01-0{5 + at // 100}.",
        lambda at: (
            f"It is Monday 1{at // 100}:{15 + at // 100}, or Mon 0{1 + at // 100}/0{1 + at // 100}/2026."
        ),
        profile,
        lambda at: "\n".join(f"Passage {n} says this." for n in random.Random(at).sample(range(40), 5)),
        lambda at: f"The customer is {NAMES[at % 100]}, account {at}.",
        lambda at: "The customer is Ana." if at % 45 == 0 else f"The customer is number {at}.",
        lambda at: "\n".join(f"Passage {n} says this." for n in random.Random(at).sample(range(2000), 5)),
    ],
)
def test_what_a_template_fills_in_is_no_release(filled):
    assert len(set(names(f"Be brief. {filled(at)}\nRefund within 30 days." for at in range(200)))) == 1


@pytest.mark.parametrize(
    ("is_new", "has_versions"),
    [
        pytest.param(lambda at: at >= 120, False, id="a switch"),
        pytest.param(lambda at: at >= 120 and at % 3 == 0, False, id="a canary"),
        pytest.param(lambda at: at % 5 == 0, True, id="two versions all along"),
    ],
)
def test_an_edit_beside_a_tier_and_a_language_makes_two_releases(is_new, has_versions):
    new = [is_new(at) for at in range(200)]
    prompts = [f"Be brief. {profile(at)} {NEW if new[at] else OLD}" for at in range(200)]
    found = names(prompts, [int(each and has_versions) for each in new])
    assert len(set(found)) == len(set(zip(found, new, strict=True))) == 2


@pytest.mark.parametrize(("policy", "edits"), [(NEW, [(OLD, NEW)]), (OLD, [])])
async def test_what_changed_leaves_out_a_tier_that_the_latest_requests_differ_in(site, policy, edits):
    for at in range(40):
        said = f"Tier: {('gold', 'basic')[at % 3 == 0]}. {policy if at % 2 else OLD}"
        add(site.shop, TORN if at % 2 else STEADY, version=str(at % 2), asked=request(said), ago=100 - at)
    await filed(site)
    with site.store.read() as tx:
        first = diffs.diffs(tx, causes.cause(tx, causes.Scope(site=SITE)))[0]
    assert (first.by, [(edit.before, edit.after) for edit in first.edits]) == ("version", edits)


def test_a_changed_number_is_a_release_even_on_a_canary():
    found = names(
        f"Hello {NAMES[at % 100]}. Refund within {14 if at % 20 == 0 else 30} days." for at in range(200)
    )
    assert [name == found[0] for name in found] == [at % 20 == 0 for at in range(200)]


@pytest.mark.parametrize(
    ("api", "declared"),
    [
        ("chat", lambda tool: {"tools": [{"type": "function", "function": tool}]}),
        ("responses", lambda tool: {"tools": [tool]}),
        ("messages", lambda tool: {"tools": [tool | {"cache_control": {"type": "ephemeral"}}]}),
        ("gemini", lambda tool: {"tools": [{"functionDeclarations": [tool]}]}),
        (
            "converse",
            lambda tool: {
                "toolConfig": {"tools": [{"toolSpec": tool}], "toolChoice": {"tool": {"name": "x"}}}
            },
        ),
    ],
)
def test_tools_are_found_in_every_api(api, declared):
    [text] = lines_of(
        Request(Api[api.upper()], declared({"name": "refund", "description": "Pay."})), "tools"
    ).values()
    assert text == '{\n  "description": "Pay.",\n  "name": "refund"\n}'


async def test_prompts_past_the_limit_are_other_and_the_rest_still_tell(site, monkeypatch):
    monkeypatch.setattr(causes, "MOST_BYTES", 1500)
    monkeypatch.setattr("otel_consistency_collector.store.tables.setups._AT_A_TIME", 10)
    await bad_release(site)
    with site.store.read() as tx:
        cause = causes.cause(tx, causes.Scope(site=SITE))
    found = rows(cause, "prompt")
    assert len(found) == 3 and 0 < found["other"].steps < 110
    assert {each.by for each in cause.suspects} == {"version", "prompt"}


async def test_an_edit_beside_a_filled_in_value_is_not_denied(site):
    for at in range(24):
        asked = request(f"Refund {NAMES[at]} within {14 if at % 2 else 30} days.")
        add(site.shop, TORN if at % 2 else STEADY, version=str(at % 2), asked=asked, ago=100 - at)
    await filed(site)
    assert "vary from run to run are not compared" in await site.page(f"/patterns?site={SITE}")
