"""The command under a cap on its memory, for the tests of `docs/limits.md`."""

import json
import os
import subprocess

import pytest

MIB = 1 << 20

heavy = pytest.mark.skipif(
    os.environ.get("SCHEMAROUTER_HEAVY_TESTS") != "1", reason="SCHEMAROUTER_HEAVY_TESTS is not 1"
)


class Capped:
    def __init__(self, home, folder):
        self.home, self.folder, self.mebibytes = home, folder, 256

    @property
    def words(self):
        # The allocator would first reserve a gigabyte that it does not use, and that counts too.
        cap = [
            "env",
            "MIMALLOC_ARENA_RESERVE=32MiB",
            "prlimit",
            f"--data={self.mebibytes * MIB}",
            "--core=0",
        ]
        return [*cap, os.environ["SCHEMAROUTER"], "--home", str(self.home)]

    def lines(self, *words, stdin=b""):
        """What it prints. It may refuse, and must not die."""
        command = [*self.words, "--json", *map(str, words)]
        done = subprocess.run(command, input=stdin, capture_output=True, timeout=600)
        assert done.returncode in range(5), done.stderr
        return [json.loads(line) for line in done.stdout.splitlines()]

    def __call__(self, *words, stdin=b""):
        [answer] = self.lines(*words, stdin=stdin)
        return answer

    def file(self, content, name="input"):
        if not isinstance(content, str | bytes):
            content = json.dumps(content)
        path = self.folder / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def hole(self, size, name="input"):
        """A file of zeros that takes no room."""
        path = self.file(b"", name)
        os.truncate(path, size)
        return path

    def add(self, description, *flags):
        return self("add", "openapi", self.file(description), "--name=t", "--replace", *flags)

    def bind(self, url, schema=None, **operation):
        """Registers the route `t.get`, or with a `requestBody` the route `t.post`."""
        content = {"application/json": {"schema": schema}} if schema else {}
        operation["responses"] = {"200": {"content": content}}
        paths = {"/": {"post" if "requestBody" in operation else "get": operation}}
        return self.add({"openapi": "3.1.0", "paths": paths}, "--base-url", url)


def refusal(answer):
    """The code of an answer's error, or None."""
    return answer.get("error", answer.get("fault", {})).get("code")


def padded(text, size):
    return text.encode().ljust(size)
