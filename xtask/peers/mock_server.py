"""An HTTP server on loopback that answers with a function."""

import contextlib
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@contextlib.contextmanager
def serving(answer):
    """`answer(request)` gives a body, or `(status, headers, body)`. A body is bytes, a generator of
    bytes, or else JSON. The request's own body is `request.body`."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            reply = answer(self)
            status, headers, body = reply if isinstance(reply, tuple) else (200, {}, reply)
            if isinstance(body, dict | list):
                body = json.dumps(body).encode()
            self.send_response(status)
            for name, value in {"Content-Type": "application/json", **headers}.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.writelines([body] if isinstance(body, bytes) else body)

        do_POST = do_DELETE = do_GET

        def handle(self):
            with contextlib.suppress(ConnectionError):
                super().handle()

        def log_message(self, *_):
            pass

    class Server(ThreadingHTTPServer):
        request_queue_size = 64

    with Server(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


def optimade_info(path):
    """What the smallest OPTIMADE server says of itself at `path`; None for any other path."""
    attributes = {"api_version": "1.2.0", "entry_types_by_format": {"json": ["structures"]}}
    return {
        "/v1/info": {"data": {"attributes": attributes}},
        "/v1/info/structures": {"data": {"properties": {"nsites": {"type": "integer"}}}},
    }.get(path)
