"""A loopback server that answers like a faultless model, except where a test scripts a fault."""

import json
import re
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

DROP = object()
"""A script's way to hang up without a reply."""


class Raw(NamedTuple):
    status: int
    body: object
    headers: dict | None = None


def error(status, message="Something went wrong.", headers=None, **fields):
    return Raw(status, {"error": {"message": message, **fields}}, headers)


def tokens(text):
    return re.findall(r" ?\w{1,4}|.", text, re.DOTALL)


class Call:
    """One request, with the means to answer it well or badly."""

    def __init__(self, number, headers, body, solve):
        self.number, self.headers, self.body, self.solve = number, headers, body, solve
        self.received = time.monotonic()
        lines = body["messages"][-1]["content"].split("\n")
        self.packed = len(lines) > 1
        self.cells = [line.split(". ", 1)[1] for line in lines] if self.packed else lines
        self.inputs = [" ".join(json.loads(f"[{cells}]")) for cells in self.cells]
        self.rows = self.inputs[:-1] if self.packed else self.inputs
        self.usage = None

    def lines(self, answers=None):
        answers = [json.dumps(text, ensure_ascii=False) for text in answers or map(self.solve, self.inputs)]
        if not self.packed:
            return answers
        pairs = zip(self.cells, answers, strict=True)
        return [f"{number}. {cells} -> {answer}" for number, (cells, answer) in enumerate(pairs, 1)]

    def reply(self, lines=None, *, finish="stop", message=None, logprob=None, usage=None):
        text = "\n".join(self.lines() if lines is None else lines)
        read = sum(len(tokens(message["content"])) + 4 for message in self.body["messages"])
        self.usage = {"prompt_tokens": read, "completion_tokens": len(tokens(text)), **(usage or {})}
        choice = {
            "message": {"role": "assistant", "content": text, **(message or {})},
            "finish_reason": finish,
        }
        if logprob:
            choice["logprobs"] = {"content": [{"token": t, "logprob": logprob(t)} for t in tokens(text)]}
        return Raw(200, {"choices": [choice], "usage": self.usage})


class ScriptedServer(ThreadingHTTPServer):
    """`script` takes a Call and returns a Raw, DROP, or None for the right answer."""

    request_queue_size = 256

    def __init__(self, solve=str.upper):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.solve = solve
        self.script = lambda call: None
        self.listing = Raw(200, {"data": [{"id": "tiny:latest"}]})
        self.tags = Raw(200, {"models": [{"name": "tiny:latest"}]})
        self.listing_headers = None
        self.calls = []
        self.open = self.most_open = 0
        self.lock = threading.Lock()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.005,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def handle_error(self, request, client_address):
        """A client that hangs up is part of many scripts."""

    def billed(self, input_price=1e6, output_price=1e6):
        """Dollars at these prices, or by default, tokens."""
        bills = [call.usage for call in self.calls if call.usage]
        return (
            sum(b["prompt_tokens"] * input_price + b["completion_tokens"] * output_price for b in bills) / 1e6
        )


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        if self.path == "/api/tags":
            self.send(self.server.tags)
        else:
            self.server.listing_headers = self.headers
            self.send(self.server.listing)

    def do_POST(self):
        server = self.server
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        with server.lock:
            call = Call(len(server.calls), self.headers, body, server.solve)
            server.calls.append(call)
            server.open += 1
            server.most_open = max(server.most_open, server.open)
        response = server.script(call) or call.reply()
        with server.lock:
            server.open -= 1
        if response is DROP:
            self.close_connection = True
        else:
            self.send(response)

    def send(self, response):
        body = (response.body if isinstance(response.body, str) else json.dumps(response.body)).encode()
        self.send_response(response.status)
        headers = {
            "Content-Type": "application/json",
            "Content-Length": len(body),
            **(response.headers or {}),
        }
        for name, value in headers.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass
