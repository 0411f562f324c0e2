"""The command is killed as it changes its stores. They reopen whole, with all it acknowledged."""

import contextlib
import random
import signal
import subprocess
import threading
import time

import pytest
from ledger import CHANGES, description, lines
from mock_server import serving

KILLS_A_CHANGE = 50
KILLS_A_HOME = 5


def sizes(folder):
    with contextlib.suppress(FileNotFoundError):
        return {path: path.stat().st_size for path in folder.rglob("*")}


def wait_for_changes(process, folder, count):
    """Most of a command's time passes before it writes, so half of the kills wait for its files."""
    before = sizes(folder)
    while count and process.poll() is None:
        now = sizes(folder)
        count, before = count - (now != before), now


@pytest.mark.parametrize("change", CHANGES)
def test_a_kill_at_a_random_point(ledger, change):
    chance, kills, latest = random.Random(change.__name__), 0, 0.05
    for attempt in range(20 * KILLS_A_CHANGE):
        if attempt % KILLS_A_HOME == 0:
            ledger.renew()
        words, stdin, check = change(ledger)
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        with subprocess.Popen(ledger.command(*words), **pipes) as process:
            process.stdin.write(stdin)
            process.stdin.close()
            if is_timed := kills % 2 == 0:
                time.sleep(chance.uniform(0, latest))
            else:
                wait_for_changes(process, ledger.home.parent, chance.randint(1, 8))
            process.kill()
            printed = process.stdout.read()
        assert process.returncode in (0, -signal.SIGKILL), printed
        check(lines(printed))
        was_killed = process.returncode != 0
        # The range follows the command's own time, on any machine.
        if is_timed:
            latest *= 1.05 if was_killed else 0.8
        kills += was_killed
        if kills == KILLS_A_CHANGE:
            break
    assert kills == KILLS_A_CHANGE


@pytest.mark.parametrize("change", CHANGES)
def test_a_write_that_is_torn_at_a_random_byte(ledger, change):
    """Past its limit on a file's size a process is killed, with the write done in part."""
    chance, torn = random.Random(change.__name__), 0
    for attempt in range(12):
        if attempt % 3 == 0:
            ledger.renew()
        words, stdin, check = change(ledger)
        limit = f"--fsize={int(2 ** chance.uniform(11, 17))}"
        command = ["prlimit", limit, "--core=0", *ledger.command(*words)]
        done = subprocess.run(command, input=stdin, capture_output=True, timeout=120)
        assert done.returncode in (0, -signal.SIGXFSZ), done
        check(lines(done.stdout))
        torn += done.returncode != 0
    assert torn


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_write_is_reported_and_traced(schemarouter, number):
    arrived, ended = threading.Event(), threading.Event()

    def answer(request):
        if request.command == "POST":
            arrived.set()
            ended.wait(120)
        return description("first")

    with serving(answer) as url:
        schemarouter("add", "openapi", url, "--name", "shop", "--base-url", url)
        words = [*schemarouter.words, "call", "shop.post_0", "--allow-mutations", "--yes"]
        with subprocess.Popen(words, stderr=subprocess.PIPE, text=True) as process:
            assert arrived.wait(120)
            process.send_signal(number)
            said = process.stderr.read()
        ended.set()
    assert (process.returncode, "may have taken effect" in said) == (130, True), said
    (run,) = schemarouter("inspect", "traces")["traces"]
    events = schemarouter("inspect", "trace", run["run_id"])["events"]
    assert "tool.start" in [event["event"] for event in events]
