"""The files of the race. Each is generated once, from a fixed hash of the line number."""

from dataclasses import replace

from race import Dataset


def pick(k: int, *values: str) -> str:
    return f"{list(values)}[1 + r({k}, {len(values)})]"


def digits(k: int, width: int) -> str:
    return f"printf('%0{width}d', r({k}, {10**width}))"


def rarely(k: int, bad: str, good: str) -> str:
    return f"CASE WHEN r({k}, 1000) = 0 THEN {bad} ELSE {good} END"


CATEGORIES = ["OFFICE", "COMPUTING", "FURNITURE", "PRINT", "FOOD", "OTHER"]

ORDERS = Dataset("orders", 150, {
    "ID": f"printf('%09d', {rarely(1, 'i // 2', 'i')})",
    "date": rarely(2, "'13/45/2024'", "strftime(DATE '2024-01-01' + r(3, 366)::INT, '%m/%d/%Y')"),
    "time": "printf('%02d:%02d:%02d', r(4, 24), r(5, 60), r(6, 60))",
    "store": "'Store ' || r(7, 900)",
    "address": f"(1 + r(8, 9000)) || ' ' || {pick(9, 'Lakeshore Drive', 'Elm St', 'Harbor Road', 'Mill Lane')}"
               " || CASE WHEN r(10, 20) = 0 THEN ', Suite 4' ELSE '' END",
    "city": pick(11, "Chicago", "Boston", "San Antonio", "Reno", "Philadelphia"),
    "state": pick(12, "IL", "MA", "TX", "NV", "PA"),
    "zip": digits(13, 5),
    "category": rarely(14, "'OPERA'", pick(15, *CATEGORIES)),
    "type": pick(16, "PAPER", "WRITING", "CANDY", "CABLES", "SEATING"),
    "shelf": "(1 + r(17, 9)) || '-' || (1 + r(18, 30))",
    "vendor": pick(19, "Sams Paper", "Biz Pen", "Acme Supply", "Northwind"),
    "product name": pick(20, "20lbs Ream", "10-pack Black", "Single", "Standing desk", "USB-C 2m"),
    "UPC": rarely(21, "NULL", digits(22, 10)),
    "SKU": rarely(23, "NULL", digits(24, 10)),
    "unit": pick(25, "per each", "case"),
    "quantity": rarely(26, "0", "1 + r(27, 100)"),
    "a price": rarely(28, "'1.29d'", "printf('%d.%02d', r(29, 300), r(30, 100))"),
})

TICKETS = Dataset("tickets", 200, {
    "id": "i",
    "email": rarely(1, "'nobody'", "'user' || r(2, 100000) || '@example.com'"),
    "subject": pick(3, "Refund, please", "Übergröße fehlt", 'The "pro" plan', "配送が遅い", "Login"),
    "body": "repeat(" + pick(4, "It broke, again. ", 'You said "soon". ', "Très déçu, vraiment. ", "No reply so far. ") + ", 1 + r(5, 12))"
            " || chr(10) || 'Order ' || CASE WHEN r(6, 10) = 0 THEN 'ORD-' || " + digits(7, 6) + " ELSE 'unknown' END || chr(10) || '1,2,3'",
    "status": pick(8, "open", "closed", "waiting"),
}, newline="\\r\\n")

WIDE = Dataset("wide", 1180, {f"c{n}": f"r({n}, 100000)" for n in range(200)})

READINGS = Dataset("readings", 26, {
    "time": rarely(1, "1700000000 + i - 5", "1700000000 + i"),
    "sensor": "'probe-' || r(2, 500)",
    "value": "printf('%.1f', (r(3, 1200) - 200) / 10)",
})

QUOTED_ORDERS = replace(ORDERS, name="quoted-orders", bytes_per_line=186, quote_all=True)

POINTS = Dataset("points", 14, {"x": "r(1, 1000)", "y": "printf('%.1f', r(2, 1000) / 10)", "z": "r(3, 50000)"})

REVIEWS = Dataset("reviews", 125, {
    "id": "i",
    "city": pick(1, "Москва", "Минск", "Αθήνα", "Θεσσαλονίκη", "София", "Київ", "Пловдив"),
    "name": pick(2, "Анна Петрова", "Игорь Соколов", "Ελένη Νικολάου", "Мария Иванова", "Γιώργος Παππάς"),
    "text": pick(3, "Быстрая ДОСТАВКА и ", "Доставка опоздала но ", "Η παράδοση άργησε και ", "Коробка помята а ")
            + " || " + pick(4, "товар хороший", "цена высокая", "το προϊόν είναι καλό", "курьер вежливый"),
})

VISITS = Dataset("visits", 28, {"time": "1700000000 + i", "user": "'user-' || r(1, 1000000)", "page": "r(2, 10000)"})

SHIPMENTS = Dataset("shipments", 37, {
    "id": "i",
    "ordered": "DATE '2024-01-01' + r(1, 366)::INT",
    "shipped": "DATE '2024-01-01' + (r(1, 366) + r(2, 12) - 1)::INT",
    "carrier": pick(3, "post", "van", "courier"),
})
