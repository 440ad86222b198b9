import json

import boto3
from shop import POLICY, SCHEMA, TOOLS, URL, claude_blocks, claude_loop, every_style, main, use

client = boto3.client("bedrock-runtime", endpoint_url=URL)
SPECS = {"tools": [{"toolSpec": {"name": name, "inputSchema": {"json": SCHEMA}}} for name in TOOLS]}
MODEL = "arn:aws:bedrock:eu-west-1:123456789012:inference-profile/eu.anthropic.claude-shop-v1:0"


async def converse(task, is_async, stream):
    messages = [{"role": "user", "content": [{"text": task}]}]
    arguments = {"modelId": MODEL, "system": [{"text": POLICY}], "messages": messages, "toolConfig": SPECS}
    while True:
        if stream:
            events = [
                data for event in client.converse_stream(**arguments)["stream"] for data in event.values()
            ]
            given = "".join(data.get("delta", {}).get("toolUse", {}).get("input", "") for data in events)
            call = given and events[1]["start"]["toolUse"] | {"input": json.loads(given)}
        else:
            call = client.converse(**arguments)["output"]["message"]["content"][0].get("toolUse")
        if not call:
            return
        result = {"toolUseId": call["toolUseId"], "content": [{"text": use(call["name"], call["input"])}]}
        messages.append({"role": "assistant", "content": [{"toolUse": call}]})
        messages.append({"role": "user", "content": [{"toolResult": result}]})


async def invoke(task, is_async, stream):
    async def ask(**arguments):
        body = json.dumps(arguments | {"anthropic_version": "bedrock-2023-05-31"})
        if not stream:
            return json.load(client.invoke_model(modelId=MODEL, body=body)["body"])["content"]
        events = client.invoke_model_with_response_stream(modelId=MODEL, body=body)["body"]
        return claude_blocks([json.loads(event["chunk"]["bytes"]) for event in events])

    await claude_loop(task, ask)


main(*every_style(converse, [False]), *every_style(invoke, [False]))
