from llama_index.core.agent.workflow import AgentWorkflow, FunctionAgent
from llama_index.llms.openai import OpenAI
from shop import POLICY, TOOLS, URL, every_style, main


async def settle(task, is_async, stream, in_workflow):
    llm = OpenAI("gpt-4o", api_base=URL)
    agent = FunctionAgent(
        name="support", llm=llm, system_prompt=POLICY, tools=list(TOOLS.values()), streaming=stream
    )
    await (AgentWorkflow([agent]) if in_workflow else agent).run(task)


main(*every_style(settle, [True], in_workflow=False), *every_style(settle, [True], in_workflow=True))
