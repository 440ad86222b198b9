from shop import POLICY, TOOLS, URL, every_style, main
from smolagents import OpenAIServerModel, ToolCallingAgent, tool


async def settle(task, is_async, stream):
    agent = ToolCallingAgent(
        [tool(function) for function in TOOLS.values()],
        OpenAIServerModel("gpt-shop", api_base=URL),
        name="support",
        instructions=POLICY,
        stream_outputs=stream,
        verbosity_level=-1,
    )
    list(agent.run(task, stream=True)) if stream else agent.run(task)


main(*every_style(settle, [False]))
