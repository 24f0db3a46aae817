"""The sweep's data: tables of several shapes, each with a simple check for DuckDB, in every input format."""

import bz2
import csv
import gzip
import shutil
from collections.abc import Callable
from pathlib import Path

from datasets import ORDERS, POINTS, QUOTED_ORDERS, REVIEWS, VISITS, digits, pick
from race import Dataset, Workload
from workloads import WORKLOADS

DAY = "(DATE '1950-01-01' + r({}, 25000)::INT)"

CONTACTS = Dataset("contacts", 205, {
    "key": "regexp_replace(md5(i::TEXT), '(.{8})(.{4}).(.{3}).(.{3})(.{12})', '\\1-\\2-4\\3-a\\4-\\5')",
    "name": pick(1, "ana silva", "JO BAKER", "Mei Chen", "olu ade-smith"),
    "email": "'customer.' || r(2, 300000) || " + pick(3, "@example.com", "@mail.example.org"),
    "phone": f"'(312) 555-' || {digits(4, 4)}",
    "site": "'https://example.com/p/' || r(5, 100000) || '?ref=mail'",
    "active": pick(6, "true", "false"),
    "seen": "strftime(TIMESTAMP '2024-01-01' + to_seconds(r(7, 30000000)), '%Y-%m-%d %H:%M:%S')",
    "joined": DAY.format(8),
    "born": f"CASE r(9, 2) WHEN 0 THEN strftime({DAY.format(10)}, '%B %-d, %Y') ELSE strftime({DAY.format(10)}, '%-d %b %Y') END",
    "size": "'{\"w\": ' || r(11, 90) || ', \"h\": ' || r(12, 90) || '}'",
})

BROAD = Dataset("broad", 7780, {f"c{n}": f"r({n}, 1000)" for n in range(2000)})

ESSAYS = Dataset("essays", 4000, {
    "id": "i",
    "body": "repeat(" + pick(1, "The Parcel came late, and wet. ", 'They said "next week" in May. ', "No word\nsince the 3rd of June. ")
            + f", 10 + r(2, 240)) || 'ORD-' || {digits(3, 6)}",
})


def simple_check(data: Dataset, column: str) -> Workload:
    return Workload(data.name, data, "", list, f'SELECT count_if(length("{column}") > 3) FROM t', lambda _, table: table)


YARDSTICKS = {
    "orders": next(work for work in WORKLOADS if work.name == "rules" and work.data == ORDERS),
    "quoted": simple_check(QUOTED_ORDERS, "city"),
    "contacts": simple_check(CONTACTS, "name"),
    "points": simple_check(POINTS, "z"),
    "broad": simple_check(BROAD, "c7"),
    "reviews": simple_check(REVIEWS, "name"),
    "essays": simple_check(ESSAYS, "body"),
    "visits": simple_check(VISITS, "user"),
}


def by_duckdb(options: str, select: str = "*") -> Callable[[Path, Path], None]:
    def convert(source: Path, target: Path) -> None:
        import duckdb

        db = duckdb.connect()
        db.execute("SET enable_progress_bar = false")
        db.execute(f"COPY (SELECT {select} FROM read_csv('{source}', all_varchar=true)) TO '{target}' ({options})")

    return convert


def to_gzip(source: Path, target: Path) -> None:
    with source.open("rb") as plain, gzip.open(target, "wb", 6) as packed:
        shutil.copyfileobj(plain, packed)


def to_xml(source: Path, target: Path) -> None:
    with source.open(newline="") as plain, target.open("w") as out:
        out.write("<orders>\n")
        for row in csv.DictReader(plain):
            out.write(f'<order ID="{row["ID"]}"><address>{row["address"]}</address><quantity>{row["quantity"]}</quantity></order>\n')
        out.write("</orders>\n")


def to_xlsx(source: Path, target: Path) -> None:
    import xlsxwriter

    with source.open(newline="") as plain, xlsxwriter.Workbook(target, {"constant_memory": True}) as book:
        sheet = book.add_worksheet()
        for number, row in enumerate(csv.reader(plain)):
            sheet.write_row(number, 0, row)


CONVERTERS: dict[str, Callable[[Path, Path], object]] = {
    "tsv": by_duckdb("FORMAT csv, DELIMITER '\t'"),
    "jsonl": by_duckdb("FORMAT json"),
    "json": by_duckdb("FORMAT json, ARRAY true"),
    "parquet": by_duckdb("FORMAT parquet"),
    "csv.zst": by_duckdb("FORMAT csv, COMPRESSION zstd"),
    "csv.gz": to_gzip,
    "csv.bz2": lambda source, target: target.write_bytes(bz2.compress(source.read_bytes())),
    "utf16": lambda source, target: target.write_bytes(source.read_bytes().decode().encode("utf-16")),
    "xml": to_xml,
    "xlsx": to_xlsx,
}


def converted(source: Path, form: str) -> Path:
    """The CSV file in another format. It is made once."""
    if form not in CONVERTERS:
        return source
    target = source.with_suffix(f".{form}")
    if not target.exists():
        CONVERTERS[form](source, part := target.with_suffix(".part"))
        part.rename(target)
    return target
