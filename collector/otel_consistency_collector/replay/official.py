"""`--provider`: a provider's official endpoint, set up from the variables that its own SDK reads."""

import os

from pydantic import ValidationError

from ..model import InputError
from ..providers import directory
from ..settings.replay import EndpointSettings

_FROM_VARIABLES = ("vertex", "bedrock", "azure", "ollama")
NAMES = [name for name, each in directory.PROVIDERS.items() if each.url or name in _FROM_VARIABLES]


def settings_of(name: str) -> EndpointSettings:
    """Raises InputError for a name that we don't know, or a variable that is missing."""
    provider = directory.PROVIDERS.get(directory.named(name))
    if provider is None or provider.name not in NAMES:
        raise InputError(f"--provider: write some of {', '.join(NAMES)}. List any other under `endpoints`.")
    variables = provider.keys.split()
    key_variable = next((each for each in variables if os.environ.get(each, "").strip()), None)
    if provider.url and not key_variable:
        raise InputError(f"--provider {name}: set {' or '.join(variables)} to its key.")
    url = provider.url or _url_of(provider.name)
    try:
        return EndpointSettings.model_validate(
            {"name": provider.name, "url": url, "kind": provider.kind, "key_variable": key_variable}
        )
    except ValidationError as error:
        cause = error.errors()[0]["msg"].removeprefix("Value error, ")
        raise InputError(f"--provider {name}: its variables give no usable address: {cause}.") from None


def _url_of(name: str) -> str:
    """There is no default region, since the choice says where prompts may go."""
    if name == "bedrock":
        region = _required(name, "its region", "AWS_REGION", "AWS_DEFAULT_REGION")
        return f"https://bedrock-runtime.{region}.amazonaws.com{'.cn' * region.startswith('cn-')}"
    if name == "vertex":
        location = _required(name, "its location", "GOOGLE_CLOUD_LOCATION", "CLOUD_ML_REGION")
        if location in ("us", "eu"):
            return f"https://aiplatform.{location}.rep.googleapis.com"
        return f"https://{'' if location == 'global' else f'{location}-'}aiplatform.googleapis.com"
    if name == "azure":
        return _required(name, "the resource's URL", "AZURE_OPENAI_ENDPOINT")
    host = os.environ.get("OLLAMA_HOST", "").strip().replace("0.0.0.0", "127.0.0.1") or "127.0.0.1"
    if "://" in host:
        return host
    return f"http://{host}" if host.rpartition(":")[2].isdigit() else f"http://{host}:{directory.OLLAMA_PORT}"


def _required(name: str, what: str, *variables: str) -> str:
    for variable in variables:
        if value := os.environ.get(variable, "").strip():
            return value
    raise InputError(f"--provider {name}: set {variables[0]} to {what}.")
