"""Changes to a home and a workspace that may be cut short, and what must be true after each."""

import contextlib
import itertools
import json
import sqlite3
import subprocess

from mock_server import serving

EDITIONS = {"first": 20, "second": 30}


def description(edition):
    """Each edition has its own number of endpoints, and its name in each and in their schemas."""
    numbers = range(EDITIONS[edition])
    schemas = {f"s{n}": {"properties": {edition: {"description": edition * 99}}} for n in numbers}

    def path(number):
        content = {"application/json": {"schema": {"$ref": f"#/components/schemas/s{number}"}}}
        responses = {"200": {"content": content}}
        parameters = [{"name": "mark", "in": "query"}]
        return {"post": {"summary": edition, "parameters": parameters, "responses": responses}}

    paths = {f"/{number}": path(number) for number in numbers}
    return {"openapi": "3.1.0", "paths": paths, "components": {"schemas": schemas}}


def lines(output):
    """The whole lines of JSON in what a process printed before it ended."""
    return [json.loads(line) for line in output.split(b"\n")[:-1]]


class Ledger:
    """Each change gives a command's words and input, and a function that checks the stores against
    what the command printed."""

    def __init__(self, program, stores, scratch):
        self.program, self.stores, self.scratch = program, stores, scratch
        self.marks, self.served, self.received = itertools.count(), "first", []
        self.renew()

    @contextlib.contextmanager
    def api(self):
        def answer(request):
            if request.command == "GET":
                return description(self.served)
            self.received.append(request.path.split("=")[-1])
            return {"padding": self.received[-1] * 3000}

        with serving(answer) as self.url:
            yield self

    def renew(self):
        """Moves on to a home and a workspace that do not exist yet."""
        folder = self.stores / f"life-{next(self.marks)}"
        self.home, self.workspace = folder / "home", folder / "workspace"
        self.edition, self.kept, self.captured = None, set(), {}
        self.received.clear()

    def command(self, *words):
        return [*self.program, "--home", str(self.home), "--json", *map(str, words)]

    def ask(self, *words, stdin=b""):
        """What a command prints; nothing where the store that it reads was never made."""
        done = subprocess.run(self.command(*words), input=stdin, capture_output=True, timeout=120)
        if done.returncode == 2 and b'"missing_file"' in done.stdout:
            return []
        assert done.returncode == 0, done
        return lines(done.stdout)

    def add(self):
        words = ["add", "openapi", self.url, "--name", "shop", "--replace"]
        return words, b"", self.next_edition()

    def refresh(self):
        self.need_tool()
        return ["refresh", "shop", "--accept"], b"", self.next_edition()

    def run(self):
        self.need_tool()
        mark = f"mark-{next(self.marks)}"
        words = ["run", "shop.post_0", "--arg", f"mark={mark}", "--keep", self.workspace]

        def check(printed):
            self.kept |= {run["run_id"] for run in printed if "receipt" in run}
            self.check_traces(mark)
            receipts = self.check_workspace("receipts")
            assert self.kept <= {receipt["runId"] for receipt in receipts}

        return [*words, "--allow-mutations", "--yes", "--include-payloads"], b"", check

    def capture(self):
        requests = []
        for _ in range(2):
            path = self.scratch / f"{next(self.marks)}.csv"
            path.write_text(f"{path.stem},flow\n" + "1,2.5\n" * 2000)
            requests.append(("capture_inspection", {"filename": str(path), "kind": "table"}))

        def check(printed):
            for reply in printed:
                if reply.get("ok"):
                    self.captured[reply["result"]["id"]] = reply["result"]
            found = {one["id"]: one for one in self.check_workspace("inspection_resources")}
            assert all(found.get(name) == one for name, one in self.captured.items())
            assert not list(self.reach(self.workspace).glob("authoring/**/.unfinished-*"))

        return ["agent", "--workspace", self.workspace], self.requests(*requests), check

    def need_tool(self):
        if self.edition is None:
            words, _, check = self.add()
            check(self.ask(*words))

    def next_edition(self):
        before, self.served = self.edition, "second" if self.edition == "first" else "first"

        def check(printed):
            self.edition = self.stored_edition("shop")
            is_acknowledged = any("error" not in answer for answer in printed)
            assert self.edition in ([self.served] if is_acknowledged else [before, self.served])

        return check

    def stored_edition(self, tool):
        """The edition that the tool's endpoints, schemas and index are all of, if it is there."""
        listed = [one for view in self.ask("inspect", "registry") for one in view["tools"]]
        [found] = self.ask("search", "first second", "-k", 1000)
        self.check_file("registry.sqlite3")
        endpoints = [end for one in listed if one["key"] == tool for end in one["endpoints"]]
        summaries = [one["summary"] for one in found["candidates"] if one["tool"] == tool]
        edition = summaries[0] if summaries else None
        assert summaries == [edition] * EDITIONS.get(edition, 0)
        assert [one["output_field_count"] for one in endpoints] == [1] * len(summaries)
        return edition

    def check_traces(self, mark):
        """A write that the API got has its start in the newest trace."""
        newest = [run for view in self.ask("inspect", "traces") for run in view["traces"]][:1]
        if mark in self.received:
            [trace] = self.ask("inspect", "trace", newest[0]["run_id"])
            [start] = [event for event in trace["events"] if event["event"] == "tool.start"]
            assert start["data"]["arguments"] == {"mark": mark}
            assert self.received.count(mark) == 1
        self.check_file("traces.sqlite3")

    def check_workspace(self, listing):
        """Verifies every digest, and gives what the method `listing` lists."""
        asked = self.requests(("verify", {}), (listing, {}))
        verdict, listed = self.ask("agent", "--workspace", self.workspace, stdin=asked)
        assert verdict["result"]["verified"], verdict
        return listed["result"]["value"]

    def check_file(self, name):
        """SQLite's own check, on a copy, so that only the command ever recovers a file."""
        copy = self.scratch / "copy"
        for ending in ["", "-wal", "-journal"]:
            source, target = (
                self.reach(self.home / f"{name}{ending}"),
                self.scratch / f"copy{ending}",
            )
            target.unlink(missing_ok=True)
            if source.exists():
                target.write_bytes(source.read_bytes())
        with contextlib.closing(sqlite3.connect(copy)) as database:
            assert database.execute("PRAGMA integrity_check").fetchall() == [("ok",)]

    def reach(self, path):
        """Where this process sees a path of the command's."""
        return path

    @staticmethod
    def requests(*requests):
        written = (json.dumps({"method": name, "params": params}) for name, params in requests)
        return "".join(f"{line}\n" for line in written).encode()


CHANGES = [Ledger.add, Ledger.refresh, Ledger.run, Ledger.capture]
