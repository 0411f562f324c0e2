"""The stores are on a tiny file system of the test's own, which only its commands can see."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from evidence_clients import river
from ledger import CHANGES, Ledger, lines

PAGE = 4096


class OnSmallDisk(Ledger):
    def __init__(self, holder, disk, scratch):
        inside = ["nsenter", f"--target={holder}", "--user", "--mount", "--preserve-credentials"]
        super().__init__([*inside, os.environ["SCHEMAROUTER"]], disk, scratch)
        self.root = Path(f"/proc/{holder}/root")
        self.ballast = self.reach(disk / "ballast")

    def reach(self, path):
        return self.root / path.relative_to("/")

    def leave_free(self, pages):
        usage = shutil.disk_usage(self.ballast.parent)
        assert usage.total <= 2 << 20
        self.ballast.write_bytes(bytes(max(0, usage.free - pages * PAGE)))


@pytest.fixture
def ledger(tmp_path):
    disk = tmp_path / "disk"
    disk.mkdir()
    mount = 'mount -t tmpfs -o size=2m none "$0" && echo mounted && read -r _'
    words = ["unshare", "--map-root-user", "--mount", "sh", "-c", mount, disk]
    with subprocess.Popen(words, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        if not holder.stdout.readline() and os.environ.get("CI") != "true":
            pytest.skip("this user may not have a mount namespace")
        with OnSmallDisk(holder.pid, disk, tmp_path).api() as ledger:
            yield ledger


@pytest.mark.parametrize("is_new", [True, False], ids=["new stores", "used stores"])
@pytest.mark.parametrize("change", CHANGES)
def test_a_change_fails_plainly_or_is_whole(ledger, change, is_new):
    """With ever more room, until the change succeeds."""
    if not is_new:
        words, stdin, check = change(ledger)
        check(ledger.ask(*words, stdin=stdin))
    for pages in [0, 1, 3, *range(8, 200, 7)]:
        if is_new:
            shutil.rmtree(ledger.reach(ledger.home.parent), ignore_errors=True)
            ledger.renew()
        words, stdin, check = change(ledger)
        ledger.leave_free(pages)
        done = subprocess.run(ledger.command(*words), input=stdin, capture_output=True, timeout=120)
        ledger.ballast.unlink()
        printed = lines(done.stdout)
        check(printed)
        complaints = [one[key] for one in printed for key in {"error", "fault"} & one.keys()]
        assert done.returncode in ((0, 1) if complaints else (0,)), done
        for complaint in complaints:
            assert re.search("its disk has room|No space left", str(complaint)), complaint
        if not complaints and b"not_kept" not in done.stdout and b"warning" not in done.stderr:
            break
    else:
        pytest.fail("it never had room")
    assert pages > 0


def test_a_write_is_no_failure_where_its_result_cannot_be_printed(schemarouter, tmp_path):
    with river(schemarouter, tmp_path), open("/dev/full", "w") as full:
        for route, status in [("river.createReading", 0), ("river.listReadings", 1)]:
            words = [*schemarouter.words, "call", route, "--allow-mutations"]
            done = subprocess.run(words, stdout=full, stderr=subprocess.PIPE, text=True)
            assert done.returncode == status and "cannot write the output" in done.stderr
