"""The public providers: how a span or a URL shows each one, and where its official endpoint is."""

import re
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import lru_cache

from ..model import Api, Upstream
from . import routes

OLLAMA_PORT = 11434


@dataclass(frozen=True, slots=True)
class Provider:
    name: str
    hosts: str  # Patterns, with spaces between them, like the next.
    aliases: str = ""  # What spans, LiteLLM and frameworks also call it.
    url: str = ""  # For `--provider`, where it needs no region or account.
    keys: str = ""  # The variables that usually hold its key.
    kind: str = "openai"
    api: Api | None = None  # Its own, if that is not OpenAI's.
    maker: str = ""  # Whose closed models it serves under their plain names. Others serve open ones.
    company: str = ""  # The name in spans that don't say which of its services they called.


_GOOGLE = "gcp.gemini google-gla google.generative-ai google_genai google_ai_studio"
_VERTEX = """
    gcp.vertex_ai vertex_ai vertex_ai_beta vertexai google-vertex google.vertex google_vertexai
    vertex.anthropic
    """
_PROVIDERS = (
    Provider("openai", "*.openai.com", "", "https://api.openai.com/v1", "OPENAI_API_KEY", maker="openai"),
    Provider(
        "anthropic",
        "*.anthropic.com",
        url="https://api.anthropic.com",
        keys="ANTHROPIC_API_KEY",
        kind="anthropic",
        api=Api.MESSAGES,
        maker="anthropic",
    ),
    Provider(
        "gemini",
        "generativelanguage.googleapis.com",
        _GOOGLE,
        url="https://generativelanguage.googleapis.com",
        keys="GOOGLE_API_KEY GEMINI_API_KEY",
        kind="gemini",
        api=Api.GEMINI,
        maker="google",
        company="google",
    ),
    Provider(
        "vertex",
        "*aiplatform*.googleapis.com",
        _VERTEX,
        kind="gemini",
        api=Api.GEMINI,
        maker="google",
        company="google",
    ),
    Provider("google", "", "gcp.gen_ai gcp.vertex.agent", api=Api.GEMINI),
    Provider(
        "bedrock",
        "*bedrock*.amazonaws.com *bedrock*.amazonaws.com.cn bedrock*.api.aws",
        "aws.bedrock aws amazon-bedrock amazon_bedrock bedrock_converse anthropic-bedrock",
        keys="AWS_BEARER_TOKEN_BEDROCK",
        kind="bedrock",
        api=Api.CONVERSE,
        maker="bedrock",
    ),
    Provider(
        "azure",
        "*.openai.azure.* *.cognitiveservices.azure.* *.ai.azure.com *.api.cognitive.microsoft.com",
        "azure.ai.openai azure.ai.inference az.ai.openai az.ai.inference azure_ai azure_openai azure-openai",
        keys="AZURE_OPENAI_API_KEY",
        kind="azure",
        maker="openai",
    ),
    Provider("ollama", "ollama.com", "ollama_chat", keys="OLLAMA_API_KEY", kind="ollama", api=Api.OLLAMA),
    Provider("groq", "*.groq.com", "", "https://api.groq.com/openai/v1", "GROQ_API_KEY"),
    Provider(
        "mistral", "*.mistral.ai", "mistral_ai mistralai", "https://api.mistral.ai/v1", "MISTRAL_API_KEY"
    ),
    Provider("deepseek", "*.deepseek.com", "", "https://api.deepseek.com", "DEEPSEEK_API_KEY"),
    Provider("xai", "*.x.ai", "x_ai", "https://api.x.ai/v1", "XAI_API_KEY"),
    Provider(
        "openrouter",
        "openrouter.ai *.openrouter.ai",
        "",
        "https://openrouter.ai/api/v1",
        "OPENROUTER_API_KEY",
    ),
    Provider("together", "*.together.xyz *.together.ai", "together_ai togetherai"),
    Provider("fireworks", "*.fireworks.ai", "fireworks_ai"),
    Provider("cerebras", "*.cerebras.ai"),
    Provider("cohere", "*.cohere.com *.cohere.ai", "cohere_chat"),
    Provider("perplexity", "*.perplexity.ai"),
    Provider("deepinfra", "*.deepinfra.com"),
    Provider("sambanova", "*.sambanova.ai"),
    Provider("nebius", "*.nebius.com *.nebius.ai"),
    Provider("nvidia", "*.api.nvidia.com", "nvidia_nim"),
    Provider("huggingface", "router.huggingface.co"),
    Provider("moonshot", "*.moonshot.ai *.moonshot.cn", "moonshotai"),
    Provider("dashscope", "dashscope*.aliyuncs.com"),
    Provider("zai", "api.z.ai open.bigmodel.cn"),
    Provider("minimax", "*.minimax.io *.minimaxi.com"),
    Provider("watsonx", "*.ml.cloud.ibm.com", "ibm.watsonx.ai"),
    Provider("oci", "*.oci.oraclecloud.com"),
    Provider("cloudflare", "api.cloudflare.com"),  # Its gateway has another host.
    Provider("ai21", "api.ai21.com", "ai21_chat"),
    Provider("replicate", "api.replicate.com"),
    Provider("baseten", "*.baseten.co"),
    Provider("novita", "*.novita.ai"),
    Provider("hyperbolic", "*.hyperbolic.xyz"),
    Provider("friendli", "*.friendli.ai", "friendliai"),
    Provider("volcengine", "*.volces.com"),
    Provider("scaleway", "api.scaleway.ai"),
    Provider("ovhcloud", "*.ai.cloud.ovh.net"),
    Provider("meta_llama", "api.llama.com"),
)

PROVIDERS = {provider.name: provider for provider in _PROVIDERS}
_BY_NAME = {name: each.name for each in _PROVIDERS for name in (each.name, *each.aliases.split())}
_MAKERS = {
    "openai": re.compile(r"(ft:)?(gpt-(?!oss)|chatgpt|codex|o\d|text-embedding-(3|ada))"),
    "anthropic": re.compile(r"claude-"),
    "google": re.compile(r"gemini-"),
    "bedrock": re.compile(
        r"arn:aws|([a-z-]{2,6}\.)?(amazon|anthropic|meta|mistral|cohere|ai21|deepseek|openai|qwen|writer)\.[a-z]"
    ),
}
_ONLY_SERVED_BY = {
    Api.CONVERSE: "bedrock",
    Api.INVOKE: "bedrock",
    Api.OLLAMA: "ollama",
    Api.OLLAMA_GENERATE: "ollama",
}


@lru_cache(256)
def at(host: str) -> str:
    """The public provider at a host. Empty for a gateway, a local server and any other that we don't know."""
    host = host.lower().rstrip(".")
    return next(
        (each.name for each in _PROVIDERS if any(fnmatchcase(host, p) for p in each.hosts.split())), ""
    )


def named(name: str) -> str:
    """The provider that a library's name stands for, such as `aws.bedrock` or `groq.chat`."""
    name = name.lower().strip('"')
    return _BY_NAME.get(name) or _BY_NAME.get(name.rpartition(".")[0], "")


def maker_of(model: str) -> str:
    """Whose closed model a name is. Empty for an open model or an alias."""
    return next((maker for maker, names in _MAKERS.items() if names.match(model)), "")


def upstream(
    api: Api, model: str, *, name: str = "", host: str = "", port: int = 0, path: str = ""
) -> Upstream:
    """Where a call went: by its host if we know that, else by its URL's form, else by its span's word."""
    route = routes.read(path)
    by_protocol = "ollama" if port == OLLAMA_PORT else _ONLY_SERVED_BY.get(api)
    provider = at(host) or route.provider or by_protocol or _claimed(name, model, host)
    return Upstream(provider, route.text)


def _claimed(name: str, model: str, host: str) -> str:
    provider = named(name)
    if provider not in ("openai", "anthropic"):
        return provider
    # Libraries give these two names to whatever server their SDK calls, so the model has to agree.
    maker = maker_of(model)
    if maker == "bedrock" or (maker == "anthropic" and "@" in model):
        return "bedrock" if maker == "bedrock" else "vertex"
    is_gateway = host and provider == "openai"  # It may lead to Azure as well.
    return provider if maker == provider and not is_gateway else ""
