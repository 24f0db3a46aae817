//! Which lines a sample takes.

use std::io::{self, Cursor, Read};
use std::num::NonZeroUsize;

use shardpath::input::Data;
use shardpath::{Choice, Error, RunOptions};

fn take(data: Data, count: u64, choice: Choice, threads: usize, shard_size: usize) -> Result<Vec<String>, Error> {
    let options = RunOptions { threads: NonZeroUsize::new(threads), shard_size, ..RunOptions::default() };
    Ok(shardpath::sample(data, count, choice, &options)?.records)
}

fn in_memory(text: impl Into<Vec<u8>>) -> Data {
    Data::Bytes { name: "data.csv".into(), bytes: text.into() }
}

fn numbered(rows: usize) -> String {
    (0..rows).fold("\nid,note\n".to_owned(), |text, row| text + &format!("{row},\"a\n{row},b\"\n{}", &"\n"[..row % 2]))
}

fn id(record: &str) -> usize {
    record.split(',').next().unwrap().parse().unwrap()
}

#[test]
fn a_sample_is_whole_lines_in_order_however_the_work_is_shared() {
    let text = numbered(1500);
    for choice in [Choice::First, Choice::Random { seed: Some(3) }] {
        let alone = take(in_memory(text.clone()), 40, choice, 1, 1 << 20).unwrap();
        assert_eq!((alone.len(), alone[0].as_str()), (41, "id,note"));
        assert!(alone[1..].iter().all(|record| *record == format!("{0},\"a\n{0},b\"", id(record))));
        assert!(alone[1..].is_sorted_by(|earlier, later| id(earlier) < id(later)));
        for (threads, shard_size) in [(1, 1), (2, 7), (4, 500)] {
            let stream = Data::Reader { name: "-".into(), reader: Box::new(Cursor::new(text.clone())) };
            for data in [in_memory(text.clone()), stream] {
                assert_eq!(take(data, 40, choice, threads, shard_size).unwrap(), alone);
            }
        }
    }
}

#[test]
fn every_pair_of_lines_is_equally_likely() {
    const SEEDS: u64 = 2800;
    let mut counts = std::collections::HashMap::<_, f64>::new();
    for seed in 0..SEEDS {
        let records = take(in_memory(numbered(8)), 2, Choice::Random { seed: Some(seed) }, 1, 1 << 20).unwrap();
        *counts.entry((id(&records[1]), id(&records[2]))).or_default() += 1.0;
    }
    let expected = SEEDS as f64 / 28.0;
    let chi_squared: f64 = counts.values().map(|count| (count - expected).powi(2) / expected).sum();
    // With 27 degrees of freedom, chance passes 55 once in a thousand times.
    assert!(counts.len() == 28 && chi_squared < 55.0, "{counts:?}");
}

#[test]
fn the_first_lines_need_nothing_of_the_rest() {
    let endless = Box::new(Cursor::new(numbered(200)).chain(io::repeat(b'\n')));
    assert_eq!(take(Data::Reader { name: "-".into(), reader: endless }, 2, Choice::First, 2, 64).unwrap().len(), 3);
    for (text, fault) in
        [(&b"a\n1\n2\n\xff\n"[..], "line 4 is not valid UTF-8"), (b"a\n1\n2\n\"3\n", "opens on line 4")]
    {
        for shard_size in [1, 100] {
            assert_eq!(take(in_memory(text), 2, Choice::First, 3, shard_size).unwrap(), ["a", "1", "2"]);
            for (count, choice) in [(3, Choice::First), (1, Choice::Random { seed: None })] {
                let refusal = take(in_memory(text), count, choice, 3, shard_size).unwrap_err().to_string();
                assert!(refusal.contains(fault), "{refusal}");
            }
        }
    }
}
