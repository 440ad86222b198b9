"""The allow-list of Chat Completions: the fields, tools and parts that a replay may send."""

from collections.abc import Collection

from ...model import Json, Skip
from ..messages.models import is_claude
from ..safety import COMMON_FIELDS, Unsafe, check_fields, listed, names, parts
from ..shapes import table

_OPENAI_FIELDS = names(
    """
    messages n max_tokens max_completion_tokens functions function_call parallel_tool_calls response_format
    logit_bias logprobs top_logprobs modalities audio prediction verbosity moderation
    prompt_cache_key prompt_cache_options prompt_cache_retention
    """
)
_VLLM_FIELDS = names(
    """
    min_tokens stop_token_ids ignore_eos include_stop_str_in_output skip_special_tokens length_penalty
    spaces_between_special_tokens truncate_prompt_tokens add_generation_prompt continue_final_message
    add_special_tokens allowed_token_ids bad_words echo prompt_logprobs return_token_ids structured_outputs
    guided_json guided_regex guided_choice guided_grammar guided_decoding_backend guided_whitespace_pattern
    include_reasoning enable_thinking thinking_budget separate_reasoning
    """
)
_LLAMA_CPP_FIELDS = names(
    """
    n_predict n_keep n_probs min_keep repeat_penalty repeat_last_n penalize_nl tfs_z top_n_sigma samplers
    dynatemp_range dynatemp_exponent mirostat mirostat_tau mirostat_eta xtc_probability xtc_threshold
    dry_multiplier dry_base dry_allowed_length dry_penalty_last_n dry_sequence_breakers
    grammar json_schema reasoning_format parse_tool_calls timings_per_token
    """
)
_ROUTER_FIELDS = names("models route transforms usage random_seed safe_prompt extra_body")
_FIELDS = COMMON_FIELDS | _OPENAI_FIELDS | _VLLM_FIELDS | _LLAMA_CPP_FIELDS | _ROUTER_FIELDS
_BARRED = dict.fromkeys(
    names(
        """
        web_search_options search_parameters search_settings enable_search plugins compound_custom
        data_sources mcp_servers
        """
    ),
    Skip.HOSTED_TOOL,
)
# Gemini's compatible endpoint reads its own settings from `extra_body.google`.
_GOOGLE_FIELDS = names("thinking_config thought_tag_marker safety_settings media_resolution")
_GOOGLE_BARRED = {"cached_content": Skip.SERVER_STATE, "tools": Skip.HOSTED_TOOL}
_ROLES = names("system developer user assistant tool function")
_PARTS = names("text refusal image_url input_audio file audio_url video_url thinking redacted_thinking")


def check(body: Json, allowed_fields: Collection[str]) -> None:
    _check_tools(body.get("tools"))
    check_fields(body, _FIELDS, _BARRED, allowed_fields)
    if extra := body.get("extra_body"):
        check_fields(extra, names("google"), {}, allowed_fields)
        check_fields(extra.get("google") or {}, _GOOGLE_FIELDS, _GOOGLE_BARRED, allowed_fields)
    if _only_warms_cache(body):
        raise Unsafe(Skip.CACHE_WARMUP)
    for message in listed(body["messages"]):
        if message["role"] not in _ROLES:
            raise Unsafe(Skip.UNSAFE_FIELD)
        if message.get("audio"):  # The id of an earlier spoken reply.
            raise Unsafe(Skip.SERVER_STATE)
        if "tools" in message:
            _check_tools(message["tools"])
        content = message.get("content")
        if content is not None and not isinstance(content, str):
            _check_parts(content)


def _only_warms_cache(body: Json) -> bool:
    if table(body.get("prompt_cache_options")).get("prewarm") or body.get("n_predict") == 0:
        return True
    # To other models' servers, 0 may mean no limit.
    return is_claude(body.get("model") or "") and 0 in (
        body.get("max_tokens"),
        body.get("max_completion_tokens"),
    )


def _check_tools(declared: object) -> None:
    for tool in listed(declared):
        if tool.get("type") not in ("function", "custom"):
            raise Unsafe(Skip.HOSTED_TOOL)


def _check_parts(content: object) -> None:
    for part in parts(content):
        if part.get("type") not in _PARTS:
            raise Unsafe(Skip.UNSAFE_FIELD)
        if table(part.get("file")).get("file_id"):
            raise Unsafe(Skip.SERVER_STATE)
