import gzip
import json
import subprocess
import sys
from datetime import date, datetime, timedelta, timezone
from decimal import Decimal
from pathlib import Path

import pytest

import shardpath
from shardpath import CsvPath


@pytest.fixture(autouse=True)
def files(folder):
    Path("d.csv").write_text("a,b,c\n1,x,p\n\n2,y,q\n3, x ,r\n4,z\n5,x,t\n\n")


class Recorder(list):
    def print(self, text):
        self.append(text)

    def print_to(self, stream, text):
        self.append((stream, text))

    __eq__ = object.__eq__


def test_before_a_run():
    path = CsvPath()
    assert (path.is_valid, path.variables, path.errors, path.headers, path.metadata, path.identity) == (True, {}, [], None, {}, "")
    assert path.parse("~ id: k note: hi ~ $d.csv[1*][yes()]") is path
    assert (path.headers, path.identity, path.metadata["note"], path.scan_count, path.stopped) == (["a", "b", "c"], "k", "hi", 0, False)
    assert CsvPath().parse("$d.csv[1][yes()]").identity is None


def test_everything_is_as_of_the_last_line():
    path = CsvPath(print_default=False)
    lines = path.next('$d.csv[1-6][ @n = line_number() tally(#b) #a.nocontrib == "2" -> fail() #b == "x" ]')
    seen = [(line[0], path.variables.copy(), path.is_valid, path.scan_count, path.match_count, path.stopped) for line in lines]
    assert seen == [
        ("1", {"n": 1, "tally_b": {"x": 1}}, True, 1, 1, False),
        ("3", {"n": 4, "tally_b": {"x": 2, "y": 1}}, False, 3, 2, False),
        ("5", {"n": 6, "tally_b": {"x": 3, "y": 1, "z": 1}}, False, 5, 3, True),
    ]
    assert json.dumps(path.variables) == '{"n": 6, "tally_b": {"x": 3, "y": 1, "z": 1}}'


def test_a_variable_that_is_set_between_lines_counts_from_the_next():
    path, lines = CsvPath(), []
    path.set_variable("least", value=0)
    for line in path.next("$d.csv[1*][ gt(#a, @least) ]"):
        lines.append(line[0])
        path.set_variable("least", value=int(line[0]) + 1)
    assert lines == ["1", "3", "5"]


def test_stacks_and_tables_can_be_changed_in_place():
    path = CsvPath()
    variables = path.variables
    for line in path.next('$d.csv[1*][ push("s", #a) tally(#b) ]'):
        if line[0] == "2":
            variables["s"].clear()
            path.set_variable("tally_b", tracking="x", value=10)
        if line[0] == "4":
            assert path.get_variable("tally_b", tracking="x") == 11
            del path.get_variable("tally_b")["y"]
            variables["mine"] = 1
    assert path.variables == variables == {"s": ["3", "4", "5"], "tally_b": {"x": 12, "z": 1}, "mine": 1}


def test_a_late_first_look_finds_the_state_of_its_line_in_a_stream():
    Path("long.csv.gz").write_bytes(gzip.compress("".join(f"{number % 2500}\n" for number in range(5000)).encode()))
    path, totals = CsvPath(shard_size="4K"), []
    for number, _ in enumerate(path.next("$long.csv.gz[*][ sum(#0) not(has_dups(#0)) ]")):
        if number in (2100, 2400):
            totals.append(path.get_variable("sum"))
            path.set_variable("sum", value=0)
    assert totals == [sum(range(2101)), sum(range(2101, 2401))]
    assert (path.match_count, path.variables["sum"]) == (2500, sum(range(2401, 2500)) + sum(range(2500)))


@pytest.mark.parametrize("run", [CsvPath.fast_forward, CsvPath.collect, lambda path, text: list(path.next(text))])
def test_values_of_every_kind_go_in_and_come_back(run):
    zone = timezone(timedelta(hours=-3, minutes=-30))
    value = [None, True, 1, 10**30, 1.5, "é", date(2024, 2, 29), datetime(2024, 1, 2, 3, 4, 5, 6), datetime(2024, 1, 2, tzinfo=zone), {1: [2]}]
    path = CsvPath()
    path.set_variable("given", value=value)
    run(path, "$d.csv[1][ @copy = @given ]")
    assert repr(path.variables["copy"]) == repr(value)


def test_values_that_rules_cannot_hold_are_refused():
    path, endless = CsvPath(), []
    endless.append(endless)
    lines = path.next("$d.csv[*][ @n = 1 ]")
    next(lines)
    with pytest.raises(TypeError, match="not Decimal"):
        path.set_variable("x", value=Decimal(1))
    with pytest.raises(ValueError, match="128 levels"):
        path.set_variable("x", value=endless)
    with pytest.raises(TypeError, match="@n"):
        path.set_variable("n", value=1, tracking="key")
    assert len(list(lines)) == 5


def test_get_variable_can_set_a_default():
    path = CsvPath()
    assert (path.get_variable("x"), path.get_variable("y", set_if_none=3), path.get_variable("t", tracking="k", set_if_none=4)) == (None, 3, 4)
    assert path.variables == {"y": 3, "t": {"k": 4}}


def test_nexts_leaves_the_run_at_its_last_line():
    path = CsvPath()
    assert path.collect('~ unmatched-mode: keep ~ $d.csv[1*][ @n = line_number() #b == "x" ]', nexts=2) == [["1", "x", "p"], ["3", " x ", "r"]]
    assert (path.variables, path.scan_count, path.unmatched) == ({"n": 4}, 3, [["a", "b", "c"], [], ["2", "y", "q"]])
    with pytest.raises(shardpath.UsageError):
        path.collect(nexts=-2)


def test_leaving_the_loop_and_stop_do_so_too():
    path = CsvPath().parse("$d.csv[1*][ sum(#a) ]")
    for line in path.next():
        if line[0] == "2":
            break
    assert (path.variables, path.stopped) == ({"sum": 3}, False)
    assert [path.stop() for _ in path.next()] == [None]
    assert (path.variables, path.stopped) == ({"sum": 1}, True)


def test_unmatched_lines_are_kept_only_by_collect_in_that_mode():
    text = '$d.csv[1*][ #b == "x" ]'
    path = CsvPath()
    path.collect("~ unmatched-mode: keep ~" + text)
    assert path.unmatched == [["a", "b", "c"], [], ["2", "y", "q"], ["4", "z"], []]
    assert path.fast_forward().unmatched is None
    path.collect(text)
    assert path.unmatched is None


def test_each_run_starts_from_what_the_caller_has_set():
    path = CsvPath().parse("$d.csv[1*][ sum(#a) ]")
    path.variables["sum"] = 100
    assert [path.fast_forward().variables["sum"] for _ in range(2)] == [115, 115]
    path.set_variable("sum", value=200)
    assert (path.fast_forward().variables["sum"], path.scan_count) == (215, 5)


def test_headers_follow_the_lines():
    path = CsvPath()
    lines = path.next('$d.csv[*][ #0.nocontrib == "2" -> reset_headers() ]')
    assert [path.headers[0] for _ in lines] == ["a", "a", "2", "2", "2", "2"]


def test_printers_get_printouts_and_errors_before_their_line(capsys):
    path, printer = CsvPath(), Recorder()
    path.add_printer(printer)
    for line in path.next('~ id: k validation-mode: match ~ $d.csv[1-3][ print("hi $.headers.a") print("t", "other") error.nm("bad") ]'):
        printer.append(len(path.errors))
    first, second = (error.expanded_message for error in path.errors)
    assert list(printer) == ["hi 1", ("other", "t"), first, 1, "hi 2", ("other", "t"), second, 2]
    assert capsys.readouterr().out == f"hi 1\n[other] t\n{first}\nhi 2\n[other] t\n{second}\n"
    assert second.endswith(":d.csv:3::k:nm:  bad")


@pytest.mark.parametrize("comment, options", [("~ print-mode: no-default ~", {}), ("", {"print_default": False})])
def test_the_default_printer_can_be_left_out(capsys, comment, options):
    path, printer = CsvPath(**options), Recorder()
    path.add_printer(printer)
    path.fast_forward(comment + '$d.csv[1][ print("hi") ]')
    assert (list(printer), capsys.readouterr().out) == (["hi"], "")


def test_an_error_is_a_record():
    path = CsvPath(print_default=False).fast_forward("~ name: n ~ $d.csv[3][ integer(#b) ]")
    (error,) = path.errors
    assert (path.has_errors(), path.is_valid, error.line_count, error.source, error.identity) == (True, False, 3, "integer[0]", "n")
    assert json.loads(json.dumps(error.to_json())).items() >= {"filename": "d.csv", "header": "b", "message": error.message}.items()


def test_raise_gives_an_exception_that_shows_the_rule():
    path, lines = CsvPath(print_default=False), []
    with pytest.raises(shardpath.MatchException) as raised:
        lines.extend(path.next('~ validation-mode: raise ~ $d.csv[1*][\n @n = #a\n #a.nocontrib == "2" -> integer(#b) ]'))
    assert (lines, path.variables, path.is_valid, raised.value.error) == ([["1", "x", "p"]], {"n": "2"}, False, path.errors[0])
    assert "--> csvpath:3:" in raised.value.snippet and raised.value.__notes__ == [raised.value.snippet]


@pytest.mark.parametrize("run", [CsvPath.fast_forward, lambda path, text: list(path.next(text))])
def test_data_that_cannot_be_read_is_not_valid(run):
    path = CsvPath()
    with pytest.raises(FileNotFoundError):
        run(path, "$absent.csv[*][yes()]")
    assert not path.is_valid


def test_a_missing_header_is_told_before_the_first_line():
    path = CsvPath(print_default=False)
    next(lines := path.next("$d.csv[*][ or(#absent == 1, yes()) ]"))
    assert ([error.code for error in path.errors], path.is_valid) == (["missing-header"], False)
    lines.close()


def test_a_printer_s_exception_ends_the_run():
    class Broken(Recorder):
        def print(self, text):
            raise KeyError(text)

    path = CsvPath(print_default=False)
    path.add_printer(Broken())
    with pytest.raises(KeyError, match="hi"):
        path.fast_forward('$d.csv[*][ print("hi") ]')


@pytest.mark.parametrize("text, kind", [("$d.csv[1][yes(]", shardpath.RulesError), (None, shardpath.UsageError), ("$[1][yes()]", ValueError)])
def test_what_cannot_run_is_refused(text, kind):
    with pytest.raises(kind):
        CsvPath().collect(text)


def test_the_files_that_rules_make_appear_when_the_run_ends():
    text = "$d.csv[1*][ parquet.out(integer.a(#a), wildcard()) ]"
    CsvPath().collect(text, nexts=1)
    assert not Path("parquet/out.parquet").exists()
    lines = list(CsvPath().next(text))
    assert len(lines) == 5 and CsvPath().collect("$parquet/out.parquet[1*][yes()]") == [[line[0]] for line in lines]


def test_blank_lines_can_be_scanned():
    path = CsvPath(skip_blank_lines=False)
    assert path.collect('$d.csv[*][ push("l", #a) not(#a) ]') == [[]]
    assert (path.variables, path.scan_count) == ({"l": ["a", "1", None, "2", "3", "4", "5"]}, 7)


def test_next_streams_in_bounded_memory():
    script = """
import shardpath
for number, _ in enumerate(shardpath.CsvPath().next("$-[*][ @last = #0 ]")):
    if number in (2_000, 19_999):
        print(*(line.split()[1] for line in open("/proc/self/status") if line.startswith("VmHWM")))
"""
    child = subprocess.run([sys.executable, "-c", script], input=(b"x" * 999 + b"\n") * 20_000, capture_output=True, check=True)
    early, late = map(int, child.stdout.split())
    assert late - early < 8_000
