import agents
import openai
from shop import POLICY, TOOLS, URL, drained, main

agents.set_trace_processors([])  # Its default one exports to OpenAI.
agents.set_tracing_disabled(True)


def agent():
    model = agents.OpenAIResponsesModel("gpt-5-shop", openai.AsyncOpenAI(base_url=URL))
    tools = [agents.function_tool(function) for function in TOOLS.values()]
    return agents.Agent("support", instructions=POLICY, model=model, tools=tools)


def plain(task):
    agents.Runner.run_sync(agent(), task)


async def awaited(task):
    await agents.Runner.run(agent(), task)


async def streamed(task):
    await drained(agents.Runner.run_streamed(agent(), task).stream_events())


async def chained(task):
    await agents.Runner.run(agent(), task, auto_previous_response_id=True)


main(plain, awaited, streamed, chained)
