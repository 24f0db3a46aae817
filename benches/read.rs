//! The indexer and the splitter on one thread, over generated text of several shapes.

use std::hint::black_box;
use std::io::{Seek, Write};

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use shardpath_csv::index::{Index, Variant};
use shardpath_csv::split::{DEFAULT_RECORD_LIMIT, DEFAULT_SHARD_SIZE, Shard, SplitCursor, Splitter};
use shardpath_csv::{Dialect, Source};
use shardpath_storage::FileText;

/// Writes a record from a random number.
type Shape = fn(u64) -> String;

const SHAPES: [(&str, Shape); 6] = [
    ("narrow", |n| format!("{},probe-{},{}.{}\n", n >> 33, n % 500, n % 97, n % 10)),
    ("wide", |n| (0..200).map(|column| (n.rotate_left(column) % 99_991).to_string() + ",").collect::<String>() + "\n"),
    ("all_quoted", |n| format!("\"{}\",\"Store {}\",\"\",\"{} Elm St\"\n", n >> 40, n % 999, n % 9_973)),
    ("prose", |n| {
        let subject = ["Login", "\"The \"\"pro\"\" plan\"", "Übergröße fehlt", "配送が遅い"][(n % 4) as usize];
        format!("{},{subject},\"{}\nOrder unknown\",open\r\n", n >> 44, "It broke, again. ".repeat((n % 9) as usize))
    }),
    ("inch_marks", |n| format!("{},{}\" pipe,{}\"\n", n >> 44, n % 12, n % 100)),
    ("blank_lines", |n| if n % 2 == 0 { "\n".to_owned() } else { format!("{},{}\n", n >> 44, n % 100) }),
];

fn generate(shape: Shape, size: usize) -> Vec<u8> {
    let mut random = fastrand::Rng::with_seed(1);
    let mut text = Vec::new();
    while text.len() < size {
        text.extend_from_slice(shape(random.u64(..)).as_bytes());
    }
    text
}

fn count_records(mut source: Source) -> u64 {
    let splitter = Splitter::new(&mut source, Dialect::default(), DEFAULT_SHARD_SIZE, DEFAULT_RECORD_LIMIT, 1).unwrap();
    let (mut shard, mut cursor) = (Shard::default(), SplitCursor::default());
    while splitter.claim(&mut shard) {
        splitter.confirm(&mut shard, &mut cursor).unwrap();
    }
    cursor.position().line
}

/// One shard that is already in the cache, with each instruction set of this CPU.
fn index(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("index");
    let mut index = Index::default();
    for (name, shape) in SHAPES {
        let text = generate(shape, DEFAULT_SHARD_SIZE);
        group.throughput(Throughput::Bytes(text.len() as u64));
        for variant in Variant::all() {
            group.bench_function(format!("{}/{name}", variant.name), |bencher| {
                bencher.iter(|| index.build_as(variant, black_box(&text), Dialect::default()));
            });
        }
    }
}

/// A file in the page cache, with the cost of reading it.
fn split(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("split");
    group.sample_size(20);
    for (name, shape) in SHAPES {
        let text = generate(shape, 64 << 20);
        let mut file = tempfile::tempfile().unwrap();
        file.write_all(&text).unwrap();
        group.throughput(Throughput::Bytes(text.len() as u64));
        group.bench_function(format!("file/{name}"), |bencher| {
            bencher.iter(|| count_records(Source::File(FileText::new(file.try_clone().unwrap().into(), text.len()))));
        });
        group.bench_function(format!("streamed/{name}"), |bencher| {
            bencher.iter(|| {
                file.rewind().unwrap();
                count_records(Source::Stream(Box::new(file.try_clone().unwrap())))
            });
        });
    }
}

criterion_group!(benches, index, split);
criterion_main!(benches);
