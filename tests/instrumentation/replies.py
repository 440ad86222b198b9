"""One reply in each API's shape, whole and streamed.

It is two parallel calls, to `lookup` and `cancel`, where tools are offered and none has been used; else text.
"""

import base64
import json
import struct
import zlib

TEXT = '{"answer": "café ☕"}'
CALLS = [("call_1", "lookup", {"order": "é42"}), ("call_2", "cancel", {"order": "7"})]


def calls_for(body, calls=None):
    if calls is not None:
        return calls
    history = json.dumps(body.get("messages") or body.get("input") or body.get("contents"))
    return CALLS if (body.get("tools") or body.get("toolConfig")) and "call_1" not in history else []


def halves(text):
    return text[: len(text) // 2], text[len(text) // 2 :]


def event(data, named=True):
    name = f"event: {data['type']}\n" if named else ""
    return f"{name}data: {json.dumps(data, ensure_ascii=False)}\n\n".encode()


class Chat:
    path, name = "/chat/completions", "openai.chat"

    @staticmethod
    def reply(body, calls=None, text=TEXT):
        calls = [
            {"id": id, "type": "function", "function": {"name": name, "arguments": json.dumps(arguments)}}
            for id, name, arguments in calls_for(body, calls)
        ]
        message = {"role": "assistant", "content": None if calls else text}
        message |= {"tool_calls": calls} if calls else {}
        return {
            "id": "reply-1",
            "object": "chat.completion",
            "created": 1,
            "model": "model-2026",
            "choices": [{"index": 0, "message": message, "finish_reason": "tool_calls" if calls else "stop"}],
            "usage": {"prompt_tokens": 11, "completion_tokens": 7, "total_tokens": 18},
        }

    @staticmethod
    def stream(document):
        [choice] = document["choices"]
        message = choice["message"]
        deltas = [
            {"role": "assistant"},
            *({"content": half} for half in halves(message["content"] or "") if half),
        ]
        for index, call in enumerate(message.get("tool_calls", ())):
            first, second = halves(call["function"]["arguments"])
            deltas.append(
                {"tool_calls": [call | {"index": index, "function": call["function"] | {"arguments": first}}]}
            )
            deltas.append({"tool_calls": [{"index": index, "function": {"arguments": second}}]})
        head = document | {"object": "chat.completion.chunk", "usage": None}
        chunks = [head | {"choices": [{"index": 0, "delta": delta}]} for delta in deltas]
        chunks.append(
            head | {"choices": [{"index": 0, "delta": {}, "finish_reason": choice["finish_reason"]}]}
        )
        chunks.append(head | {"choices": [], "usage": document["usage"]})
        return [*(event(chunk, named=False) for chunk in chunks), b"data: [DONE]\n\n"]


class Responses:
    path, name = "/responses", "openai.responses"

    @staticmethod
    def reply(body, calls=None, text=TEXT):
        output = [
            {
                "type": "function_call",
                "id": f"fc_{id}",
                "call_id": id,
                "name": name,
                "arguments": json.dumps(given),
            }
            for id, name, given in calls_for(body, calls)
        ]
        content = [{"type": "output_text", "text": text, "annotations": []}]
        message = {
            "type": "message",
            "id": "msg_1",
            "role": "assistant",
            "status": "completed",
            "content": content,
        }
        details = {
            "input_tokens_details": {"cached_tokens": 0},
            "output_tokens_details": {"reasoning_tokens": 0},
        }
        return {
            "id": "reply-1",
            "object": "response",
            "created_at": 1,
            "model": "model-2026",
            "status": "completed",
            "error": None,
            "output": output or [message],
            "tools": body.get("tools", []),
            "tool_choice": "auto",
            "parallel_tool_calls": True,
            "usage": {"input_tokens": 11, "output_tokens": 7, "total_tokens": 18, **details},
        }

    @staticmethod
    def stream(document):
        events = [
            {"type": "response.created", "response": document | {"status": "in_progress", "output": []}}
        ]
        for index, item in enumerate(document["output"]):
            place = {"output_index": index, "item_id": item["id"], "content_index": 0}
            opened = item | {"content": []} if "content" in item else item
            events.append({"type": "response.output_item.added", "output_index": index, "item": opened})
            for part in item.get("content", ()):
                events.append({"type": "response.content_part.added", "part": part | {"text": ""}, **place})
                delta = {"delta": part["text"], "logprobs": []}
                events.append({"type": "response.output_text.delta", **delta, **place})
            events.append({"type": "response.output_item.done", "output_index": index, "item": item})
        events.append({"type": "response.completed", "response": document})
        return [event(data | {"sequence_number": number}) for number, data in enumerate(events)]


class Messages:
    path, name = "/v1/messages", "anthropic.messages"

    @staticmethod
    def reply(body, calls=None, text=TEXT):
        calls = [
            {"type": "tool_use", "id": id, "name": name, "input": given}
            for id, name, given in calls_for(body, calls)
        ]
        return {
            "id": "reply-1",
            "type": "message",
            "role": "assistant",
            "model": "model-2026",
            "content": calls or [{"type": "text", "text": text}],
            "stop_reason": "tool_use" if calls else "end_turn",
            "usage": {"input_tokens": 8, "cache_read_input_tokens": 3, "output_tokens": 7},
        }

    @staticmethod
    def stream(document):
        opening = {"content": [], "stop_reason": None, "usage": document["usage"] | {"output_tokens": 1}}
        events = [{"type": "message_start", "message": document | opening}, {"type": "ping"}]
        for index, block in enumerate(document["content"]):
            if block["type"] == "text":
                empty, deltas = (
                    {"text": ""},
                    [{"type": "text_delta", "text": t} for t in halves(block["text"])],
                )
            else:
                pieces = halves(json.dumps(block["input"]))
                empty, deltas = (
                    {"input": {}},
                    [{"type": "input_json_delta", "partial_json": p} for p in pieces],
                )
            events.append({"type": "content_block_start", "index": index, "content_block": block | empty})
            events += [{"type": "content_block_delta", "index": index, "delta": delta} for delta in deltas]
            events.append({"type": "content_block_stop", "index": index})
        ending = {"delta": {"stop_reason": document["stop_reason"]}, "usage": {"output_tokens": 7}}
        return [
            event(data) for data in (*events, {"type": "message_delta", **ending}, {"type": "message_stop"})
        ]


def frame(kind, payload, message_type="event"):
    """One message of AWS's binary event stream."""
    named = {
        f":{message_type}-type": kind,
        ":content-type": "application/json",
        ":message-type": message_type,
    }
    headers = b"".join(
        bytes([len(name)]) + name.encode() + struct.pack(">BH", 7, len(value)) + value.encode()
        for name, value in named.items()
    )
    data = json.dumps(payload).encode()
    prelude = struct.pack(">II", 16 + len(headers) + len(data), len(headers))
    message = prelude + struct.pack(">I", zlib.crc32(prelude)) + headers + data
    return message + struct.pack(">I", zlib.crc32(message))


def invoke_chunk(data):
    return frame("chunk", {"bytes": base64.b64encode(json.dumps(data).encode()).decode()})


class MessagesOnBedrock(Messages):
    path, stream_type = "/invoke", "application/vnd.amazon.eventstream"

    @staticmethod
    def stream(document):
        events = (json.loads(sent.partition(b"data: ")[2]) for sent in Messages.stream(document))
        return [invoke_chunk(data) for data in events if data["type"] != "ping"]


class MessagesOnVertex(Messages):
    path = "awPredict"


class Gemini:
    path, name = "enerateContent", "gemini.generate_content"

    @staticmethod
    def reply(body, calls=None, text=TEXT):
        parts = [
            {"functionCall": {"id": id, "name": name, "args": given}, "thoughtSignature": "c2lnbmVk"}
            for id, name, given in calls_for(body, calls)
        ]
        content = {"role": "model", "parts": parts or [{"text": text}]}
        return {
            "responseId": "reply-1",
            "modelVersion": "model-2026",
            "candidates": [{"index": 0, "content": content, "finishReason": "STOP"}],
            "usageMetadata": {"promptTokenCount": 11, "candidatesTokenCount": 7, "totalTokenCount": 18},
        }

    @staticmethod
    def stream(document):
        parts = document["candidates"][0]["content"]["parts"]
        *early, last = [{"text": half} for half in halves(parts[0]["text"])] if "text" in parts[0] else parts
        chunks = [
            document | {"candidates": [{"index": 0, "content": {"role": "model", "parts": [part]}, **end}]}
            for part, end in [*((part, {}) for part in early), (last, {"finishReason": "STOP"})]
        ]
        return [event(chunk, named=False).replace(b"\n", b"\r\n") for chunk in chunks]


class Converse:
    path, name, stream_type = "/converse", "bedrock.converse", "application/vnd.amazon.eventstream"

    @staticmethod
    def reply(body, calls=None, text=TEXT):
        blocks = [
            {"toolUse": {"toolUseId": id, "name": name, "input": given}}
            for id, name, given in calls_for(body, calls)
        ]
        return {
            "output": {"message": {"role": "assistant", "content": blocks or [{"text": text}]}},
            "stopReason": "tool_use" if blocks else "end_turn",
            "usage": {"inputTokens": 8, "cacheReadInputTokens": 3, "outputTokens": 7, "totalTokens": 18},
            "metrics": {"latencyMs": 1},
        }

    @staticmethod
    def stream(document):
        events = [("messageStart", {"role": "assistant"})]
        for index, block in enumerate(document["output"]["message"]["content"]):
            place = {"contentBlockIndex": index}
            if call := block.get("toolUse"):
                opening = {"toolUse": {"toolUseId": call["toolUseId"], "name": call["name"]}}
                events.append(("contentBlockStart", place | {"start": opening}))
                deltas = [{"toolUse": {"input": half}} for half in halves(json.dumps(call["input"]))]
            else:
                deltas = [{"text": half} for half in halves(block["text"])]
            events += [("contentBlockDelta", place | {"delta": delta}) for delta in deltas]
            events.append(("contentBlockStop", place))
        events.append(("messageStop", {"stopReason": document["stopReason"]}))
        events.append(("metadata", {"usage": document["usage"], "metrics": document["metrics"]}))
        return [frame(kind, payload | {"p": "abcd"}) for kind, payload in events]


class Ollama:
    path, name, stream_type = "/api/chat", "ollama.chat", "application/x-ndjson"

    @staticmethod
    def reply(body, calls=None, text=TEXT):
        made = [{"function": {"name": name, "arguments": given}} for _, name, given in calls_for(body, calls)]
        return {
            "model": "model-2026",
            "created_at": "2026-01-01T00:00:00Z",
            "message": {"role": "assistant"}
            | ({"content": "", "tool_calls": made} if made else {"content": text}),
            "done": True,
            "done_reason": "stop",
            "prompt_eval_count": 11,
            "eval_count": 7,
        }

    @staticmethod
    def stream(document):
        message, empty = document["message"], {"role": "assistant", "content": ""}
        pieces = [{"tool_calls": [call]} for call in message.get("tool_calls", ())]
        pieces = pieces or [{"content": half} for half in halves(message["content"])]
        lines = [{"model": document["model"], "message": empty | piece, "done": False} for piece in pieces]
        return [f"{json.dumps(line)}\n".encode() for line in (*lines, document | {"message": empty})]


APIS = (Chat, Responses, Messages, MessagesOnBedrock, MessagesOnVertex, Gemini, Converse, Ollama)
