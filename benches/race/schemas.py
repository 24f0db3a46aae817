"""The orders under a Table Schema and under a JSON Schema. Each column is required, and has a constraint besides."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from datasets import CATEGORIES, ORDERS
from race import Workload, errors


@dataclass(frozen=True)
class Constraint:
    """The last two forms say where a cell is good."""

    field: dict[str, Any]  # in Table Schema
    property: dict[str, Any]  # in JSON Schema
    sql: str  # {0} is the column
    polars: Callable[[Any, Any], Any]  # the polars module and the column to an expression


def no_longer(most: int) -> Constraint:
    return Constraint(
        {"type": "string", "constraints": {"maxLength": most}}, {"type": "string", "maxLength": most},
        f"length({{0}}) <= {most}", lambda pl, c: c.str.len_chars() <= most,
    )


def matching(pattern: str) -> Constraint:
    return Constraint(
        {"type": "string", "constraints": {"pattern": pattern}}, {"type": "string", "pattern": f"^{pattern}$"},
        f"regexp_full_match({{0}}, '{pattern}')", lambda pl, c: c.str.contains(f"^{pattern}$"),
    )


def one_of(*values: str) -> Constraint:
    return Constraint(
        {"type": "string", "constraints": {"enum": values}}, {"enum": values},
        f"{{0}} IN {values}", lambda pl, c: c.is_in(values),
    )


SHARED = {
    **dict.fromkeys(ORDERS.columns, no_longer(40)),
    "ID": matching("[0-9]{9}"),
    "state": one_of("IL", "MA", "TX", "NV", "PA"),
    "zip": matching("[0-9]{5}"),
    "category": one_of(*CATEGORIES),
    "quantity": Constraint(
        {"type": "integer", "constraints": {"minimum": 1, "maximum": 1000}}, {"type": "integer", "minimum": 1, "maximum": 1000},
        "{0} BETWEEN 1 AND 1000", lambda pl, c: c.is_between(1, 1000),
    ),
    "a price": Constraint(
        {"type": "number", "constraints": {"minimum": 0}}, {"type": "number", "minimum": 0},
        "TRY_CAST({0} AS DOUBLE) >= 0", lambda pl, c: c.cast(pl.Float64, strict=False) >= 0,
    ),
}

FIELDS = SHARED | {
    "date": Constraint(
        {"type": "date", "format": "%m/%d/%Y", "constraints": {"minimum": "01/01/2024"}}, {},
        "try_strptime({0}, '%m/%d/%Y') >= DATE '2024-01-01'",
        lambda pl, c: c.str.to_date("%m/%d/%Y", strict=False) >= pl.date(2024, 1, 1),
    ),
    "time": Constraint(
        {"type": "time"}, {}, "TRY_CAST({0} AS TIME) IS NOT NULL", lambda pl, c: c.str.to_time("%H:%M:%S", strict=False).is_not_null(),
    ),
}

# JSON Schema has formats only for the dates of ISO 8601, and for times with a zone.
PROPERTIES = SHARED | {
    "date": matching("(0[1-9]|1[0-2])/(0[1-9]|[12][0-9]|3[01])/[0-9]{4}"),
    "time": matching("([01][0-9]|2[0-3]):[0-5][0-9]:[0-5][0-9]"),
}


def workload(name: str, schema: dict[str, Any], constraints: dict[str, Constraint]) -> Workload:
    bad = [f"""count_if(NOT coalesce({it.sql.replace("{0}", f'"{column}"')}, false))""" for column, it in constraints.items()]
    return Workload(
        name, ORDERS, json.dumps(schema), errors,
        f"SELECT ({' + '.join(bad)})::BIGINT FROM t",
        lambda pl, t: t.select(pl.sum_horizontal(
            (~it.polars(pl, pl.col(column)).fill_null(False)).sum() for column, it in constraints.items())),
        {"quantity": "BIGINT"},
        rules_file="rules.json",
    )


TABLE_SCHEMA = workload("table", {"fields": [
    {"name": name, **it.field, "constraints": {"required": True, **it.field.get("constraints", {})}} for name, it in FIELDS.items()
]}, FIELDS)

JSON_SCHEMA = workload("jsonschema", {
    "type": "object",
    "properties": {name: it.property for name, it in PROPERTIES.items()},
    "required": list(PROPERTIES),
    "additionalProperties": False,
}, PROPERTIES)
