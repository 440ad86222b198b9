"""One reply in each API's shape, whole and streamed.

It is two parallel calls, to `lookup` and `cancel`, where tools are offered and none has been used; else text.
"""

import json

TEXT = '{"answer": "café ☕"}'
CALLS = [("call_1", "lookup", {"order": "é42"}), ("call_2", "cancel", {"order": "7"})]


def calls_for(body):
    history = json.dumps(body.get("messages") or body.get("input"))
    return CALLS if body.get("tools") and "call_1" not in history else []


def halves(text):
    return text[: len(text) // 2], text[len(text) // 2 :]


def event(data, named=True):
    name = f"event: {data['type']}\n" if named else ""
    return f"{name}data: {json.dumps(data, ensure_ascii=False)}\n\n".encode()


class Chat:
    path, name = "/chat/completions", "openai.chat"

    @staticmethod
    def reply(body):
        calls = [
            {"id": id, "type": "function", "function": {"name": name, "arguments": json.dumps(arguments)}}
            for id, name, arguments in calls_for(body)
        ]
        message = {"role": "assistant", "content": None if calls else TEXT}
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
    def reply(body):
        output = [
            {
                "type": "function_call",
                "id": f"fc_{id}",
                "call_id": id,
                "name": name,
                "arguments": json.dumps(given),
            }
            for id, name, given in calls_for(body)
        ]
        content = [{"type": "output_text", "text": TEXT, "annotations": []}]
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
                events.append({"type": "response.output_text.delta", "delta": TEXT, "logprobs": [], **place})
            events.append({"type": "response.output_item.done", "output_index": index, "item": item})
        events.append({"type": "response.completed", "response": document})
        return [event(data | {"sequence_number": number}) for number, data in enumerate(events)]


class Messages:
    path, name = "/v1/messages", "anthropic.messages"

    @staticmethod
    def reply(body):
        calls = [
            {"type": "tool_use", "id": id, "name": name, "input": given}
            for id, name, given in calls_for(body)
        ]
        return {
            "id": "reply-1",
            "type": "message",
            "role": "assistant",
            "model": "model-2026",
            "content": calls or [{"type": "text", "text": TEXT}],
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


APIS = (Chat, Responses, Messages)
