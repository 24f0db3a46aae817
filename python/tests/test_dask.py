"""Runs on a cluster of worker processes give the bytes that one machine gives."""

import gzip
import io
import json
import os
import subprocess
import sys
from pathlib import Path

import fsspec
import pyarrow.parquet
import pytest
from distributed import Client, LocalCluster, WorkerPlugin, get_task_stream

import shardpath
import shardpath.dask
from shardpath.dask._schedule import Request, find_files

FIXED = {"seed": 7, "now": "2025-03-01T12:00:00Z"}
BLOCKSIZE = 9_000
TICKETS = """~ id: tickets validation-mode: no-stop, no-raise ~ $[1*][
    tally(#status) counter.seen() max(#id) @lucky = random(1, 1000000)
    #status.nocontrib == "lost" -> error.lost("Ticket $.headers.id is lost at line $.csvpath.count_lines", fail())
    last.nocontrib() -> print("$.variables.seen tickets: $.variables.tally_status")
]"""
RULES = {
    "tickets.csvpath": TICKETS,
    "sums.csvpath": "$[1*][ sum(#id) has_dups(#status) ]",
    "group.csvpath": '~ id: early ~ $[1*][ stop(#id == 500) #status == "lost" -> error("lost") ]\n---- CSVPATH ----\n' + TICKETS,
    "tickets.csvs": 'version 1.2\nid: positiveInteger\nbody: notEmpty\nstatus: any("open", "closed")',
    "tickets.json": json.dumps({"rules": [{"applicability": "Global", "transformer": {"Trim": {}}}]}),
}


def local_cluster(**settings):
    """Even without a dashboard a scheduler serves HTTP, by default on a fixed port."""
    quiet = {"dashboard_address": None, "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"}}
    return LocalCluster(n_workers=2, threads_per_worker=1, protocol="tcp://", host="127.0.0.1", **quiet, **settings)


@pytest.fixture(scope="module")
def client():
    with local_cluster() as cluster, Client(cluster, set_as_default=False) as client:
        yield client


@pytest.fixture(autouse=True)
def files(folder):
    """Most line breaks are inside quotes, and one cell of what looks like records spans several ranges."""
    body = {700: "1,a,lost\r\n" * 4000}
    line = '{0},"{1}",{2}\r\n'.format
    lines = (line(n, body.get(n, 'You said ""soon"".\r\n1,2,3\nTrès déçu'), ["open", "closed", "lost"][n % 3]) for n in range(1200))
    (folder / "tickets.csv").write_bytes(("\ufeffid,body,status\r\n" + "".join(lines)).encode())
    for name, text in RULES.items():
        (folder / name).write_text(text)


def document(report):
    with report.open() as file:
        return file.read()


def on_one_machine(rules, data):
    return document(shardpath.validate(rules, data, **FIXED))


def joined(folder):
    return b"".join(part.read_bytes() for part in sorted(Path(folder).glob("part-*.csv")))


def ranges_run(stream):
    return sum(task["key"].startswith("run_range") for task in stream.data)


@pytest.mark.parametrize("rules", RULES)
def test_the_report_is_that_of_one_machine(client, rules):
    with get_task_stream(client) as stream:
        report = shardpath.dask.validate(rules, "tickets.csv", client=client, blocksize=BLOCKSIZE, **FIXED)
    assert document(report) == on_one_machine(rules, "tickets.csv")
    assert (ranges_run(stream) > 5) == (rules != "sums.csvpath")


def test_files_are_tasks_and_one_that_cannot_be_read_is_a_result(client, folder):
    (folder / "more").mkdir()
    (folder / "more/packed.csv.gz").write_bytes(gzip.compress((folder / "tickets.csv").read_bytes(), 0))
    (folder / "more/small.csv").write_text("id,status\n1,lost\n")
    (folder / "titled.csv").write_text("Tickets\nid,status\n" + "1,lost\n" * 9000)
    data = ["tickets.csv", "missing.csv", "more", "none-*.csv", "titled.csv"]
    report = shardpath.dask.validate("tickets.csvpath", data, client=client, blocksize="20 kB", **FIXED)
    assert document(report) == on_one_machine("tickets.csvpath", data)
    assert ["refused" in result for result in report.results] == [False, True, False, False, True, True]


def test_all_tasks_have_one_seed_and_one_clock(client):
    rules = io.StringIO("$[1][ @at = now() @n = random(1, 1000000000) ]")
    first, *others = shardpath.dask.validate(rules, ["tickets.csv"] * 4, client=client).results
    assert others == [first] * 3


def test_workers_write_the_lines_and_the_report(client, folder):
    before = set(os.listdir())
    report = shardpath.dask.collect(
        "tickets.csvpath", "tickets.csv", "kept", unmatched="rest", report="report.json", client=client, blocksize=BLOCKSIZE, **FIXED
    )
    assert set(os.listdir()) - before == {"kept", "rest", "report.json"}
    assert all(name.startswith("part-") for name in os.listdir("kept"))
    expected = shardpath.collect("tickets.csvpath", "tickets.csv", "kept.csv", unmatched="rest.csv", **FIXED)
    assert (folder / "report.json").read_bytes() == document(report) == document(expected)
    assert (joined("kept"), joined("rest")) == ((folder / "kept.csv").read_bytes(), (folder / "rest.csv").read_bytes())
    assert len(os.listdir("kept")) > 5
    assert not report.valid


def test_lines_past_a_stop_are_dropped(client, folder):
    shardpath.dask.collect("group.csvpath", "tickets.csv", "parts", client=client, blocksize=BLOCKSIZE, **FIXED)
    shardpath.collect("group.csvpath", "tickets.csv", "whole", **FIXED)
    for identity in ("early", "tickets"):
        assert joined(folder / "parts" / identity) == (folder / "whole" / f"{identity}.csv").read_bytes()


def test_files_that_rules_make_are_written_but_never_over_the_data(client, folder):
    rules = "$[1*][ parquet.{}(integer(#id), wildcard()) ]".format
    shardpath.dask.validate(io.StringIO(rules("ids")), "tickets.csv", client=client, blocksize=BLOCKSIZE)
    assert shardpath.validate(io.StringIO("$[1*][ yes() ]"), "parquet/ids.parquet").results[0]["scan_count"] == 1200
    with pytest.raises(shardpath.OutputError, match="input"):
        shardpath.dask.validate(io.StringIO(rules("ids")), "parquet/ids.parquet", client=client)


def test_many_errors_never_come_to_the_client(client, folder, monkeypatch):
    (folder / "many.csv").write_text("id\n" + "".join(f"{n * 2654435761 % 2**64:x}\n" for n in range(60_000)))
    (folder / "many.csvpath").write_text('$[1*][ error("$.headers.id") ]')
    gather, sizes = client.gather, []

    def measuring(*arguments, **keywords):
        result = gather(*arguments, **keywords)
        sizes.append(len(repr(result)))
        return result

    monkeypatch.setattr(client, "gather", measuring)
    report = shardpath.dask.validate("many.csvpath", "many.csv", client=client, blocksize=300_000, report="report.json", **FIXED)
    assert 0 < sum(sizes) < 10_000
    assert document(report) == on_one_machine("many.csvpath", "many.csv")


class DieOnce(WorkerPlugin):
    """Kills the first worker that has run three ranges, with all results that it holds."""

    def __init__(self, marker):
        self.marker, self.ranges = marker, 0

    def transition(self, key, start, finish, **_):
        self.ranges += key.startswith("run_range") and start == "executing"
        if self.ranges == 3 and not self.marker.exists():
            self.marker.touch()
            os._exit(1)


def test_a_worker_that_dies_changes_nothing(folder):
    with local_cluster() as cluster, Client(cluster, set_as_default=False) as client:
        client.register_plugin(DieOnce(folder / "died"))
        report = shardpath.dask.collect("tickets.csvpath", "tickets.csv", "kept", report="report.json", client=client, blocksize=3_000, **FIXED)
    assert (folder / "died").exists()
    assert document(report) == document(shardpath.collect("tickets.csvpath", "tickets.csv", "kept.csv", **FIXED))
    assert joined("kept") == (folder / "kept.csv").read_bytes()
    assert not list(folder.rglob(".shardpath-*"))


def test_urls_are_read_in_ranges_and_written(folder):
    """The memory file system belongs to one process, so these workers are its threads."""
    memory, root = fsspec.filesystem("memory"), f"memory:///{folder.name}"
    memory.pipe({f"{root}/in/a.csv": (folder / "tickets.csv").read_bytes(), f"{root}/in/b.csv": b"id,status\n1,lost\n", f"{root}/in/.c.csv": b""})
    with local_cluster(processes=False) as cluster, Client(cluster), get_task_stream() as stream:
        report = shardpath.dask.collect(
            "tickets.csvpath", f"{root}/in/*.csv", f"{root}/kept", report=f"{root}/report.json", blocksize=BLOCKSIZE, **FIXED
        )
        missing = shardpath.dask.validate("tickets.csvpath", [f"{root}/in", f"{root}/none.csv"])
    assert ranges_run(stream) > 5
    assert [result.get("refused") for result in missing.results] == [None, None, "there is no such file"]
    expected = shardpath.collect("tickets.csvpath", "tickets.csv", "kept.csv", **FIXED).to_dict()["results"][0]
    assert report.to_dict()["results"][0] == expected | {"file": f"{root}/in/a.csv"}
    assert b"".join(map(memory.cat_file, sorted(memory.glob(f"{root}/kept/part-000000-*")))) == (folder / "kept.csv").read_bytes()
    assert [Path(path).name for path in sorted(memory.ls(root, detail=False))] == ["in", "kept", "report.json"]


@pytest.mark.parametrize("data", ["in", "in/*.csv", "in/**/*.csv", "in/s*", "in/*.json"])
def test_a_url_stands_for_the_files_that_a_path_would(folder, data):
    memory, root = fsspec.filesystem("memory"), f"memory:///{folder.name}"
    for name in ["a.csv", "b.txt", ".c.csv", "_SUCCESS", "_k=1/d.csv", "sub/e.csv", "sub-1/f.csv", "_temporary/g.csv"]:
        memory.pipe(f"{root}/in/{name}", b"id\n")
        (folder / "in" / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / "in" / name).write_text("id\n")

    def found(start):
        files, is_many = find_files(Request("r", start + data, {}, None, None, {}), "r")
        return [(file.name.removeprefix(start), file.refusal) for file in files], is_many

    assert found(f"{root}/") == found(f"file://{folder.resolve()}/") == found("")


def test_the_outputs_at_a_url_are_checked_as_others_are(client, folder):
    root = f"memory:///{folder.name}"
    fsspec.filesystem("memory").pipe(f"{root}/in/a.csv", b"id\n")
    for outputs, message in [({"report": f"{root}/in/a.csv"}, "same file as the input"), ({"output": f"{root}/in"}, "new or empty")]:
        with pytest.raises(shardpath.OutputError, match=message):
            shardpath.dask.collect("tickets.csvpath", f"{root}/in", **{"output": f"{root}/kept"} | outputs, client=client)


def test_faults_are_those_of_one_machine_and_leave_outputs_alone(client, folder):
    (folder / "report.json").write_text("earlier")
    with (folder / "tickets.csv").open("ab") as file:
        file.write(b"\xff\r\n")
    for data in ("tickets.csv", "missing.csv"):
        with pytest.raises(shardpath.InputError) as expected:
            shardpath.validate("tickets.csvpath", data)
        with pytest.raises(expected.type) as raised:
            shardpath.dask.collect("tickets.csvpath", data, "kept", client=client, blocksize=BLOCKSIZE, report="report.json")
        assert str(raised.value) == str(expected.value)
    assert ((folder / "report.json").read_text(), os.listdir("kept"), list(folder.rglob(".shardpath-*"))) == ("earlier", [], [])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"report": "tickets.csv"}, "it is the same file as the input"),
        ({"report": os.devnull}, "must go to a regular file"),
        ({"report": "nowhere/report.json"}, "its folder does not exist"),
        ({"output": "."}, "new or empty"),
        ({"unmatched": "kept"}, "a folder each"),
        ({"blocksize": 0}, "not a number of bytes above 0"),
        ({"data": io.BytesIO()}, "paths or URLs"),
        ({"rules": io.StringIO("$[*][ nothing() ]")}, "nothing"),
        ({"client": None}, "there is no cluster"),
    ],
)
def test_mistakes_are_told_before_any_task_runs(client, arguments, message):
    with pytest.raises(shardpath.ShardpathError, match=message):
        shardpath.dask.collect(**{"rules": "tickets.csvpath", "data": "tickets.csv", "output": "kept", "client": client} | arguments)


@pytest.mark.parametrize("data", [["tickets.csv"], ["tickets.csv", "missing.csv"], ["missing.csv"]])
def test_the_command_says_on_a_cluster_what_it_says_alone(client, command, folder, data):
    words = ["validate", "tickets.csvpath", *data, "--seed", 1, "--allow-missing-headers", "--show-errors=2", "--report", "report.json"]
    seen = []
    for more in ([], ["--scheduler", client.scheduler.address, "--blocksize", "8K"]):
        (folder / "report.json").write_text("earlier")
        done = command(*words, *more)
        seen.append((done.returncode, done.stdout, done.stderr, (folder / "report.json").read_text()))
    assert seen[1] == seen[0]
    assert seen[0][0] > 0


def test_the_command_refuses_what_a_cluster_does_not_do(client, command):
    done = command("validate", "tickets.csvpath", "tickets.csv", "--fail-fast", "--scheduler", client.scheduler.address)
    assert (done.returncode, done.stderr) == (2, "error: --fail-fast does not work with --scheduler\n")


def test_without_dask_the_command_says_what_to_install():
    script = "import sys; sys.modules['distributed'] = None; from shardpath.__main__ import main; sys.exit(main())"
    done = subprocess.run([sys.executable, "-c", script, "validate", "r", "d", "--scheduler=x"], capture_output=True, text=True)
    assert done.returncode == 2
    assert "pip install 'shardpath[dask]'" in done.stderr


def test_a_footer_is_dropped_from_the_last_range(client):
    Path("footed.csv").write_text("id\n" + "".join(f"{id}\n" for id in range(9000)) + '"Total\nof all"\n"end\n\n')
    Path("last.csvpath").write_text("~ use-skip-footer: 2 ~ $[1*][ integer(#id) last.nocontrib() -> @last = #id ]")
    result = shardpath.dask.validate("last.csvpath", "footed.csv", client=client, blocksize=BLOCKSIZE).results[0]
    assert (result["valid"], result["scan_count"], result["variables"]) == (True, 9000, {"last": "8999"})


def test_the_parts_of_a_typed_output_make_the_table_of_one_machine(client):
    prices = {3: "0.12345678901", 4000: "0.123456789012"}
    Path("prices.csv").write_text("id,price\n" + "".join(f"{id},{prices.get(id, '1.50')}\n" for id in range(5000)))
    Path("prices.csvpath").write_text('$[1*][ line(integer(#id), decimal(#price)) append("twice", multiply(#id, 2)) gt(#id, 1) ]')
    alone = shardpath.collect("prices.csvpath", "prices.csv", "alone.parquet", unmatched="alone.jsonl")
    report = shardpath.dask.collect("prices.csvpath", "prices.csv", "out.parquet", unmatched="rest.jsonl", client=client, blocksize=BLOCKSIZE)
    assert report.results == alone.results and [error["line"] for error in report.errors()] == [4001]
    assert len(list(Path("out.parquet").glob("part-*.parquet"))) > 3
    assert pyarrow.parquet.read_table("out.parquet").equals(pyarrow.parquet.read_table("alone.parquet"))
    assert b"".join(part.read_bytes() for part in sorted(Path("rest.jsonl").glob("*.jsonl"))) == Path("alone.jsonl").read_bytes()

    shardpath.dask.collect("prices.csvpath", "prices.csv", "books", output_format="xlsx", client=client, blocksize=None)
    assert os.listdir("books") == ["part-000000-000000.xlsx"]


def test_a_name_that_says_another_format_is_refused(client):
    with pytest.raises(shardpath.exceptions.OutputError, match="its name says Avro"):
        shardpath.dask.collect("tickets.csvpath", "tickets.csv", "out.avro", client=client)
    with pytest.raises(shardpath.exceptions.OutputError, match="its name says LZ4"):
        shardpath.dask.validate("tickets.csvpath", "tickets.csv", report="report.json.lz4", client=client)


@pytest.mark.parametrize("keys", [{}, {"foreignKeys": [{"fields": "id", "reference": {"fields": "id"}}]}])
def test_a_table_schema_gives_the_report_of_one_machine(client, folder, keys):
    fields = [{"name": "id", "type": "integer", "constraints": {"minimum": 5}}]
    (folder / "table.json").write_text(json.dumps({"fields": fields, "fieldsMatch": "subset", **keys}))
    with get_task_stream(client) as stream:
        report = shardpath.dask.validate("table.json", "tickets.csv", client=client, blocksize=BLOCKSIZE, **FIXED)
    assert not report.valid and document(report) == on_one_machine("table.json", "tickets.csv")
    assert (ranges_run(stream) > 5) == (not keys)
