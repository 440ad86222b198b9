"""Real frameworks, instrumentors and gunicorn. `test_environments.py` runs this where they are installed."""

import asyncio
import sys
import urllib.request
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext

import agents
import openai
import pydantic_ai
import pytest
from langchain.agents import create_agent
from langchain_openai import ChatOpenAI
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, MessagesState, StateGraph
from openinference.instrumentation.langchain import LangChainInstrumentor
from openinference.instrumentation.openai import OpenAIInstrumentor as OpenInference
from opentelemetry.instrumentation.genai.openai import OpenAIInstrumentor as Official

from otel_consistency import outcome, run
from tests.instrumentation import replies
from tests.instrumentation.test_processes import INSTRUMENT, PROGRAMS, asked, variables
from tests.support.processes import eventually, free_port, running

RUN, CONVERSATION, AGENT = "agent_consistency.run.id", "gen_ai.conversation.id", "gen_ai.agent.name"
TRACE = "the trace id"
QUESTION = {"messages": [("user", "Where is my order?")]}


def lookup(order: str) -> str:
    """Finds an order."""
    return "shipped"


def cancel(order: str) -> str:
    """Cancels an order."""
    return "cancelled"


@pytest.fixture(autouse=True)
def on_loopback(monkeypatch, provider):
    for name, value in {"OPENAI_BASE_URL": provider.url, "ANTHROPIC_BASE_URL": provider.url}.items():
        monkeypatch.setenv(name, value)
        monkeypatch.setenv(name.replace("BASE_URL", "API_KEY"), "key")
    monkeypatch.setenv("LANGSMITH_TRACING", "false")
    monkeypatch.setenv("LANGCHAIN_TRACING_V2", "false")
    agents.set_trace_processors([])  # Its default one exports to OpenAI.
    agents.set_tracing_disabled(True)


def column(steps, name):
    return [step.raw.trace_id if name == TRACE else step.get(name) for step in steps()]


def assert_two_runs_of_two_steps(steps, key, agent):
    first, same, second, also = column(steps, key)
    assert None not in (first, second)
    assert first == same != second == also
    assert column(steps, AGENT) == [agent] * 4
    assert column(steps, "agent_consistency.site") == ["start", "after:cancel"] * 2
    assert all(step.response for step in steps())


def graph(provider, **options):
    return create_agent(
        ChatOpenAI(model="model", base_url=provider.url), [lookup, cancel], name="support", **options
    )


@pytest.mark.parametrize("style", ["invoke", "ainvoke", "stream", "astream_events"])
async def test_a_langgraph_invocation_is_a_run(style, provider, instrument, steps):
    instrument()
    agent = graph(provider)
    for _ in range(2):
        if style == "invoke":
            agent.invoke(QUESTION)
        elif style == "ainvoke":
            await agent.ainvoke(QUESTION)
        elif style == "stream":
            assert list(agent.stream(QUESTION, stream_mode="messages"))
        else:
            assert [event async for event in agent.astream_events(QUESTION, version="v2")]
    assert_two_runs_of_two_steps(steps, TRACE, "support")
    assert column(steps, RUN) == [None] * 4  # An id would keep the turns of a conversation apart.


def test_where_the_app_traces_an_invocation_gets_a_run_id_and_no_parent(provider, app, instrument, steps):
    instrument(tracer_provider=app.provider)
    for _ in range(2):
        graph(provider).invoke(QUESTION)
    assert_two_runs_of_two_steps(steps, RUN, "support")
    assert [span.parent for span in app.spans] == [None] * 4


@pytest.mark.parametrize("framework", ["langgraph", "langgraph, streamed", "responses", "chat"])
@pytest.mark.parametrize("in_request", [True, False])
async def test_where_the_app_traces_turns_are_joined_by_their_history(
    framework, in_request, provider, app, instrument, steps
):
    async def turn(history, text):
        history = [*history, {"role": "user", "content": text}]
        with app.tracer.start_as_current_span("POST /chat") if in_request else nullcontext():
            if framework == "langgraph":
                return graph(provider).invoke({"messages": history})["messages"]
            if framework == "langgraph, streamed":
                events = graph(provider).stream({"messages": history}, stream_mode=["messages", "values"])
                return list(events)[-1][1]["messages"]
            kind = agents.OpenAIChatCompletionsModel if framework == "chat" else agents.OpenAIResponsesModel
            return (await agents.Runner.run(sdk_agent(provider, kind), history)).to_input_list()

    instrument(tracer_provider=app.provider, CAPTURE_RATE=0)
    ann = await turn([], f"Ann, {framework}, {in_request}")
    bob = await turn([], f"Bob, {framework}, {in_request}")
    await turn(await turn(ann, "And the other?"), "Thanks")
    await turn(bob, "Thanks")
    await turn(ann, "A second try")
    runs = column(steps, RUN)
    assert None not in runs
    assert [runs.index(run) for run in runs] == [0, 0, 2, 2, 0, 0, 2, 7]


def test_a_langgraph_thread_is_a_conversation(provider, instrument, steps):
    instrument()
    agent, config = graph(provider, checkpointer=InMemorySaver()), {"configurable": {"thread_id": 7}}
    agent.invoke(QUESTION, config)
    agent.with_config(config).invoke(QUESTION)
    assert (column(steps, CONVERSATION), column(steps, RUN)) == (["7"] * 3, [None] * 3)


def test_a_graphs_branches_and_subgraphs_share_its_run_but_its_consumer_does_not(
    provider, ask, instrument, steps, endpoint
):
    def grade(state):
        ask()
        outcome(success=True)

    instrument()
    outer = StateGraph(MessagesState).add_node("inner", graph(provider)).add_node(grade)
    outer = outer.add_edge(START, "inner").add_edge(START, "grade").compile(name="helpline")
    events = outer.stream(QUESTION, stream_mode="values")
    next(events)
    ask()
    list(events)
    consumer, *inside = steps()
    assert consumer.raw.trace_id != inside[0].raw.trace_id
    assert sorted(step[AGENT] for step in inside) == ["helpline", "support", "support"]
    assert len({(span.raw.trace_id, span.get(RUN)) for span in endpoint.spans[1:]}) == 1
    assert len(endpoint.spans) == 5


def test_an_explicit_run_outranks_the_frameworks(provider, instrument, steps):
    instrument()
    with run("helpline", run_id="mine", task_id="task"):
        graph(provider).invoke(QUESTION, {"configurable": {"thread_id": "thread"}})
    seen = {(s[RUN], s[AGENT], s[CONVERSATION], s["agent_consistency.task.id"]) for s in steps()}
    assert seen == {("mine", "helpline", "thread", "task")}


def sdk_agent(provider, kind=agents.OpenAIResponsesModel, name="support", **options):
    model = kind("model", openai.AsyncOpenAI(base_url=provider.url))
    return agents.Agent(
        name, model=model, **({"tools": [*map(agents.function_tool, (lookup, cancel))]} | options)
    )


@pytest.mark.parametrize("kind", [agents.OpenAIResponsesModel, agents.OpenAIChatCompletionsModel])
@pytest.mark.parametrize("style", ["run", "run_sync", "run_streamed"])
async def test_an_agents_sdk_invocation_is_a_run(style, kind, provider, instrument, steps):
    instrument()
    for _ in range(2):
        agent = sdk_agent(provider, kind)
        if style == "run":
            await agents.Runner.run(agent, "Hello")
        elif style == "run_sync":
            await asyncio.to_thread(agents.Runner.run_sync, agent, "Hello")
        else:
            assert [event async for event in agents.Runner.run_streamed(agent, "Hello").stream_events()]
    assert_two_runs_of_two_steps(steps, TRACE, "support")
    assert column(steps, RUN) == [None] * 4  # An id would keep the turns of a conversation apart.


@pytest.mark.parametrize("is_disabled", [True, False])
async def test_an_agents_sdk_group_or_session_is_a_conversation(is_disabled, provider, instrument, steps):
    agents.set_tracing_disabled(is_disabled)
    instrument()
    agent = sdk_agent(provider, tools=[])
    await agents.Runner.run(agent, "Hello", run_config=agents.RunConfig(group_id="config"))
    with agents.trace("turn", group_id="trace"):
        await agents.Runner.run(agent, "Hello")
    await agents.Runner.run(agent, "Hello", session=agents.SQLiteSession("session"))
    assert (column(steps, CONVERSATION), column(steps, RUN)) == (["config", "trace", "session"], [None] * 3)


async def test_a_handoff_changes_the_agent_but_not_the_run(monkeypatch, provider, instrument, steps):
    monkeypatch.setattr(replies, "CALLS", [("call_1", "transfer_to_billing", {})])
    instrument()
    await agents.Runner.run(sdk_agent(provider, handoffs=[sdk_agent(provider, name="billing")]), "Hello")
    assert column(steps, AGENT) == ["support", "billing"]
    assert len(set(column(steps, TRACE))) == 1


@pytest.mark.parametrize("model", ["openai-chat:model", "openai-responses:model", "anthropic:model"])
@pytest.mark.parametrize("style", ["run", "run_stream"])
async def test_a_pydantic_ai_invocation_is_a_run_named_after_its_variable(style, model, instrument, steps):
    instrument()
    support = pydantic_ai.Agent(model, tools=[lookup, cancel])
    for _ in range(2):
        if style == "run":
            await support.run("Hello")
        else:
            async with support.run_stream("Hello") as result:
                assert [event async for event in result.stream_response()]
    assert_two_runs_of_two_steps(steps, CONVERSATION, "support")


async def test_pydantic_ai_turns_and_delegates_are_one_conversation(instrument, steps):
    async def lookup(order: str) -> str:
        return (await pydantic_ai.Agent("openai-chat:model", name="clerk").run(order)).output

    instrument()
    support = pydantic_ai.Agent("openai-chat:model", tools=[lookup, cancel])
    first = await support.run("Hello")
    await support.run("Thanks", message_history=first.all_messages())
    assert column(steps, AGENT) == ["support", "clerk", "support", "support"]
    assert column(steps, CONVERSATION) == [first.conversation_id] * 4


async def test_pydantic_ai_infers_the_same_name_with_us(instrument):
    async def name():
        support = pydantic_ai.Agent("openai-chat:model")
        async with support.iter("Hello"):
            return support.name

    without = await name()
    instrument()
    assert await name() == without


@pytest.mark.parametrize("other", [Official, OpenInference, LangChainInstrumentor])
@pytest.mark.parametrize("we_are_first", [True, False])
@pytest.mark.parametrize("stream", [False, True])
def test_beside_another_instrumentor_a_call_is_one_step_counted_once(
    other, we_are_first, stream, provider, app, instrument
):
    starts = [
        lambda: instrument(ENDPOINT="", CAPTURE_RATE=1, tracer_provider=app.provider),
        lambda: other().instrument(tracer_provider=app.provider),
    ]
    for start in starts if we_are_first else reversed(starts):
        start()
    try:
        ChatOpenAI(model="model", base_url=provider.url, streaming=stream).invoke("Hello")
    finally:
        other().uninstrument()
    [ours] = [span for span in app.spans if span.instrumentation_scope.name == "otel_consistency"]
    assert ours.attributes["agent_consistency.request"].encode() == provider.requests[0].body
    counts = ("gen_ai.usage.input_tokens", "llm.token_count.prompt")
    assert sum(max(span.attributes.get(name, 0) for name in counts) for span in app.spans) == 11


def test_gunicorns_workers_each_send_their_own_steps(provider, endpoint):
    address, paths = f"127.0.0.1:{free_port()}", [f"/{number}" for number in range(8)]
    options = f"--preload --workers 2 --threads 2 --no-control-socket --bind {address} web_agent"
    command = [INSTRUMENT, sys.executable, "-m", "gunicorn", *options.split()]

    def get(path):
        return eventually(lambda: urllib.request.urlopen(f"http://{address}{path}").read())

    with running(command, cwd=PROGRAMS, env=variables(provider, endpoint)), ThreadPoolExecutor(4) as pool:
        list(pool.map(get, paths))
    assert asked(endpoint) == [*paths, "loading"]
