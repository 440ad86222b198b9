import openai
import pytest
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter

from otel_consistency import ConsistencyInstrumentor, _faults
from tests.instrumentation.servers import Endpoint, Provider


@pytest.fixture
def provider():
    with Provider() as server:
        yield server


@pytest.fixture
def endpoint():
    with Endpoint() as server:
        yield server


@pytest.fixture
def client(provider):
    http = openai.DefaultHttpxClient(verify=False)  # Loading the CA bundle is most of a test's time.
    with openai.OpenAI(base_url=provider.url, api_key="sk-secret", max_retries=0, http_client=http) as client:
        yield client


@pytest.fixture
def ask(client):
    def ask(text="Where is my order?", **options):
        options = {"model": "model", "messages": [{"role": "user", "content": text}]} | options
        return client.chat.completions.create(**options)

    return ask


@pytest.fixture
def instrument(monkeypatch, endpoint, caplog):
    """Upper-case keywords set OTEL_CONSISTENCY_ variables. A fault that we contained fails the test."""
    instrumentor = ConsistencyInstrumentor()
    _faults._reported.clear()

    def instrument(**options):
        for name, value in ({"ENDPOINT": endpoint.url} | options).items():
            if name.isupper():
                monkeypatch.setenv(f"OTEL_CONSISTENCY_{name}", str(value))
        instrumentor.instrument(**{name: value for name, value in options.items() if name.islower()})
        return instrumentor

    yield instrument
    if instrumentor.is_instrumented_by_opentelemetry:
        instrumentor.uninstrument()
    records = [r for r in caplog.get_records("call") if not r.name.startswith(("asyncio", "LiteLLM"))]
    assert not [r.message for r in records if "could not" in r.message or r.exc_info]


@pytest.fixture
def steps(endpoint):
    """The steps that have reached the endpoint."""

    def steps():
        assert ConsistencyInstrumentor().flush(30)
        return endpoint.steps

    return steps


class App:
    """The app's own tracing pipeline."""

    def __init__(self, **options):
        self.provider, self._exporter = TracerProvider(**options), InMemorySpanExporter()
        self.provider.add_span_processor(SimpleSpanProcessor(self._exporter))
        self.tracer = self.provider.get_tracer("app")

    @property
    def spans(self):
        return self._exporter.get_finished_spans()


@pytest.fixture
def make_app():
    return App


@pytest.fixture
def app():
    return App()
