//! Inferred rules pass the table that they came from, and fail it once it is damaged.

use std::num::NonZeroUsize;

use fastrand::Rng;
use shardpath::input::Data;
use shardpath::{CompileOptions, Inferred, Language, Rules, RunOptions};

use crate::harness::run;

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
    "2024-02-29 noon", "\u{a0}", "\u{85}x", "٣", "\u{202e}", "version", "", " ", "NA", "-", "7.000", "2,375",
    "1,5", "Total", "2 rows", "2020",
];

const GARBAGE: &[&str] = &["x", "n/b", "12x", "2024-13-45", "1.2.3.4"];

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
    move |table| shardpath::run(&rules, Some(data(table)), RunOptions::default(), &[]).unwrap()[0].passed()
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

/// The rules for this text, which must pass them with no warning, and what `infer` warned of.
#[track_caller]
fn rules_for(text: &str) -> (String, String) {
    let [Inferred { rules, warnings }, others @ ..] = [(1, 1 << 20), (3, 1), (2, 30)].map(|(threads, shard_size)| {
        let shard_size = usize::max(shard_size, text.len() / 50);
        let options = RunOptions { threads: NonZeroUsize::new(threads), shard_size, ..RunOptions::default() };
        let data = Data::Bytes { name: "data.csv".into(), bytes: text.into() };
        shardpath::infer(data, Language::CsvPath, &options).unwrap()
    });
    assert!(others.iter().all(|other| other.rules == rules), "{rules}{others:?}");
    let seen = run(&rules, text);
    let is_clean = seen.warnings.is_empty() && seen.result(0)["errors"].as_array().unwrap().is_empty();
    assert!(seen.verdicts[0].passed() && is_clean, "{rules}{}{:?}", seen.report, seen.warnings);
    (rules, warnings.join("\n"))
}

#[track_caller]
fn assert_has(text: &str, parts: &[&str]) {
    assert!(parts.iter().all(|part| text.contains(part)), "{parts:?} are not all in\n{text}");
}

#[test]
fn only_an_unmistakable_footer_is_dropped() {
    for (text, lines) in [
        ("item,qty\nnut,4\ncam,12\nTOTAL,16\n", 1),
        ("item,eur\nnut,0.1\ncam,\"1,200.20\"\n,\nGrand total:,\"1,200.30\"\n\n(2 rows)\n", 2),
        ("id,qty\n1,4\n2,12\nTotal,99\n", 1),
        ("item,qty\nnut,4\ncam,12\nTRAILER,2\n", 1),
        ("item,qty\nnut,4\ncam,12\nGenerated on 2026-03-01,\n", 1),
        ("id,qty\n1,4\n2,12\nAll figures are provisional\n", 1),
        ("item,qty\nnut,4\ncam\n2 rows exported\n", 1),
        ("firm,revenue\nShell,4\nBP,9\nTotal,3\n", 0),
        ("film,year\nHeat,1995\nUp,2009\nTotal Recall\n", 0),
        ("item,qty\nnut,4\nTotal,4\ncam,12\n", 0),
        ("task,hours\nsow,\nreap,2\nweed 3 rows,\n", 0),
        ("id,qty\n1,4\n2,12\n3\n", 0),
    ] {
        let (rules, warnings) = rules_for(text);
        let field = rules.split_once("use-skip-footer: ").map_or(0, |(_, rest)| rest[..1].parse().unwrap());
        assert_eq!((field, warnings.contains("as a footer")), (lines, lines > 0), "{text}");
    }
    assert_has(&rules_for("firm,revenue\nShell,4\nTotal,3\n").1, &["\"Total,3\" on line 3", "--skip-footer 1"]);
}

#[test]
fn a_title_is_dropped_above_names_but_not_above_data() {
    assert_has(&rules_for("sep=;\n\"Stock\nlist\";;\n;;\nitem;2024;2025\nnut;4;5\n").0, &["use-skip-lines: 4 ~"]);
    let (rules, warnings) = rules_for("item,,\nnut,4,5\ncam,6,7\n");
    assert!(!rules.contains("use-") && warnings.contains("--skip-lines 1"), "{rules}");
}

#[test]
fn each_column_keeps_its_mark() {
    let (rules, warnings) = rules_for("a;b;c;d\n1.5;1,5;2.375;1.5\n2.375;2.375;1.000;2,5\n");
    assert_has(&rules, &["decimal.notnone(#a)", "decimal.notnone(#b)", "string.notnone(#c)", "string.notnone(#d)"]);
    assert_has(&warnings, &["\"c\" is text", "mixes decimal marks, with \"1.5\" on line 2 and \"2,5\" on line 3"]);
    assert!(!rules.contains("use-decimal-mark"));
}

#[test]
fn a_mark_that_shows_late_is_stated() {
    let text = format!("id;kg\n{}2;0,5\n", "1;7.000\n".repeat(1100));
    assert_has(&rules_for(&text).0, &["use-decimal-mark: comma", "decimal.notnone(#kg)"]);
    assert_has(&rules_for(&text.replace("\n1;", "\n1.5;")).0, &["decimal.notnone(#id)", "string.notnone(#kg)"]);
    assert_has(&rules_for("qty;eur\n7.000;1,5\n").0, &["use-decimal-mark: comma", "integer.notnone(#qty)"]);
    assert_has(&rules_for("qty;item\n7.000;nut\n").1, &["\"7.000\" on line 2 is taken as 7;", "--decimal-mark"]);
}

#[test]
fn dates_follow_other_columns_and_never_mix() {
    let (rules, warnings) = rules_for("a,b,c\n13/03/2026,01/02/2026,13/03/2026\n11/03/2026,02/03/2026,03/14/2026\n");
    assert_has(&rules, &["use-date-order: dmy", r#"date.notnone(#b, "%d/%m/%Y")"#, "string.notnone(#c)"]);
    assert_has(&warnings, &["\"c\" is text, as it mixes orders of dates"]);
    assert_eq!(rules_for("version,ip\n1.20.3,10.20.1.1\n20.1.3,20.10.1.1\n").1, "");
}

#[test]
fn words_for_missing_are_those_among_numbers_or_dates() {
    let (rules, warnings) = rules_for("qty,day,land,allergy\n4,null,NA,None\nna,2026-03-01,DE,nuts\n");
    assert_has(&rules, &["use-missing: NA|NULL ~", "integer(#qty)", "string(#land)", "string.notnone(#allergy)"]);
    assert_has(&warnings, &["\"land\" has NA"]);
    assert!(!rules_for("land,note\nNA,-\nDE,-\n").0.contains("use-missing"));
}

#[test]
fn columns_that_some_lines_lack_are_still_checked() {
    let text = "id,to,qty,2020\n1,kit@example.com,4,3\n2\n";
    let (rules, _) = rules_for(text);
    for (good, bad) in [("kit@", "kit "), (",4,", ",x,"), (",3\n", ",x\n")] {
        assert_eq!(run(&rules, &text.replace(good, bad)).log, ["! line 1"], "{rules}");
    }
}

#[test]
fn columns_are_named_unless_their_names_repeat() {
    let text = "n,n,\"kg, net (€)\",2020,\n1,2,3,4,\n";
    let (rules, _) = rules_for(text);
    assert_has(&rules, &["(#0)", "(#1)", "(#\"kg, net (€)\")", "integer.notnone(#\"2020\")\n    )"]);
    assert_eq!(run(&rules, &text.replace(",4,", ",x,")).log, ["! line 1"]);
}
