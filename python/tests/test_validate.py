import gzip
import html
import io
import json
import pickle
import signal
import subprocess
import sys
import threading
import time
import tracemalloc
from pathlib import Path

import fsspec
import pytest

import shardpath

RULES = '~ id: stock ~ $[1*][ sum(#qty) gt(#qty, 10) -> error.big("$.headers.item: too many") print("saw $.headers.item") ]'
DATA = b'item,qty\nnut,4\n"cam\n<b>",12\npin,30\n'


@pytest.fixture(autouse=True)
def files(folder):
    Path("stock.csvpath").write_text(RULES)
    Path("stock.csv").write_bytes(DATA)


def text_rules(text, name="rules.csvpath"):
    file = io.StringIO(text)
    file.name = name
    return file


@pytest.mark.parametrize("data", [["stock.csv"], ["stock.csv", "absent.csv", "stock.csv"], ["*.csv"]])
def test_the_report_is_the_command_s(command, data):
    command("validate", "stock.csvpath", *data, "--report", "report.json")
    report = shardpath.validate("stock.csvpath", data)
    assert report.open().read() == Path("report.json").read_bytes()
    assert report.to_dict() == json.loads(Path("report.json").read_text())
    assert not report.valid and not report


def test_errors_and_results_come_apart():
    Path("good.csv").write_text("item,qty\nnut,1\n")
    report = shardpath.validate(Path("stock.csvpath"), [Path("good.csv"), "stock.csv"])
    assert [(result["file"], result["valid"], result["variables"]) for result in report.results] == [
        ("good.csv", True, {"sum": 1}),
        ("stock.csv", False, {"sum": 46}),
    ]
    assert [(error["id"], error["file"], error["text_line"], error["source"]) for error in report.errors()] == [
        ("stock", "stock.csv", 3, "big"),
        ("stock", "stock.csv", 5, "big"),
    ]
    assert shardpath.validate("stock.csvpath", "good.csv").valid


def test_nothing_is_printed_and_no_file_is_left(capfd, folder):
    shardpath.validate("stock.csvpath", "stock.csv")
    assert capfd.readouterr() == ("", "")
    assert sorted(path.name for path in folder.iterdir()) == ["stock.csv", "stock.csvpath"]


def test_many_errors_are_not_held_in_memory():
    report = shardpath.validate(text_rules('$[*][ error("bad") ]'), io.BytesIO(b"a\n" * 60_000))
    tracemalloc.start()
    count, scanned = sum(1 for _ in report.errors()), report.results[0]["scan_count"]
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (count, scanned) == (60_000, 60_000)
    assert peak < len(report.open().read()) / 2


@pytest.mark.parametrize(
    "data, options",
    [
        (gzip.compress(DATA), {}),
        (b"\xef\xbb\xbf" + DATA.replace(b",", b";"), {}),
        (DATA.decode().encode("utf-16-le"), {"encoding": "utf-16le"}),
        (b"Stock\n" + DATA.replace(b",", b"\t"), {"skip_lines": 1, "delimiter": "\t", "threads": 2, "shard_size": 1}),
    ],
)
def test_file_objects_are_read_as_files_are(data, options):
    assert shardpath.validate("stock.csvpath", io.BytesIO(data), **options).results[0]["variables"] == {"sum": 46}


def test_fsspec_files_bring_their_names():
    memory = fsspec.filesystem("memory")
    memory.pipe({"/in/stock.jsonl": b'{"item": "nut", "qty": 11}\n' * 2, "/in/stock.csvs": b"version 1.1\nitem: notEmpty\nqty: range(1, 20)\n"})
    with memory.open("/in/stock.jsonl") as data, memory.open("/in/stock.csvs") as schema:
        assert [error["file"] for error in shardpath.validate("stock.csvpath", data).errors()] == ["/in/stock.jsonl"]
        assert [error["header"] for error in shardpath.validate(schema, "stock.csv").errors()] == ["qty"]


def test_a_file_object_is_read_on_the_calling_thread():
    threads = set()

    class Watched(io.BytesIO):
        def read(self, size):
            threads.add(threading.get_ident())
            return super().read(3)

    assert shardpath.validate("stock.csvpath", Watched(DATA)).results[0]["scan_count"] == 3
    assert threads == {threading.get_ident()}


def test_a_file_object_s_exception_is_raised_as_it_is():
    class Broken:
        def read(self, size):
            raise TimeoutError("slow")

    with pytest.raises(TimeoutError, match="slow"):
        shardpath.validate("stock.csvpath", [Broken(), "stock.csv"])


@pytest.mark.parametrize(
    "data, options, kind, words",
    [
        ("absent.csv", {}, FileNotFoundError, "absent.csv"),
        (io.BytesIO(b"item,qty\n\xff,1\n"), {}, shardpath.InputError, "UTF-8"),
        (io.StringIO("item,qty\n"), {}, TypeError, '"rb"'),
        (7, {}, TypeError, "not int"),
        ([], {}, shardpath.UsageError, "empty"),
        (None, {}, shardpath.UsageError, "names no file"),
        ("stock.csv", {"delimiter": "ab"}, ValueError, "one ASCII character"),
        ("stock.csv", {"delimter": ";"}, shardpath.UsageError, "--delimiter"),
        ("stock.csv", {"max_errors": 0}, shardpath.UsageError, "max_errors"),
        ("stock.csv", {"rejects": 7}, TypeError, "not to int"),
        ("stock.csv", {"rejects": "stock.csv"}, shardpath.OutputError, "input"),
    ],
)
def test_what_gives_no_verdict_is_raised(data, options, kind, words):
    with pytest.raises(kind, match=words):
        shardpath.validate("stock.csvpath", data, **options)


def test_mistakes_in_the_rules_carry_their_snippets():
    with pytest.raises(shardpath.RulesError) as raised:
        shardpath.validate(text_rules("$[*][\n  yess()\n]"), "stock.csv")
    (mistake,) = pickle.loads(pickle.dumps(raised.value)).mistakes
    assert (mistake.code, mistake.line, mistake.column, mistake.help) == ("unknown-function", 2, 3, "did you mean `yes`?")
    assert "2 |   yess()" in mistake.snippet and str(raised.value) == mistake.snippet


def test_limits_end_the_run():
    assert len(list(shardpath.validate("stock.csvpath", "stock.csv", max_errors=1).errors())) == 1
    assert shardpath.validate("stock.csvpath", "stock.csv", fail_fast=True).results[0]["ended_early"] == "fail-fast"


def test_lines_are_kept_or_written_as_the_command_writes_them(command):
    Path("big.csvpath").write_text("$[1*][ gt(#qty, 10) ]")
    Path("stock.csv").write_bytes(DATA.replace(b",", b";"))
    kept = shardpath.collect("big.csvpath", "stock.csv", unmatched=True, header=True)
    assert list(kept.lines()) == [["item", "qty"], ["cam\n<b>", "12"], ["pin", "30"]]
    assert list(kept.unmatched()) == [["item", "qty"], ["nut", "4"]]
    output = io.BytesIO()
    written = shardpath.collect("big.csvpath", "stock.csv", output, unmatched="rest.csv")
    assert output.getvalue().decode() == command("collect", "big.csvpath", "stock.csv").stdout
    assert Path("rest.csv").read_text() == "item;qty\nnut;4\n"
    with pytest.raises(shardpath.UsageError, match="not kept"):
        written.lines()


def test_kept_lines_may_be_long_and_many():
    rows = [[str(number), "é\r\n" * (number % 7 if number != 900 else 90_000)] for number in range(20_000)]
    data = "".join(f'{number},"{text}"\r\n' for number, text in rows)
    assert list(shardpath.collect(text_rules("$[*][yes()]"), io.BytesIO(data.encode())).lines()) == rows


def test_the_lines_of_several_csvpaths_and_files_stay_apart():
    Path("two.csvpath").write_text("~ id: big ~ $[1*][ gt(#qty, 20) ]\n---- CSVPATH ----\n~ id: small ~ $[1*][ lt(#qty, 5) ]")
    kept = shardpath.collect("two.csvpath", ["stock.csv", "absent.csv", io.BytesIO(b"item|qty\na,b|1\n")])
    assert (list(kept.lines("big")), list(kept.lines("small"))) == ([["pin", "30"]], [["nut", "4"], ["a,b", "1"]])
    with pytest.raises(shardpath.UsageError, match="big, small"):
        kept.lines()
    with pytest.raises(shardpath.UsageError, match="folder"):
        shardpath.collect("two.csvpath", "stock.csv", io.BytesIO())
    shardpath.collect("two.csvpath", "stock.csv", "out")
    assert Path("out/big.csv").read_text() == "pin,30\n"


def test_a_quarantine_sorts_the_lines():
    accepted = io.BytesIO()
    shardpath.validate("stock.csvpath", "stock.csv", accepted=accepted, rejects="rejects.csv")
    assert accepted.getvalue() == b"item,qty\nnut,4\n"
    assert "pin: too many" in Path("rejects.csv").read_text()


def test_a_report_shows_itself_with_the_data_as_text():
    report = shardpath.validate("stock.csvpath", "stock.csv")
    assert "pin: too many" in report.to_html() and "&lt;b&gt;" in report.to_html()
    frame = report._repr_html_()
    assert frame.startswith("<iframe sandbox ") and html.unescape(frame.split('"')[1]) == report.to_html()


def test_a_report_can_be_pickled():
    report = shardpath.collect("stock.csvpath", "stock.csv", unmatched=True)
    copy = pickle.loads(pickle.dumps(report))
    assert (copy.to_dict(), list(copy.unmatched())) == (report.to_dict(), list(report.unmatched()))


def test_other_threads_run_meanwhile(folder):
    """The data comes through a named pipe from a Python thread, which a run that held the lock would wait for forever."""
    subprocess.run(["mkfifo", "pipe.csv"], check=True)
    writer = threading.Thread(target=lambda: time.sleep(0.1) or Path("pipe.csv").write_bytes(DATA))
    writer.start()
    assert shardpath.validate("stock.csvpath", "pipe.csv").results[0]["scan_count"] == 3
    writer.join()


@pytest.mark.parametrize(
    "call",
    ['shardpath.collect("stock.csvpath", "-", "out.csv")', 'CsvPath().fast_forward("$-[*][no()]")', 'list(CsvPath().next("$-[*][no()]"))'],
)
def test_ctrl_c_interrupts_a_run_on_endless_data(call):
    script = f"import signal, shardpath; from shardpath import CsvPath; signal.signal(2, signal.default_int_handler); {call}"
    with subprocess.Popen([sys.executable, "-c", script], stdin=subprocess.PIPE, stderr=subprocess.PIPE, bufsize=0) as child:
        with pytest.raises(BrokenPipeError):
            for number in range(100_000):
                child.stdin.write(b"item,qty\n" * (number == 0) + b"n" * 1000 + b",4\n")
                if number == 5000:
                    child.send_signal(signal.SIGINT)
        assert child.stderr.read().splitlines()[-1] == b"KeyboardInterrupt"
    assert not Path("out.csv").exists()


def test_the_content_tells_a_table_schema_from_a_json_schema(tmp_path: Path) -> None:
    (tmp_path / "n.csv").write_text("n\n1\nx\n")
    (tmp_path / "table.yaml").write_text("fields: [{name: n, type: integer}]")
    (tmp_path / "row.json").write_text('{"properties": {"n": {"type": "integer"}}}')
    (tmp_path / "datapackage.json").write_text('{"resources": [{"path": "n.csv", "schema": "table.yaml"}]}')
    reports = [shardpath.validate(tmp_path / rules, tmp_path / "n.csv") for rules in ("table.yaml", "row.json")]
    for report in [*reports, shardpath.validate(tmp_path / "datapackage.json")]:
        assert [(error["line"], error["header"]) for error in report.errors()] == [(2, "n")]
