import json
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.guideline_world import DRAFT
from otel_consistency_collector.guidelines.conflicts import conflicts, duplicate_of
from otel_consistency_collector.guidelines.drafting import Result, parse
from otel_consistency_collector.guidelines.personal import leaks, masked
from otel_consistency_collector.guidelines.prompt import placebo_text, prompt_text
from otel_consistency_collector.guidelines.words import overlap
from otel_consistency_collector.model import Decision
from otel_consistency_collector.store.tables.guidelines import Guideline, Status, Wording


def draft(**changes):
    return json.dumps(DRAFT | changes)


@pytest.mark.parametrize(
    "answer",
    [draft(), f"Sure:\n```json\n{draft()}\n```\nDone {{}}", f"<think>{{</think>{draft(category='Strategy')}"],
)
def test_an_answer_is_found_inside_fences_and_remarks(answer):
    assert parse(Decision(answer)).content == DRAFT["content"]


@pytest.mark.parametrize(
    ("answer", "result"),
    [
        (" \n", Result.EMPTY),
        ("{}", Result.EMPTY),
        (draft(content="\u200b"), Result.EMPTY),
        ("Always refund.", Result.MALFORMED),
        (draft()[:-9], Result.MALFORMED),
        (draft(category="tip"), Result.MALFORMED),
        (draft(content="Tell the agent what to choose and when."), Result.MALFORMED),
        (draft(trigger=["a"]), Result.MALFORMED),
        (draft(implementation_steps=7), Result.MALFORMED),
        pytest.param('{"a":' * 3000, Result.MALFORMED, id="deep"),
        pytest.param(draft(content="word " * 200), Result.OVERLONG, id="long"),
        (draft(implementation_steps=["a"] * 7), Result.OVERLONG),
    ],
)
def test_a_bad_answer_is_named(answer, result):
    assert parse(Decision(answer)) is result


@given(st.text(st.characters(), min_size=1), st.text(st.characters()))
def test_any_text_stays_one_visible_line_and_its_placebo_is_as_long(content, trigger):
    wording = Wording("Do " + content, trigger=trigger)
    _, item = prompt_text([wording]).split("\n")
    assert item.isprintable()
    assert len(placebo_text(wording)) == len(prompt_text([wording]))


PRIVATE = """My name is mia li and I fly Economy. Omar wants order ORD-44127 sent to Lisbon within 30 days.
{"user_id": "mia_li_3668", "address1": "9 elm row", "code": "ZFA04Y"} See https://shop.example/u/mia."""
PUBLIC = "Refunds take 30 days. Cabins are economy and business."


@pytest.mark.parametrize(
    "written",
    [
        "Refund order ORD-44127.",
        "Refund order 44127.",
        "Look up zfa04y first.",
        "Ask Omar first.",
        "Lisbon is far.",
        "Mia wants a refund.",
        "Use mia_li_3668.",
        "Ship to 9 Elm Row.",
        "Open https://shop.example/u/mia",
        "Write to anyone@else.example.",
        "Call +44 20 7946 0958.",
        "As in task refund-b.",
    ],
)
def test_a_detail_from_the_source_is_caught(written):
    assert leaks(written, PRIVATE, PUBLIC, ["refund-b"])


@pytest.mark.parametrize(
    "written", ["Refund Economy fares within 30 days.", "Look up the order by user_id, then offer 2 options."]
)
def test_what_every_run_sees_is_no_detail(written):
    assert not leaks(written, PRIVATE, PUBLIC, ["order"])


def test_a_kept_task_is_masked():
    text = "Hi, I'm Mia Li (mia@x.example), user mia_li_3668. Refund order 44-127, says Dr. Okafor."
    assert (
        masked(text) == "Hi, I'm [name] [name] ([email]), user [id]. Refund order [id], says [name]. [name]."
    )


def guideline(content, id=0, trigger="The goods arrived damaged", **fields):
    return Guideline(
        Wording(content, trigger=trigger), **{"service": "shop", "agent": "a", "id": id} | fields
    )


BASE = guideline("Look up the order before you refund the customer.", 1)


def test_a_near_duplicate_is_found_within_its_agent():
    again = "Look up the order before refunding the customer."
    assert duplicate_of(guideline(again), [BASE]) is BASE
    assert duplicate_of(guideline(again, agent="b"), [BASE]) is None
    assert conflicts(guideline(again), [BASE]) == []


@pytest.mark.parametrize(
    "content",
    [
        "Never look up the order before you refund the customer.",
        "Look up the order after you refund the customer.",
        "Refund the customer before you look up the order.",
        "Look up the order before you credit the customer.",
    ],
)
def test_opposite_advice_conflicts_and_is_never_merged(content):
    assert duplicate_of(guideline(content), [BASE]) is None
    assert conflicts(guideline(content), [BASE]) == [BASE]
    assert conflicts(BASE, [guideline(content, status=Status.REJECTED), guideline(content, agent="b")]) == []


def test_advice_for_another_situation_is_no_conflict():
    assert conflicts(guideline("Send the tracking link.", trigger="A parcel is late"), [BASE]) == []


def test_words_are_whole_in_any_script_and_however_accents_are_stored():
    assert overlap("पार्सल कब मिलेगा", "बिल की कापी भेजिए, पैसे दोबारा लिए") == 0
    assert overlap("सामान टूटा", "टूटा गिलास") == 0.5
    assert overlap("théière fêlée", unicodedata.normalize("NFD", "Théière fêlée")) == 1
