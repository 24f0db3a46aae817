//! Inferred rules pass the table that they came from, and fail it once it is damaged.

use std::num::NonZeroUsize;

use fastrand::Rng;
use shardpath::input::Data;
use shardpath::{CompileOptions, Inferred, Language, Rules, RunOptions};

const LANGUAGES: [Language; 2] = [Language::CsvPath, Language::CsvSchema];

/// The cells of columns that have a type in both languages.
const TYPED: &[&[&str]] = &[
    &["7", "0042", "123456789012345678901234567890"],
    &["-7", "+3", "12"],
    &["1.50", "-0.25", "3", "1e-7"],
    &["$1,200.50", "$3"],
    &["1.234,5", "0,25"],
    &["true", "FALSE"],
    &["2024-02-29", "1999-12-31"],
    &["31/12/2024", "01/02/2024"],
    &["12/31/2024", "3/9/2024"],
    &["31.12.24", "01.02.03"],
    &["Mar 9, 2024", "Dec 31, 1999"],
    &["20240229", "19991231"],
    &["23:59:00", "00:00:01"],
    &["3/9/2024 7:05 PM", "12/31/2024 11:00 AM"],
    &["2024-02-29 18:00:00", "1999-12-31 00:00:00"],
    &["2024-02-29T18:00:00Z", "2024-02-29T18:00:00.250+01:00"],
    &["3f2b8c1e-9d4a-4e6f-8a1b-0c2d3e4f5a6b"],
    &["kit@example.com", "a.b@example.org"],
    &["https://example.com/a?b=1", "http://example.org"],
];

/// Texts that mean something in a rules file, or that nearly have a type.
#[rustfmt::skip]
const AWKWARD: &[&str] = &[
    "id", "ID", "id", "unit price", "price ($)", "0", "2", "-1", "1_000", "once", "a.b", "a-", "é", "名前", "a;",
    "a ;", " a", "say \"hi\"", "\")", "a|b", "/", "\\", "~", "]", "$.headers.id", "// x", "/* x", "@optional",
    "x\ny", "\r", "\u{1b}[2J", "\n---- CSVPATH ----\n", "None", "nan", "inf", "5.0", " 5 ", "1,2", "2024-02-30",
    "2024-02-29 noon", "\u{a0}", "\u{85}x", "٣", "\u{202e}", "version", "", " ",
];

const GARBAGE: &[&str] = &["x", "n/a", "12x", "2024-13-45", "1.2.3.4"];

type Table = Vec<Vec<&'static str>>;

fn data(table: &Table) -> Data {
    let cell = |cell: &&str| match cell.contains([',', ';', '|', '"', '\n', '\r']) || cell.is_empty() {
        true => format!("\"{}\"", cell.replace('"', "\"\"")),
        false => (*cell).to_owned(),
    };
    let text: String = table.iter().map(|row| row.iter().map(cell).collect::<Vec<_>>().join(",") + "\n").collect();
    Data::Bytes { name: "data.csv".into(), bytes: text.into() }
}

fn infer(table: &Table, language: Language) -> Result<Inferred, String> {
    let [alone, shared] = [(1, 1 << 20), (3, 20)].map(|(threads, shard_size)| {
        let options = RunOptions { threads: NonZeroUsize::new(threads), shard_size, ..RunOptions::default() };
        shardpath::infer(data(table), language, &options).map_err(|error| error.to_string())
    });
    assert_eq!(alone, shared, "{table:?}");
    alone
}

fn judge(rules: &str, language: Language) -> impl Fn(&Table) -> bool + use<> {
    let rules = Rules::compile("inferred", rules, language, &CompileOptions::default()).unwrap();
    move |table| shardpath::run(&rules, Some(data(table)), &RunOptions::default(), &[]).unwrap()[0].passed()
}

fn pick<T: Copy>(rng: &mut Rng, items: &[T]) -> T {
    items[rng.usize(..items.len())]
}

fn seeds() -> impl Iterator<Item = Rng> {
    (0..std::env::var("TABLES").map_or(24, |count| count.parse().unwrap())).map(Rng::with_seed)
}

#[test]
fn a_corrupted_or_blanked_cell_fails() {
    for mut rng in seeds() {
        let kinds: Vec<(&[&str], bool)> = (0..rng.usize(1..5)).map(|_| (pick(&mut rng, TYPED), rng.bool())).collect();
        let header = ["key"].into_iter().chain(kinds.iter().map(|_| pick(&mut rng, AWKWARD))).collect();
        let mut table: Table = vec![header];
        for row in 0..rng.usize(2..9) {
            let cells =
                kinds.iter().map(|&(cells, required)| if !required && row == 1 { "" } else { pick(&mut rng, cells) });
            table.push(["k"].into_iter().chain(cells).collect());
        }
        for language in LANGUAGES {
            let rules = infer(&table, language).unwrap().rules;
            let passes = judge(&rules, language);
            assert!(passes(&table), "{table:?}\n{rules}");
            for (column, &(_, required)) in (1..).zip(&kinds) {
                for (cell, is_allowed) in [(pick(&mut rng, GARBAGE), false), ("", !required)] {
                    let mut damaged = table.clone();
                    damaged[rng.usize(1..table.len())][column] = cell;
                    assert_eq!(passes(&damaged), is_allowed, "{damaged:?}\n{rules}");
                }
            }
        }
    }
}

#[test]
fn any_table_passes_its_own_rules() {
    for mut rng in seeds() {
        let mut some_cells = |_| -> Vec<&str> {
            let (typed, count) = (pick(&mut rng, TYPED), rng.usize(1..4));
            (0..count).map(|_| if rng.bool() { pick(&mut rng, typed) } else { pick(&mut rng, AWKWARD) }).collect()
        };
        let columns: Vec<Vec<&str>> = (0..5).map(&mut some_cells).collect();
        let columns = &columns[..rng.usize(1..=5)];
        let mut table: Table = vec![Vec::new(); rng.usize(..2)];
        table.push(columns.iter().map(|_| pick(&mut rng, AWKWARD)).collect());
        for _ in 0..rng.usize(..16) {
            let mut row: Vec<&str> = columns.iter().map(|cells| pick(&mut rng, cells)).collect();
            match rng.u8(..60) {
                0 => row.fill(""),
                1 => row.push("extra"),
                2 => drop(row.pop()),
                _ => {}
            }
            table.push(row);
        }
        for language in LANGUAGES {
            match infer(&table, language) {
                Ok(Inferred { rules, .. }) => assert!(judge(&rules, language)(&table), "{table:?}\n{rules}"),
                Err(refusal) if table.concat().concat().trim().is_empty() && refusal.contains("no data") => {}
                Err(refusal) => assert!(refusal.contains("no CSV Schema allows"), "{table:?}\n{refusal}"),
            }
        }
    }
}

#[test]
fn the_word_none_is_a_value_and_an_empty_row_is_not_a_blank_cell() {
    let mut table: Table = vec![vec!["id", "allergy"], vec!["1", "None"], vec!["", ""], vec!["2", "nuts"]];
    let passes = judge(&infer(&table, Language::CsvPath).unwrap().rules, Language::CsvPath);
    assert!(passes(&table));
    table[3][1] = "";
    assert!(!passes(&table));
}
