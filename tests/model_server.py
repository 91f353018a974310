"""An OpenAI-compatible server on loopback, which plays a script. Only the model is fake."""

import json
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

MODEL = "openai-chat:Tiny-1B"
NOTHING = {"committed": True, "irreversible": False, "high_impact": False, "gaps": []}
HANG, DROP = object(), object()


def says(message, finish="stop", tokens=100):
    choice = {"index": 0, "message": {"role": "assistant", "content": None, **message}, "finish_reason": finish}
    usage = {"prompt_tokens": tokens, "completion_tokens": 10, "total_tokens": tokens + 10}
    return 200, {
        "id": "1",
        "object": "chat.completion",
        "created": 1,
        "model": "x",
        "choices": [choice],
        "usage": usage,
    }


def calls(tool, arguments, finish="tool_calls", **options):
    function = {"name": tool, "arguments": arguments if isinstance(arguments, str) else json.dumps(arguments)}
    return says({"tool_calls": [{"id": "call", "type": "function", "function": function}]}, finish, **options)


def replies(**fields):
    return calls("reply", fields)


def fails(status):
    return status, {"error": {"message": "not now"}}


def gap(quote, source="action", subject="amount", **fields):
    evidence = [{"source": source, "quote": quote}]
    return {"type": "assumption", "subject": subject, "question": "Is that right?", "evidence": evidence, **fields}


def finds(*gaps, **fields):
    return replies(**NOTHING | {"gaps": gaps} | fields)


def mismatch(result, context, source="context", **fields):
    quotes = {
        "in_result": [{"source": "result", "quote": result}],
        "in_context": [{"source": source, "quote": context}],
    }
    words = {"aspect": "units", "dimension": "environment", "description": "Wrong units.", "severity": "minor"}
    return words | quotes | fields


class Server(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.script, self.requests, self.closing = [], [], threading.Event()

    def play(self, *script):
        """The last turn repeats. A turn may be a function of the request."""
        self.script, self.requests = list(script), []

    @property
    def heard(self):
        return json.dumps(self.requests)

    @property
    def last_message(self):
        return self.requests[-1]["messages"][-1]["content"]


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        server = self.server
        server.requests.append(request := json.loads(self.rfile.read(int(self.headers["content-length"]))))
        turn = server.script.pop(0) if len(server.script) > 1 else server.script[0]
        if turn is HANG:
            server.closing.wait(30)
        if turn in (HANG, DROP):
            return
        status, body = turn(request) if callable(turn) else turn
        data = body if isinstance(body, bytes) else json.dumps(body).encode()
        with suppress(ConnectionError):
            self.send_response(status)
            for name, value in (
                ("content-type", "application/json"),
                ("content-length", len(data)),
                ("retry-after-ms", 1),
            ):
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(data)

    def log_message(self, *_):
        pass


@contextmanager
def serving(monkeypatch):
    with Server() as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setenv("OPENAI_BASE_URL", f"http://127.0.0.1:{server.server_port}/v1")
        monkeypatch.setenv("OPENAI_API_KEY", "dummy")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield server
        server.closing.set()
        server.shutdown()
