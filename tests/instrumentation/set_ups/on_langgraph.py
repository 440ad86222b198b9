from langchain_openai import ChatOpenAI
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode
from shop import POLICY, TOOLS, URL, drained, every_style, got, main

model = ChatOpenAI(model="gpt-shop", base_url=URL).bind_tools(list(TOOLS.values()))


def ask(state):
    return {"messages": model.invoke([("system", POLICY), *state["messages"]])}


tools = ToolNode(list(TOOLS.values()))
nodes = [("find", ask), ("finding", tools), ("choose", ask), ("settling", tools), ("reply", ask)]
graph = StateGraph(MessagesState).add_sequence(nodes).add_edge(START, "find").compile(name="support")


async def settle(task, is_async, stream):
    question = {"messages": [("user", task)]}
    if stream:
        await drained((graph.astream if is_async else graph.stream)(question, stream_mode="messages"))
    else:
        await got((graph.ainvoke if is_async else graph.invoke)(question))


main(*every_style(settle))
