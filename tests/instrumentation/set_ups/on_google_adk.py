from google.adk.agents import Agent, RunConfig
from google.adk.agents.run_config import StreamingMode
from google.adk.models import Gemini
from google.adk.runners import Runner
from google.adk.sessions import InMemorySessionService
from google.genai import types
from shop import POLICY, TOOLS, URL, drained, every_style, main


async def settle(task, is_async, stream):
    model = Gemini(model="gemini-shop", base_url=URL)
    agent = Agent(name="support", model=model, instruction=POLICY, tools=list(TOOLS.values()))
    runner = Runner(app_name="shop", agent=agent, session_service=InMemorySessionService())
    session = await runner.session_service.create_session(app_name="shop", user_id="ann")
    events = (runner.run_async if is_async else runner.run)(
        user_id="ann",
        session_id=session.id,
        new_message=types.UserContent(task),
        run_config=RunConfig(streaming_mode=StreamingMode.SSE if stream else StreamingMode.NONE),
    )
    await drained(events)


main(*every_style(settle))
