"""Workloads drawn by chance, so that no list of them can be tuned to: SEED=7 RACE=drawn.py benches/race/run BINARY.

A seed draws two tables, and one workload for each kind of job: up to three tests, then something done with the lines.
SHOW_RULES=1 prints each workload's csvpath.
"""

import os
import random
from collections.abc import Callable
from dataclasses import dataclass
from functools import reduce
from typing import Any

from datasets import digits, pick, rarely
from race import Dataset, Workload, main, matches

Polars = Callable[[Any], Any]  # the polars module to an expression

WORDS = {
    "latin": ["late delivery", "left at door", "fragile, keep dry", "call first", "gift wrap", "no signature needed"],
    "mixed": ["späte Lieferung", "fragile, très lourd", "доставка утром", "call first", "置き配 希望", 'the "late" one'],
}
STATUSES = ["open", "paid", "void", "held", "shipped", "returned"]
DATE_FORMATS = ["%Y-%m-%d", "%m/%d/%Y", "%d.%m.%Y", "%Y%m%d"]
TYPES = {"seq": "BIGINT", "qty": "BIGINT", "ordered": "BIGINT", "price": "DOUBLE"}


@dataclass(frozen=True)
class Table:
    data: Dataset
    date_format: str


@dataclass(frozen=True)
class Test:
    csvpath: str
    sql: str
    polars: Polars


def draw_table(name: str, chance: random.Random) -> Table:
    date_format, words = chance.choice(DATE_FORMATS), WORDS[chance.choice(list(WORDS))]
    fillers = chance.choice([0, 3, 10, 25])
    columns = {
        "id": rarely(1, "'0'", chance.choice(["(i + 1)::VARCHAR", "md5(i::VARCHAR)[1:20]", "'INV-' || printf('%09d', i)"])),
        "seq": "10 * i + r(2, 25)",
        "status": pick(3, *STATUSES),
        "branch": f"'B' || (i // {chance.choice([2, 20, 500])} % 900)",
        "store": f"'Store ' || r(4, {chance.choice([50, 2000, 40000])})",
        "customer": f"'C' || printf('%08d', r(5, {chance.choice([200_000, 1_000_000])}))",
        "code": "chr(65 + r(6, 26)::INT) || chr(65 + r(7, 26)::INT) || '-' || " + digits(8, 4),
        "qty": "1 + r(9, 500)",
        "ordered": "1 + r(10, 500)",
        "price": "printf('%d.%02d', r(11, 900), r(12, 100))",
        "day": f"strftime(DATE '2025-01-01' + r(13, 365)::INT, '{date_format}')",
        "note": f"{pick(14, *words)} || ' ' || {pick(15, *words)}",
        "coupon": f"CASE WHEN r(16, 3) = 0 THEN NULL ELSE 'X' || {digits(17, 5)} END",
        **{f"extra{n}": chance.choice([f"r({20 + n}, 100000)", pick(20 + n, "yes", "no", "unknown")]) for n in range(fillers)},
    }
    shuffled = dict(chance.sample(list(columns.items()), len(columns)))
    return Table(Dataset(name, 130 + 6 * fillers, shuffled, chance.choice(["\\n", "\\r\\n"])), date_format)


def simple_tests(table: Table, chance: random.Random) -> list[Test]:
    n, form = chance.randrange(50, 300), table.date_format
    one, two = chance.sample(STATUSES, 2)
    return [
        Test(f"gt(#qty, {n})", f"qty > {n}", lambda pl: pl.col("qty") > n),
        Test(f"between(#price, {n}, 800)", f"price > {n} AND price < 800", lambda pl: pl.col("price").is_between(n, 800, "none")),
        Test("lte(#qty, #ordered)", "qty <= ordered", lambda pl: pl.col("qty") <= pl.col("ordered")),
        Test("gt(multiply(#qty, #price), 30000.005)", "qty * price > 30000.005", lambda pl: pl.col("qty") * pl.col("price") > 30000.005),
        Test("eq(mod(#qty, 3), 0)", "qty % 3 = 0", lambda pl: pl.col("qty") % 3 == 0),
        Test(f'#status == "{one}"', f"status = '{one}'", lambda pl: pl.col("status") == one),
        Test(f'in(#status, "{one}|{two}")', f"status IN ('{one}', '{two}')", lambda pl: pl.col("status").is_in([one, two])),
        Test(
            f'upper(#status) == "{two.upper()}"', f"upper(status) = '{two.upper()}'",
            lambda pl: pl.col("status").str.to_uppercase() == two.upper(),
        ),
        Test('starts_with(#store, "Store 1")', "starts_with(store, 'Store 1')", lambda pl: pl.col("store").str.starts_with("Store 1")),
        Test('contains(#note, "fragile")', "contains(note, 'fragile')", lambda pl: pl.col("note").str.contains("fragile", literal=True)),
        Test("gt(length(#note), 26)", "length(note) > 26", lambda pl: pl.col("note").str.len_chars() > 26),
        Test(
            r"exact(#code, /[A-P][A-Z]-\d{4}/)", r"regexp_full_match(code, '[A-P][A-Z]-\d{4}')",
            lambda pl: pl.col("code").str.contains(r"^[A-P][A-Z]-\d{4}$"),
        ),
        Test("regex(#note, /(?i)late|first$/)", "regexp_matches(note, '(?i)late|first$')", lambda pl: pl.col("note").str.contains("(?i)late|first$")),
        Test(
            'in(substring(#code, 1), "A|E|I|O|U")', "code[1:1] IN ('A', 'E', 'I', 'O', 'U')",
            lambda pl: pl.col("code").str.head(1).is_in(list("AEIOU")),
        ),
        Test("#coupon", "coupon IS NOT NULL", lambda pl: pl.col("coupon").is_not_null()),
        Test(
            f'gt(date(#day, "{form}"), date("2025-04-30", "%Y-%m-%d"))', f"strptime(day, '{form}') > DATE '2025-04-30'",
            lambda pl: pl.col("day").str.to_date(form) > pl.date(2025, 4, 30),
        ),
    ]


def draw_test(table: Table, chance: random.Random) -> Test:
    """All of up to three tests, of which one may be an alternative and one a negation."""
    a, b, c, d = chance.sample(simple_tests(table, chance), 4)
    either = Test(f"or({b.csvpath}, {c.csvpath})", f"({b.sql}) OR ({c.sql})", lambda pl: b.polars(pl) | c.polars(pl))
    negated = Test(f"not({d.csvpath})", f"NOT ({d.sql})", lambda pl: ~d.polars(pl))
    tests = chance.sample([a, either, negated], chance.randint(1, 3))
    return Test(
        " ".join(test.csvpath for test in tests),
        " AND ".join(f"({test.sql})" for test in tests),
        lambda pl: reduce(lambda x, y: x & y, (test.polars(pl) for test in tests)),
    )


def variable(name: str, measure: Callable[[Any], Any] = lambda value: value) -> Callable[[Any], list[Any]]:
    return lambda results: [measure(results[0]["variables"][name])]


def jobs(test: Test, chance: random.Random) -> dict[str, tuple[str, Any, str, Any]]:
    """For each kind of job: its components, where its answer is, its SQL and its Polars query."""
    key, run = chance.choice(["status", "store", "customer"]), chance.choice(["branch", "status"])
    keys = chance.choice([["id"], ["customer", "day"], ["store", "code"], ["customer", "status", "qty"]])
    kept = chance.sample(["id", "status", "store", "customer", "qty", "day", "note"], chance.randint(2, 5))
    where = f"FROM t WHERE {test.sql}"

    def quoted(names: list[str]) -> str:
        return ", ".join(f'"{name}"' for name in names)

    def of_matches(expression: Polars) -> Any:
        return lambda pl, t: t.filter(test.polars(pl)).select(expression(pl))

    def count_where(ordered: Polars) -> Any:
        return lambda pl, t: t.select((test.polars(pl) & ordered(pl)).sum())

    def count_over(window: str, condition: str) -> str:
        return f"SELECT count(*) FROM (SELECT *, {window} AS earlier FROM t) WHERE {test.sql} AND ({condition})"

    return {
        "count": (test.csvpath, matches, f"SELECT count(*) {where}", of_matches(lambda pl: pl.len())),
        "sum": (
            f"{test.csvpath} sum.total.onmatch(#price)", variable("total", float),
            f"SELECT sum(price) {where}", of_matches(lambda pl: pl.col("price").sum()),
        ),
        "extreme": (
            f"{test.csvpath} max.most.onmatch(#price)", variable("most", float),
            f"SELECT max(price) {where}", of_matches(lambda pl: pl.col("price").max()),
        ),
        "tally": (
            f"{test.csvpath} tally.onmatch(#{key})", variable(f"tally_{key}", lambda tally: max(tally.values())),
            f"SELECT max(n) FROM (SELECT count(*) AS n {where} GROUP BY {key})",
            lambda pl, t: t.filter(test.polars(pl)).group_by(key).len().select(pl.col("len").max()),
        ),
        "subtotal": (
            f"{test.csvpath} subtotal.by.onmatch(#{key}, #price)", variable("by", lambda totals: float(max(totals.values()))),
            f"SELECT max(total) FROM (SELECT sum(price) AS total {where} GROUP BY {key})",
            lambda pl, t: t.filter(test.polars(pl)).group_by(key).agg(pl.col("price").sum()).select(pl.col("price").max()),
        ),
        "repeats": (
            f"has_dups({', '.join(f'#{name}' for name in keys)})", matches, f"SELECT count(*) - count(DISTINCT ({quoted(keys)})) FROM t",
            lambda pl, t: t.select(pl.len() - pl.concat_str(keys, separator="|").n_unique()),
        ),
        "changes": (
            f"{test.csvpath} @last.onchange = #{run}", matches, count_over(f"lag({run}) OVER ()", f"{run} IS DISTINCT FROM earlier"),
            count_where(lambda pl: pl.col(run).ne_missing(pl.col(run).shift())),
        ),
        "rising": (
            f"{test.csvpath} @top.increase = #seq", matches,
            count_over("max(seq) OVER (ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING)", "earlier IS NULL OR seq > earlier"),
            count_where(lambda pl: pl.col("seq") > pl.col("seq").cum_max().shift(fill_value=-1)),
        ),
        "balance": (
            f"@stock = add(@stock, subtract(#qty, #ordered)) lt(@stock, 0) {test.csvpath}", matches,
            count_over("sum(qty - ordered) OVER (ROWS UNBOUNDED PRECEDING)", "earlier < 0"),
            count_where(lambda pl: (pl.col("qty") - pl.col("ordered")).cum_sum() < 0),
        ),
        "extract": (
            f"{test.csvpath} collect({quoted(kept)})", None, f"SELECT {quoted(kept)} {where}",
            lambda pl, t: t.filter(test.polars(pl)).select(kept),
        ),
        "rewrite": (
            f'{test.csvpath} replace(#note, lower(#note)) replace(#code, concat(#branch, "/", alter(#code, "-", ""))) collect("id", "code", "note")',
            None, f"SELECT id, branch || '/' || replace(code, '-', ''), lower(note) {where}",
            lambda pl, t: t.filter(test.polars(pl)).select(
                "id", pl.col("branch") + "/" + pl.col("code").str.replace_all("-", "", literal=True), pl.col("note").str.to_lowercase()),
        ),
    }


def draw(seed: int) -> list[Workload]:
    chance = random.Random(seed)
    tables = [draw_table(f"drawn{seed}{letter}", chance) for letter in "ab"]
    workloads = []
    for kind in jobs(draw_test(tables[0], chance), chance):
        table = chance.choice(tables)
        components, answer, sql, polars = jobs(draw_test(table, chance), chance)[kind]
        workloads.append(Workload(kind, table.data, f"$[1*][ {components} ]", answer, sql, polars, TYPES))
    return workloads


if __name__ == "__main__":
    drawn = draw(int(os.environ.get("SEED", "1")))
    if os.environ.get("SHOW_RULES"):
        print("".join(f"{work.name:10} {work.data.name} {work.rules}\n" for work in drawn))
    main(drawn)
