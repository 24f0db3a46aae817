"""The model-written conformance cases of corpora/cases, through each way that Python has to run them."""

import base64
import json
import logging
import os
import re
from datetime import date
from pathlib import Path

import pytest

import shardpath
from shardpath import CsvPath

FILES = sorted((Path(__file__).parents[2] / "corpora/cases").glob("*.jsonl"))
CASES = {file.stem: [json.loads(line) for line in file.read_text().split("\n") if line] for file in FILES}
ROOT = re.compile(r"\A(\s*(?:~[^~]*~\s*)*\$)[^\[]*")


def is_one_csvpath(case):
    return case.get("rules_ext", "csvpath") == "csvpath" and "---- CSVPATH ----" not in case["rules"]


def lay_out(case, folder):
    """Writes the files of a case into a new working folder, and gives the name of its data and its options."""
    folder.mkdir()
    os.chdir(folder)
    data = f"data.{case.get('ext', 'csv')}"
    for name, stored in {data: case["data"], **case.get("files", {})}.items():
        Path(name.rpartition("/")[0]).mkdir(parents=True, exist_ok=True)
        if not name.endswith("/"):
            Path(name).write_bytes(stored.encode() if isinstance(stored, str) else base64.b64decode(stored["base64"]))
    options, words = {}, iter(case.get("args", []))
    for word in words:
        name = word.removeprefix("--").replace("-", "_")
        value = shardpath.Options.__annotations__.get(name) is bool or next(words)
        options[name] = options.get(name, {}) | dict([value.split("=", 1)]) if name == "path" else value
    return data, options


def by_collect(case, data, options):
    rules = Path(f"rules.{case.get('rules_ext', 'csvpath')}")
    rules.write_bytes(case["rules"].encode())
    report = shardpath.collect(rules, data, unmatched=True, **options)
    result = report.to_dict()["results"][0]
    assert report.results[0] == {key: value for key, value in result.items() if key not in ("errors", "printouts")}
    errors = [error for error in report.errors() if error["id"] == result["id"] and error["severity"] == "error"]
    chosen = result["id"] if result["ran"] else None
    return result | {
        "lines": list(report.lines(chosen)),
        "unmatched": [line for line in report.unmatched(chosen) if line],
        "error_lines": sorted({error["line"] for error in errors}),
        "warning_lines": sorted({error["line"] for error in result["errors"] if error["severity"] == "warning"}),
        "error_cells": sorted(map(list, {(error["line"], error["header"]) for error in errors if error["header"] is not None})),
        "own_errors": [[error["line"], error["source"], error["message"]] for error in errors if not error["builtin"]],
    }


class Printouts(dict):
    def print(self, text):
        if not re.match(r"\d{4}-\d\d-\d\d \d\dh\d\dm\d\ds-\d{6}:data\.", text):
            self.print_to("default", text)

    def print_to(self, stream, text):
        self.setdefault(stream, []).append(text)


def as_in_a_report(value):
    if isinstance(value, dict):
        return {key if isinstance(key, str) else json.dumps(as_in_a_report(key)).strip('"'): as_in_a_report(item) for key, item in value.items()}
    if isinstance(value, list):
        return [as_in_a_report(item) for item in value]
    return str(value) if isinstance(value, date) or isinstance(value, float) and value - value != 0 else value


def by_csvpath(run):
    def way(case, data, options):
        path, printouts, lines, raised = CsvPath(print_default=False, **options), Printouts(), [], False
        path.add_printer(printouts)
        try:
            run(path, ROOT.sub(rf"\g<1>{data}", case["rules"]), lines)
        except shardpath.MatchException:
            raised = True
        seen = {
            "raised": raised,
            "valid": path.is_valid,
            "scan_count": path.scan_count,
            "match_count": path.match_count,
            "variables": as_in_a_report(path.variables),
            "printouts": printouts,
            "error_lines": sorted({error.line_count for error in path.errors}),
            "own_errors": [[error.line_count, error.source, error.message] for error in path.errors if error.code == "rule"],
        }
        return seen if raised and run is collect else seen | {"lines": lines}

    return way


def collect(path, text, lines):
    lines += path.collect(text)


def iterate(path, text, lines):
    """Runs by batch up to the second line, and by line from the look at the variables on."""
    for line in path.next(text):
        lines.append(line)
        if len(lines) > 1:
            path.variables.copy()


WAYS = {"shardpath.collect": by_collect, "CsvPath.collect": by_csvpath(collect), "CsvPath.next": by_csvpath(iterate)}


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("file", CASES)
def test_every_case_holds(file, way, folder, caplog):
    caplog.set_level(logging.ERROR)
    failures = []
    for number, case in enumerate(case for case in CASES[file] if way == "shardpath.collect" or is_one_csvpath(case)):
        try:
            seen = WAYS[way](case, *lay_out(case, folder / str(number))) | {"refused": False}
        except (shardpath.RulesError, shardpath.InputError, shardpath.OutputError, shardpath.UsageError):
            seen = {"refused": True}
        expected = {"refused": False, "raised": False} | case["expect"]
        failures += [(case["id"], key, wanted, seen[key]) for key, wanted in expected.items() if key in seen and seen[key] != wanted]
    assert not failures
