"""Eight processes at once, on a home and a workspace that none of them has made yet."""

import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor

from ledger import EDITIONS, description, lines
from mock_server import serving

WRITERS = 8
ROUNDS = 3


def together(work):
    start = threading.Barrier(WRITERS)
    with ThreadPoolExecutor(WRITERS) as pool:
        return list(pool.map(lambda writer: [start.wait(), work(writer)][1], range(WRITERS)))


def test_nothing_that_any_of_them_wrote_is_lost(ledger):
    def work(writer):
        runs = []
        for turn in range(ROUNDS):
            ledger.ask("add", "openapi", ledger.url, f"--name=own{writer}", "--replace")
            edition = list(EDITIONS)[(writer + turn) % 2]
            ledger.ask("add", "openapi", f"{editions}/{edition}", "--name=shared", "--replace")
            call = ["call", f"own{writer}.post_0", f"--arg=mark={writer}-{turn}"]
            runs += ledger.ask(*call, "--allow-mutations", "--keep", ledger.workspace)
        return runs

    with serving(lambda request: description(request.path[1:])) as editions:
        runs = sorted(run["run_id"] for own in together(work) for run in own)
    assert len(set(runs)) == len(set(ledger.received)) == len(ledger.received) == WRITERS * ROUNDS
    [registry] = ledger.ask("inspect", "registry")
    assert (registry["version"], len(registry["tools"])) == (2 * len(runs), WRITERS + 1)
    assert ledger.stored_edition("shared") in EDITIONS
    [traces] = ledger.ask("inspect", "traces", "--succeeded")
    assert sorted(run["run_id"] for run in traces["traces"]) == runs
    ledger.check_file("traces.sqlite3")
    assert sorted(receipt["runId"] for receipt in ledger.check_workspace("receipts")) == runs


def test_one_of_them_gets_a_name_that_all_want(ledger):
    def work(_):
        command = ledger.command("add", "openapi", ledger.url, "--name=shop")
        [answer] = lines(subprocess.run(command, capture_output=True, timeout=120).stdout)
        return answer["error"]["code"] if "error" in answer else "added"

    for _ in range(ROUNDS):
        ledger.renew()
        assert sorted(together(work)) == ["added"] + ["tool_exists"] * (WRITERS - 1)
        assert ledger.stored_edition("shop") == "first"
