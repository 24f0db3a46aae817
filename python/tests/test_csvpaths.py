import json
import logging
from pathlib import Path

import pytest

from shardpath import CsvPaths, InputError, OutputError, Result, RulesError, UsageError

ORDERS = 'id,name,qty\n1,ann,5\n2,bob,0\n3,"c,y",7\n4,dee,x\n'
TYPES = '~ id: types owner: Ada unmatched-mode: keep ~ $[1*][ @n = 1 integer(#qty) print("id $.headers.id") print.once("hello", "side") ]'
MASK = '$[*][ @n = 2 @m = 3 not(#id == "2") replace(#name, "R") ]'
MASKED = [["id", "R", "qty"], ["1", "R", "5"], ["3", "R", "7"], ["4", "R", "x"]]
TYPED = [["1", "ann", "5"], ["2", "bob", "0"], ["3", "c,y", "7"]]
CHECKS = {"pathsname": "checks", "filename": "orders"}


def write(path, text):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text(text)
    return path


@pytest.fixture
def project():
    project = CsvPaths(print_default=False)
    project.file_manager.add_named_file(name="orders", path=write("orders.csv", ORDERS))
    project.paths_manager.add_named_paths(name="checks", paths=[TYPES, MASK])
    return project


def lines_of(project, name="checks"):
    return [result.lines.to_list() for result in project.results_manager.get_named_results(name)]


def test_files_are_registered_found_and_removed(project):
    files = project.file_manager
    reference = files.add_named_file(name="acme", path=Path(write("in/march/a.csv", ORDERS)), template=":1/:filename")
    stored = files.get_named_file("acme")
    assert stored == f"inputs/named_files/acme/march/a.csv/{reference.removeprefix('$acme.files.')}.csv"
    assert Path(stored).read_text() == ORDERS

    write("in/april/b.csv", "id\n9\n")
    assert len(files.add_named_files_from_dir("in", name="both")) == 2
    assert [Path(path).parent.name for path in files.get_named_file("$both.files.:all")] == ["b.csv", "a.csv"]
    assert [reference[:3] for reference in files.add_named_files_from_dir("in", regex="april")] == ["$b."]
    files.set_named_files({"copy": "orders.csv"})
    assert files.named_file_names == ["acme", "b", "both", "copy", "orders"]
    assert [files.remove_named_file("copy"), files.remove_named_file("copy"), files.has_named_file("copy")] == [True, False, False]
    assert files.get_named_file("copy") is None


def test_w8_registering_a_missing_file_raises(project):
    with pytest.raises(InputError, match="absent.csv"):
        project.file_manager.add_named_file(name="orders", path="absent.csv")


def test_groups_are_loaded_from_every_source(project):
    paths = project.paths_manager
    write("rules/b.csvpath", "$[2][ yes() ]")
    write("rules/a.csvpath", "$[1][ yes() ]")
    assert paths.add_named_paths(name="one", from_file="rules/a.csvpath") == "$one.csvpaths.0:from"
    paths.add_named_paths_from_file(name="one", file_path="rules/b.csvpath", append=True)
    assert paths.add_named_paths(name="folder", from_dir="rules") == ["$folder.csvpaths.0:from"]
    assert paths.add_named_paths_from_json(write("groups.json", '{"listed": ["rules/a.csvpath", "rules/b.csvpath"]}')) == ["$listed.csvpaths.0:from"]
    assert all(paths.get_named_paths(name) == ["$[1][ yes() ]", "$[2][ yes() ]"] for name in ("one", "folder", "listed"))
    assert len(paths.add_named_paths_from_dir(directory="rules")) == 2
    assert paths.get_named_paths("checks#types") == [TYPES]
    assert paths.remove_named_paths("one")
    assert [paths.get_named_paths("one"), paths.has_named_paths("one")] == [None, False]
    assert paths.named_paths_names == ["a", "b", "checks", "folder", "listed"]
    with pytest.raises(UsageError, match="exactly one"):
        paths.add_named_paths(name="none")


def test_w1_rules_that_do_not_compile_raise(project):
    with pytest.raises(RulesError):
        project.paths_manager.set_named_paths({"bad": ["$[1][ yes( ]"]})
    project.paths_manager.set_named_paths({"bad": ["$[1][ yess() ]"]})
    with pytest.raises(RulesError, match="did you mean `yes`"):
        project.collect_paths(pathsname="bad", filename="orders")


def test_a_result_has_all_that_its_csvpath_left(project):
    reference = project.collect_paths(**CHECKS, extra_data={"ticket": 7})
    types, mask = CsvPaths().results_manager.get_named_results(reference)
    assert reference == "$checks.results." + Path(project.last_run_dir).name
    assert json.loads(Path(project.last_run_dir, "_extra_data/extra.json").read_text()) == {"ticket": 7}
    assert (types.run_dir, types.data_file_path) == (project.last_run_dir, f"{project.last_run_dir}/types/data.csv")
    assert [(r.identity_or_index, r.is_valid, r.errors_count, r.has_errors()) for r in (types, mask)] == [
        ("types", False, 1, True),
        ("1", True, 0, False),
    ]
    assert (types.variables, types.metadata["owner"], types.manifest["valid"]) == ({"n": 1}, "Ada", False)
    assert (len(types.lines), types.lines.to_list(), next(mask.lines.next())) == (3, TYPED, MASKED[0])
    assert (len(types.unmatched), list(types.unmatched), mask.unmatched.to_list()) == (2, [["id", "name", "qty"], ["4", "dee", "x"]], [])
    assert (types.printouts["side"], types.get_printouts()[:2], types.get_printouts("other")) == (["hello"], ["id 1", "id 2"], [])
    (error,) = types.errors
    assert (error.line_count, error.source, error.identity, error.named_paths_name) == (4, "integer[1]", "types", "checks")
    assert json.loads(json.dumps(error.to_json()))["message"] == error.message
    ended = types.csvpath
    assert (ended.identity, ended.is_valid, ended.scan_count, ended.match_count, ended.get_variable("n")) == ("types", False, 4, 3, 1)
    assert ended.headers == ["id", "name", "qty"]


def test_the_results_manager_sums_a_run_up(project):
    reference = project.collect_paths(**CHECKS)
    results = project.results_manager
    assert (results.is_valid("checks"), results.has_errors("checks"), results.get_number_of_errors(reference)) == (False, True, 1)
    assert (results.get_variables("checks"), results.get_metadata("checks")["id"]) == ({"n": 1, "m": 3}, "types")
    assert results.get_printouts("checks", printstream="side") == ["hello"]
    assert [error.line_count for error in results.get_errors("checks")] == [error.line_count for error in project.errors] == [4]
    assert (results.get_runs("checks"), results.list_named_results()) == ([reference], ["checks"])
    assert isinstance(results.get_named_results("$checks.results.:last.types"), Result)
    assert results.get_specific_named_result("checks", "1").is_valid
    assert results.get_specific_named_result("checks", "other") is None


def test_a_name_means_this_objects_own_last_run(project):
    project.fast_forward_paths(**CHECKS)
    CsvPaths(print_default=False).collect_paths(**CHECKS)
    assert (lines_of(project), lines_of(CsvPaths())) == ([[], []], [TYPED, MASKED])
    assert [len(result.lines) for result in project.results_manager.get_named_results("checks")] == [3, 4]


def test_w2_a_group_that_never_ran_is_not_valid(project):
    assert project.results_manager.get_named_results("checks") is None
    for name in ("checks", []):
        with pytest.raises(UsageError, match="no complete run"):
            project.results_manager.is_valid(name)
    for names in ({"pathsname": "nothing"}, {"filename": "nothing"}):
        with pytest.raises(UsageError, match="nothing"):
            project.collect_paths(**CHECKS | names)


def test_w3_a_run_on_several_files_speaks_of_all(project):
    project.file_manager.add_named_file(name="orders", path=write("good.csv", "id,name,qty\n7,gus,1\n"))
    references = project.collect_paths(pathsname="checks", filename="$orders.files.:all")
    results = project.results_manager
    assert [results.is_valid(reference) for reference in references] == [False, True]
    assert not any(results.is_valid(name) for name in ("checks", references, "$checks.results.:all"))
    assert len(results.get_named_results("checks")) == 4


def test_templates_place_the_run(project):
    project.paths_manager.store_template_for_paths("checks", "nightly/:run_dir")
    assert project.fast_forward_paths(**CHECKS).startswith("$checks.results.nightly/")
    project.fast_forward_by_line(**CHECKS, template="once/:run_dir")
    assert project.last_run_dir.startswith("archive/checks/once/")


def test_by_line_runs_carry_edits_forward(project):
    project.paths_manager.add_named_paths(name="checks", paths=[MASK, TYPES])
    project.collect_by_line(**CHECKS)
    assert lines_of(project) == [MASKED, [["1", "R", "5"], ["2", "R", "0"], ["3", "R", "7"]]]
    project.collect_by_line(**CHECKS, collect_when_not_matched=True)
    assert lines_of(project) == [[["2", "R", "0"]], [["4", "R", "x"]]]


@pytest.mark.parametrize("collect", [False, True])
def test_next_paths_gives_the_lines_of_each_csvpath_in_turn(project, collect):
    assert list(project.next_paths(**CHECKS, collect=collect)) == TYPED + MASKED
    assert lines_of(project) == ([TYPED, MASKED] if collect else [[], []])


@pytest.mark.parametrize(
    ("options", "ids"), [({}, "id 1 2 3 4"), ({"if_all_agree": True, "collect": True}, "1 3"), ({"collect_when_not_matched": True}, "2 4")]
)
def test_next_by_line_gives_each_line_once_with_all_edits(project, options, ids):
    assert [line[:2] for line in project.next_by_line(**CHECKS, **options)] == [[id, "R"] for id in ids.split()]


def test_options_say_how_the_file_is_read():
    project = CsvPaths(delimiter="|", quotechar="'")
    project.file_manager.add_named_file(name="d", path=write("d.csv", "a|b\n1,5|'x|y'\n"))
    project.paths_manager.add_named_paths(name="g", paths=["$[1*][ #b ]"])
    assert list(project.next_paths(pathsname="g", filename="d", collect=True)) == lines_of(project, "g")[0] == [["1,5", "x|y"]]


def test_printouts_come_in_the_order_of_the_group(project, capsys):
    late = '$[1][ print("late") ]'
    project.paths_manager.add_named_paths(name="checks", paths=[TYPES, '$[1*][ print("second") stop_all() ]', late])
    project.collect_paths(**CHECKS)
    assert capsys.readouterr().out == ""
    CsvPaths(shard_size=8).collect_paths(**CHECKS)
    *first, error, last, second = capsys.readouterr().out.splitlines()
    assert [*first, last, second] == ["id 1", "[side] hello", "id 2", "id 3", "id 4", "second"]
    assert ":orders:4:checks:types:integer[1]:  " in error


def test_a_csvpath_of_the_project_sees_its_groups_results_and_files(project):
    project.collect_paths(**CHECKS)
    path = project.csvpath()
    assert path.collect('$orders[1*][ import("checks#1") @z = $checks.variables.m ]') == MASKED[1:]
    assert path.variables["z"] == 3
    assert project.csvpath().collect("$orders.csv[1][ yes() ]") == TYPED[:1]


def test_the_config_is_the_projects_own():
    write("config/config.ini", "[results]\narchive = runs\n[errors]\ncsvpath = collect, print\n")
    project = CsvPaths(print_default=False)
    assert (project.config.archive_path, project.config.get(section="errors", name="csvpath")) == ("runs", ["collect", "print"])
    assert project.config.get(section="other", name="key", default=1) == 1
    path = project.csvpath().fast_forward(f"${write('d.csv', ORDERS)}[1*][ integer(#qty) ]")
    assert (path.is_valid, path.has_errors()) == (True, True)


def test_w11_a_transfer_that_fails_raises_after_the_run(project):
    project.paths_manager.add_named_paths(name="checks", paths=["~ transfer-mode: data > to ~ $[*][ yes() ]"])
    with pytest.raises(OutputError, match="the run is in the archive"):
        project.collect_paths(**CHECKS)
    assert project.results_manager.is_valid("checks")


def test_what_is_not_acted_on_is_logged(caplog):
    write("config/config.ini", "[listeners]\ngroups = default, activation\n")
    write("inputs/named_files/orders/definition.json", '{"on_arrival": {"named_paths_group": "checks"}}')
    with caplog.at_level(logging.WARNING, "shardpath"):
        CsvPaths().file_manager.add_named_file(name="orders", path=write("new.csv", "id\n"))
    assert "on_arrival is not acted on" in caplog.text


def test_the_versions_after_one_that_cannot_be_read_still_run(project):
    Path("broken.csv").write_bytes(b"id,name,qty\n\xff,a,1\n")
    for path in ("broken.csv", write("later.csv", ORDERS + "5,eve,1\n")):
        project.file_manager.add_named_file(name="orders", path=path)
    with pytest.raises(InputError, match="UTF-8"):
        project.collect_paths(pathsname="checks", filename="$orders.files.:all")
    assert len(list(Path("archive/checks").glob("*/manifest.json"))) == 3
