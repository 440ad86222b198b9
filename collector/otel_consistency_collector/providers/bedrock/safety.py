"""The allow-list of Converse: the fields, tools and blocks that a replay may send."""

from collections.abc import Collection

from ...model import Json, Skip
from ..messages import safety as claude
from ..safety import DELIVERY_FIELDS, Unsafe, check_fields, listed, names

DELIVERY = DELIVERY_FIELDS | names("requestMetadata serviceTier")
_FIELDS = DELIVERY | names(
    """
    model messages system inferenceConfig toolConfig guardrailConfig outputConfig performanceConfig
    additionalModelRequestFields additionalModelResponseFieldPaths projectIdentifier schemaVersion
    """
)
_BARRED = {"promptVariables": Skip.SERVER_STATE}
# In `additionalModelRequestFields`, beside all that Claude's own API may be sent.
_MODEL_FIELDS = names("inferenceConfig reasoningConfig reasoning_config topK response_format")
_BLOCKS = names(
    """
    text json image document video audio toolUse toolResult guardContent cachePoint reasoningContent
    citationsContent searchResult toolAddition toolRemoval
    """
)


def check(body: Json, allowed_fields: Collection[str]) -> None:
    for tool in listed((body.get("toolConfig") or {}).get("tools")):
        if tool.keys() - {"toolSpec", "cachePoint"}:
            raise Unsafe(Skip.HOSTED_TOOL)
    check_fields(body, _FIELDS, _BARRED, allowed_fields)
    if ":prompt/" in body["model"]:  # A stored prompt, which may bring tools.
        raise Unsafe(Skip.SERVER_STATE)
    if extra := body.get("additionalModelRequestFields"):
        claude.check({"messages": [], **extra}, {*allowed_fields, *_MODEL_FIELDS})
    _check_blocks(body.get("system"))
    for message in listed(body["messages"]):
        if message["role"] not in ("user", "assistant", "system"):
            raise Unsafe(Skip.UNSAFE_FIELD)
        _check_blocks(message.get("content"))


def _check_blocks(blocks: object) -> None:
    for block in listed(blocks):
        if block.keys() - _BLOCKS:
            raise Unsafe(Skip.UNSAFE_FIELD)
        from_server = block.get("toolAddition", {}).get("tool", {}).get("serverName")
        if from_server or block.get("toolUse", {}).get("type") == "server_tool_use":
            raise Unsafe(Skip.HOSTED_TOOL)
        _check_blocks(block.get("toolResult", {}).get("content"))
