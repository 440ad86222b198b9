import dspy
from shop import POLICY, TOOLS, URL, drained, every_style, got, main


async def settle(task, is_async, stream, model):
    agent = dspy.ReAct(dspy.Signature("request -> answer", POLICY), tools=list(TOOLS.values()))
    agent.set_lm(dspy.LM(model, api_base=f"{URL}/v1", api_key="key", cache=False))
    if stream:
        await drained(dspy.streamify(agent, is_async_program=is_async)(request=task))
    else:
        await got((agent.acall if is_async else agent)(request=task))


main(*every_style(settle, model="openai/gpt-shop"), *every_style(settle, model="openai/gpt-4o"))
