"""A webhook's address on the loopback, which checks each signature as a team's own would."""

import base64
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from standardwebhooks import Webhook

SECRET = "whsec_" + base64.b64encode(b"a secret for the tests alone....").decode()


class Receiver(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.statuses = []  # to reply with, before it settles on 204; None hangs up
        self.got = []  # (path, id, event)

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        event = Webhook(SECRET).verify(self.rfile.read(int(self.headers["content-length"])), dict(self.headers))
        self.server.got.append((self.path, self.headers["webhook-id"], event))
        if status := self.server.statuses.pop(0) if self.server.statuses else 204:
            self.send_response(status)
            self.send_header("location", "/elsewhere")
            self.end_headers()

    def do_GET(self):
        self.server.got.append((self.path, None, None))

    def log_message(self, *_):
        pass
