"""Spans, as OpenTelemetry's own Python types read them, and probes."""

import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import anyio
import pytest
from agent import Agent
from mcp import Client, StdioServerParameters
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

TRACKER = Path(__file__).parents[2] / "fixtures" / "openapi" / "tracker.json"


@pytest.fixture
def server():
    """Plays the API on GET and a collector on POST. Gives its URL and what was posted."""
    posted = []

    class Handler(BaseHTTPRequestHandler):
        def answer(self, body, media_type):
            self.send_response(404 if self.path.startswith("/gone") else 200)
            self.send_header("Content-Type", media_type)
            self.end_headers()
            self.wfile.write(body)

        def do_GET(self):
            self.answer(b'{"id": 1, "login": "private-reply"}', "application/json")

        def do_POST(self):
            posted.append((self.path, self.rfile.read(int(self.headers["Content-Length"]))))
            self.answer(b"", "application/x-protobuf")

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as listening:
        threading.Thread(target=listening.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{listening.server_port}", posted
        listening.shutdown()


def test_spans_hold_structure_even_where_the_trace_holds_payloads(schemarouter, server):
    url, posted = server
    schemarouter("add", "openapi", TRACKER, "--base-url", url)
    config = f'[telemetry]\notlp_endpoint = "{url}"\nservice_name = "desk"'
    (schemarouter.home / "config.toml").write_text(config)
    run = schemarouter("run", "get user private-name", "--include-payloads")
    [(path, body)] = posted
    assert (path, b"private" in body) == ("/v1/traces", False)
    [sent] = ExportTraceServiceRequest.FromString(body).resource_spans
    assert sent.resource.attributes[0].value.string_value == "desk"
    call, whole = sent.scope_spans[0].spans
    assert (call.name, call.parent_span_id) == ("execute_tool tracker.users/get", whole.span_id)
    assert whole.attributes[0].value.string_value == run["run_id"]
    assert whole.start_time_unix_nano <= call.start_time_unix_nano <= call.end_time_unix_nano


@pytest.mark.anyio
async def test_the_gateway_runs_its_probes_and_sends_its_spans_as_it_ends(schemarouter, server):
    url, posted = server
    schemarouter("add", "openapi", TRACKER, "--base-url", url)
    schemarouter("add", "openapi", TRACKER, "--name", "gone", "--base-url", f"{url}/gone")
    probe = '[[probe]]\ncall = "gone.users/get"\narguments = { username = "ada" }'
    (schemarouter.home / "config.toml").write_text(f'[telemetry]\notlp_endpoint = "{url}"\n{probe}')
    assert schemarouter("health", status=1)["probes"][0]["status"] == "unhealthy"
    program, *words = schemarouter.words
    async with Client(StdioServerParameters(command=program, args=[*words, "serve"])) as client:
        agent = Agent(client)
        with anyio.fail_after(60):
            while (await agent.call("gone.users/get", username="x"))["error"][
                "code"
            ] != "unavailable":
                await anyio.sleep(0.01)
        await agent.call("tracker.users/get", username="ada")
    assert b"execute_tool tracker.users/get" in posted[-1][1]
