"""An invented shop, and a simulated provider for its agent.

It uses nothing of the product, so the released code and today's meet the very same provider.
"""

import json
import sys
import threading
import uuid
from collections import Counter
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

MODEL, WRITER = "shop-model", "shop-writer"
INSTRUCTIONS = "You handle support tickets for a homeware shop. Look up the order, put it right, then reply."
ADVICE = "If a damaged item is in stock, send a replacement. Refund only when it is not."
GUIDELINE = {
    "content": ADVICE,
    "trigger": "An item arrived damaged, with a crack or a break.",
    "rationale": "Runs that sent a replacement succeeded, and runs that refunded failed.",
    "category": "strategy",
}
TOOLS = [
    {
        "type": "function",
        "function": {
            "name": name,
            "parameters": {"type": "object", "properties": {"order": {"type": "integer"}}},
        },
    }
    for name in ("find_order", "replace", "refund", "track", "escalate")
]
TICKETS = {
    1001: "The teapot from order 1001 arrived damaged, with a crack down one side.",
    1002: "The mirror from order 1002 arrived damaged, with a crack down one side.",
    1003: "The lamp from order 1003 arrived damaged, with a crack down one side.",
    1004: "The vase from order 1004 arrived damaged, with a crack down one side.",
    1005: "Order 1005 is a week late. Where is my parcel?",
    1006: "Où est ma commande 1006 ? 荷物はどこですか 📦",
}


def right_remedy(order):
    return "replace" if "damaged" in TICKETS[order] else "track"


class Provider:
    """Only the remedy for a damaged item flips: it is wrong two times in five, unless ADVICE was given."""

    def __init__(self, port):
        self.origin = f"http://127.0.0.1:{port}"
        self.url = f"{self.origin}/v1"
        self.changed = False  # Every decision becomes `escalate`.
        self.answering = threading.Event()  # While it is clear, replays wait.
        self.answering.set()
        self.replays = []
        self._asked = Counter()
        self._lock = threading.Lock()

    def __call__(self, path, headers, data):
        body = json.loads(data)
        if body["model"] == "missing":
            return 404, "application/json", b'{"error": {"message": "There is no such model."}}'
        if body.get("stream"):
            chunk = _envelope(
                body, "chat.completion.chunk", choices=[{"index": 0, "delta": {"content": "A"}}]
            )
            return 200, "text/event-stream", f"data: {json.dumps(chunk)}\n\n".encode() * 3
        is_replay = "x-otel-consistency-replay" in headers
        if is_replay:
            self.replays.append(body)
            self.answering.wait(120)
        with self._lock:
            reply = self._reply(path, body, is_replay, len(data) // 4)
        return 200, "application/json", json.dumps(reply).encode()

    def _reply(self, path, body, is_replay, tokens):
        usage, hours = {"input_tokens": tokens, "output_tokens": 10}, "We open at 9."
        if path.endswith("/messages"):
            said = {"role": "assistant", "content": [{"type": "text", "text": hours}]}
            return _envelope(body, "message", type="message", stop_reason="end_turn", usage=usage, **said)
        if path.endswith("/responses"):
            said = {"role": "assistant", "content": [{"type": "output_text", "text": hours}]}
            output = [{"type": "message", "id": "m", "status": "completed", **said}]
            return _envelope(body, "response", status="completed", output=output, usage=usage)
        messages = [self._decide(body, is_replay) for _ in range(body.get("n", 1))]
        choices = [
            {"index": n, "message": said, "finish_reason": "tool_calls" if "tool_calls" in said else "stop"}
            for n, said in enumerate(messages)
        ]
        usage = {"prompt_tokens": tokens, "completion_tokens": 10, "total_tokens": tokens + 10}
        return _envelope(body, "chat.completion", choices=choices, usage=usage)

    def _decide(self, body, is_replay):
        if body["model"] == WRITER:
            return _text(json.dumps(GUIDELINE))
        context = json.dumps(body["messages"], ensure_ascii=False)
        order = next((order for order, text in TICKETS.items() if text in context), None)
        if order is None:
            return _text("We open at 9.")
        if self.changed:
            return _call("escalate", order)
        results = sum(message["role"] == "tool" for message in body["messages"])
        if results != 1:
            return _text(f"Order {order} is taken care of.") if results else _call("find_order", order)
        if right_remedy(order) == "track" or ADVICE in context:
            return _call(right_remedy(order), order)
        self._asked[context, is_replay] += 1
        turn = self._asked[context, is_replay] + order
        return _call("refund" if turn % 5 in (1, 3) else "replace", order)


def _envelope(body, kind, **rest):
    return {"id": uuid.uuid4().hex, "object": kind, "created": 0, "model": body["model"], **rest}


def _text(text):
    return {"role": "assistant", "content": text}


def _call(name, order):
    function = {"name": name, "arguments": json.dumps({"order": order})}
    return _text(None) | {"tool_calls": [{"id": f"call_{name}", "type": "function", "function": function}]}


class _Server(ThreadingHTTPServer):
    request_queue_size = 256

    def handle_error(self, request, client_address):
        if not isinstance(sys.exc_info()[1], ConnectionError):  # A client may leave while its replay waits.
            super().handle_error(request, client_address)


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        data = self.rfile.read(int(self.headers["content-length"]))
        status, content_type, body = self.server.answer(self.path, self.headers, data)
        self.send_response(status)
        self.send_header("content-type", content_type)
        self.send_header("content-length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@contextmanager
def listening(kind, port=0):
    """Serves `kind(port)` on loopback: a function from path, headers and body to status, type and body."""
    with _Server(("127.0.0.1", port), _Handler) as server:
        server.answer = kind(server.server_port)
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        try:
            yield server.answer
        finally:
            server.shutdown()
