"""The names that our spans use, and the form of their values."""

SCOPE = "otel_consistency"

DECISION = "agent_consistency.decision"
SITE = "agent_consistency.site"
# The shape of the request's body, and of RESPONSE, which is that API's own reply when it does not stream:
#   openai.chat, openai.responses, anthropic.messages (on Bedrock and Vertex too), gemini.generate_content,
#   bedrock.converse, ollama.chat, ollama.generate.
# Bedrock's Invoke takes the model's own body, which names the API: anthropic.messages if it has
# `anthropic_version`, bedrock.converse for Nova's, openai.chat for other `messages`, else bedrock.invoke.
# The last has a `prompt`, and a reply with `generation`, `outputs[].text` or `choices[].text`.
API = "agent_consistency.api"
# The URL's path as it was sent, still percent-encoded, with `?api-version=...` if the query has one. The
# rest of the query is left out, and a gateway's prefix before the API's route may be: both can hold a key.
# The collector reads the model, Azure's deployment and the API's version from it. It tells the provider by
# this and SERVER_ADDRESS. REQUEST stays the bytes that were sent, even where they name no model.
ROUTE = "agent_consistency.route"
RUN_ID = "agent_consistency.run.id"
TASK_ID = "agent_consistency.task.id"
TIER = "agent_consistency.run.tier"
SCENARIO = "agent_consistency.run.scenario"
OUTCOME = "agent_consistency.outcome"
ARM = "agent_consistency.guidelines.arm"
RELATION = "agent_consistency.guidelines.relation"
REQUEST = "agent_consistency.request"
REQUEST_LENGTH = "agent_consistency.request.length"
RESPONSE = "agent_consistency.response"
RESPONSE_LENGTH = "agent_consistency.response.length"
PARTIAL = "agent_consistency.response.partial"
REDACTED = "agent_consistency.redacted"
OMITTED = "agent_consistency.capture.omitted"
REPLAY = "agent_consistency.replay"

AGENT = "gen_ai.agent.name"
CONVERSATION_ID = "gen_ai.conversation.id"
OPERATION = "gen_ai.operation.name"
PROVIDER = "gen_ai.provider.name"
REQUEST_MODEL = "gen_ai.request.model"  # The body's, else the URL's, decoded and without `models/`.
RESPONSE_ID = "gen_ai.response.id"
RESPONSE_MODEL = "gen_ai.response.model"
FINISH_REASONS = "gen_ai.response.finish_reasons"
INPUT_TOKENS = "gen_ai.usage.input_tokens"
OUTPUT_TOKENS = "gen_ai.usage.output_tokens"
SERVER_ADDRESS = "server.address"
SERVER_PORT = "server.port"
ERROR_TYPE = "error.type"

Value = str | bool | int | float | tuple[str, ...]
Attributes = dict[str, Value]

_MAX_TAG_LENGTH = 1024


def tag(value: object) -> str:
    """A name or id as text that any exporter can encode: one lone surrogate would cost a whole batch."""
    text = str(value)[:_MAX_TAG_LENGTH]
    return text if text.isascii() else text.encode(errors="backslashreplace").decode()


def tags(values: dict[str, object]) -> Attributes:
    """Those of the values that say something."""
    return {name: tag(value) for name, value in values.items() if value is not None and value != ""}
