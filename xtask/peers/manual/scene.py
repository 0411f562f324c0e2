"""A reader's machine: a folder with the files, programs and tools that a page takes for granted."""

import json
import os
import pty
import re
import shutil
import subprocess
import sys
import urllib.request
from pathlib import Path

COMMAND = Path(os.environ["SCHEMAROUTER"])
WHEEL_PYTHON = COMMAND.parents[1] / "python/package/bin/python"
BASH = [shutil.which("bash"), "-euo", "pipefail", "-c"]
PATIENCE = 300

ADD_GITHUB = "schemarouter add openapi api.github.com.json --name github --base-url https://github"
SERVERS = {"mcpServers": {"clock": {"command": "uvx", "args": ["mcp-server-time"]}}}


class Scene:
    """Only the command and `uvx` are on its `PATH`, and every URL in it leads to `origin`."""

    def __init__(self, folder, origin):
        self.folder, self.origin = folder, origin
        self.placeholders = {}
        self.env = {name: value for name, value in os.environ.items() if is_for_the_hub(name)}
        self.env.setdefault("HF_HOME", str(Path.home() / ".cache/huggingface"))
        self.env |= {
            "HOME": str(folder),
            "PATH": str(folder / "bin"),
            "SCHEMAROUTER_HOME": str(folder / "home"),
            "GITHUB_TOKEN": "a-made-up-token",
            "CRM_AUTH": "Bearer another-made-up-token",
        }
        self.write("bin/uvx", f'#!/bin/sh\nexec "{Path(sys.executable).parent}/$@"\n').chmod(0o755)
        (folder / "bin/schemarouter").symlink_to(COMMAND)
        self.write(".cursor/mcp.json", json.dumps(SERVERS))
        self.write("flow.csv", "minute,flow\n0,1.5\n1,1.7\n")

    def prepare(self, page):
        """Does what `page` supposes that its reader has done."""
        if page != "optimade":
            self.write("api.github.com.json", fetch(f"{self.origin}/rest/api.github.com.json"))
        if page in ("commands", "evidence", "inspection", "planning"):
            self.shell(ADD_GITHUB)
        if page == "inspection":
            ran = self.shell("schemarouter run 'open issues in acme/app' --json")
            self.placeholders["RUN_ID"] = json.loads(ran)["run_id"]
        if page == "models":
            analyzer = f'[analyzer]\nbackend = "ollama"\nurl = "{self.origin}"\nmodel = "any"'
            self.write("home/config.toml", analyzer)

    def write(self, name, text):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        return path

    def localized(self, text):
        for placeholder, value in self.placeholders.items():
            text = re.sub(rf"\b{placeholder}\b", value, text)
        return re.sub(r"(?i)https?://[^/\s\"']+", self.origin, text)

    def start(self, words, **streams):
        return subprocess.Popen(words, cwd=self.folder, env=self.env, text=True, **streams)

    def run(self, words, check=True):
        """What a program prints to a reader who answers `y` to every question."""
        keyboard, terminal = pty.openpty()
        os.write(keyboard, b"y\n" * 8)
        with open(keyboard, "wb"), open(terminal, "rb") as stdin:
            done = subprocess.run(
                words,
                cwd=self.folder,
                env=self.env,
                stdin=stdin,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                text=True,
                timeout=PATIENCE,
            )
        assert done.returncode == 0 or not check, done.stdout
        return done.stdout

    def shell(self, script, check=True):
        return self.run([*BASH, self.localized(script)], check)

    def python(self, program):
        return self.run([WHEEL_PYTHON, self.write("snippets.py", self.localized(program))])


def is_for_the_hub(variable):
    return variable.startswith(("HF_", "SSL_CERT_")) or variable.upper().endswith("_PROXY")


def fetch(url):
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url) as reply:
        return reply.read().decode()
