"""Cloud credentials. Each vendor's library finds them and renews them. All of this may block."""

import os
import re
from abc import ABC, abstractmethod
from contextlib import suppress
from functools import partial
from importlib import import_module
from threading import Lock
from typing import Any, ClassVar

from ..access import is_loopback
from ..model import InputError
from ..providers.spec import Host

_OWN_HEADERS = {"authorization", "api-key", "x-api-key", "x-goog-api-key", "ocp-apim-subscription-key"}
_TIMEOUT_SECONDS = 20


class CredentialsError(Exception):
    """Its text is safe to log."""


class Credentials(ABC):
    library: ClassVar[str]
    variables: ClassVar[str]  # Any of these shows that the user set some up.
    advice: ClassVar[str]

    def __init__(self, host: Host) -> None:
        self._host = host
        self._lock = Lock()  # One renewal serves all the requests that wait.
        self._source: Any = None

    def headers(self, address: str, content: bytes) -> dict[str, str]:
        """Raises CredentialsError."""
        try:
            with self._lock:
                self._source = self._source or self._find()
                return self._headers(address, content)
        except Exception as error:  # The libraries share no base class, and their words may quote a secret.
            raise CredentialsError(f"no cloud credentials ({type(error).__name__}). {self.advice}") from None

    @abstractmethod
    def _find(self) -> Any: ...

    @abstractmethod
    def _headers(self, address: str, content: bytes) -> dict[str, str]: ...


class Aws(Credentials):
    library = "botocore.session"
    variables = (
        "AWS_ACCESS_KEY_ID AWS_PROFILE AWS_CONFIG_FILE AWS_SHARED_CREDENTIALS_FILE "
        "AWS_WEB_IDENTITY_TOKEN_FILE AWS_CONTAINER_CREDENTIALS_FULL_URI"
    )
    advice = "Check them with `aws sts get-caller-identity`, or give the endpoint a key"

    def _find(self) -> Any:
        session = import_module(self.library).get_session()
        in_host = re.search(r"\b[a-z]{2}(-gov)?-[a-z]+-\d\b", self._host.url.hostname or "")
        configured = os.environ.get("AWS_REGION") or session.get_config_variable("region")
        self._region = self._host.settings.region or (in_host[0] if in_host else configured) or "us-east-1"
        if (found := session.get_credentials()) is None:
            raise import_module("botocore.exceptions").NoCredentialsError
        return found

    def _headers(self, address: str, content: bytes) -> dict[str, str]:
        request = import_module("botocore.awsrequest").AWSRequest("POST", address, data=content)
        service = "bedrock-mantle" if "bedrock-mantle" in self._host.url.netloc else "bedrock"
        frozen = self._source.get_frozen_credentials()
        import_module("botocore.auth").SigV4Auth(frozen, service, self._region).add_auth(request)
        return {name.lower(): value for name, value in request.headers.items()}


class Google(Credentials):
    library = "google.auth.transport.requests"
    variables = "GOOGLE_APPLICATION_CREDENTIALS"
    advice = "Set GOOGLE_APPLICATION_CREDENTIALS, or run `gcloud auth application-default login`"

    def _find(self) -> Any:
        return _google_default()[0]

    def _headers(self, address: str, content: bytes) -> dict[str, str]:
        if not self._source.valid:
            self._source.refresh(partial(import_module(self.library).Request(), timeout=_TIMEOUT_SECONDS))
        headers: dict[str, str] = {}
        self._source.apply(headers)
        return headers


class Azure(Credentials):
    library = "azure.identity"
    variables = "AZURE_CLIENT_ID IDENTITY_ENDPOINT"
    advice = "Set AZURE_CLIENT_ID and its companions, run `az login`, or give the endpoint a key"

    def _find(self) -> Any:
        identity = import_module(self.library)
        scope = "https://cognitiveservices.azure.com/.default"
        return identity.get_bearer_token_provider(identity.DefaultAzureCredential(), scope)

    def _headers(self, address: str, content: bytes) -> dict[str, str]:
        return {"authorization": f"Bearer {self._source()}"}


_KINDS: dict[str, type[Credentials]] = {"bedrock": Aws, "google": Google, "azure": Azure}


def credentials_of(host: Host) -> Credentials | None:
    """None where the endpoint needs none. Raises InputError where their library is missing."""
    settings, kind = host.settings, _KINDS.get(host.cloud)
    has_its_own = host.key or _OWN_HEADERS & {name.lower() for name in settings.headers}
    if kind is None or has_its_own or settings.credentials == "none":
        return None
    is_the_clouds = host.provider in host.providers and host.takes_cloud_credentials("")
    is_needed = is_the_clouds or settings.credentials == "cloud"
    # A token must not reach a stranger, so of other hosts only a tunnel or sidecar gets one unasked.
    is_offered = is_loopback(host.url.hostname or "") and any(map(os.environ.get, kind.variables.split()))
    if not (is_needed or is_offered):
        return None
    try:
        import_module(kind.library)
    except ImportError:
        if not is_needed:
            return None
        raise InputError(
            f"Endpoint {settings.name} has no key, so it needs its cloud's credentials. "
            f"Run `pip install 'otel-consistency[{host.cloud}]'`, or give it a key."
        ) from None
    return kind(host)


def google_project(endpoint: str) -> str:
    """The project that Google's own clients would use. Raises InputError where there is none."""
    project = os.environ.get("GOOGLE_CLOUD_PROJECT") or os.environ.get("ANTHROPIC_VERTEX_PROJECT_ID")
    with suppress(import_module("google.auth.exceptions").GoogleAuthError):
        project = project or _google_default()[1]
    if not project:
        raise InputError(f"Endpoint {endpoint} needs a Google Cloud project. Set GOOGLE_CLOUD_PROJECT.")
    return project


def _google_default() -> Any:
    return import_module("google.auth").default(scopes=["https://www.googleapis.com/auth/cloud-platform"])
