"""A file server on loopback that can be told to misbehave."""

import threading
from collections import Counter, defaultdict
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        name = self.path.lstrip("/")
        self.server.requests[name] += 1
        fault = self.server.faults[name].pop(0) if self.server.faults[name] else None
        if isinstance(fault, tuple):
            self.send_response(fault[0])
            self.send_header("Retry-After", fault[1])
            self.send_header("Content-Length", "0")
            self.end_headers()
            return
        if isinstance(fault, int) or name not in self.server.files:
            self.send_error(fault or 404)
            return
        body = self.server.files[name]
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body[: len(body) // 2] if fault == "cut" else body)

    def do_CONNECT(self):
        self.send_error(403)

    def log_message(self, *_):
        pass


@contextmanager
def file_server():
    """Serves `.files` at `.url`. `.faults[name]` lists the next answers.

    Each is "cut", a status, or a status with its Retry-After. As a proxy, it refuses.
    """
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.url = f"http://127.0.0.1:{server.server_port}"
        server.files, server.faults, server.requests = {}, defaultdict(list), Counter()
        thread = threading.Thread(target=server.serve_forever, args=[0.01])
        thread.start()
        try:
            yield server
        finally:
            server.shutdown()
            thread.join()
