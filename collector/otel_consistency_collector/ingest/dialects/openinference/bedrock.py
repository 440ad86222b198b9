"""boto3 under OpenInference: `input.value` holds Converse's messages, or the body or prompt of Invoke."""

import re
from base64 import b64encode
from dataclasses import replace
from typing import Any

from .... import providers
from ....model import Api, Content, Fidelity, IncompleteRequestError, Json, Skip, Upstream
from ....providers.bedrock import invoke
from ....providers.parsing import structured
from ....providers.rebuilding.parts import text
from ....providers.rebuilding.shapes import present
from ....providers.shapes import table, tables
from ....providers.spec import segment
from ...span import Span
from ...values import check_flattened, numbered

_SYSTEM = "llm.input_messages.0."
_INFERENCE = {name: name for name in ("maxTokens", "temperature", "topP", "stopSequences")} | {
    "max_new_tokens": "maxTokens"
}
_PRINTED_BYTES = re.compile(r"""b(['"])(.*)\1""", re.DOTALL)


def is_call(span: Span, given: Any) -> bool:
    if isinstance(given, str):  # Older releases put Converse's last message there.
        return span.origin.scope.endswith("bedrock") and _SYSTEM + "message.role" not in span.attributes
    if isinstance(given, dict):
        return span.origin.scope.endswith("bedrock") and "messages" in given
    blocks = [block for message in tables(given) for block in tables(message.get("content"))]
    is_converse = bool(blocks) and all("type" not in block for block in blocks)
    return is_converse and (
        span.origin.scope.endswith("bedrock") or span.attributes.label("llm.provider") == "aws"
    )


def read(span: Span, given: Any, reply: Any) -> Content:
    attributes = span.attributes
    model, reason = attributes.label("llm.model_name"), attributes.label("llm.finish_reason")
    if not model or (span.lost_attributes and not isinstance(given, dict)):
        raise IncompleteRequestError(Skip.DROPPED_ATTRIBUTES if span.lost_attributes else Skip.INCOMPLETE)
    parameters = table(attributes.json("llm.invocation_parameters"))
    if isinstance(given, dict):
        api, body, response = invoke.api_of(given), given, table(reply)
    elif isinstance(given, str):
        api, body = Api.INVOKE, {**parameters, "prompt": given}
        response = {"generation": attributes.get("output.value"), "stop_reason": reason} if reply else {}
    else:
        api, body = Api.CONVERSE, _converse(span, given, parameters)
        response = (
            {"output": {"message": reply}, "stopReason": reason} if reason and isinstance(reply, dict) else {}
        )
    request = providers.wire_request(api, {**body, "model": model})
    upstream = Upstream("bedrock", f"/model/{segment(model)}/invoke" if isinstance(given, dict) else "")
    fidelity = Fidelity.EXACT if isinstance(given, dict) else Fidelity.REBUILT
    return Content(replace(request, upstream=upstream), providers.decision(api, response), fidelity)


def _converse(span: Span, messages: list[Any], parameters: Json) -> Json:
    """The span has the fields of `inferenceConfig` and the model's own in one table."""
    attributes = span.attributes
    check_flattened(attributes, (_SYSTEM,))
    first = table(attributes.tree(_SYSTEM).get("message"))
    if not first:  # Its messages were hidden, and the system prompt with them.
        raise IncompleteRequestError(Skip.INCOMPLETE)
    system = None
    if first.get("role") == "system":
        said = [
            table(table(each).get("message_content")).get("text") for each in numbered(first.get("contents"))
        ]
        system = [{"text": text(each).text} for each in said or [first.get("content")]]
    tools = [structured(entry["tool"]["json_schema"]) for entry in numbered(attributes.tree("llm.tools."))]
    uses_tools = any("toolUse" in block for each in tables(messages) for block in tables(each.get("content")))
    if not tools and (uses_tools or attributes.label("llm.finish_reason") == "tool_use"):
        raise IncompleteRequestError(Skip.MISSING_TOOLS)
    extra = {name: value for name, value in parameters.items() if name not in _INFERENCE}
    if "topK" in extra:  # Nova's, which Converse takes only among the model's own fields.
        extra["inferenceConfig"] = {"topK": extra.pop("topK")}
    return present(
        system=system,
        messages=_with_base64(messages),
        inferenceConfig={_INFERENCE[name]: parameters[name] for name in parameters if name in _INFERENCE}
        or None,
        toolConfig={"tools": tools} if tools else None,
        additionalModelRequestFields=extra or None,
    )


def _with_base64(value: Any, key: str = "") -> Any:
    """boto3 takes bytes, which the span has as Python prints them."""
    if isinstance(value, dict) and key not in ("json", "input"):
        return {name: _with_base64(item, name) for name, item in value.items()}
    if isinstance(value, list):
        return [_with_base64(item, key) for item in value]
    if (
        key in ("bytes", "redactedContent")
        and isinstance(value, str)
        and (printed := _PRINTED_BYTES.fullmatch(value))
    ):
        try:
            return b64encode(printed[2].encode("ascii").decode("unicode_escape").encode("latin-1")).decode()
        except UnicodeError:
            raise IncompleteRequestError(Skip.MISSING_MEDIA) from None
    return value
