import ollama
from shop import POLICY, TOOLS, URL, drained, every_style, got, main, use


async def settle(task, is_async, stream):
    client = (ollama.AsyncClient if is_async else ollama.Client)(URL)
    messages = [{"role": "system", "content": POLICY}, {"role": "user", "content": task}]
    while True:
        reply = client.chat("llama-shop", messages, tools=list(TOOLS.values()), stream=stream)
        message = ((await drained(reply))[0] if stream else await got(reply)).message
        if not message.tool_calls:
            return
        call = message.tool_calls[0].function
        messages += [
            message,
            {"role": "tool", "tool_name": call.name, "content": use(call.name, call.arguments)},
        ]


main(*every_style(settle))
