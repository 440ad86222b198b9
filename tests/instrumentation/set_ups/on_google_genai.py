from google import genai
from google.oauth2.credentials import Credentials
from shop import POLICY, TOOLS, URL, drained, every_style, got, main

OPTIONS = {"base_url": URL}
developer = genai.Client(api_key="key", http_options=OPTIONS)
vertex = genai.Client(
    vertexai=True,
    project="shop",
    location="europe-west1",
    credentials=Credentials("key"),
    http_options=OPTIONS,
)


async def settle(task, is_async, stream, client):
    models = (client.aio if is_async else client).models
    config = {"system_instruction": POLICY, "tools": list(TOOLS.values())}
    call = models.generate_content_stream if stream else models.generate_content
    await (drained if stream else got)(call(model="gemini-shop", contents=task, config=config))


main(*every_style(settle, client=developer), *every_style(settle, client=vertex))
