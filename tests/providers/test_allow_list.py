import json

import pytest

from otel_consistency_collector import providers
from otel_consistency_collector.model import Api, Request, Skip
from tests.support import needs

CHAT, RESPONSES, MESSAGES = Api.CHAT, Api.RESPONSES, Api.MESSAGES
HOSTED, STATE, UNSAFE = Skip.HOSTED_TOOL, Skip.SERVER_STATE, Skip.UNSAFE_FIELD


def request(api, *items, **fields):
    history = [{"role": "user", "content": "Hi"}, *items]
    return Request(api, {"model": "m", providers.history_field(api): history, **fields})


def saying(api, part):
    return request(api, {"role": "user", "content": [part]})


MCP = {"type": "mcp", "server_url": "https://example.invalid"}
ADDED_MCP = {"type": "tool_addition", "tool": {"definition": {"type": "mcp_toolset"}}}
CASES = [
    (request(CHAT, top_k=4, min_p=0.1, repeat_penalty=1.1, provider={"only": ["a"]}, stream=True), None),
    (request(CHAT, web_search_options=None, plugins=[]), None),
    (request(CHAT, web_search_options={}), HOSTED),
    (request(CHAT, data_sources=[{}]), HOSTED),
    (request(CHAT, tools=[MCP]), HOSTED),
    (request(CHAT, model="gpt-4o-search-preview"), HOSTED),
    (request(CHAT, model="groq/compound-mini"), HOSTED),
    (request(CHAT, models=["a/b:online"]), HOSTED),
    (request(CHAT, model="acme-research-7b"), None),
    (request(CHAT, api_base="https://example.invalid"), UNSAFE),
    (request(CHAT, best_of=20), UNSAFE),
    (request(CHAT, extra_body={"google": {"thinking_config": {"thinking_level": "low"}}}), None),
    (request(CHAT, extra_body={"google": {"cached_content": "cachedContents/c"}}), STATE),
    (request(CHAT, extra_body={"google": {"novel": 1}}), UNSAFE),
    (request(CHAT, extra_body={"plugins": [{"id": "web"}]}), UNSAFE),
    (request(CHAT, model="anthropic/claude-sonnet-5.5", max_tokens=0), Skip.CACHE_WARMUP),
    (request(CHAT, max_tokens=0), None),
    (saying(CHAT, {"type": "image_url", "image_url": {"url": "data:,"}}), None),
    (saying(CHAT, {"type": "file", "file": {"file_id": "f"}}), STATE),
    (saying(CHAT, {"type": "novel"}), UNSAFE),
    (request(CHAT, messages=[]), Skip.MALFORMED),
    (request(CHAT, messages="Hi"), Skip.MALFORMED),
    (request(RESPONSES, input="Hi", store=True, background=True), None),
    (request(RESPONSES, conversation="c"), STATE),
    (request(RESPONSES, previous_response_id="r"), STATE),
    (request(RESPONSES, prompt={"id": "p"}), STATE),
    (request(RESPONSES, {"type": "item_reference", "id": "i"}), STATE),
    (request(RESPONSES, {"id": "i"}), STATE),
    (request(RESPONSES, {"type": "reasoning", "id": "rs", "summary": []}), None),
    (request(RESPONSES, context_management=[{"type": "compaction", "compact_threshold": 9000}]), None),
    (request(RESPONSES, context_management=[{"type": "novel"}]), UNSAFE),
    (request(RESPONSES, prompt_cache_options={"prewarm": True}), Skip.CACHE_WARMUP),
    (request(RESPONSES, prompt_cache_options={"prewarm": False}), None),
    (saying(RESPONSES, {"type": "input_image", "file_id": "f"}), STATE),
    (request(RESPONSES, tools=[{"type": "web_search"}]), HOSTED),
    (request(RESPONSES, tools=[{"type": "namespace", "tools": [MCP]}]), HOSTED),
    (request(RESPONSES, tools=[{"type": "shell", "environment": {"type": "container_auto"}}]), HOSTED),
    (request(RESPONSES, tools=[{"type": "shell", "environment": {"type": "local"}}]), None),
    (request(RESPONSES, tools=[{"type": "tool_search"}]), HOSTED),
    (request(RESPONSES, {"type": "additional_tools", "tools": [MCP]}), HOSTED),
    (request(RESPONSES, {"type": "tool_search_output", "tools": [MCP]}), HOSTED),
    (request(RESPONSES, {"type": "mcp_approval_response", "approve": True}), HOSTED),
    (request(RESPONSES, {"type": "novel"}), UNSAFE),
    (request(MESSAGES, tools=[{"name": "f"}, {"type": "bash_20250124", "name": "bash"}]), None),
    (request(MESSAGES, tools=[{"type": "web_search_20250305", "name": "web_search"}]), HOSTED),
    (request(MESSAGES, mcp_servers=[{}]), HOSTED),
    (request(MESSAGES, container="c"), HOSTED),
    (request(MESSAGES, tools=[{"type": "browser_toolset_20260801"}, {"type": "wait_20261101"}]), None),
    (request(MESSAGES, tools=[{"type": "computer_toolset_20260801"}]), None),
    (request(MESSAGES, tools=[{"type": "mcp_toolset"}]), HOSTED),
    (saying(MESSAGES, {"type": "tool_result", "content": [{"type": "browser_state", "tabs": []}]}), None),
    (request(MESSAGES, context_management={"edits": [{"type": "clear_tool_uses_20250919"}]}), None),
    (request(MESSAGES, context_management={"edits": [{"type": "novel_20270101"}]}), UNSAFE),
    (saying(MESSAGES, {"type": "compaction", "content": "So far, a refund."}), None),
    (saying(MESSAGES, {"type": "compaction", "tool_changes": [ADDED_MCP]}), HOSTED),
    (request(MESSAGES, max_tokens=0), Skip.CACHE_WARMUP),
    (request(MESSAGES, thread={"id": "t"}), STATE),
    (saying(MESSAGES, ADDED_MCP), HOSTED),
    (saying(MESSAGES, {"type": "tool_addition", "tool": {"definition": {"name": "f"}}}), None),
    (
        saying(MESSAGES, {"type": "tool_result", "content": [{"type": "image", "source": {"type": "file"}}]}),
        STATE,
    ),
]


@pytest.mark.parametrize(("step", "reason"), CASES)
def test_allow_list(step, reason):
    assert providers.check(step) == reason


def test_a_user_may_add_fields_but_not_those_known_to_have_effects():
    assert providers.check(request(CHAT, tenant="a"), ["tenant"]) is None
    assert providers.check(request(RESPONSES, previous_response_id="r"), ["previous_response_id"]) is None
    assert providers.check(request(RESPONSES, conversation="c"), ["conversation"]) is STATE
    assert providers.check(request(MESSAGES, mcp_servers=[{}]), ["mcp_servers"]) is HOSTED


def test_requests_of_real_frameworks_pass_unless_the_server_holds_their_history():
    checked = 0
    for wire in needs.shared("data/dialects").glob("*/wire.json"):
        for sent in json.loads(wire.read_text()):
            api = next(api for api in Api if providers.path(api) in sent["path"])
            held = sent["request"].get("previous_response_id")
            assert providers.check(Request(api, sent["request"])) == (STATE if held else None), (
                wire.parent.name
            )
            checked += 1
    assert checked > 20
