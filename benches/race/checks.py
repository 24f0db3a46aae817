"""A rule set as long as real ones: 150 checks on 50 columns, three of them stateful. One line in a thousand fails one."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from datasets import CATEGORIES, digits, pick
from race import Dataset, Workload, errors

COLUMNS_OF_A_KIND = 8
CODE = r"[A-Z]{2}-\d{4}"


@dataclass(frozen=True)
class Check:
    """Each form says where a cell is bad."""

    column: str
    complaint: str
    csvpath: str
    sql: str
    polars: Callable[[Any], Any]  # the polars module to an expression


def required(name: str) -> Check:
    return Check(name, "is missing", f"empty(#{name})", f"{name} IS NULL", lambda pl: pl.col(name).is_null())


def at_least(name: str, least: float) -> Check:
    return Check(name, f"is below {least}", f"lt(#{name}, {least})", f"{name} < {least}", lambda pl: pl.col(name) < least)


def at_most(name: str, most: float) -> Check:
    return Check(name, f"is above {most}", f"gt(#{name}, {most})", f"{name} > {most}", lambda pl: pl.col(name) > most)


def no_longer(name: str, most: int) -> Check:
    return Check(name, "is too long", f"gt(length(#{name}), {most})", f"length({name}) > {most}", lambda pl: pl.col(name).str.len_chars() > most)


def checks_of(n: int) -> list[Check]:
    qty, price, day, code, kind, name = (f"{column}{n}" for column in ("qty", "price", "day", "code", "kind", "name"))
    return [
        required(qty), at_least(qty, 1), at_most(qty, 1000),
        at_least(price, 0), at_most(price, 999.99),
        Check(
            price, "makes too large an order", f"gt(multiply(#{qty}, #{price}), 500000.005)", f"{qty} * {price} > 500000.005",
            lambda pl: pl.col(qty) * pl.col(price) > 500000.005,
        ),
        required(day),
        Check(day, "is too early", f'lt(#{day}, "2024-01-01")', f"{day} < DATE '2024-01-01'", lambda pl: pl.col(day) < pl.date(2024, 1, 1)),
        Check(day, "is too late", f'gt(#{day}, "2025-12-31")', f"{day} > DATE '2025-12-31'", lambda pl: pl.col(day) > pl.date(2025, 12, 31)),
        required(code),
        Check(
            code, "is no code", f"not(exact(#{code}, /{CODE}/))", f"NOT regexp_full_match({code}, '{CODE}')",
            lambda pl: ~pl.col(code).str.contains(f"^{CODE}$"),
        ),
        Check(code, "is for tests", f'starts_with(#{code}, "ZZ")', f"starts_with({code}, 'ZZ')", lambda pl: pl.col(code).str.starts_with("ZZ")),
        required(kind), no_longer(kind, 12),
        Check(
            kind, "is unknown", f'not(in(#{kind}, "{"|".join(CATEGORIES)}"))', f"{kind} NOT IN {tuple(CATEGORIES)}",
            lambda pl: ~pl.col(kind).is_in(CATEGORIES),
        ),
        required(name), no_longer(name, 40),
        Check(name, "has a semicolon", f'contains(#{name}, ";")', f"contains({name}, ';')", lambda pl: pl.col(name).str.contains(";", literal=True)),
    ]


def seldom(k: int, bad: str, good: str) -> str:
    return f"CASE WHEN r({k}, 50000) = 0 THEN {bad} ELSE {good} END"


def columns_of(n: int) -> dict[str, str]:
    k = 20 * (n + 1)
    return {
        f"qty{n}": seldom(k, "0", f"1 + r({k + 1}, 500)"),
        f"price{n}": seldom(k + 2, "'-1.00'", f"printf('%d.%02d', r({k + 3}, 900), r({k + 4}, 100))"),
        f"day{n}": seldom(k + 5, "DATE '1970-01-01'", f"DATE '2024-01-01' + r({k + 6}, 700)::INT"),
        f"code{n}": seldom(k + 7, "'none yet'", f"chr(65 + r({k + 8}, 25)::INT) || chr(65 + r({k + 9}, 26)::INT) || '-' || {digits(k + 10, 4)}"),
        f"kind{n}": seldom(k + 11, "'OPERA'", pick(k + 12, *CATEGORIES)),
        f"name{n}": seldom(k + 13, "NULL", pick(k + 14, "Sams Paper", "Müller & Söhne", "Acme Supply, Inc.", "Northwind", "Biz Pen")),
    }


GROUPS = range(COLUMNS_OF_A_KIND)
FEED = Dataset("feed", 450, {
    "id": f"printf('%09d', {seldom(1, 'i // 2', 'i')})",
    "seq": seldom(2, "i - 5", "i") + " + 10",
    **{name: value for n in GROUPS for name, value in columns_of(n).items()},
})

CHECKS = [
    required("id"), no_longer("id", 9), required("seq"),
    Check("seq", "falls", "lt(#seq, @before)", "seq < before", lambda pl: pl.col("seq") < pl.col("seq").shift()),
    Check("qty0", "passes the quota", "gt(sum.total(#qty0), 900000000000)", "total > 900000000000", lambda pl: pl.col("qty0").cum_sum() > 9e11),
    *(check for n in GROUPS for check in checks_of(n)),
]
REPEATED_ID = Check("id", "came before", "has_dups(#id)", "count(*) - count(DISTINCT id)", lambda pl: pl.len() - pl.col("id").n_unique())


def rule(check: Check) -> str:
    return f'{check.csvpath} -> error("Line $.csvpath.line_number: {check.column} $.headers.{check.column} {check.complaint}")\n'


LONG_RULE_SET = Workload(
    "checks", FEED,
    f"~ logic-mode: OR ~ $[1*][\n{''.join(map(rule, [REPEATED_ID, *CHECKS]))}@before = #seq ]",
    errors,
    f"""SELECT ({REPEATED_ID.sql} + {" + ".join(f"count_if({check.sql})" for check in CHECKS)})::BIGINT
        FROM (SELECT *, lag(seq) OVER () AS before, sum(qty0) OVER (ROWS UNBOUNDED PRECEDING) AS total FROM t)""",
    lambda pl, t: t.select(REPEATED_ID.polars(pl) + pl.sum_horizontal(check.polars(pl).sum().alias(str(n)) for n, check in enumerate(CHECKS))),
    {"seq": "BIGINT", **{f"{name}{n}": kind for n in GROUPS for name, kind in (("qty", "BIGINT"), ("price", "DOUBLE"), ("day", "DATE"))}},
)
