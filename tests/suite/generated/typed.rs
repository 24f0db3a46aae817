//! Generated csvpaths give the same on typed Parquet as on the text of its values.

use std::sync::Arc;

use fastrand::Rng;
use parquet::data_type::{BoolType, ByteArrayType, DataType, DoubleType, Int32Type, Int64Type};
use parquet::file::properties::WriterProperties;
use parquet::file::writer::{SerializedFileWriter, SerializedRowGroupWriter};
use parquet::schema::parser::parse_message_type;

use super::generator::Generator;
use super::setting;
use crate::harness::Job;

/// Values with their texts. The first `usual` ones are all that a clean table has.
struct Choices<T: 'static> {
    usual: usize,
    values: &'static [(T, &'static str)],
}

const QUANTITIES: Choices<i64> = Choices {
    usual: 6,
    values: &[
        (0, "0"),
        (1, "1"),
        (3, "3"),
        (12, "12"),
        (-1, "-1"),
        (100, "100"),
        (20_240_309, "20240309"),
        (1_234_567_890_123_456, "1234567890123456"),
        ((1 << 53) + 1, "9007199254740993"),
        (i64::MIN, "-9223372036854775808"),
    ],
};
const FLOATS: Choices<f64> = Choices {
    usual: 5,
    values: &[
        (0.1, "0.1"),
        (2.5, "2.5"),
        (19.99, "19.99"),
        (3.0, "3.0"),
        (0.0, "0.0"),
        (0.1 + 0.2, "0.30000000000000004"),
        (0.675, "0.675"),
        (-0.0, "-0.0"),
        (1e-7, "1e-07"),
        (1e22, "1e+22"),
        (f64::NAN, "nan"),
        (f64::NEG_INFINITY, "-inf"),
    ],
};
const CENTS: Choices<i64> = Choices {
    usual: 4,
    values: &[
        (10, "0.10"),
        (250, "2.50"),
        (0, "0.00"),
        (-700, "-7.00"),
        (123_456_789_012_345_678, "1234567890123456.78"),
    ],
};
const DAYS: Choices<i32> = Choices {
    usual: 3,
    values: &[(19_753, "2024-01-31"), (19_782, "2024-02-29"), (19_791, "2024-03-09"), (-1, "1969-12-31")],
};
const TRUTHS: Choices<bool> = Choices { usual: 2, values: &[(true, "true"), (false, "false")] };
const WORDS: Choices<&str> = Choices {
    usual: 5,
    values: &[
        ("a", "a"),
        ("b", "b"),
        ("nut", "nut"),
        ("see Bolt", "see Bolt"),
        ("écrou", "écrou"),
        ("3", "3"),
        ("1.5", "1.5"),
        ("03/09/2024", "03/09/2024"),
        (" pad ", " pad "),
        ("None", "None"),
        ("a,b", "\"a,b\""),
    ],
};

/// One row group, and the lines of its text.
struct Group<'g, 'w> {
    writer: &'g mut SerializedRowGroupWriter<'w, Vec<u8>>,
    lines: Vec<Vec<&'static str>>,
    odd_share: f64,
    chance: &'g mut Rng,
}

impl Group<'_, '_> {
    fn column<D: DataType, T: Copy + Into<D::T>>(&mut self, choices: &Choices<T>) {
        let (mut values, mut levels) = (Vec::new(), Vec::new());
        for line in &mut self.lines {
            let is_odd = self.chance.f64() < self.odd_share;
            // A row of nulls is data, and a row of empty cells is not.
            let is_null = is_odd && !line.is_empty() && self.chance.bool();
            let (value, text) =
                choices.values[self.chance.usize(..if is_odd { choices.values.len() } else { choices.usual })];
            values.extend((!is_null).then(|| value.into()));
            levels.push(i16::from(!is_null));
            line.push(if is_null { "" } else { text });
        }
        let mut column = self.writer.next_column().unwrap().unwrap();
        column.typed::<D>().write_batch(&values, Some(&levels), None).unwrap();
        column.close().unwrap();
    }
}

/// A table with the columns that the grammar names, as Parquet and as CSV.
fn table(seed: u64) -> (Vec<u8>, String) {
    let chance = &mut Rng::with_seed(seed);
    let (has_cents, odd_share) = (chance.bool(), [0.0, 0.03, 0.4][chance.usize(..3)]);
    let price = if has_cents { "int64 price (DECIMAL(18,2))" } else { "double price" };
    let schema = format!(
        "message table {{ optional int64 id; optional binary name (UTF8); optional int64 qty; optional {price};
        optional int32 day (DATE); optional binary kind (UTF8); optional boolean flag; optional binary note (UTF8); }}"
    );
    let properties = WriterProperties::builder().set_dictionary_enabled(chance.bool()).build();
    let schema = Arc::new(parse_message_type(&schema).unwrap());
    let mut file = SerializedFileWriter::new(Vec::new(), schema, properties.into()).unwrap();
    let mut text = "id,name,qty,price,day,kind,flag,note\n".to_owned();
    for rows in [if seed.is_multiple_of(25) { 1100 } else { 70 }, 40] {
        let mut writer = file.next_row_group().unwrap();
        let mut group = Group { writer: &mut writer, lines: vec![Vec::new(); rows], odd_share, chance };
        group.column::<Int64Type, _>(&QUANTITIES);
        group.column::<ByteArrayType, _>(&WORDS);
        group.column::<Int64Type, _>(&QUANTITIES);
        if has_cents {
            group.column::<Int64Type, _>(&CENTS)
        } else {
            group.column::<DoubleType, _>(&FLOATS)
        }
        group.column::<Int32Type, _>(&DAYS);
        group.column::<ByteArrayType, _>(&WORDS);
        group.column::<BoolType, _>(&TRUTHS);
        group.column::<ByteArrayType, _>(&WORDS);
        text.extend(group.lines.iter().map(|line| line.join(",") + "\n"));
        writer.close().unwrap();
    }
    (file.into_inner().unwrap(), text)
}

/// Whether the rules ran.
fn agree(rules: &str, seed: u64) -> bool {
    let (typed, text) = table(seed);
    let [typed, text] = [&typed[..], text.as_bytes()].map(|data| {
        let mut job = Job::new(rules, data);
        job.options.allow_missing_headers = true;
        job.options.read.delimiter = Some(b',');
        job.run().map(|seen| (seen.report, seen.lines))
    });
    assert_eq!(typed, text, "SEED={seed} PROGRAMS=1\n{rules}");
    text.is_ok()
}

#[test]
fn generated_programs_read_values_as_their_text() {
    let (first, count) = (setting("SEED", 0), setting("PROGRAMS", 60));
    let programs = (first..first + count).map(|seed| (Generator::new(seed).csvpath(), seed));
    // These look at the file's bytes, or at its text below a new header row.
    let is_about_cells = |rules: &str| {
        !["file_fingerprint", "reset_headers", "jsonpath", "xpath"].iter().any(|name| rules.contains(name))
    };
    let ran = programs.filter(|(rules, seed)| is_about_cells(rules) && agree(rules, *seed)).count();
    assert!(ran as u64 >= count / 2, "only {ran} of {count} programs ran");
}

#[test]
fn every_reader_of_stored_numbers_reads_their_text() {
    let values = [
        "int(#X)",
        "float(#X)",
        "round(#X, 2)",
        "mod(#X, 3)",
        "multiply(#X, #price)",
        "subtract(#X, #id)",
        "sum.total(#X)",
        "max.most(#X)",
        "gt(#X, 2.5)",
        "lte(#X, #id)",
        "eq(#X, 3)",
        "gt(string(#X), 2)",
        "integer(#X, 50)",
        "decimal(#X, 50, 0)",
        "exists(#X)",
        "substring(#name, #X)",
        "has_dups(#X)",
        "upper(#X)",
    ];
    for (seed, column) in (1..=12).flat_map(|seed| [(seed, "qty"), (seed, "price")]) {
        let pushes = values.iter().enumerate().map(|(place, value)| format!("push(\"s{place}\", {value}) "));
        let rules = format!("$[1*][ {} tally(#X) @top.increase = #X ]", pushes.collect::<String>());
        assert!(agree(&rules.replace("#X", &format!("#{column}")), seed));
    }
}
