from functools import partial

import anthropic
from shop import URL, claude_blocks, claude_loop, drained, every_style, got, main

CLOUDS = {
    "Bedrock": {"base_url": URL},
    "Vertex": {
        "base_url": f"{URL}/v1",
        "region": "europe-west1",
        "project_id": "shop",
        "access_token": "key",
    },
}


async def ask(client, stream, **arguments):
    reply = client.messages.create(model="claude-shop", stream=stream, **arguments)
    if stream:
        return claude_blocks([event.to_dict() for event in await drained(reply)])
    return (await got(reply)).to_dict()["content"]


async def settle(task, is_async, stream, cloud):
    client = getattr(anthropic, f"{'Async' * is_async}Anthropic{cloud}")(**CLOUDS[cloud])
    await claude_loop(task, partial(ask, client, stream))


main(*every_style(settle, cloud="Bedrock"), *every_style(settle, cloud="Vertex"))
