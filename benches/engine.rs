//! The compiler, the VM's families of functions, and whole runs, on generated orders.
//!
//! `ORDERS=N` sets how many orders there are.

use std::hint::black_box;
use std::io::{self, Write};
use std::num::NonZeroUsize;
use std::path::Path;

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use shardpath::input::Data;
use shardpath::report::JsonReport;
use shardpath::{CompileOptions, Language, Rules, RunOptions};
use tempfile::NamedTempFile;

#[path = "../corpora/orders/shape.rs"]
mod shape;

const ORDERS_RULES: &str = include_str!("../corpora/orders/orders.csvpath");

/// The components for each family. The first costs only the reading, which all others include.
const FAMILIES: [(&str, &str); 14] = [
    ("reading", ""),
    ("logic", r#"or(not(#sku), and(#upc, in(#store, "Cork|Porto|Leeds")))"#),
    ("comparison", r#"gt(#quantity, 12) lt(#date, "2025-07-01")"#),
    ("numbers", "gt(add(int(#quantity), #order), 5000)"),
    ("text", r#"upper(#store) == "MALMÖ" starts_with(#sku, "DR") gt(length(concat(#store, #product)), 20)"#),
    ("patterns", r"exact(#sku, /[A-Z]{2}-\d{5}/) regex(#product, /tea|juice/)"),
    ("types", r#"string(#store, 20) integer(#quantity, 24, 1) date(#date, "%Y-%m-%d")"#),
    ("statistics", "sum(#quantity) subtotal(#store, #quantity)"),
    ("counting", "tally(#store) counter.orders()"),
    ("duplicates", "has_dups(#sku)"),
    ("stacks", r#"push.distinct("stores", #store)"#),
    ("variables", "lt(#order, @latest) @latest = #order"),
    ("cycles", "@total = add(@total, #quantity)"),
    ("printing", r#"print("$.headers.order from $.headers.store")"#),
];

/// The rules, and whether their lines are collected.
const RUNS: [(&str, &str, bool); 3] = [
    ("validate", ORDERS_RULES, false),
    ("filter", r#"$[1*][ #store == "Cork" gt(#quantity, 12) ]"#, true),
    ("edit", r#"$[1*][ replace(#store, upper(#store)) append("bin", concat(#store, "/", #sku)) ]"#, true),
];

fn compile(source: &str, collect: bool) -> Rules {
    let options = CompileOptions { collect, ..CompileOptions::default() };
    Rules::compile("rules", source, Language::CsvPath, &options).unwrap_or_else(|mistakes| panic!("{mistakes}"))
}

/// A file of orders, and its size.
fn orders() -> (NamedTempFile, Throughput) {
    let count = std::env::var("ORDERS").map_or(500_000, |count| count.parse().expect("ORDERS is a number"));
    let (mut text, mut file) = (Vec::new(), NamedTempFile::new().unwrap());
    shape::write_orders(count, 1, &mut text).unwrap();
    file.write_all(&text).unwrap();
    (file, Throughput::Bytes(text.len() as u64))
}

fn compilation(criterion: &mut Criterion) {
    let many: String =
        (0..200).map(|column| format!("gt(int(#c{column}), {column}) -> error(\"too large\")\n")).collect();
    let mut group = criterion.benchmark_group("compile");
    for (name, source) in [("orders", ORDERS_RULES), ("200_rules", &format!("$[1*][{many}]"))] {
        group.bench_function(name, |bencher| bencher.iter(|| compile(black_box(source), false)));
    }
}

/// On one thread, and without outputs.
fn families(criterion: &mut Criterion) {
    let (file, size) = orders();
    let options = RunOptions { threads: NonZeroUsize::new(1), ..RunOptions::default() };
    let mut group = criterion.benchmark_group("family");
    group.sample_size(20).throughput(size);
    for (name, components) in FAMILIES {
        let rules = compile(&format!("$[1*][ yes() {components} ]"), false);
        group.bench_function(name, |bencher| {
            bencher.iter(|| shardpath::run(&rules, data(file.path()), &options, &[]).unwrap())
        });
    }
}

/// On all cores, from compiling the rules to the end of the report.
fn whole_runs(criterion: &mut Criterion) {
    let (file, size) = orders();
    let mut group = criterion.benchmark_group("run");
    group.sample_size(20).throughput(size);
    for (name, source, collect) in RUNS {
        group.bench_function(name, |bencher| {
            bencher.iter(|| {
                let rules = compile(source, collect);
                let report = JsonReport::new(&rules, io::sink()).unwrap();
                shardpath::run(&rules, data(file.path()), RunOptions::default(), &[&report]).unwrap();
                report.finish().unwrap()
            });
        });
    }
}

fn data(path: &Path) -> Option<Data> {
    Some(Data::Path(path.to_owned()))
}

criterion_group!(benches, compilation, families, whole_runs);
criterion_main!(benches);
