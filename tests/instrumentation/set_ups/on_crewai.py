from crewai import LLM, Agent, Crew, Task
from crewai.tools import tool
from shop import POLICY, TOOLS, URL, drained, main


def crew(stream=False):
    llm, tools = LLM("openai/gpt-shop", base_url=URL), [tool(function) for function in TOOLS.values()]
    support = Agent(role="support", goal="Settle orders.", backstory=POLICY, llm=llm, tools=tools)
    writer = Agent(role="writer", goal="Write well.", backstory="Brief.", llm=llm)
    tasks = [
        Task(description="{task}", expected_output="A sentence.", agent=support),
        Task(name="draft", description="Draft a letter: {task}", expected_output="A letter.", agent=writer),
        Task(description="Sign the letter: {task}", expected_output="A letter.", agent=writer),
    ]
    return Crew(agents=[support, writer], tasks=tasks, stream=stream, tracing=False)


def plain(task):
    crew().kickoff({"task": task})


def streamed(task):
    list(crew(stream=True).kickoff({"task": task}))


async def awaited(task):
    await crew().akickoff({"task": task})


async def awaited_and_streamed(task):
    await drained(crew(stream=True).akickoff({"task": task}))


main(plain, streamed, awaited, awaited_and_streamed)
