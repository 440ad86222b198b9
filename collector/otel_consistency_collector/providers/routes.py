"""What the path of a call's URL says. Gemini, Bedrock, Vertex and Azure name the model only there."""

import re
from dataclasses import dataclass
from functools import lru_cache
from urllib.parse import unquote

MAX_LENGTH = 4096  # An ARN may have 2,048 characters.

_PLACE = r"(?:/projects/(?P<project>[^/]+)/locations/(?P<location>[^/]+))?"
_VERSION = r"(?:/(?P<version>v1(?:alpha|beta)?\d?))?"
_METHOD = r":(?P<method>(?:generateContent|streamGenerateContent|rawPredict|streamRawPredict))$"
_ROUTES = (
    ("bedrock", r"/model/(?P<model>.+)/(?P<method>converse(?:-stream)?|invoke(?:-with-response-stream)?)$"),
    ("azure", r"/deployments/(?P<deployment>[^/]+)/(?:chat/completions|responses)$"),
    ("vertex", rf"{_VERSION}{_PLACE}/publishers/(?:google|anthropic)/models/(?P<model>[^/]+){_METHOD}"),
    ("vertex", rf"{_VERSION}{_PLACE}/(?P<model>(?:publishers/[^/]+/models|endpoints)/[^/]+){_METHOD}"),
    ("gemini", rf"{_VERSION}/(?:models/|(?=tunedModels/))(?P<model>(?:tunedModels/)?[^/]+){_METHOD}"),
)
_PATTERNS = [(provider, re.compile(pattern)) for provider, pattern in _ROUTES]
_API_VERSION = re.compile(r"(?:^|&)api-version=([\w.-]{1,40})(?:&|$)", re.ASCII)


@dataclass(frozen=True, slots=True, kw_only=True)
class Route:
    """Its names are decoded, and come from a span: pass each through `segment` to put it in a URL."""

    text: str = ""  # The part of the path and query that says all this, without a gateway's prefix.
    provider: str = ""  # Whose form of URL it is.
    model: str = ""
    method: str = ""  # Such as `converse-stream` or `generateContent`.
    deployment: str = ""
    version: str = ""  # Azure's `api-version`, or the one in Google's path.
    project: str = ""
    location: str = ""

    @property
    def is_plain(self) -> bool:
        return all(
            map(is_plain_name, filter(None, (self.model, self.deployment, self.project, self.location)))
        )

    @property
    def streams(self) -> bool:
        return "stream" in self.method


def is_plain_name(name: str) -> bool:
    """False for one that a server, once it has decoded the URL, could take for another path."""
    return bool(re.fullmatch(r"\w[\w.:/@+-]{0,2047}", name, re.ASCII)) and ".." not in name


@lru_cache(256)
def read(address: str) -> Route:
    """Read a URL's path and query. Most APIs' say nothing."""
    path, _, query = address[:MAX_LENGTH].partition("?")
    dated = _API_VERSION.search(query)
    version, suffix = (dated[1], f"?api-version={dated[1]}") if dated else ("", "")
    for provider, pattern in _PATTERNS:
        if found := pattern.search(path.replace("%3A", ":")):
            names = {name: unquote(value) for name, value in found.groupdict().items() if value}
            return Route(text=found[0] + suffix, provider=provider, **{"version": version, **names})
    return Route(text=suffix, provider="azure", version=version) if dated else Route()
