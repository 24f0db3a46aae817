"""Checks a typed CSV file and converts its sound lines, to Parquet with Snappy and to JSON Lines.

    RACE=convert.py benches/race/run target/release/shardpath --megabytes 1000
"""

from typing import Any

from datasets import CATEGORIES, digits, pick, rarely
from race import Dataset, Workload, main

SALES = Dataset("sales", 106, {
    "id": "i",
    "day": "DATE '2024-01-01' + r(1, 366)::INT",
    "paid_at": "TIMESTAMP '2024-01-01' + to_seconds(r(2, 31622400))",
    "customer": "'customer-' || r(3, 1000000)",
    "zip": digits(4, 5),
    "city": pick(5, "Chicago", "Boston", "San Antonio", "Reno", "Philadelphia"),
    "category": pick(6, *CATEGORIES),
    "quantity": rarely(7, "0", "1 + r(8, 100)"),
    "price": "printf('%d.%02d', r(9, 3000), r(10, 100))",
    "discount": "CASE WHEN r(11, 4) > 0 THEN printf('0.%02d', r(12, 50)) END",
    "is_gift": "r(13, 10) = 0",
    "note": "CASE WHEN r(14, 2) = 0 THEN " + pick(15, "Leave it at the door", "Ring twice, please", "Fragile") + " END",
})

TYPES = {
    "id": "BIGINT", "day": "DATE", "paid_at": "TIMESTAMP", "quantity": "BIGINT",
    "price": "DECIMAL(38, 9)", "discount": "DECIMAL(38, 9)", "is_gift": "BOOLEAN",
}

RULES = """$[1*][ line(
    integer.notnone(#id), date.notnone(#day), datetime(#paid_at), string.notnone(#customer), string(#zip, 5, 5), string(#city),
    string(#category), integer(#quantity, 1000, 1), decimal(#price, none(), 0), decimal(#discount), boolean(#is_gift), string(#note)
) ]"""

SQL = """FROM t WHERE id IS NOT NULL AND day IS NOT NULL AND customer IS NOT NULL AND length(zip) = 5
    AND quantity BETWEEN 1 AND 1000 AND price >= 0"""


def sound_lines(pl: Any, t: Any) -> Any:
    c = pl.col
    present = pl.all_horizontal(c("id", "day", "customer").is_not_null())
    return t.filter(present, c("zip").str.len_chars() == 5, c("quantity").is_between(1, 1000), c("price") >= 0)


if __name__ == "__main__":
    main([Workload(output, SALES, RULES, None, SQL, sound_lines, TYPES, output=output) for output in ("parquet", "jsonl")])
