"""A made-up secret is planted in each kind of credential, and servers repeat it. It must be in no
output, file or span."""

import base64
import json
import os
import subprocess
import sys
from pathlib import Path
from urllib.parse import quote, unquote

import leaky_server
import pytest
from leaky_server import spellings
from mock_server import optimade_info, serving

# Letters and digits survive every escaping, and the marks around them are there to be escaped.
CORE = "Qz7Lk29Mv4TbPlantedXw83Rn"
SECRET = f"p/{CORE}+&<a~>="
ISSUED = f"issued/{CORE[::-1]}"
BASIC = "Basic " + base64.b64encode(f"ada:{SECRET}".encode()).decode()
WAYS = ["json", "html", "binary", "refused", "broken", "moved", "paged"]


def traces_of(core):
    yield from [core.encode(), core.encode().hex().encode(), core.encode("utf-16-le")]
    for start in range(3):
        yield base64.b64encode(core[start : start + 21].encode())


class Watch:
    """Runs the command, and remembers all that it prints and all that the collector is sent."""

    def __init__(self, schemarouter, folder):
        self.schemarouter, self.folder = schemarouter, folder
        self.env, self.printed, self.spans, self.heard = {}, [], [], []

    def __call__(self, *words, stdin=b""):
        done = subprocess.run(
            [*self.schemarouter.words, *map(str, words)],
            capture_output=True,
            input=stdin,
            env={**os.environ, **self.env},
            cwd=self.folder,
            timeout=120,
        )
        assert done.returncode in range(6), done
        self.printed.append(done.stdout + done.stderr)
        return done

    def call(self, route, *flags):
        """Calls alternate between the two forms of output."""
        form = ["--json"] * (len(self.printed) % 2)
        self(*form, "call", route, "--include-payloads", "--keep", "kept", *flags)

    def configure(self, text):
        with (self.schemarouter.home / "config.toml").open("a") as config:
            print(text, file=config)

    def collect(self, request):
        self.spans.append(request.body)
        return 200, {"Content-Type": "application/x-protobuf"}, b""

    def hear(self, request):
        """All that the request told the server, whole and in its parts."""
        told = [request.path, unquote(request.path), *request.headers.values()]
        for value in request.headers.values():
            if value.startswith("Basic "):
                told.append(base64.b64decode(value[6:]).decode())
                told.append(unquote(told[-1]))
        self.heard += told
        secret = [text for text in told if CORE in text or ISSUED in text or "Basic " in text]
        return [*secret, *(one for one in [SECRET, ISSUED] if one in " ".join(told))] or [""]

    def finds_nothing(self, tool=None):
        if tool:
            self("--json", "inspect", "tool", tool)
            self("--json", "refresh", "--accept")
            self("dashboard", "--output", "dashboard.html")
            assert self.spans and b"[redacted]" in b"".join(self.printed)
        files = [path.read_bytes() for path in self.folder.rglob("*") if path.is_file()]
        for content in [*self.printed, *self.spans, *files]:
            for trace in [*traces_of(CORE), *traces_of(CORE[::-1])]:
                at = content.find(trace)
                assert at < 0, content[max(0, at - 300) : at + 100]


@pytest.fixture
def watch(schemarouter, tmp_path):
    watch = Watch(schemarouter, tmp_path)
    schemarouter.home.mkdir()
    with serving(watch.collect) as url:
        watch.configure("[retry]\nmax_attempts = 2\ninitial_backoff_seconds = 0")
        watch.configure('[[hook]]\nafter = ["tee", "-a", "hook.log"]')
        watch.configure(f'[telemetry]\notlp_endpoint = "{url}"')
        yield watch


def repeat(way, told):
    said = list(spellings(told))
    text, link = " ".join(said).encode(), quote(" ".join(told[:3]))
    return {
        "json": {"data": [{"id": one, one: 1} for one in said], "meta": {"warnings": said}},
        "html": (
            200,
            {"Content-Type": "text/html; charset=utf-16le"},
            text.decode().encode("utf-16"),
        ),
        "binary": (200, {"Content-Type": "image/png"}, b"\xff" + text),
        "refused": (401, {"WWW-Authenticate": link}, {"errors": said[::-1]}),
        "broken": (503, {"Content-Type": "text/plain"}, text),
        # Another scheme is another origin, so nothing is sent there.
        "moved": (303, {"Location": f"ftp://127.0.0.1/{link}"}, b""),
        "paged": (200, {"Link": f'</json?after={link}>; rel="next"'}, {"next_cursor": said[5]}),
    }[way]


def description(scheme):
    reply = {"200": {"content": {"application/json": {"schema": {"additionalProperties": False}}}}}
    return {
        "openapi": "3.0.3",
        "paths": {f"/{way}": {"get": {"operationId": way, "responses": reply}} for way in WAYS},
        "security": [{"key": []}] if scheme else [],
        "components": {"securitySchemes": {"key": scheme} if scheme else {}},
    }


def key_in(place):
    return {"type": "apiKey", "in": place, "name": "key"}


OAUTH = {"type": "oauth2", "flows": {"clientCredentials": {"tokenUrl": "/token", "scopes": {}}}}
CREDENTIALS = {
    "bearer": ({"type": "http", "scheme": "bearer"}, "--credential=KEY", SECRET),
    "basic": ({"type": "http", "scheme": "basic"}, "--credential=KEY", f"ada:{SECRET}"),
    "basic with a key for a name": (
        {"type": "http", "scheme": "basic"},
        "--credential=KEY",
        SECRET,
    ),
    "key in a header": (key_in("header"), "--credential=KEY", SECRET),
    "key in the query": (key_in("query"), "--credential=KEY", SECRET),
    "key in a cookie": (key_in("cookie"), "--credential=KEY", SECRET),
    "oauth client": (OAUTH, "--credential=KEY", f"client:{SECRET}"),
    "header with a scheme": (None, "--header-env=Authorization=KEY", f"Token {SECRET}"),
    "header with a basic pair": (None, "--header-env=Authorization=KEY", BASIC),
    "header with cookies": (None, "--header-env=Cookie=KEY", f"session={SECRET}; theme=dark"),
    "query": (None, "--query-env=key=KEY", SECRET),
}


@pytest.mark.parametrize(("scheme", "flag", "value"), CREDENTIALS.values(), ids=CREDENTIALS)
def test_a_credential_of_an_api(watch, scheme, flag, value):
    def answer(request):
        way, told = request.path[1:].split("?")[0], watch.hear(request)
        if way == "token":
            return {"access_token": ISSUED}
        return description(scheme) if way == "api" else repeat(way, told)

    watch.env["KEY"] = value
    with serving(answer) as url:
        assert watch("add", "openapi", f"{url}/api", "--name", "api", flag).returncode == 0
        for way in WAYS:
            watch.call(f"api.{way}")
        watch.finds_nothing("api")


@pytest.mark.parametrize("status", [200, 400])
def test_a_client_secret_that_the_token_server_repeats(watch, status):
    def answer(request):
        if request.path == "/api":
            return description(OAUTH)
        watch.hear(request)
        return status, {}, {"error": SECRET, "error_description": list(spellings([SECRET]))}

    watch.env["KEY"] = f"client:{SECRET}"
    with serving(answer) as url:
        watch("add", "openapi", f"{url}/api", "--name", "api", "--credential=KEY")
        watch.call("api.json")
        watch.finds_nothing("api")


def test_a_token_that_is_repeated_after_it_was_renewed(watch):
    tokens = iter([ISSUED, "the-second-token"] * 2)

    def answer(request):
        if request.path == "/token":
            return {"access_token": next(tokens)}
        if request.path == "/api":
            return description(OAUTH)
        return 401, {}, {"error": f"{ISSUED} was revoked"}

    watch.env["KEY"] = f"client:{SECRET}"
    with serving(answer) as url:
        watch("add", "openapi", f"{url}/api", "--name", "api", "--credential=KEY")
        watch.call("api.json")
        watch.finds_nothing("api")


@pytest.mark.parametrize("place", ["header", "query"])
def test_the_credential_of_a_description(watch, place):
    def answer(request):
        told = " ".join(spellings(watch.hear(request)))
        if request.path.startswith("/gone"):
            return 404, {}, told.encode()
        own = {"info": {"description": told}, "servers": [{"url": request.path}]}
        return description(None) | own

    watch.env["KEY"] = SECRET
    query, flags = {
        "header": ("", ["--source-header-env=X-Key=KEY"]),
        "query": (f"?api_key={quote(SECRET, '')}", []),
    }[place]
    with serving(answer) as url:
        assert watch("add", "openapi", f"{url}/gone{query}", *flags).returncode == 1
        assert watch("add", "openapi", f"{url}/api{query}", "--name=api", *flags).returncode == 0
        watch.call("api.json")
        watch.finds_nothing("api")


def test_the_credential_of_an_optimade_database(watch):
    def answer(request):
        told = watch.hear(request)
        return optimade_info(request.path) or repeat(request.path.split("/")[-1], told)

    watch.env["KEY"] = SECRET
    with serving(answer) as url:
        watch("add", "optimade", f"{url}/v1", "--name", "lab", "--header-env=X-Key=KEY")
        for way in WAYS:
            watch.call("lab.get_structures", f"--arg=id={way}")
        watch.finds_nothing("lab")


@pytest.mark.parametrize(
    ("flags", "arguments", "value"),
    [
        (["--env=TOLD=API_KEY"], [], SECRET),
        (["--env=TOLD=SETTING"], [], SECRET),
        ([], ["--token", "${env:SETTING}"], SECRET),
        ([], ["${env:SETTING}"], f"postgres://ada:{CORE}@db/shop"),
    ],
    ids=["named like one", "looking like one", "argument", "connection string"],
)
def test_a_secret_of_an_mcp_program(watch, flags, arguments, value):
    watch.env = {"API_KEY": value, "SETTING": value}
    command = [sys.executable, leaky_server.__file__, *arguments]
    added = watch("add", "mcp", "--name=mcp", "--trust-annotations", *flags, "--", *command)
    assert added.returncode == 0, added
    for tool in leaky_server.TOOLS:
        watch("--json", "call", f"mcp.{tool}", "--include-payloads", "--keep", "kept")
    watch.finds_nothing("mcp")


@pytest.mark.parametrize(
    ("address", "flags", "value"),
    [
        ("{url}/mcp", ["--header-env=Authorization=KEY"], f"Bearer {SECRET}"),
        ("{url}/mcp", ["--header-env=Authorization=KEY"], f"Token {SECRET}"),
        ("{url}/mcp", ["--header-env=Authorization=KEY"], BASIC),
        ("{url}/mcp?key=${{env:KEY}}", [], CORE),
        ("${{env:KEY}}", [], "{url}/mcp/" + CORE),
        ("${{env:KEY}}", [], "{url}/mcp?key=" + quote(SECRET, "")),
    ],
    ids=["bearer", "scheme", "basic", "in the url", "url with a path", "url with a query"],
)
def test_a_secret_of_an_mcp_server_over_http(watch, address, flags, value):
    def answer(request):
        told, message = watch.hear(request), json.loads(request.body or "{}")
        if "id" not in message:
            return 202 if request.command == "POST" else 405, {}, b""
        if message.get("params", {}).get("name") == "die":
            return repeat("broken", told)
        return leaky_server.answer(message, told)

    with serving(answer) as url:
        watch.env["KEY"] = value.format(url=url)
        flags = ["--name=mcp", "--trust-annotations", "--url", address.format(url=url), *flags]
        assert watch("add", "mcp", *flags).returncode == 0, watch.printed
        for tool in leaky_server.TOOLS:
            watch("--json", "call", f"mcp.{tool}", "--include-payloads", "--keep", "kept")
        watch.finds_nothing("mcp")
    assert b"error" in watch("--json", "call", "mcp.text").stdout
    watch.finds_nothing()


def test_the_secrets_of_a_clients_file(watch, tmp_path_factory):
    program = {"command": sys.executable, "args": [leaky_server.__file__, "--token", SECRET]}
    with serving(lambda request: repeat("refused", watch.hear(request))) as url:
        servers = {
            "program": {**program, "env": {"TOLD": SECRET}},
            "header": {"url": url, "headers": {"X-Key": SECRET}},
            "query": {"url": f"{url}/?key={quote(SECRET, '')}"},
            "password": {"url": url.replace("//", f"//ada:{CORE}@")},
            "mixed": {"url": f"{url}/${{env:TEAM}}?token={CORE}"},
        }
        file = tmp_path_factory.mktemp("client") / "mcp.json"
        file.write_text(json.dumps({"mcpServers": servers}))
        watch("add", "mcp-config", file, "--yes", "--trust-annotations")
        watch("--json", "add", "mcp-config", file, "--yes", "--trust-annotations", "--replace")
        watch("add", "mcp-config", file)
    assert b"[redacted]" in watch("--json", "inspect", "tool", "program").stdout
    assert SECRET in watch.heard
    watch.finds_nothing()


@pytest.mark.parametrize(
    "table",
    [
        "[embeddings]",
        '[decision]\nbackend = "openai"\nendpoint_selection = true',
        '[decision]\nbackend = "ollama"\nendpoint_selection = true',
        '[decision]\nbackend = "system_one"\nendpoint_selection = true',
        '[analyzer]\nbackend = "openai"',
    ],
    ids=["embeddings", "openai", "ollama", "system one", "analyzer"],
)
def test_the_key_of_a_model_service(watch, table):
    def answer(request):
        told = watch.hear(request)
        message = {"content": json.dumps({"route": told[0], "choices": told, "ids": told})}
        chat = {"data": told[0], "message": message, "choices": [{"message": message}]}
        return chat if way == "chat" else repeat(way, told)

    way, watch.env["KEY"] = "refused", SECRET
    with serving(answer) as url:
        watch.configure(f'{table}\nurl = "{url}"\nmodel = "m"\ncredential = "KEY"')
        watch("add", "openapi", Path(__file__).parents[2] / "fixtures/openapi/tracker.json")
        for way in ["chat", "refused", "html", "moved"]:  # noqa: B007
            watch("--json", "plan", "list the issues in acme/app", "--explain")
    assert f"Bearer {SECRET}" in watch.heard
    watch.finds_nothing()


def test_the_token_of_the_model_hub(watch):
    with serving(lambda request: repeat(way, watch.hear(request))) as url:
        watch.env = {"HF_ENDPOINT": url, "HF_TOKEN": SECRET, "HF_HUB_OFFLINE": "0"}
        watch.env |= {"HF_HOME": str(watch.folder), "HF_HUB_CACHE": str(watch.folder / "hub")}
        for way in ["json", "refused", "moved"]:  # noqa: B007
            assert watch("model", "install", "lab/mini").returncode == 1
    assert f"Bearer {SECRET}" in watch.heard
    watch.finds_nothing()


def test_the_header_of_a_collector(watch):
    def answer(request):
        if request.path != "/v1/traces":
            return description(None)
        watch.spans.append(request.body)
        return repeat(way, watch.hear(request))

    watch.env["KEY"] = f"Bearer {SECRET}"
    with serving(answer) as url:
        config = f'[telemetry]\notlp_endpoint = "{url}"\nheader_env = {{ Authorization = "KEY" }}'
        (watch.schemarouter.home / "config.toml").write_text(config)
        watch("add", "openapi", f"{url}/api", "--name", "api")
        for way in ["refused", "broken"]:  # noqa: B007
            assert b"spans did not reach" in watch("call", "api.json").stderr
    assert f"Bearer {SECRET}" in watch.heard
    watch.finds_nothing()


def test_a_password_in_a_url_is_refused_without_being_repeated(watch):
    with serving(lambda request: description(OAUTH) | {"servers": [{"url": secret}]}) as url:
        secret = url.replace("//", f"//ada:{CORE}@")
        for words in [
            ["openapi", secret],
            ["openapi", url, "--base-url", secret],
            ["openapi", url, "--base-url", f"{url}?key={CORE}"],
            ["openapi", url, "--credential=KEY", "--token-url", secret],
            ["openapi", url, "--credential", SECRET],
            ["openapi", url, "--header-env", f"X-Key={SECRET}"],
            ["optimade", secret],
            ["mcp", "--name=mcp", "--url", secret],
            ["mcp", "--name=mcp", "--", "true", "--token", SECRET],
        ]:
            assert watch("add", *words).returncode == 2, words
        # The description itself names its server with a password.
        watch("add", "openapi", url, "--name=api")
        watch("--json", "inspect", "tool", "api")
        for table in ["[telemetry]\notlp_endpoint", '[embeddings]\nmodel = "m"\nurl']:
            (watch.schemarouter.home / "config.toml").write_text(f'{table} = "{secret}"')
            assert watch("search", "anything").returncode == 2
    (watch.schemarouter.home / "config.toml").unlink()
    watch.finds_nothing()
