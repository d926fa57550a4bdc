"""What the test doubles of HTTP services share. Each listens on a free loopback port."""

import json
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *arguments):
        pass

    def read_json(self):
        return json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))))

    def start(self, status, headers):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, str(value))
        self.end_headers()

    def answer(self, status, body, headers=None):
        """Sends text as it is, and anything else as JSON."""
        data = (body if isinstance(body, str) else json.dumps(body, indent=1)).encode()
        self.start(
            status,
            {"Content-Type": "application/json", "Content-Length": len(data), **(headers or {})},
        )
        self.wfile.write(data)

    def do_GET(self):
        if self.path == "/_requests":
            self.answer(200, self.server.requests)
        else:
            self.get()

    def do_POST(self):
        if self.path == "/_script":
            self.server.reset(self.read_json())
            self.answer(200, {})
        else:
            self.post()

    def get(self):
        self.answer(404, {"error": "Not found"})

    post = get


class Double(ThreadingHTTPServer):
    """Serves within a `with` block. POST /_script resets it; GET /_requests lists what it got."""

    daemon_threads = True

    def __init__(self, handler, script):
        super().__init__(("127.0.0.1", 0), handler)
        self.origin = f"http://127.0.0.1:{self.server_address[1]}"
        self.reset(script)

    def reset(self, script):
        self.script = script
        self.requests = []

    def handle_error(self, request, client_address):
        if not isinstance(sys.exc_info()[1], ConnectionError):
            super().handle_error(request, client_address)

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *exception):
        self.shutdown()
        self.server_close()


def run(double, url):
    """As a program: prints the URL, and serves until standard input closes."""
    with double:
        print(url, flush=True)
        sys.stdin.read()
