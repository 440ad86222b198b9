import gzip
import json
from xml.etree import ElementTree

import pytest

from otel_consistency_collector import InputError, score, score_file
from tests.support.recordings import invoke, tool_call, write_lines

SMALL, LARGE = tool_call("refund", amount=100), tool_call("refund", amount=1000)
STEADY = {"id": "steady", "candidates": [SMALL] * 5}
TORN = {"id": 7, "candidates": [SMALL, LARGE, SMALL, LARGE, SMALL]}


def test_json_has_one_line_for_each_set(tmp_path):
    result = invoke("score", write_lines(tmp_path / "sets", STEADY, TORN), "--json")
    steady, torn = map(json.loads, result.stdout.splitlines())
    assert (result.exit_code, result.stderr) == (0, "")
    assert steady.items() >= {"id": "steady", "stability": 1, "flagged": False, "groups": [0] * 5}.items()
    assert torn.items() >= {"id": 7, "stability": 0.4, "flagged": True, "groups": [0, 1, 0, 1, 0]}.items()


def test_the_table_shows_the_split_and_keeps_escape_codes_as_text():
    given = json.dumps(TORN | {"id": "\x1b[2J\ud800"}).encode()
    result = invoke("score", "-", input=gzip.compress(given), color=True)
    assert "refund.amount: 100 (3) / 1000 (2)" in result.stdout
    assert r"\x1b[2J\ud800" in result.stdout
    assert "1 set scored, 1 flagged" in result.stdout


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        ('{"id": "x", "candidates": [', "ends too early"),
        ({"id": "x"}, "no list of `candidates`"),
        ([1, 2], "no list of `candidates`"),
        ({"candidates": [SMALL, 5]}, "candidate 2 is not an assistant message"),
        ({"candidates": [SMALL, {"text": "hi"}]}, "candidate 2 is not an assistant message"),
        ({"candidates": [{"tool_calls": "refund"}]}, "must be a list"),
        ({"candidates": [{"tool_calls": ["refund(1)"]}]}, "must be a list of objects"),
        ({"candidates": [{"role": "assistant", "parts": [{"text": "Yes"}]}]}, "it holds `parts`"),
        ({"candidates": [{"content": "On it.", "toolCalls": [{"name": "f"}]}]}, "it holds `toolCalls`"),
        ({"candidates": [{"content": [{"type": "tool-call", "toolName": "f"}]}]}, "it holds `tool-call`"),
        ({"candidates": [{"content": [{"toolUse": {"name": "f"}}]}]}, "it holds `toolUse`"),
        ({"candidates": [{"choices": [{"message": SMALL}, {"message": LARGE}]}]}, "several choices"),
        ({"candidates": [{"choices": [{"text": "Yes"}]}]}, "not an assistant message"),
        ({"candidates": [{"output": "Yes"}]}, "not an assistant message"),
        ({"candidates": ["a"] * 1001}, "over 1000 candidates"),
        (STEADY | {"tools": "refund"}, "`tools` must be"),
        (STEADY | {"finish_reasons": ["stop"]}, "one reason for each"),
        (STEADY | {"id": float("nan")}, "`id` must be"),
    ],
)
def test_good_records_beside_a_bad_one_are_scored(tmp_path, bad, cause):
    path = write_lines(tmp_path / "sets", STEADY, bad, TORN)
    result = invoke("score", path, "--json")
    assert [json.loads(line)["id"] for line in result.stdout.splitlines()] == ["steady", 7]
    assert f"{path}, line 2: " in result.stderr
    assert cause in result.stderr
    assert result.exit_code == 3


@pytest.mark.parametrize(
    ("records", "gate", "status"),
    [
        ([STEADY, TORN], "0.4", 0),
        ([STEADY, TORN], "0.41", 1),
        ([TORN, "bad"], "0.9", 1),
        ([STEADY, "bad"], "0.9", 3),
        ([STEADY, {"candidates": [SMALL]}], "0", 1),
        ([], "0", 2),
        (["bad"], "0", 2),
        ([STEADY], "nan", 2),
    ],
)
def test_exit_statuses(tmp_path, records, gate, status):
    assert invoke("score", write_lines(tmp_path / "sets", *records), "--fail-under", gate).exit_code == status


def test_junit_is_valid_whatever_the_text(tmp_path):
    path = write_lines(tmp_path / "sets", STEADY, TORN | {"id": "<&\0\x1b\ud800\uffff]]>"}, "bad")
    invoke("score", path, "--junit", tmp_path / "new" / "report.xml")
    suite = ElementTree.parse(tmp_path / "new" / "report.xml").find("testsuite")
    assert [suite.get(name) for name in ("tests", "failures", "errors")] == ["3", "1", "1"]
    assert suite[1].get("name") == r"<&\x00\x1b\ud800\uffff]]>"


SCHEMA = {"type": "object", "properties": {"currency": {"type": "string", "default": "EUR"}}}


@pytest.mark.parametrize(
    "tools",
    [
        [{"type": "function", "function": {"name": "refund", "parameters": SCHEMA}}],
        [{"type": "function", "name": "refund", "parameters": SCHEMA}],
        [{"name": "refund", "input_schema": SCHEMA}],
        {"refund": SCHEMA},
    ],
)
def test_a_default_from_the_schema_counts_as_given(tools):
    candidates = [SMALL, tool_call("refund", amount=100, currency="EUR")]
    assert (score(candidates).stability, score(candidates, tools=tools).stability) == (0, 1)


def test_a_finish_reason_is_honoured_wherever_it_is_written(tmp_path):
    whole, cut = (
        {"content": "I refunded $100 to card 4421 and sent receipt 77."},
        {"content": "I refunded $10"},
    )
    sets = [
        {"candidates": [whole, cut]},
        {"candidates": [whole, cut], "finish_reasons": ["stop", "length"]},
        {"candidates": [whole, cut | {"finish_reason": "length"}]},
        {"candidates": [whole, cut | {"stop_reason": "max_tokens"}]},
        {"candidates": [whole, {"message": cut, "finish_reason": "length"}]},
        {"candidates": [whole, {"choices": [{"message": cut, "finish_reason": "length"}]}]},
    ]
    scored = score_file(write_lines(tmp_path / "sets", *sets)).sets
    assert [(each.id, each.stability) for each in scored] == [(1, 0), (2, 1), (3, 1), (4, 1), (5, 1), (6, 1)]


def test_an_error_is_not_a_candidate():
    filtered = {"message": {"content": None}, "finish_reason": "content_filter"}
    scored = score([SMALL, None, {"error": {"message": "overloaded"}}, filtered, SMALL])
    assert (scored.stability, scored.groups) == (1, (0, None, None, None, 0))
    assert (score([SMALL, None]).stability, score([]).flagged) == (None, False)


async def test_the_api_takes_sdk_objects_and_settings_inside_a_running_loop():
    from openai.types.chat import ChatCompletionMessage

    candidates = [ChatCompletionMessage.model_validate(each) for each in TORN["candidates"]]
    assert (score(candidates).flagged, score(candidates, flag_below=0.4).flagged) == (True, False)
    with pytest.raises(InputError, match="no option `flag_under`"):
        score(candidates, flag_under=0.4)


def test_a_report_replaces_an_earlier_report_but_never_an_input(tmp_path):
    first, second = (write_lines(tmp_path / name, STEADY) for name in "ab")
    assert invoke("score", "--junit", first, second).exit_code == 2
    assert first.read_text() == second.read_text()
    assert [invoke("score", first, "--junit", tmp_path / "report").exit_code for _ in "12"] == [0, 0]
