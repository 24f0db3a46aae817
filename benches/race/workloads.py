"""The workloads of the race: each is one job, as rules, as SQL and as a Polars query."""

import json
from collections.abc import Callable
from typing import Any

from checks import LONG_RULE_SET
from datasets import CATEGORIES, ORDERS, POINTS, QUOTED_ORDERS, READINGS, REVIEWS, SHIPMENTS, TICKETS, VISITS, WIDE
from race import Workload, errors, main, matches
from schemas import JSON_SCHEMA, TABLE_SCHEMA

PRICE = r"\$?\d*\.\d{2}"

GROUP: list[tuple[str, str, Callable[[Any], Any]]] = [
    ('#state == "TX"', "state = 'TX'", lambda c: c("state") == "TX"),
    ("not(#SKU)", "SKU IS NULL", lambda c: c("SKU").is_null()),
    ("not(#UPC)", "UPC IS NULL", lambda c: c("UPC").is_null()),
    ("gt(#quantity, 90)", "quantity > 90", lambda c: c("quantity") > 90),
    ('starts_with(#vendor, "Acme")', "starts_with(vendor, 'Acme')", lambda c: c("vendor").str.starts_with("Acme")),
    ('contains(#address, "Suite")', "contains(address, 'Suite')", lambda c: c("address").str.contains("Suite", literal=True)),
    (r"exact(#shelf, /[1-4]-\d\d/)", r"regexp_full_match(shelf, '[1-4]-\d\d')", lambda c: c("shelf").str.contains(r"^[1-4]-\d\d$")),
    ("gt(length(#city), 7)", "length(city) > 7", lambda c: c("city").str.len_chars() > 7),
    ('in(#type, "PAPER|CANDY")', "type IN ('PAPER', 'CANDY')", lambda c: c("type").is_in(["PAPER", "CANDY"])),
    ('lower(#unit) == "case"', "lower(unit) = 'case'", lambda c: c("unit").str.to_lowercase() == "case"),
]


def schema_in_polars(pl: Any, t: Any) -> Any:
    c = pl.col

    def text(name: str, longest: int) -> Any:
        return c(name).str.len_chars().is_between(1, longest)

    good = pl.all_horizontal(
        text("ID", 9), c("date").str.to_date("%m/%d/%Y", strict=False).is_not_null(), text("time", 8), text("store", 40),
        text("address", 80), text("city", 40), text("state", 2), text("zip", 5), text("category", 20), text("type", 20),
        text("shelf", 8), text("vendor", 40), text("product name", 80), text("UPC", 10), text("SKU", 10), text("unit", 10),
        c("quantity").cast(pl.Int64, strict=False).is_between(1, 1000),
        c("a price").cast(pl.Float64, strict=False).is_not_null(),
    )
    return t.select(good.sum())


def length_check(name: str, longest: int) -> tuple[str, str, Callable[[Any], Any]]:
    return f"length(1, {longest})", f'length("{name}") <= {longest}', lambda c: c.str.len_chars() <= longest


def pattern_check(name: str, pattern: str) -> tuple[str, str, Callable[[Any], Any]]:
    return f'regex("{pattern}")', f"regexp_full_match(\"{name}\", '{pattern}')", lambda c: c.str.contains(f"^{pattern}$")


# For each column of ORDERS, its rule in CSV Schema, in SQL and in Polars.
CHECKS = {
    **{name: length_check(name, 40) for name in ORDERS.columns},
    "ID": pattern_check("ID", "[0-9]{9}"),
    "zip": pattern_check("zip", "[0-9]{5}"),
    "category": (f"any({', '.join(map(json.dumps, CATEGORIES))})", f"category IN {tuple(CATEGORIES)}", lambda c: c.is_in(CATEGORIES)),
    "UPC": ("notEmpty", "UPC IS NOT NULL", lambda c: c.is_not_null()),
    "SKU": ("notEmpty", "SKU IS NOT NULL", lambda c: c.is_not_null()),
    "quantity": ("range(1, 1000)", "quantity BETWEEN 1 AND 1000", lambda c: c.is_between(1, 1000)),
    "a price": pattern_check("a price", r"[0-9]+\.[0-9]{2}"),
}

# For four columns of ORDERS, a transformer of csv-sanity, and the same in SQL and in Polars on the trimmed cell.
TRANSFORMERS: dict[str, tuple[dict[str, Any], str, Callable[[Any, Any], Any]]] = {
    "category": (
        {"Choice": {"choices": CATEGORIES}}, f"CASE WHEN {{0}} IN {tuple(CATEGORIES)} THEN {{0}} END",
        lambda pl, c: pl.when(c.is_in(CATEGORIES)).then(c),
    ),
    "type": ({"Capitalize": {}}, "upper({0}[1]) || lower({0}[2:])", lambda pl, c: c.str.to_titlecase()),
    "quantity": (
        {"Number": {}}, "CASE WHEN regexp_full_match({0}, '0|[1-9][0-9]*') THEN {0} END",
        lambda pl, c: pl.when(c.str.contains("^(0|[1-9][0-9]*)$")).then(c),
    ),
    "date": (
        {"Date": {"input_formats": ["%m/%d/%Y"], "output_format": "%F"}}, "try_strptime({0}, '%m/%d/%Y')::DATE",
        lambda pl, c: c.str.to_date("%m/%d/%Y", strict=False),
    ),
}
RULESET = [{"applicability": "Global", "transformer": {"Trim": {}}}] + [
    {"applicability": {"Fields": {"field_names": [name]}}, "transformer": transformer}
    for name, (transformer, _, _) in TRANSFORMERS.items()
]


def cleaned_in_sql(name: str) -> str:
    trimmed = f'trim("{name}")'
    return (TRANSFORMERS[name][1].format(trimmed) if name in TRANSFORMERS else trimmed) + f' AS "{name}"'


def cleaned_in_polars(pl: Any, name: str) -> Any:
    trimmed = pl.col(name).str.strip_chars()
    return (TRANSFORMERS[name][2](pl, trimmed) if name in TRANSFORMERS else trimmed).alias(name)


WORKLOADS = [
    Workload(
        "rules", ORDERS,
        f"""~ validation-mode: no-raise, no-stop, no-print, no-fail, collect logic-mode: OR ~
        $[1*][
            @in = in(#category, "{'|'.join(CATEGORIES)}")
            not(@in.asbool) -> error.category("Bad category $.headers.category at line $.csvpath.count_lines ", fail())
            @price_format = exact(end(), /{PRICE}/)
            not(@price_format.asbool) -> error.price("Bad price $.headers.'a price' at line $.csvpath.count_lines", fail())
            not(#SKU) -> error.sku("No SKU at line $.csvpath.count_lines", fail())
            not(#UPC) -> error.upc("No UPC at line $.csvpath.count_lines", fail())
        ]""",
        errors,
        f"""SELECT (count_if(category NOT IN {tuple(CATEGORIES)}) + count_if(NOT regexp_full_match("a price", '{PRICE}'))
                   + count_if(SKU IS NULL) + count_if(UPC IS NULL))::BIGINT FROM t""",
        lambda pl, t: t.select(
            (~pl.col("category").is_in(CATEGORIES)).sum() + (~pl.col("a price").str.contains(f"^{PRICE}$")).sum()
            + pl.col("SKU").null_count() + pl.col("UPC").null_count()),
    ),
    Workload(
        "schema", ORDERS,
        """~ validation-mode: no-raise, no-stop, no-print, fail, collect ~
        $[1*][ line(
            string.notnone(#ID, 9), date.notnone(#date, "%m/%d/%Y"), string.notnone(#time, 8), string.notnone(#store, 40),
            string.notnone(#address, 80), string.notnone(#city, 40), string.notnone(#state, 2), string.notnone(#zip, 5),
            string.notnone(#category, 20), string.notnone(#type, 20), string.notnone(#shelf, 8), string.notnone(#vendor, 40),
            string.notnone(#"product name", 80), string.notnone(#UPC, 10), string.notnone(#SKU, 10), string.notnone(#unit, 10),
            integer.notnone(#quantity, 1000, 1), decimal.notnone(#"a price")
        ) ]""",
        matches,
        """SELECT count(*) FROM t WHERE length(ID) <= 9 AND try_strptime(date, '%m/%d/%Y') IS NOT NULL AND length(time) <= 8
           AND length(store) <= 40 AND length(address) <= 80 AND length(city) <= 40 AND length(state) <= 2 AND length(zip) <= 5
           AND length(category) <= 20 AND length(type) <= 20 AND length(shelf) <= 8 AND length(vendor) <= 40
           AND length("product name") <= 80 AND length(UPC) <= 10 AND length(SKU) <= 10 AND length(unit) <= 10
           AND TRY_CAST(quantity AS BIGINT) BETWEEN 1 AND 1000 AND TRY_CAST("a price" AS DOUBLE) IS NOT NULL""",
        schema_in_polars,
    ),
    Workload(
        "filter", ORDERS, '$[1*][ #state == "TX" gt(#quantity, 50) ]', None,
        "SELECT * FROM t WHERE state = 'TX' AND quantity > 50",
        lambda pl, t: t.filter(pl.col("state") == "TX", pl.col("quantity") > 50),
        {"quantity": "BIGINT"},
    ),
    Workload(
        "upgrade", ORDERS,
        '$[1*][ replace(#city, upper(#city)) replace(#type, lower(#type)) append("bin", concat(#state, "/", #shelf)) ]', None,
        "SELECT * REPLACE (upper(city) AS city, lower(type) AS type), state || '/' || shelf FROM t",
        lambda pl, t: t.with_columns(
            pl.col("city").str.to_uppercase(), pl.col("type").str.to_lowercase(), bin=pl.col("state") + "/" + pl.col("shelf")),
    ),
    Workload(
        "totals", READINGS, "$[1*][ tally(#sensor) subtotal.by_sensor(#sensor, #value) sum.all(#value) ]",
        lambda r: [max(r[0]["variables"]["tally_sensor"].values()), max(r[0]["variables"]["by_sensor"].values()), r[0]["variables"]["all"]],
        "SELECT max(n), max(s), sum(s) FROM (SELECT count(*) n, sum(value) s FROM t GROUP BY sensor)",
        lambda pl, t: t.group_by("sensor").agg(n=pl.len(), s=pl.col("value").sum()).select(
            pl.col("n").max(), pl.col("s").max(), total=pl.col("s").sum()),
        {"value": "DOUBLE"},
    ),
    Workload(
        "unique", ORDERS, "$[1*][ has_dups(#ID) ]", matches,
        "SELECT count(*) - count(DISTINCT ID) FROM t",
        lambda pl, t: t.select(pl.len() - pl.col("ID").n_unique()),
    ),
    Workload(
        "ordered", READINGS, "$[1*][ @now = int(#time) lt(@now, @before) @before = @now ]", matches,
        "SELECT count(*) FROM (SELECT time, lag(time) OVER () AS previous FROM t) WHERE time < previous",
        lambda pl, t: t.select((pl.col("time") < pl.col("time").shift()).sum()),
        {"time": "BIGINT"},
    ),
    Workload(
        "quoted", TICKETS, r'$[1*][ regex(#body, /ORD-\d{6}/) contains(#email, "@") not(#status == "closed") ]', matches,
        r"SELECT count(*) FROM t WHERE regexp_matches(body, 'ORD-\d{6}') AND contains(email, '@') AND status <> 'closed'",
        lambda pl, t: t.filter(
            pl.col("body").str.contains(r"ORD-\d{6}"), pl.col("email").str.contains("@", literal=True), pl.col("status") != "closed",
        ).select(pl.len()),
    ),
    Workload(
        "wide", WIDE, "$[1*][ gt(add(#c3, #c101), #c198) ]", matches,
        "SELECT count(*) FROM t WHERE c3 + c101 > c198",
        lambda pl, t: t.select((pl.col("c3") + pl.col("c101") > pl.col("c198")).sum()),
        {"c3": "BIGINT", "c101": "BIGINT", "c198": "BIGINT"},
    ),
    Workload(
        "group", ORDERS,
        "\n---- CSVPATH ----\n".join(f"~ id: rule{n} ~ $[1*][ {rule} ]" for n, (rule, _, _) in enumerate(GROUP)), matches,
        "SELECT " + ", ".join(f"count_if({sql})::BIGINT" for _, sql, _ in GROUP) + " FROM t",
        lambda pl, t: t.select(test(pl.col).sum().alias(str(n)) for n, (_, _, test) in enumerate(GROUP)),
        {"quantity": "BIGINT"},
    ),
    Workload(
        "narrow", POINTS, "$[1*][ gt(multiply(#x, #y), #z) ]", matches,
        # Without a tolerance, the peers' binary floats put some products that equal z above it.
        "SELECT count(*) FROM t WHERE x * y > z + 1e-6",
        lambda pl, t: t.select((pl.col("x") * pl.col("y") > pl.col("z") + 1e-6).sum()),
        {"x": "BIGINT", "y": "DOUBLE", "z": "BIGINT"},
    ),
    Workload(
        "allquoted", QUOTED_ORDERS, '$[1*][ #state == "TX" gt(#quantity, 50) contains(#address, "Suite") ]', matches,
        "SELECT count(*) FROM t WHERE state = 'TX' AND quantity > 50 AND contains(address, 'Suite')",
        lambda pl, t: t.filter(
            pl.col("state") == "TX", pl.col("quantity") > 50, pl.col("address").str.contains("Suite", literal=True),
        ).select(pl.len()),
        {"quantity": "BIGINT"},
    ),
    Workload(
        "case", REVIEWS, '$[1*][ contains(lower(#text), "доставка") starts_with(upper(#name), "АННА") ]', matches,
        "SELECT count(*) FROM t WHERE contains(lower(text), 'доставка') AND starts_with(upper(name), 'АННА')",
        lambda pl, t: t.filter(
            pl.col("text").str.to_lowercase().str.contains("доставка", literal=True),
            pl.col("name").str.to_uppercase().str.starts_with("АННА"),
        ).select(pl.len()),
    ),
    Workload(
        "keys", VISITS, "$[1*][ tally(#user) ]",
        lambda r: [len(r[0]["variables"]["tally_user"]), max(r[0]["variables"]["tally_user"].values())],
        'SELECT count(*), max(n) FROM (SELECT count(*) n FROM t GROUP BY "user")',
        lambda pl, t: t.group_by("user").agg(n=pl.len()).select(pl.len(), pl.col("n").max()),
    ),
    Workload(
        "errors", ORDERS, '$[1*][ gt.nocontrib(#quantity, 80) -> error.bulk("$.headers.quantity is too many") ]', errors,
        "SELECT count(*) FROM t WHERE quantity > 80",
        lambda pl, t: t.select((pl.col("quantity") > 80).sum()),
        {"quantity": "BIGINT"},
    ),
    Workload(
        "worded", ORDERS, '$[1*][ gt.nocontrib(#quantity, 80) -> error.bulk("$.headers.quantity is too many") ]', None,
        """SELECT line, quantity AS value, quantity || ' is too many' AS message
           FROM (SELECT row_number() OVER () AS line, quantity FROM t) WHERE quantity > 80""",
        lambda pl, t: t.with_row_index("line", 1).filter(pl.col("quantity") > 80).select(
            "line", value="quantity", message=pl.format("{} is too many", "quantity")),
        {"quantity": "BIGINT"},
        header=True,
        error_fields=("line", "value", "message"),
    ),
    LONG_RULE_SET,
    Workload(
        "dates", SHIPMENTS, '$[1*][ lt(#shipped, #ordered) gt(#ordered, "2024-06-30") ]', matches,
        "SELECT count(*) FROM t WHERE shipped < ordered AND ordered > DATE '2024-06-30'",
        lambda pl, t: t.select(((pl.col("shipped") < pl.col("ordered")) & (pl.col("ordered") > pl.date(2024, 6, 30))).sum()),
        {"ordered": "DATE", "shipped": "DATE"},
    ),
    Workload(
        "csvs", ORDERS, "version 1.2\n" + "".join(f'"{name}": {rule}\n' for name, (rule, _, _) in CHECKS.items()), errors,
        "SELECT (" + " + ".join(f"count_if(NOT {sql})" for _, sql, _ in CHECKS.values()) + ")::BIGINT FROM t",
        lambda pl, t: t.select(pl.sum_horizontal((~test(pl.col(name))).sum() for name, (_, _, test) in CHECKS.items())),
        {"quantity": "BIGINT"},
        rules_file="rules.csvs",
    ),
    Workload(
        "sanity", ORDERS, json.dumps({"rules": RULESET}), None,
        'SELECT row_number() OVER () + 1 AS "Record Number", ' + ", ".join(map(cleaned_in_sql, ORDERS.columns)) + " FROM t",
        lambda pl, t: t.select(cleaned_in_polars(pl, name) for name in ORDERS.columns).with_row_index("Record Number", 2),
        rules_file="rules.json",
        header=True,
    ),
    TABLE_SCHEMA,
    JSON_SCHEMA,
]

if __name__ == "__main__":
    main(WORKLOADS)
