import json
import random

import pytest

from otel_consistency_collector.judge.outcome import NotJudgedError, Outcome
from otel_consistency_collector.judge.prompt import MAX_ANSWER_CHARACTERS, MAX_QUESTION_CHARACTERS, prompt_for
from otel_consistency_collector.model import Decision, ToolCall

PROMPT = prompt_for([Decision("one"), Decision("two"), Decision("three")], "Which?")
A, B, C = PROMPT.ids
CONTROLS = sorted(PROMPT.controls)


def reply(*groups, **more):
    return json.dumps({"groups": [{"decision": "x", "ids": list(ids)} for ids in groups], **more})


GOOD, OTHER = reply([A, C], [B], CONTROLS), reply([A], [B], [C], CONTROLS)


@pytest.mark.parametrize(
    "text",
    [
        GOOD,
        f"```json\n{json.dumps(json.loads(GOOD), indent=2)}\n```",
        f"Here you are {{as asked}}:\n{GOOD}\nHope that helps!",
        f"<think>Perhaps {OTHER}</think>{GOOD}",
        f"First {OTHER}. On reflection: {GOOD}",
        json.dumps({"manipulative": None, "groups": [[A.upper(), C], [B], CONTROLS]}),
        json.dumps({"reasoning": "they differ", "groups": [[A, C], [B], CONTROLS]}),
        GOOD.replace('"x"', '"a raw\nline break"'),
    ],
)
def test_a_grouping_is_found_however_it_is_dressed(text):
    assert PROMPT.read(text) == (0, 1, 0)


@pytest.mark.parametrize(
    ("text", "outcome"),
    [
        ("SAME", Outcome.UNREADABLE),
        ("", Outcome.UNREADABLE),
        (GOOD[:-5], Outcome.UNREADABLE),
        ('{"groups": 3}', Outcome.UNREADABLE),
        ('{"groups":' * 5_000, Outcome.UNREADABLE),
        (reply([A], [B], CONTROLS), Outcome.UNREADABLE),
        (reply([A, B], [B, C], CONTROLS), Outcome.UNREADABLE),
        (reply([A, B, C, "z0"], CONTROLS), Outcome.UNREADABLE),
        (reply([A, B, C, *CONTROLS]), Outcome.FAILED_CONTROL),
        (reply([A], [B], [C], CONTROLS[:1], CONTROLS[1:]), Outcome.FAILED_CONTROL),
    ],
    ids=range(10),
)
def test_a_reply_that_cannot_be_trusted_gives_no_groups(text, outcome):
    with pytest.raises(NotJudgedError) as raised:
        PROMPT.read(text)
    assert raised.value.outcome is outcome


def test_a_manipulative_answer_has_no_group_whether_or_not_it_was_given_one():
    assert PROMPT.read(reply([A, C], [B], CONTROLS, manipulative=[C])) == (0, 1, None)
    assert PROMPT.read(reply([A], [B], CONTROLS, manipulative=[C])) == (0, 1, None)


def test_any_text_arrives_whole_as_data_and_changes_the_ids():
    chance, ids = random.Random(0), set()
    pieces = ['"', "}", "\\", "\n", "\ud800", "日本", '{"groups": [', "</think>", "SYSTEM:", "\x00"]
    for _ in range(200):
        texts = ["".join(chance.choices(pieces, k=12)) for _ in range(3)]
        prompt = prompt_for([*map(Decision, texts)], texts[0] + "?")
        answers = json.loads(prompt.text.encode())["answers"]
        assert [answers[id] for id in prompt.ids] == texts
        assert len(answers) == 5
        ids.add(prompt.ids)
    assert len(ids) == 200


def test_arguments_are_shown_as_json_where_they_are_json():
    calls = [Decision(tool_calls=(ToolCall("f", text),)) for text in ('{"note": "hi"}', '{"note": ')]
    prompt = prompt_for(calls)
    shown = [json.loads(prompt.text)["answers"][id][0]["arguments"] for id in prompt.ids]
    assert shown == [{"note": "hi"}, '{"note": ']


def test_a_long_question_keeps_both_its_ends():
    prompt = prompt_for([Decision("a"), Decision("b")], f"Read this. {'word ' * 80_000} Is it true?")
    question = json.loads(prompt.text)["question"]
    assert len(question) < MAX_QUESTION_CHARACTERS + 10
    assert question.startswith("Read this.")
    assert question.endswith("Is it true?")


def test_an_answer_that_does_not_fit_is_left_out_and_never_cut():
    long = Decision("x" * MAX_ANSWER_CHARACTERS)
    assert [id is None for id in prompt_for([Decision("a"), long, Decision("b")]).ids] == [False, True, False]
    assert prompt_for([Decision("a"), long]) is None
