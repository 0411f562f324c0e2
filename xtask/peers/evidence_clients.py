"""Clients of `schemarouter agent` and `schemarouter console`, and a small API to run."""

import contextlib
import json
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

REPLY_BYTES = 65_536
READINGS = [{"minute": n, "flow": n * n / 4, "site": {"name": f"weir {n}"}} for n in range(6)]
SALT = {
    "id": "salt",
    "lattice_vectors": [[4, 0, 0], [0, 4, 0], [0, 0, 4]],
    "species_at_sites": ["Cl"],
    "cartesian_site_positions": [[2, 2, 2]],
}


class Service:
    def __init__(self, process):
        self.process = process

    def exchange(self, line):
        self.process.stdin.write(line + b"\n")
        self.process.stdin.flush()
        self.last = self.process.stdout.readline()
        if not self.last.endswith(b"\n"):
            raise BrokenPipeError
        assert len(self.last) <= REPLY_BYTES
        return json.loads(self.last)

    def reply(self, method, params):
        return self.exchange(json.dumps({"id": 1, "method": method, "params": params}).encode())

    def __call__(self, method, **params):
        reply = self.reply(method, params)
        assert reply["ok"], reply
        return reply["result"]

    def fault(self, method, **params):
        return self.reply(method, params)["fault"]

    def capture(self, path, kind, **options):
        return at(self("capture_inspection", filename=str(path), kind=kind, **options))


def at(snapshot):
    return {"resource_id": snapshot["id"], "revision": snapshot["revision"]}


@contextlib.contextmanager
def started(schemarouter, command, folder, *flags):
    words = [*schemarouter.words, command, "--workspace", str(folder), *flags]
    process = subprocess.Popen(words, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    try:
        yield process
    finally:
        process.kill()
        with contextlib.suppress(BrokenPipeError):
            process.communicate()


@contextlib.contextmanager
def service(schemarouter, folder, *flags):
    with started(schemarouter, "agent", folder, *flags) as process:
        yield Service(process)


@contextlib.contextmanager
def console(schemarouter, folder):
    with started(schemarouter, "console", folder, "--web") as process:
        yield process.stdout.readline().decode().strip()


def description(summary="List the flow readings of the river"):
    def answering(name, summary, schema):
        content = {"application/json": {"schema": schema}}
        responses = {"200": {"description": "ok", "content": content}}
        return {"operationId": name, "summary": summary, "responses": responses}

    fields = {
        "minute": {"type": "integer", "x-unit": "min"},
        "flow": {"type": "number", "x-unit": "m3/s"},
        "site": {"type": "object", "properties": {"name": {"type": "string"}}},
    }
    readings = {"type": "array", "items": {"type": "object", "properties": fields}}
    note = {"name": "note", "in": "query", "schema": {"type": "string"}}
    paths = {
        "/readings": {
            "get": answering("listReadings", summary, readings) | {"parameters": [note]},
            "post": answering("createReading", "Create a reading", {}),
        },
        "/salt": {"get": answering("getSalt", "Get the salt crystal", {})},
    }
    return {"openapi": "3.0.3", "info": {"title": "river", "version": "1"}, "paths": paths}


@contextlib.contextmanager
def river(schemarouter, folder):
    """Registers the tool `river`, and gives the list of requests that it has had."""
    requests = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            requests.append(self.path)
            body = json.dumps(SALT if self.path == "/salt" else READINGS).encode()
            self.send_response(200)
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            self.wfile.write(body)

        do_POST = do_GET

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        (folder / "river.json").write_text(json.dumps(description()))
        url = f"http://127.0.0.1:{server.server_port}"
        schemarouter("add", "openapi", folder / "river.json", "--name", "river", "--base-url", url)
        yield requests
        server.shutdown()
