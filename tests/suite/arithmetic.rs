//! Holds arithmetic against a library of exact decimals, on columns that fill lanes and on cells that fit none.

use std::collections::BTreeMap;

use bigdecimal::{BigDecimal, RoundingMode, Zero};
use fastrand::Rng;
use shardpath::Value;

use crate::harness::{Seen, run};

const TABLES: u64 = 10;
const ROWS: usize = 150;

/// The cells of a column are mostly alike, so that they are read by the block.
fn column(chance: &mut Rng) -> Vec<String> {
    const SHAPES: [(usize, usize); 8] = [(3, 2), (4, 0), (1, 6), (9, 2), (13, 2), (7, 8), (2, 17), (30, 12)];
    let (usual, trims) = (SHAPES[chance.usize(..SHAPES.len())], chance.bool());
    let cell = |_| {
        let (whole, places) = if chance.u8(..30) == 0 { SHAPES[chance.usize(..SHAPES.len())] } else { usual };
        let (length, sign) = (chance.usize(1..=whole), if chance.u8(..4) == 0 { "-" } else { "" });
        let mut digits = |count| (0..count).map(|_| chance.digit(10)).collect::<String>();
        let (whole, fraction) = (digits(length), digits(places));
        let fraction = if trims { fraction.trim_end_matches('0') } else { &fraction };
        match chance.u8(..60) {
            0 => String::new(),
            1 => format!("{sign}{whole}e{}", chance.i8(-25..25)),
            2 => "0".into(),
            _ => format!("{sign}{whole}.{fraction}").trim_end_matches('.').to_owned(),
        }
    };
    (0..ROWS).map(cell).collect()
}

fn exact(cell: &str) -> BigDecimal {
    if cell.is_empty() { BigDecimal::zero() } else { cell.parse().unwrap() }
}

fn nearest(number: &BigDecimal) -> f64 {
    number.to_scientific_notation().parse().unwrap()
}

/// A float counts as the decimal that it is printed as.
fn shortest(number: &BigDecimal) -> BigDecimal {
    exact(&Value::Float(nearest(number)).to_string())
}

fn variable<'s>(seen: &'s Seen, name: &str) -> &'s Value<'static> {
    &seen.verdicts[0].variables.iter().find(|(own, _)| own == name).unwrap().1
}

/// Checks what `call` gives on each row. None stands for what is no number.
#[track_caller]
fn gives(call: &str, data: &str, wanted: impl Iterator<Item = Option<BigDecimal>>) {
    let seen = run(&format!(r#"$[1*][ push("all", {call}) ]"#), data);
    let Value::List(all) = variable(&seen, "all") else { panic!("{call} gives no stack") };
    assert_eq!(all.items().len(), ROWS);
    for ((got, wanted), line) in all.items().iter().zip(wanted).zip(data.lines().skip(1)) {
        let got = if let Value::Float(got) = *got { Some(got).filter(|got| !got.is_nan()) } else { None };
        assert_eq!(got, wanted.as_ref().map(nearest), "{call} on {line}");
    }
}

fn tables() -> impl Iterator<Item = (Vec<[String; 4]>, String)> {
    (0..TABLES).map(|seed| {
        let mut chance = Rng::with_seed(seed);
        let [a, b, c] = [(); 3].map(|()| column(&mut chance));
        let rows = Vec::from_iter(
            (0..ROWS).map(|at| [format!("k{}", chance.u8(..5)), a[at].clone(), b[at].clone(), c[at].clone()]),
        );
        let data = rows.iter().fold("k,a,b,c\n".to_owned(), |data, row| data + &row.join(",") + "\n");
        (rows, data)
    })
}

#[test]
fn each_operation_gives_the_float_nearest_to_the_exact_result() {
    type Operation = fn([BigDecimal; 3]) -> Option<BigDecimal>;
    let operations: [(&str, Operation); 9] = [
        ("add(#a, #b)", |[a, b, _]| Some(a + b)),
        ("add(#a, #b, #c, 0.07)", |[a, b, c]| Some(a + b + c + exact("0.07"))),
        ("subtract(#a, #b, #c)", |[a, b, c]| Some(a - b - c)),
        ("multiply(#a, #b)", |[a, b, _]| Some(a * b)),
        ("multiply(#a, 1.19, #c)", |[a, _, c]| Some(a * exact("1.19") * c)),
        ("divide(#a, #b)", |[a, b, _]| (!b.is_zero()).then(|| a / b)),
        ("divide(#a, #b, #c)", |[a, b, c]| (!b.is_zero() && !c.is_zero()).then(|| a / (b * c))),
        ("subtract(multiply(#a, #b), #c)", |[a, b, c]| Some(shortest(&(a * b)) - c)),
        ("add(float(#a), divide(#b, 8))", |[a, b, _]| Some(shortest(&a) + shortest(&(b / 8)))),
    ];
    for (rows, data) in tables() {
        for (call, operation) in operations {
            gives(call, &data, rows.iter().map(|[_, cells @ ..]| operation(cells.each_ref().map(|cell| exact(cell)))));
        }
        for places in [-1, 0, 2] {
            let rounded =
                |cell: &str| (!cell.is_empty()).then(|| exact(cell).with_scale_round(places, RoundingMode::HalfUp));
            gives(&format!("round(#a, {places})"), &data, rows.iter().map(|row| rounded(&row[1])));
        }
    }
}

#[test]
fn totals_are_exact_and_rounded_once() {
    for (rows, data) in tables() {
        let (mut total, mut by_hand, mut by_key, mut count) = (exact(""), exact(""), BTreeMap::new(), 0);
        let mut so_far = [(); 3].map(|()| Vec::new());
        for [key, cell, ..] in &rows {
            let subtotal = by_key.entry(key.as_str()).or_insert_with(BigDecimal::zero);
            *subtotal += exact(cell);
            (total, by_hand, count) =
                (total + exact(cell), shortest(&(by_hand + exact(cell))), count + u32::from(!cell.is_empty()));
            let now = [Some(total.clone()), Some(subtotal.clone()), (count > 0).then(|| &total / count)];
            so_far.iter_mut().zip(now).for_each(|(all, now)| all.push(now));
        }
        for (call, wanted) in ["sum(#a)", "subtotal(#k, #a)", "average(#a)"].into_iter().zip(so_far) {
            gives(call, &data, wanted.into_iter());
        }
        let seen = run("$[1*][ sum.all(#a) subtotal.each(#k, #a) @kept = add(@kept, #a) ]", &data);
        assert_eq!(
            [variable(&seen, "all"), variable(&seen, "kept")],
            [&nearest(&total).into(), &Value::from(nearest(&by_hand))]
        );
        let Value::Table(each) = variable(&seen, "each") else { panic!("there is no table") };
        by_key.iter().for_each(|(&key, total)| assert_eq!(each.get(&key.into()), Some(&nearest(total).into())));
    }
}

#[test]
fn a_total_that_the_rules_set_starts_afresh() {
    let rules = r#"$[1*][ sum.t(#a) #k.nocontrib -> @t = #k ]"#;
    let total = |data| variable(&run(rules, data), "t").clone();
    assert_eq!(total("a;k\n1e16;\n0,25;0\n0,5;"), Value::Float(0.5));
    assert_eq!(total("a;k\n0,5;2,5\n0,5;1.000\n0,5;"), Value::Float(1000.5));
}
