"""Serves a description and two replies on loopback, and has some interpreters time their package.

Usage: python_compare.py CORPUS OWN_PYTHON PEER_PYTHON...
"""

import json
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

TEXT = {"type": "string"}
ITEM = {
    "type": "object",
    "required": ["id"],
    "properties": {
        "id": {"type": "integer"},
        "name": TEXT,
        "price": {"type": "number"},
        "tags": {"type": "array", "items": TEXT},
        "note": TEXT,
    },
}


def row(number: int) -> dict[str, Any]:
    """One record, of about 170 bytes."""
    note = f"Note {number:06}: " + "kept in the north store, " * 3
    name = f"item {number:06}"
    return {"id": number, "name": name, "price": number / 4, "tags": ["a", "b"], "note": note}


def path(name: str, items: dict[str, Any]) -> dict[str, Any]:
    """A read whose reply has three small fields and a list of `items`."""
    members = {"id": TEXT, "name": TEXT, "total": {"type": "integer"}, "items": items}
    content = {"application/json": {"schema": {"type": "object", "properties": members}}}
    responses = {"200": {"description": "The stock", "content": content}}
    return {"get": {"operationId": name, "summary": f"Get {name} stock", "responses": responses}}


def bodies(corpus: Path) -> dict[str, bytes]:
    """What is served, by path."""
    rows = [row(number) for number in range(6_000)]
    stock = {"id": "north", "name": "North store", "total": len(rows), "items": rows}
    reply = json.dumps(stock, separators=(",", ":")).encode()
    shop = {
        "openapi": "3.1.0",
        "info": {"title": "shop", "version": "1"},
        "servers": [{"url": "/"}],
        "paths": {
            "/typed": path("typed", {"type": "array", "items": ITEM}),
            "/loose": path("loose", {"type": "array"}),
        },
    }
    return {
        "/spotify.json": (corpus / "directory/api/spotify.com.json").read_bytes(),
        "/shop.json": json.dumps(shop).encode(),
        "/typed": reply,
        "/loose": reply,
    }


class Handler(BaseHTTPRequestHandler):
    """Answers from `BODIES`, on a connection that stays open."""

    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self) -> None:
        """Sends one body."""
        self.send_response_only(200)
        self.send_header("content-type", "application/json")
        self.send_header("content-length", str(len(BODIES[self.path])))
        self.end_headers()
        self.wfile.write(BODIES[self.path])


BODIES = bodies(Path(sys.argv[1]))
server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
threading.Thread(target=server.serve_forever, daemon=True).start()
script, url = (
    Path(__file__).with_name("python_timings.py"),
    f"http://127.0.0.1:{server.server_port}",
)
own, *peers = (json.loads(subprocess.check_output([one, script, url])) for one in sys.argv[2:])

print(f"medians in ms; a reply has {len(BODIES['/typed']):,} bytes")
for work, time in own["times"].items():
    theirs = ", ".join(f"{peer['version']} {peer['times'][work]:.3f}" for peer in peers)
    fastest = min(peer["times"][work] for peer in peers)
    print(f"{work}: {time:.3f}; {theirs}; {fastest / time:.1f} times as fast")
