import json

import litellm
from shop import CHAT_TOOLS, POLICY, URL, claude_blocks, claude_loop, drained, every_style, got, main, use


async def completion(task, is_async, stream, model):
    messages = [{"role": "system", "content": POLICY}, {"role": "user", "content": task}]
    while True:
        call = litellm.acompletion if is_async else litellm.completion
        reply = await got(call(model=model, api_base=URL, messages=messages, tools=CHAT_TOOLS, stream=stream))
        if stream:
            reply = litellm.stream_chunk_builder(await drained(reply) if is_async else list(reply))
        message = reply.choices[0].message
        if not message.tool_calls:
            return
        [call] = message.tool_calls
        result = use(call.function.name, json.loads(call.function.arguments))
        messages += [message, {"role": "tool", "tool_call_id": call.id, "content": result}]


async def rust_route(task, is_async, stream):
    async def ask(**arguments):
        create = litellm.anthropic.messages.acreate
        reply = await create(model="anthropic/claude-shop", api_base=URL, stream=stream, **arguments)
        if not stream:
            return reply["content"]
        lines = b"".join(await drained(reply)).splitlines()
        return claude_blocks([json.loads(line[5:]) for line in lines if line.startswith(b"data:")])

    await claude_loop(task, ask)


main(
    *every_style(completion, model="anthropic/claude-shop"),
    *every_style(completion, model="openai/gpt-shop"),
    *every_style(rust_route, [True]),  # It has no synchronous form.
)
