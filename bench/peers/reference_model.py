"""A perfect model behind an OpenAI-compatible address: it replies with each case's reference SQL.

Whatever querent then gets wrong, querent broke.
"""

import json
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any


@contextmanager
def serve_references(cases: list[dict[str, Any]], run: Path) -> Iterator[str]:
    """Yields the base URL. Questions repeat, so the length of `run` says which case is asked."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            case = cases[run.read_bytes().count(b"\n")]
            if not any(case["question"].strip() in m["content"] for m in request["messages"]):
                self.send_error(400, "the prompt does not hold the expected question")
                return
            text = f"```sql\n{case['sql'][0]}\n```" if case["sql"] else "I cannot answer that."
            chunk = {"choices": [{"index": 0, "delta": {"content": text}, "finish_reason": "stop"}]}
            self.send_response(200)
            self.send_header("Content-Type", "text/event-stream")
            self.end_headers()
            self.wfile.write(f"data: {json.dumps(chunk)}\n\ndata: [DONE]\n\n".encode())

        def log_message(self, *_: Any) -> None:
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/v1"
        finally:
            server.shutdown()
