"""Lookups, the night before, tolerances, summaries and tests of rules: alone, in a project and on a cluster."""

import io
from pathlib import Path

import pytest
from distributed import Client, get_task_stream
from test_dask import document, local_cluster, ranges_run

import shardpath
import shardpath.dask

RULES = """~ id: feed ~ $[1*][
    not.nocontrib(in(#customer, lookup("customers.csv", "id"))) -> error.unknown("No customer $.headers.customer for $.headers.id")
    in.nocontrib(#id, lookup(previous(), "id")) -> warn.again("It came before")
    last.nocontrib() -> @before = previous_rows()
]"""
OUTPUTS = {"errors": "errors.csv", "junit": "junit.xml", "html": "page.html"}


@pytest.fixture(scope="module")
def client():
    with local_cluster() as cluster, Client(cluster, set_as_default=False) as client:
        yield client


@pytest.fixture(autouse=True)
def files(folder):
    """One order in a hundred has no customer."""
    Path("rules").mkdir()
    Path("in").mkdir()
    Path("rules/feed.csvpath").write_text(RULES)
    Path("rules/customers.csv").write_text("id\n" + "".join(f"c{n}\n" for n in range(99)))
    for name, ids in {"old.csv": range(-7, 3), "in/a.csv": range(3000), "in/b.csv": range(99)}.items():
        Path(name).write_text("id,customer,note\n" + "".join(f"{n},c{n % 100},private-{n}\n" for n in ids))


def test_the_options_are_those_of_the_command(caplog):
    report = shardpath.validate("rules/feed.csvpath", "in/a.csv", previous=Path("old.csv"), tolerate="1%", show_columns=["note"])
    assert (report.valid, report.results[0]["tolerated"], report.results[0]["variables"]) == (True, 30, {"before": 10})
    assert sum(error["severity"] == "warning" for error in report.errors()) == 3
    assert "private-99" in report.to_html()
    assert not caplog.text

    report = shardpath.validate("rules/feed.csvpath", "in/a.csv", tolerate=29)
    assert (report.valid, "private" in report.to_html(), "there is no previous file" in caplog.text) == (False, False, True)
    with pytest.raises(shardpath.InputError, match="cannot use the file of a lookup"):
        shardpath.validate(io.StringIO(RULES), "in/a.csv")


def test_a_csvpath_reads_its_lookups_anew_for_each_run():
    path = shardpath.CsvPath(previous="old.csv").parse('$in/b.csv[1*][ in(#id, lookup(previous(), "id")) ]')
    assert [line[0] for line in path.next()] == ["0", "1", "2"]
    Path("old.csv").write_text("id\n5\n")
    assert [line[0] for line in path.collect()] == ["5"]


def test_a_project_compares_sums_up_and_takes_a_schema():
    project = shardpath.CsvPaths(print_default=False, tolerate="1%")
    project.paths_manager.add_named_paths_from_file(name="feed", file_path="rules/feed.csvpath")
    for night in ["in/b.csv", "in/a.csv"]:
        project.file_manager.add_named_file(name="orders", path=night)
        project.fast_forward_paths(pathsname="feed", filename="orders", rejects=Path("bad.csv"))
    assert project.results_manager.get_variables("feed") == {"before": 99}
    assert len(Path("bad.csv").read_text().splitlines()) == 31
    summary = project.results_manager.get_summary("feed", since="1d")
    assert [(run["rows"], run["valid"], run["tolerated"]) for run in summary["runs"]] == [(99, True, 0), (3000, True, 30)]
    trends = [(rule["source"], rule["counts"], rule["trend"]) for rule in summary["rules"]]
    assert trends == [("unknown", [0, 30], "rising"), ("again", [0, 99], "rising")]

    Path("orders.csvs").write_text("version 1.2\nid: range(0, 99)\ncustomer:\nnote:")
    project.paths_manager.add_named_paths_from_file(name="schema", file_path="orders.csvs")
    project.collect_paths(pathsname="schema", filename="orders")
    assert project.results_manager.get_number_of_errors("schema") == 2900


def test_rules_have_tests():
    Path("rules/feed.csvpath").write_text(RULES.replace("id: feed", "id: feed test-data: in/a.csv test-verdict: valid"))
    assert [test["failures"] for test in shardpath.run_tests("rules")] == [["the data should be valid"]]
    assert [test["failures"] for test in shardpath.run_tests(Path("rules/feed.csvpath"), tolerate=30)] == [[]]


def test_ranges_look_up_and_tolerate_as_one_machine_does(client):
    options = {"previous": "old.csv", "tolerate": "1%"}
    for customers, valid in [(99, True), (98, False)]:
        Path("rules/customers.csv").write_text("id\n" + "".join(f"c{n}\n" for n in range(customers)))
        with get_task_stream(client) as stream:
            report = shardpath.dask.validate("rules/feed.csvpath", "in/a.csv", client=client, blocksize=8000, seed=1, now="2025-03-01", **options)
        assert (report.valid, ranges_run(stream) > 5) == (valid, True)
        assert document(report) == document(shardpath.validate("rules/feed.csvpath", "in/a.csv", **options))
    with pytest.raises(shardpath.InputError, match="cannot use the previous file"):
        shardpath.dask.validate("rules/feed.csvpath", "in", client=client, blocksize=8000, previous="gone.csv")


@pytest.mark.parametrize(("data", "quarantine"), [("in/a.csv", None), ("in/a.csv", "{}.csv"), ("in", None), ("in", "{}")])
def test_a_cluster_writes_the_reports_and_the_quarantine_of_one_machine(client, command, data, quarantine):
    seen = []
    for place, more in {"alone": [], "cluster": ["--scheduler", client.scheduler.address, "--blocksize", "8K"]}.items():
        Path(place).mkdir()
        outputs = OUTPUTS | ({kind: quarantine.format(kind) for kind in ["accepted", "rejects"]} if quarantine else {})
        flags = [f"--{kind}={place}/{name}" for kind, name in outputs.items()]
        done = command("validate", "rules/feed.csvpath", data, "--show-columns=note", *flags, *more)
        written = {file.relative_to(place): file.read_bytes() for file in Path(place).rglob("*") if file.is_file()}
        seen.append((done.returncode, done.stderr.replace(place, ""), written))
    assert seen[1] == seen[0]
    assert seen[0][0] == 1
    assert len(seen[0][2]) >= len(outputs)


def test_a_cluster_refuses_outputs_that_it_cannot_write(client):
    for outputs, reason in [
        ({"accepted": "rules/customers.csv"}, "the same file as the input"),
        ({"errors": "same.csv", "rejects": "same.csv"}, "same.csv"),
        ({"html": "memory://page.html"}, "give a path"),
        ({"junit": "-"}, "not to standard output"),
    ]:
        with pytest.raises(shardpath.ShardpathError, match=reason):
            shardpath.dask.validate("rules/feed.csvpath", "in/a.csv", client=client, **outputs)
