from pathlib import Path

import shardpath


def test_the_exit_status_tells_the_verdict(command):
    Path("rules.csvpath").write_text('$[1*][ #a == "bad" -> fail() ]')
    Path("good.csv").write_text("a\nok\n")
    Path("bad.csv").write_text("a\nbad\n")
    assert [command("validate", "rules.csvpath", data).returncode for data in ("good.csv", "bad.csv", "absent.csv")] == [0, 1, 2]


def test_collected_lines_go_to_standard_output(command):
    Path("rules.csvpath").write_text('$data.csv[1*][ #a == "2" ]')
    Path("data.csv").write_text("a,b\n1,x\n2,y\n")
    assert command("collect", "rules.csvpath").stdout == "2,y\n"


def test_the_version_is_the_package_s(command):
    assert command("--version").stdout == f"shardpath {shardpath.__version__}\n"
