"""A file that is written during a run is refused, and a run that fails is not taken for an earlier pass."""

import io
import os
import stat
from pathlib import Path

import pytest

import shardpath
from shardpath.dask import _tasks
from shardpath.dask._storage import Location

CHANGED = "data.csv: the file changed"


@pytest.fixture(autouse=True)
def files(folder):
    Path("all.csvpath").write_text("$[*][ yes() ]")
    Path("data.csv").write_text("a,b\n" * 100)


def overwrite_and_set_back():
    before = os.stat("data.csv")
    with open("data.csv", "r+b") as file:
        file.write(b"x")
    os.utime("data.csv", ns=(before.st_atime_ns, before.st_mtime_ns))


def test_a_walk_ends_in_the_refusal():
    with pytest.raises(shardpath.InputError, match=CHANGED):
        for _ in shardpath.CsvPath().next("$data.csv[*][ yes() ]"):
            overwrite_and_set_back()


def test_an_open_file_is_watched():
    class Meddling(io.BufferedReader):
        def read(self, size):
            overwrite_and_set_back()
            return super().read(size)

    with Meddling(io.FileIO("data.csv")) as data, pytest.raises(shardpath.InputError, match=CHANGED):
        shardpath.validate("all.csvpath", data)


def test_a_change_between_two_tasks_is_refused_but_not_a_new_mode():
    job = _tasks.Job(_tasks.Source("all.csvpath", "$[*][ yes() ]", "{}", False, False, folder=os.getcwd()), False, None, (None, None))
    file = _tasks.File("data.csv", Location.of("data.csv", {}))
    split, cuts = _tasks.cut(file, job, 100)
    before = _tasks.survey(cuts[1], job, split)
    os.chmod("data.csv", 0o640)
    assert _tasks.survey(cuts[1], job, split) == before
    split, cuts = _tasks.cut(file, job, 100)
    overwrite_and_set_back()
    with pytest.raises(shardpath.InputError, match=CHANGED):
        _tasks.survey(cuts[1], job, split)


def test_the_report_of_a_cluster_keeps_the_mode_of_the_one_before():
    os.chmod("all.csvpath", 0o604)
    _tasks.move_report(Location.of("data.csv", {}), Location.of("all.csvpath", {}))
    assert (stat.S_IMODE(os.stat("all.csvpath").st_mode), os.path.getsize("all.csvpath")) == (0o604, 400)


def test_a_failed_run_is_the_latest_of_its_group():
    paths = shardpath.CsvPaths(print_default=False)
    paths.paths_manager.add_named_paths_from_file(name="g", file_path="all.csvpath")
    paths.file_manager.add_named_file(name="f", path="data.csv")
    paths.collect_paths(pathsname="g", filename="f")
    Path("data.csv").write_bytes(b"name\nZo\xeb\n")
    paths.file_manager.add_named_file(name="f", path="data.csv")
    with pytest.raises(shardpath.InputError):
        paths.collect_paths(pathsname="g", filename="f")
    assert not paths.results_manager.is_valid("g")
    assert "UTF-8" in paths.results_manager.get_errors("g")[0].message
