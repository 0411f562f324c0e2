"""The official conformance scenarios that apply; docs/mcp.md says why the others do not."""

import contextlib
import os
import re
import socket
import socketserver
import subprocess
import sys
import threading
from pathlib import Path
from urllib.parse import urlsplit

import pytest

SUITE = Path(os.environ["NODE_PEERS"]) / "conformance"
OLD, NEW = "2025-11-25", "2026-07-28"
SERVER = [
    *((name, OLD) for name in ["server-initialize", "server-session-lifecycle", "ping"]),
    *((name, NEW) for name in ["server-stateless", "http-header-validation", "caching"]),
    *(
        (name, version)
        for name in ["tools-list", "dns-rebinding-protection", "server-sse-multiple-streams"]
        for version in [OLD, NEW]
    ),
]
CLIENT = [
    *((name, OLD) for name in ["initialize", "tools_call", "sse-retry"]),
    *(
        (name, NEW)
        for name in [
            "tools_call",
            "request-metadata",
            "http-standard-headers",
            "http-custom-headers",
            "http-invalid-tool-headers",
            "json-schema-ref-no-deref",
        ]
    ),
]
# Checks that call a diagnostic tool by name, or list prompts and resources.
INAPPLICABLE = {
    "sep-2575-server-rejects-undeclared-capability",
    "sep-2575-missing-capability-http-400",
    "sep-2575-http-server-no-independent-requests-on-stream",
    "sep-2575-server-no-log-without-loglevel",
    "sep-2549-prompts-list-caching-hints",
    "sep-2549-resources-list-caching-hints",
    "sep-2549-resources-templates-list-caching-hints",
}


def require(is_met, what):
    if not is_met:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(f"this needs {what}")


def conforms(*words, prefix=()):
    require(int(subprocess.check_output(["node", "-v"])[1:].split(b".")[0]) >= 22, "Node 22")
    done = subprocess.run([*prefix, SUITE, *words], capture_output=True, text=True, timeout=120)
    report = re.sub(r"\x1b\[[0-9;]*m", "", done.stdout + done.stderr)
    failed = set(re.findall(r"\[([\w-]+) *\] FAILURE", report))
    assert re.search(r"Passed: [1-9]", report), report
    assert failed <= INAPPLICABLE and (failed or done.returncode == 0), report


@pytest.fixture
def with_token(served):
    """The suite sends no bearer token, so a relay adds it."""
    port = urlsplit(served).port

    class Relay(socketserver.BaseRequestHandler):
        def handle(self):
            own = self.server.server_address[1]
            with socket.create_connection(("127.0.0.1", port)) as gateway:
                threading.Thread(target=self.answer, args=[gateway], daemon=True).start()
                while data := self.request.recv(1 << 16):
                    data = data.replace(b":%d\r\n" % own, b":%d\r\n" % port)
                    line = b" HTTP/1.1\r\n"
                    gateway.sendall(data.replace(line, line + b"Authorization: Bearer sesame\r\n"))

        def answer(self, gateway):
            with contextlib.suppress(OSError):
                while data := gateway.recv(1 << 16):
                    self.request.sendall(data)

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Relay) as relay:
        relay.daemon_threads = True
        threading.Thread(target=relay.serve_forever, args=[0.02], daemon=True).start()
        yield f"http://127.0.0.1:{relay.server_address[1]}/mcp"
        relay.shutdown()


@pytest.mark.parametrize(("scenario", "version"), SERVER)
def test_the_gateway(with_token, scenario, version):
    conforms("server", "--url", with_token, "--scenario", scenario, "--spec-version", version)


@pytest.mark.parametrize(("scenario", "version"), CLIENT)
def test_the_client(scenario, version):
    # The suite's servers listen on every interface, so they get a network of their own.
    alone = ["unshare", "-rn", "sh", "-c", 'ip link set lo up && exec "$@"', "sh"]
    is_possible = sys.platform == "linux" and subprocess.run([*alone, "true"]).returncode == 0
    require(is_possible, "a network namespace")
    client = f"{sys.executable} {Path(__file__).with_name('conformance_client.py')}"
    words = ["--command", client, "--scenario", scenario, "--spec-version", version]
    conforms("client", *words, prefix=alone)
