"""Says, once each, what model calls go unrecorded."""

import logging
from functools import partial
from types import ModuleType

from .._faults import log, warn_once
from .._settings import HTTP_HOOKS
from .patches import Patches

_USE_CHAT = "Serve the model behind an OpenAI-compatible server, and call that."
_USE_GENAI = "Use the google-genai package."

# Model SDKs that use gRPC, a subprocess, their own sockets, an API that we can't replay, or no network.
_UNSUPPORTED = {
    "google.generativeai": _USE_GENAI,
    "google.ai.generativelanguage": _USE_GENAI,
    "vertexai.generative_models": _USE_GENAI,
    "xai_sdk": "Use the openai package with xAI's address.",
    "cohere": "Use the openai package with Cohere's compatibility address.",
    "dashscope": "Use the openai package with DashScope's compatible address.",
    "aws_sdk_bedrock_runtime": "Use boto3.",
    "claude_agent_sdk": "It calls the model from another process. Route it through an instrumented gateway.",
    "lmstudio": "Use the openai package with LM Studio's address.",
    "llama_cpp": _USE_CHAT,
    "gpt4all": _USE_CHAT,
    "mlx_lm": _USE_CHAT,
    "vllm": _USE_CHAT,
}
_NEED_HTTP_HOOKS = (
    "google.genai",
    "ollama",
    "litellm",
    "dspy",
    "mistralai",
    "groq",
    "strands",
    "langchain_aws",
)


def install(patches: Patches, has_http_hooks: bool) -> None:
    fixes = _UNSUPPORTED | dict.fromkeys(() if has_http_hooks else _NEED_HTTP_HOOKS, f"Unset {HTTP_HOOKS}.")
    for name, fix in fixes.items():
        patches.when_imported(name, partial(_report_sdk, name, fix))


def _report_sdk(name: str, fix: str, module: ModuleType) -> None:
    warn_once(f"the model calls that {name} makes itself are not recorded. {fix}")


def report_call(host: str, path: str, cause: str) -> None:
    message = f"model calls to {path} on {host} are not recorded: {cause}"
    warn_once(message)
    if log.isEnabledFor(logging.INFO):  # `doctor` lists each.
        log.info("otel-consistency: %s", message, extra={"missed": f"{host}{path}"})
