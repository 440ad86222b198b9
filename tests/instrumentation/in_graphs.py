"""Which LangGraph nodes name their sites. `test_environments.py` runs this where LangGraph is installed."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from langchain.agents import create_agent
from langchain_core.messages import ToolMessage
from langchain_core.prompts import ChatPromptTemplate
from langchain_core.runnables import RunnableLambda
from langchain_openai import ChatOpenAI
from langgraph.func import entrypoint, task
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode, tools_condition

from otel_consistency import decision
from tests.instrumentation.in_frameworks import AGENT, QUESTION, cancel, lookup


@pytest.fixture
def model(provider):
    return ChatOpenAI(model="model", base_url=provider.url, api_key="key")


@pytest.fixture
def sites(instrument, steps):
    instrument()
    return lambda: [step["agent_consistency.site"] for step in steps()]


def in_turn(**nodes):
    return (
        StateGraph(MessagesState)
        .add_sequence(list(nodes.items()))
        .add_edge(START, next(iter(nodes)))
        .compile()
    )


@pytest.mark.parametrize("holder", ["closure", "helper", "method", "chain", "own model", "sdk", "thread"])
def test_several_model_nodes_name_their_sites_from_the_first_step(holder, model, client, provider, sites):
    def closure(state):
        model.invoke("Hello")

    def helper(state):
        closure(state)

    class Desk:
        def __init__(self):
            self.models = {"quick": model}

        def answer(self, state):
            self._ask()

        def _ask(self):
            self.models["quick"].invoke("Hello")

    def own_model(state):
        ChatOpenAI(model="model", base_url=provider.url, api_key="key").invoke("Hello")

    def sdk(state):
        client.chat.completions.create(model="model", messages=[])

    def thread(state):
        with ThreadPoolExecutor() as pool:
            pool.submit(model.invoke, "Hello").result()

    chain = ChatPromptTemplate(["Hello"]) | model | (lambda reply: {})
    others = {"closure": closure, "helper": helper, "method": Desk().answer, "chain": chain}
    second = (others | {"own model": own_model, "sdk": sdk, "thread": thread})[holder]
    in_turn(classify=closure, draft=second).invoke(QUESTION)
    assert sites() == ["classify", "draft"]


def test_a_node_whose_model_we_cant_see_names_its_site_once_it_has_called(model, sites):
    def ask(state, config):
        config["configurable"]["model"].invoke("Hello")

    graph = in_turn(classify=ask, draft=ask)
    for _ in range(2):
        graph.invoke(QUESTION, {"configurable": {"model": model}})
    assert sites() == ["start", "draft", "classify", "draft"]


@pytest.mark.parametrize("runner", ["ToolNode", "by hand"])
def test_a_graphs_only_model_node_keeps_the_sites_of_its_context(runner, model, sites):
    def by_hand(state):
        calls = state["messages"][-1].tool_calls
        return {"messages": [ToolMessage(finder.invoke("7"), tool_call_id=call["id"]) for call in calls]}

    finder, bound = RunnableLambda(lookup), model.bind_tools([lookup, cancel])
    graph = StateGraph(MessagesState).add_node(
        "load", lambda state: {"messages": [("user", finder.invoke("7"))]}
    )
    graph.add_node("chatbot", lambda state: {"messages": bound.invoke(state["messages"])})
    graph.add_node("tools", by_hand if runner == "by hand" else ToolNode([lookup, cancel]))
    graph.add_edge(START, "load").add_edge("load", "chatbot").add_edge("tools", "chatbot")
    graph.add_conditional_edges("chatbot", tools_condition).compile().invoke(QUESTION)
    assert sites() == ["start", "after:cancel"]


def test_a_node_that_only_embeds_or_moderates_is_no_model_node(model, client, sites):
    def retrieve(state):
        if len(state["messages"]) > 9:
            client.moderations.create(input="Hello")
            client.embeddings.create(model="model", input="Hello")

    def answer(state):
        model.invoke("Hello")

    in_turn(retrieve=retrieve, answer=answer).invoke(QUESTION)
    assert sites() == ["start"]


def test_a_tools_own_call_is_not_pooled_with_a_prebuilt_agents(model, sites):
    def lookup(order: str) -> str:
        """Finds an order."""
        return model.invoke("Hello").text

    create_agent(model, [lookup, cancel]).invoke(QUESTION)
    assert sites() == ["start", "tools", "after:cancel"]


def test_an_agent_in_a_node_takes_the_nodes_name_unless_it_has_its_own(model, sites, steps):
    in_turn(research=create_agent(model), write=create_agent(model, name="writer")).invoke(QUESTION)
    assert sites() == ["research", "after:assistant"]
    assert [step[AGENT] for step in steps()] == ["LangGraph", "writer"]


def test_a_decision_outranks_its_node(model, sites):
    def ask(state):
        model.invoke("Hello")

    in_turn(classify=decision("triage")(ask), draft=ask).invoke(QUESTION)
    assert sites() == ["triage", "draft"]


def test_the_tasks_of_an_entrypoint_are_nodes(model, sites):
    @task
    def classify():
        model.invoke("Hello")

    @task
    def draft():
        model.invoke("Hello")

    entrypoint()(lambda _: (classify().result(), draft().result())).invoke(1)
    entrypoint()(lambda _: classify().result()).invoke(1)
    assert sites() == ["classify", "draft", "start"]
