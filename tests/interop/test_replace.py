"""--replace makes a table's content exactly the new data, and never loses the old."""

import contextlib
import itertools
import re
import shlex
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from harness import HarnessError
from harness.cluster import STUMBLING
from harness.program import PROGRAM, hbulk, report
from harness.proxy import changes, lose_reply, wait_until
from harness.records import Records, put

pytestmark = pytest.mark.usefixtures("user")
OLD = Records.random(60, ["d:a", "e:b"])
# Older than the cells that they replace, and with other rows.
NEW = Records(["d:a", "e:c"], Records.random(50, ["d:a", "e:c"]).rows, OLD.timestamp - 1)
SWITCH = {"Snapshot", "DisableTable", "DeleteTable", "RestoreSnapshot", "DeleteSnapshot"}


@pytest.fixture
def filled(oracle):
    def filled(attributes=None, **settings):
        table = oracle.create_table("de", [b"8"], attributes, **settings)
        table.put(OLD.cells, flush=False)
        return table

    return filled


def replace(table, records=NEW):
    return ["import", *records.write(Path("in.tsv")), "--table", table.name, "--replace"]


def made_for(oracle, table):
    return sorted(name for name in oracle.names() if f"{table.name}_hbulk_" in name)


def old_contents(oracle, table):
    names = made_for(oracle, table)
    assert all(re.fullmatch(r"snapshot \w+_old", name) for name in names), names
    return [name.removeprefix("snapshot ") for name in names]


def test_the_table_gets_the_new_cells_keeps_its_settings_and_can_go_back(oracle, filled):
    attributes = STUMBLING | {"MAX_FILESIZE": "12345678901", "team.name": "shop"}
    table = filled(attributes, VERSIONS=3, COMPRESSION="GZ", **{"blocking.files": 7})
    before = table.families(), table.attributes(), table.splits()
    summary = hbulk(*replace(table)).stderr
    table.assert_holds(NEW.cells)
    kept = {key: value for key, value in table.attributes().items() if key != "HBULK_ATOMIC"}
    assert (table.families(), kept, table.splits()) == before

    [snapshot] = old_contents(oracle, table)
    assert f"restore_snapshot '{snapshot}'" in summary and "s out of service" in summary
    table.restore(snapshot)
    assert table.scan() == OLD.cells


@pytest.mark.slow
def test_only_the_newest_old_contents_are_kept(oracle, filled, build):
    table = filled()
    own = table.snapshot()
    load = ["load", build(NEW).path, "--table", table.name, "--replace"]
    taken = [report(*load, "--keep", 2)["old_snapshot"] for _ in range(3)]
    assert old_contents(oracle, table) == sorted(taken[1:])
    assert report(*load, "--keep", 0)["old_snapshot"] == ""
    assert old_contents(oracle, table) == [] and f"snapshot {own}" in oracle.names()
    table.assert_holds(NEW.cells)
    assert table.splits() == [b"8"]


def test_a_first_run_creates_the_table_and_a_later_one_may_split_it_anew(oracle):
    table = oracle.table()
    assert "--create" in hbulk(*replace(table), status=1).stderr
    assert report(*replace(table, OLD), "--create")["load"]["created"]
    assert report(*replace(table), "--create", "--regions", 3)["load"]["replaced"]
    table.assert_holds(NEW.cells)
    assert len(table.splits()) == 2


def test_a_reader_sees_the_old_cells_or_the_new_and_never_a_mixture(filled):
    table, seen = filled(), []
    with ThreadPoolExecutor() as pool:
        job = pool.submit(hbulk, *replace(table))
        while not job.done():
            try:
                seen.append(table.scan())
            except HarnessError as error:
                assert re.search("TableNot(Enabled|Found)|NotServingRegion", str(error))
        job.result()
    seen.append(table.scan())
    assert [cells for cells, _ in itertools.groupby(seen)] == [OLD.cells, NEW.cells]


@pytest.mark.parametrize(
    ("rows", "options", "cure"),
    [
        (0, [], "--max-shrink 100%"),
        (0, ["--max-shrink", "99%"], "--max-shrink 100%"),
        (29, [], "more than 50%"),
        (29, ["--dry-run"], "more than 50%"),
        (53, ["--max-shrink", "10%"], "more than 10%"),
        (60, ["--expect-records", 61], "--expect-records says 61"),
    ],
)
def test_a_gate_leaves_the_table_as_it_was(oracle, filled, rows, options, cure):
    table = filled()
    records = Records(OLD.columns, OLD.rows[:rows])
    assert cure in hbulk(*replace(table, records), *options, status=1).stderr
    assert table.scan() == OLD.cells and made_for(oracle, table) == []
    assert list(Path().glob("hbulk-import-*")) == []


@pytest.mark.parametrize(("rows", "options"), [(30, []), (0, ["--max-shrink", "100%"])])
def test_a_table_may_shrink_by_just_what_is_allowed(filled, rows, options):
    table, records = filled(), Records(OLD.columns, OLD.rows[:rows])
    hbulk(*replace(table, records), *options)
    table.assert_holds(records.cells)


def test_a_dry_run_changes_nothing(oracle, filled, build):
    table = filled()
    for job in replace(table), ["load", build(NEW).path, "--table", table.name, "--replace"]:
        assert "would replace" in hbulk(*job, "--dry-run").stderr
    assert table.scan() == OLD.cells and made_for(oracle, table) == []


def test_what_would_go_wrong_is_refused(oracle, filled):
    replicated = filled(REPLICATION_SCOPE=1)
    bulk = ["--property", "hbase.replication.bulkload.enabled=true"]
    assert "peers would keep the old rows" in hbulk(*replace(replicated), *bulk, status=2).stderr
    disabled = filled()
    disabled.disable()
    assert "is disabled" in hbulk(*replace(disabled), status=1).stderr
    assert made_for(oracle, replicated) == made_for(oracle, disabled) == []


@pytest.mark.slow
def test_a_table_that_is_altered_meanwhile_keeps_the_change(oracle, filled, proxy):
    table = filled()
    with proxy.before("BulkLoadHFile", 1, lambda: table.set_attributes({"OWNER_TEAM": "shop"})):
        message = hbulk(*replace(table), *proxy.options, status=1).stderr
    assert "was altered" in message
    assert table.scan() == OLD.cells and made_for(oracle, table) == []
    hbulk(*shlex.split(message.splitlines()[-1])[1:])
    table.assert_holds(NEW.cells)
    assert table.attributes()["OWNER_TEAM"] == "shop"


@pytest.mark.slow
def test_a_write_just_before_the_pause_is_in_the_old_content(oracle, filled, proxy):
    table, late = filled(), put(b"zz")
    with proxy.before("DisableTable", 1, lambda: table.put([late], flush=False)):
        hbulk(*replace(table), *proxy.options)
    table.restore(*old_contents(oracle, table))
    assert table.scan() == [*OLD.cells, late]


def test_a_table_that_a_kill_left_missing_comes_back_from_anywhere(filled, proxy, monkeypatch):
    table = filled()
    proxy.kill("RestoreSnapshot", 1, *replace(table), deliver=False)
    assert not table.exists()
    Path("elsewhere").mkdir()
    monkeypatch.chdir("elsewhere")
    merge = [word for word in replace(table) if word != "--replace"]
    assert "clone_snapshot" in hbulk(*merge, "--create", status=1).stderr
    assert "clone_snapshot" in hbulk(*replace(table), "--dry-run", status=1).stderr
    hbulk(*replace(table), "--min-records", 1000, status=1)
    assert table.scan() == OLD.cells


@pytest.mark.slow
def test_an_interrupt_in_the_pause_waits_for_its_end(filled, proxy):
    table = filled()
    command = list(map(str, [PROGRAM, *replace(table), *proxy.options]))
    with contextlib.ExitStack() as stack:
        stack.enter_context(
            proxy.before("DeleteTable", 1, lambda: process.send_signal(signal.SIGINT))
        )
        process = stack.enter_context(subprocess.Popen(command))
        process.wait()
    table.assert_holds(NEW.cells)
    hbulk(*replace(table))


@pytest.mark.parametrize("call", ["DisableTable", "DeleteTable", "RestoreSnapshot"])
@pytest.mark.slow
def test_a_lost_reply_in_the_pause_does_no_harm(oracle, filled, proxy, call):
    table = filled()
    with proxy.at(call, 1, lose_reply):
        hbulk(*replace(table), *proxy.options)
    table.assert_holds(NEW.cells)
    assert len(old_contents(oracle, table)) == 1


@pytest.mark.slow
@pytest.mark.parametrize("deliver", [True, False])
@pytest.mark.parametrize("command", ["load", "import"])
def test_the_same_command_finishes_after_a_kill_at_any_step(
    cluster, oracle, user, filled, build, proxy, command, deliver
):
    def job(table):
        load = ["load", build(NEW).path, "--table", table.name, "--replace"]
        return load if command == "load" else replace(table)

    hbulk(*job(filled()), *proxy.options)
    steps = [
        step
        for step in changes(proxy.calls)
        if step[0] in SWITCH | {"CreateTable", "BulkLoadHFile"}
    ]
    assert {name for name, _ in steps} >= SWITCH
    for name, nth in steps:
        table = filled()
        words = job(table)
        proxy.kill(name, nth, *words, deliver=deliver)
        hbulk(*words)
        table.assert_holds(NEW.cells)
        rows = [
            hbulk("scan", "--snapshot", old, "--count").stdout
            for old in old_contents(oracle, table)
        ]
        # An import that has cleaned up is over, so the next one replaces its content.
        is_over = command == "import" and (name, nth) >= ("DeleteSnapshot", 3 if deliver else 4)
        assert f"{len(OLD.rows)}\n" in rows or (is_over and name == "DeleteSnapshot"), (name, nth)
        table.drop()
        for path in cluster.leftovers(user):
            wait_until(lambda path=path: cluster.hdfs.entries(path) == {})
            cluster.hdfs.call("DELETE", path, "DELETE")
