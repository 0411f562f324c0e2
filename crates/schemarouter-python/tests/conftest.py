import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

import pytest
from hypothesis import settings
from schemarouter import OpenAPISource, SchemaRouter

settings.register_profile("seeded", derandomize=True, database=None, deadline=None, max_examples=60)
settings.load_profile("seeded")

# No test waits this long unless it has failed.
PATIENCE = 30

BOOK = {"$ref": "#/components/schemas/Book"}
ID = {"name": "book_id", "in": "path", "required": True, "schema": {"type": "integer"}}


def content(schema):
    return {"description": "", "content": {"application/json": {"schema": schema}}}


def operation(name, summary, schema, **more):
    return {"operationId": name, "summary": summary, "responses": {"200": content(schema)}, **more}


DESCRIPTION = {
    "openapi": "3.1.0",
    "info": {"title": "Library", "version": "1"},
    "servers": [{"url": "/"}],
    "paths": {
        "/books/{book_id}": {
            "get": operation("get_book", "Get a book", BOOK, parameters=[ID]),
            "delete": operation("delete_book", "Delete a book", {}, parameters=[ID]),
        },
        "/books": {
            "get": operation("list_books", "List books", {"type": "array", "items": BOOK}),
            "post": operation("create_book", "Create a book", BOOK, requestBody=content(BOOK)),
        },
    },
    "components": {
        "schemas": {
            "Book": {
                "type": "object",
                "required": ["title"],
                "properties": {
                    "id": {"type": "integer"},
                    "title": {"type": "string", "minLength": 1},
                    "price": {"type": "number"},
                    "sequel": BOOK,
                },
            }
        }
    },
}


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    wbufsize = -1

    def answer(self):
        url = urlsplit(self.path)
        body = self.rfile.read(int(self.headers.get("content-length", 0)))
        self.query = dict(parse_qsl(url.query))
        self.server.seen.append((self.command, url.path, self.headers, body))
        status, headers, reply = 200, {}, self.server.replies.get(url.path)
        if callable(reply):
            status, headers, reply = reply(self)
        elif reply is None and self.command == "POST" and url.path == "/books":
            reply = body
        elif reply is None and url.path.startswith("/books/"):
            reply = {"id": int(url.path.removeprefix("/books/")), "title": "Emma", "price": 9.5}
        elif reply is None:
            status, reply = 404, {}
        reply = reply if isinstance(reply, bytes) else json.dumps(reply).encode()
        self.send_response(status)
        for name, value in {"content-type": "application/json", **headers}.items():
            self.send_header(name, value)
        self.send_header("content-length", str(len(reply)))
        self.end_headers()
        self.wfile.write(reply)

    do_GET = do_POST = do_DELETE = answer

    def log_message(self, *_):
        pass


class Api(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.replies = {"/openapi.json": DESCRIPTION}
        self.seen = []

    def router(self, **options):
        router = SchemaRouter(**options)
        router.add_source(OpenAPISource(f"{self.url}/openapi.json"))
        self.seen.clear()
        return router

    def handle_error(self, *_):
        pass


@pytest.fixture
def api():
    with Api() as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


def router_of(*functions, read_only=True, **options):
    router = SchemaRouter(**options)
    for function in functions:
        router.add_callable(function, read_only=read_only)
    return router


def current_weather(city: str) -> dict[str, str]:
    """Get the current weather of a city."""
    return {"city": city}


def ask(city):
    return {"query": "current weather", "arguments": {"city": city}}
