import pytest
from hypothesis import given
from hypothesis import strategies as st

from otel_consistency_collector import providers
from otel_consistency_collector.model import Api, Content, Decision, Fidelity, Request, ToolCall
from otel_consistency_collector.pipeline.history import History

SAID = [{"role": role, "content": "text"} for role in ("system", "user", "assistant")]
MESSAGES = {
    Api.CHAT: [
        {"role": "assistant", "tool_calls": [{"id": "1", "function": {"name": "find", "arguments": "{}"}}]},
        {"role": "tool", "tool_call_id": "1", "content": "Error: none"},
    ],
    Api.MESSAGES: [
        {"role": "assistant", "content": [{"type": "tool_use", "id": "1", "name": "find", "input": {}}]},
        {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "1", "is_error": True}]},
    ],
    Api.RESPONSES: [
        {"type": "function_call", "call_id": "1", "name": "find", "arguments": "{}"},
        {"type": "function_call_output", "call_id": "1", "output": "Error: none"},
        {"type": "reasoning"},
    ],
    Api.GEMINI: [
        {"role": "model", "parts": [{"functionCall": {"name": "find"}}]},
        {"role": "user", "parts": [{"functionResponse": {"name": "find", "response": {"error": "none"}}}]},
    ],
    Api.CONVERSE: [
        {"role": "assistant", "content": [{"toolUse": {"toolUseId": "1", "name": "find", "input": {}}}]},
        {"role": "user", "content": [{"toolResult": {"toolUseId": "1", "status": "error"}}]},
    ],
    Api.OLLAMA: [
        {"role": "assistant", "tool_calls": [{"function": {"name": "find", "arguments": {}}}]},
        {"role": "tool", "content": "Error: none"},
    ],
}


def content(api, messages):
    body = {"system": "Be brief.", "instructions": "Be brief.", providers.history_field(api): messages}
    return Content(Request(api, body), Decision("", (ToolCall("find", "{}"),)), Fidelity.EXACT)


def facts(history):
    """An extended history keeps no earlier hashes, so that it does not grow with its run."""
    return {name: value for name, value in vars(history).items() if not name.startswith("_")}


@pytest.mark.slow
@pytest.mark.parametrize("api", MESSAGES)
@given(data=st.data())
def test_reading_only_the_new_messages_gives_what_reading_all_does(api, data):
    some = st.lists(st.sampled_from(SAID + MESSAGES[api]), min_size=1, max_size=3)
    messages = data.draw(some)
    history = History.of(content(api, messages))
    for added in data.draw(st.lists(some, min_size=1, max_size=4)):
        messages = messages + added
        history = history.extended(content(api, messages), len(added))
        assert facts(history) == facts(History.of(content(api, messages)))
