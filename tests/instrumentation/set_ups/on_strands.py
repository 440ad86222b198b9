from shop import POLICY, TOOLS, URL, every_style, got, main
from strands import Agent, tool
from strands.models import BedrockModel


async def settle(task, is_async, stream):
    model = BedrockModel(model_id="eu.anthropic.claude-shop-v1:0", endpoint_url=URL, streaming=stream)
    tools = [tool(function) for function in TOOLS.values()]
    agent = Agent(model, name="support", system_prompt=POLICY, tools=tools, callback_handler=None)
    await got((agent.invoke_async if is_async else agent)(task))


main(*every_style(settle))
