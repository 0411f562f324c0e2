"""The built command with a home of its own, and real servers on loopback."""

import contextlib
import json
import os
import shutil
import socket
import subprocess
import sys
from pathlib import Path

import pytest
from capped import Capped
from ledger import Ledger
from playwright.sync_api import sync_playwright


class Command:
    def __init__(self, home):
        self.words = [os.environ["SCHEMAROUTER"], "--home", str(home)]
        self.home = home

    def __call__(self, *words, status=0, env=None):
        done = subprocess.run(
            [*self.words, "--json", *map(str, words)],
            capture_output=True,
            stdin=subprocess.DEVNULL,
            env={**os.environ, **(env or {})},
            timeout=120,
        )
        assert done.returncode == status, (done.stdout, done.stderr)
        return json.loads(done.stdout)

    def result(self, *words, **options):
        return self(*words, **options)["results"][0]


@pytest.fixture
def schemarouter(tmp_path):
    return Command(tmp_path / "home")


@contextlib.contextmanager
def uvicorn(app, **env):
    """Serves an ASGI app on a socket that listens already, so no request comes too early."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        words = ["-m", "uvicorn", app, "--fd", str(listener.fileno()), "--log-level", "error"]
        server = subprocess.Popen(
            [sys.executable, *words],
            pass_fds=[listener.fileno()],
            cwd=Path(__file__).parent,
            env={**os.environ, "OPTIMADE_BASE_URL": url, **env},
        )
    try:
        yield url
    finally:
        server.kill()
        server.wait()


@pytest.fixture
def anyio_backend():
    return "asyncio"


@pytest.fixture(params=["legacy", "auto"])
def mode(request):
    """The client's handshake: `initialize`, or the newest that the server offers."""
    return request.param


@pytest.fixture
def served(schemarouter):
    """The URL of `serve --http`, whose token is `sesame`."""
    env = {**os.environ, "SCHEMAROUTER_TOKEN": "sesame"}
    words = [*schemarouter.words, "serve", "--http", "127.0.0.1:0"]
    with subprocess.Popen(words, env=env, stderr=subprocess.PIPE, text=True) as server:
        yield server.stderr.readline().split()[-1]
        server.terminate()


@pytest.fixture(scope="module")
def browser():
    """For one module at a time, since its event loop must be gone before an async test starts."""
    quiet = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=quiet, chromium_sandbox=os.geteuid() != 0
        )


@pytest.fixture
def page(browser):
    """A Chromium tab. A script's error or a breach of the page's own policy fails the test."""
    problems = []
    with browser.new_context(viewport={"width": 1280, "height": 860}) as context:
        tab = context.new_page()
        tab.set_default_timeout(15_000)
        tab.on("pageerror", problems.append)
        tab.on("console", lambda said: "Security Policy" in said.text and problems.append(said))
        yield tab
    assert not problems


@pytest.fixture
def screenshots():
    """The folder, beside the built command, where tests leave pictures to look at."""
    folder = Path(os.environ["SCHEMAROUTER"]).parent.parent / "screenshots"
    folder.mkdir(exist_ok=True)
    return folder


@pytest.fixture
def capped(tmp_path):
    """The command with 256 MiB of memory. Its inputs may be large, so they go with the test."""
    yield Capped(tmp_path / "home", tmp_path)
    shutil.rmtree(tmp_path)


@pytest.fixture
def ledger(tmp_path):
    with Ledger([os.environ["SCHEMAROUTER"]], tmp_path, tmp_path).api() as ledger:
        yield ledger
