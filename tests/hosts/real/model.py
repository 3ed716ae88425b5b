"""A scripted model on loopback, in the four wire formats that the hosts speak."""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple


class Step(NamedTuple):
    """A tool call. With no tool, the model ends its turn."""

    tool: str = ""
    arguments: dict | str | None = None
    namespace: str = ""
    #: How full the model says that its context is. A large number makes a host compact.
    tokens: int = 10


class Model:
    """Each script answers the requests that hold its key, and the first key that fits wins.

    Titles and summaries are requests too, so steps cannot be chosen by counting them all.
    """

    def __init__(self, scripts, is_aside, observe=lambda: None):
        self.scripts, self.is_aside, self.observe = scripts, is_aside, observe
        self.requests = {key: [] for key in scripts}
        self.observed = {key: [] for key in scripts}
        self.asides = []
        self.url = ""

    def step_for(self, body):
        key = next((key for key in self.scripts if key in body), None)
        request = json.loads(body)
        if key is None or not request.get("tools") or self.is_aside(request):
            self.asides.append(body)
            return Step(), f"aside{len(self.asides)}", f"Summary of {key}"
        self.requests[key].append(body)
        self.observed[key].append(self.observe())
        number = len(self.requests[key])
        step = next(iter(self.scripts[key][number - 1 :]), Step())
        name = f"call{list(self.scripts).index(key)}x{number}"
        return step(body) if callable(step) else step, name, "done"

    @contextmanager
    def serving(self):
        model = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                body = self.rfile.read(int(self.headers["Content-Length"])).decode()
                wire = next((wire for part, wire in _WIRES.items() if part in self.path), None)
                if not wire or "count_tokens" in self.path:
                    self.send_error(404)
                    return
                events = list(wire(*model.step_for(body)))
                is_streamed = ":generateContent" not in self.path
                self.send_response(200)
                kind = "text/event-stream" if is_streamed else "application/json"
                self.send_header("Content-Type", kind)
                self.end_headers()
                for event in events:
                    self.wfile.write((_sent(event) if is_streamed else json.dumps(event)).encode())

            def log_message(self, *_):
                pass

        with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
            threading.Thread(target=server.serve_forever, daemon=True).start()
            self.url = f"http://127.0.0.1:{server.server_port}"
            try:
                yield self
            finally:
                server.shutdown()


def _sent(event):
    if isinstance(event, str):
        return f"data: {event}\n\n"
    name = f"event: {event['type']}\n" if "type" in event else ""
    return f"{name}data: {json.dumps(event)}\n\n"


def _messages(step, name, text):
    usage = {"input_tokens": step.tokens, "output_tokens": 1}
    message = {"id": name, "type": "message", "role": "assistant", "model": "m", "content": []}
    block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": text}
    if step.tool:
        block = {"type": "tool_use", "id": name, "name": step.tool, "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(step.arguments)}
    reason = "tool_use" if step.tool else "end_turn"
    yield {"type": "message_start", "message": message | {"usage": usage}}
    yield {"type": "content_block_start", "index": 0, "content_block": block}
    yield {"type": "content_block_delta", "index": 0, "delta": delta}
    yield {"type": "content_block_stop", "index": 0}
    yield {"type": "message_delta", "delta": {"stop_reason": reason}, "usage": usage}
    yield {"type": "message_stop"}


def _chat(step, name, text):
    function = {"name": step.tool, "arguments": json.dumps(step.arguments)}
    call = {"index": 0, "id": name, "type": "function", "function": function}
    delta = {"role": "assistant"} | ({"tool_calls": [call]} if step.tool else {"content": text})
    chunk = {"id": name, "object": "chat.completion.chunk", "created": 1, "model": "m"}
    end = {"index": 0, "delta": {}, "finish_reason": "tool_calls" if step.tool else "stop"}
    usage = {"prompt_tokens": step.tokens, "completion_tokens": 1, "total_tokens": step.tokens + 1}
    yield chunk | {"choices": [{"index": 0, "delta": delta}]}
    yield chunk | {"choices": [end], "usage": usage}
    yield "[DONE]"


def _responses(step, name, text):
    content = [{"type": "output_text", "text": text}]
    item = {"type": "message", "role": "assistant", "content": content}
    call = {"call_id": name, "name": step.tool}
    if isinstance(step.arguments, str):
        item = {"type": "custom_tool_call", "input": step.arguments, **call}
    elif step.tool:
        item = {"type": "function_call", "arguments": json.dumps(step.arguments), **call}
        item |= {"namespace": step.namespace} if step.namespace else {}
    usage = {"input_tokens": step.tokens, "output_tokens": 1, "total_tokens": step.tokens + 1}
    yield {"type": "response.created", "response": {"id": name}}
    yield {"type": "response.output_item.done", "item": item}
    yield {"type": "response.completed", "response": {"id": name, "usage": usage}}


def _generated(step, _, text):
    call = {"functionCall": {"name": step.tool, "args": step.arguments}}
    content = {"role": "model", "parts": [call if step.tool else {"text": text}]}
    usage = {"promptTokenCount": step.tokens, "candidatesTokenCount": 1}
    usage["totalTokenCount"] = step.tokens + 1
    yield {"candidates": [{"finishReason": "STOP", "content": content}], "usageMetadata": usage}


_WIRES = {
    "/messages": _messages,
    "/chat/completions": _chat,
    "/responses": _responses,
    "enerateContent": _generated,
}
