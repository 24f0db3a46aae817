//! Any cut of a file into ranges gives the results of one run. All that passes between the steps goes through bytes.

use std::num::{NonZeroU64, NonZeroUsize};
use std::sync::Arc;

use fastrand::Rng;
use shardpath::input::{Data, ReadOptions};
use shardpath::ranges::{Block, Journal, Part, RangeReader, RangedFile, Survey, Unsplit, decode, encode, replay};
use shardpath::report::{Collected, JsonReport};
use shardpath::{CompileOptions, Error, Language, Output, OutputEvent, Rules, RunOptions, Verdict};
use shardpath_engine::Compiled;
use shardpath_scalar::date::DateTime;

use crate::generated::generator::Generator;

/// The report, and each program's collected and unmatched lines.
type Results = (String, Vec<[String; 2]>);

/// A block's journal and lines.
type Written = (Vec<u8>, Vec<[String; 2]>);

fn compile(source: &str, language: Language) -> Option<Rules> {
    let now = DateTime::from_instant(1_741_000_000_000_000);
    let options = CompileOptions { collect: true, unmatched: true, ..Default::default() };
    Rules::compile("rules", source, language, &options)
        .ok()?
        .bind(RunOptions { now, seed: Some(1), ..Default::default() })
        .ok()
}

fn csvpath(source: &str) -> Rules {
    compile(source, Language::CsvPath).expect("the rules compile")
}

fn options(shard_size: usize) -> RunOptions {
    RunOptions { threads: NonZeroUsize::new(1), shard_size, allow_missing_headers: true, ..Default::default() }
}

fn collector(rules: &Rules) -> Collected<Vec<u8>> {
    Collected::new(rules.units().iter().map(|_| [Some(Vec::new()), Some(Vec::new())]).collect())
}

fn lines_of(collected: Collected<Vec<u8>>) -> Vec<[String; 2]> {
    let text = |lines: Option<Vec<u8>>| String::from_utf8(lines.unwrap_or_default()).unwrap();
    collected.into_writers().into_iter().map(|pair| pair.map(text)).collect()
}

fn whole(rules: &Rules, name: &str, data: &[u8], options: &RunOptions) -> Result<Results, Error> {
    let (report, collected) = (JsonReport::new(rules, Vec::new())?, collector(rules));
    shardpath::run(
        rules,
        Some(Data::Bytes { name: name.into(), bytes: data.into() }),
        options,
        &[&report, &collected],
    )?;
    Ok((String::from_utf8(report.finish()?).unwrap(), lines_of(collected)))
}

fn writing<T>(rules: &Rules, work: impl FnOnce(&[&dyn Output]) -> Result<T, Error>) -> Result<(T, Written), Error> {
    let (journal, collected) = (Journal::new(Vec::new()), collector(rules));
    let result = work(&[&journal, &collected])?;
    Ok((result, (journal.into_writer(), lines_of(collected))))
}

/// The results, and how many blocks were merged and how many run in order.
fn in_ranges(
    rules: &Rules,
    store: RangeReader,
    size: u64,
    options: &RunOptions,
) -> Result<(Results, [usize; 2]), Unsplit> {
    let file = RangedFile::open(rules, store, options)?;
    let cuts = file.cuts(NonZeroU64::new(size).unwrap())?;
    let surveys = cuts.into_iter().map(|cut| decode(&encode(&file.survey(cut)?)));
    let blocks = file.place(surveys.collect::<Result<Vec<Survey>, _>>()?)?;
    let blocks: Vec<Block> = decode(&encode(&blocks))?;

    let (report, mut merging) = (JsonReport::new(rules, Vec::new()).unwrap(), file.merging());
    let (mut lines, mut tally) = (vec![<[String; 2]>::default(); rules.units().len()], [0, 0]);
    for block in &blocks {
        let (part, mut written) = writing(rules, |outputs| file.run_ahead(block, outputs))?;
        let part: Option<Part> = decode(&encode(&part))?;
        let counts = merging.merge(block, part.as_ref());
        tally[usize::from(counts.is_none())] += 1;
        if counts.is_none() {
            ((), written) = writing(rules, |outputs| merging.run(block, outputs))?;
        }
        let counts = counts.unwrap_or(vec![true; lines.len()]);
        replay(&written.0[..], &counts, &[&report])?;
        for ((all, own), _) in lines.iter_mut().zip(written.1).zip(counts).filter(|(_, counts)| *counts) {
            all.iter_mut().zip(own).for_each(|(all, own)| *all += &own);
        }
    }
    let verdicts: Vec<Verdict> = decode(&encode(&merging.finish(&[&report])?))?;
    for (unit, verdict) in verdicts.iter().enumerate() {
        report.write(OutputEvent::Verdict { unit, verdict }).unwrap();
        lines[unit].iter_mut().filter(|_| !verdict.ran).for_each(String::clear);
    }
    Ok(((String::from_utf8(report.finish().unwrap()).unwrap(), lines), tally))
}

fn store(name: &str, data: &[u8]) -> RangeReader {
    RangeReader::remote(name, Arc::new(data.to_vec()))
}

/// Checks that ranges of this size give the whole run's results, and gives the tally of the blocks.
#[track_caller]
fn compare(rules: &Rules, name: &str, data: &[u8], size: u64, options: &RunOptions) -> Result<[usize; 2], Unsplit> {
    let (results, tally) = in_ranges(rules, store(name, data), size, options)?;
    let shown = String::from_utf8_lossy(&data[..data.len().min(2000)]);
    let expected = whole(rules, name, data, options).unwrap();
    assert_eq!(results, expected, "ranges of {size} bytes differ for\n{}\non {shown:?}", rules.source());
    Ok(tally)
}

/// As [`compare`], for a csvpath on CSV.
#[track_caller]
pub fn compare_csvpath(source: &str, data: &[u8], size: u64, read: &ReadOptions) -> Result<[usize; 2], Unsplit> {
    compare(&csvpath(source), "data.csv", data, size, &RunOptions { read: read.clone(), ..options(4096) })
}

#[track_caller]
fn compare_all_sizes(rules: &Rules, name: &str, data: &str) {
    for size in (1..12).chain([17, 40, 1000]) {
        compare(rules, name, data.as_bytes(), size, &options(1 << 20)).unwrap();
    }
}

#[test]
fn any_cut_equals_the_whole_run_for_generated_programs() {
    let count = std::env::var("PROGRAMS").map_or(300, |count| count.parse().unwrap());
    let mut merged = 0;
    for seed in 0..count {
        let (mut generator, mut random) = (Generator::new(seed), Rng::with_seed(seed));
        let members: Vec<String> = (0..1 + usize::from(seed % 5 == 0)).map(|_| generator.csvpath()).collect();
        let Some(rules) = compile(&members.join("\n---- CSVPATH ----\n"), Language::CsvPath) else { continue };
        let data = generator.data(random.usize(..16)) + &"\n".repeat(random.usize(..8).saturating_sub(5));
        match compare(&rules, "data.csv", data.as_bytes(), random.u64(8..200), &options(random.usize(1..300))) {
            Ok([blocks, _]) => merged += u64::from(blocks > 0),
            Err(Unsplit::Rules(_) | Unsplit::LateStart) => {}
            Err(other) => panic!("seed {seed}: {other}"),
        }
    }
    assert!(merged > count / 10, "only {merged} of {count} programs had blocks to merge");
}

#[test]
fn any_cut_equals_the_whole_run_for_awkward_text() {
    const PIECES: [&str; 12] = ["a", "b", "é", ",", ",", "\"", "\"", "\"\"", "\n", "\n", "\r\n", "\r"];
    let rules = csvpath(
        r#"$[*][ tally(#0) @n = total_lines() counter.lines() error("$.csvpath.line_number: $.headers.1") last() -> print("$.variables.lines") ]"#,
    );
    for seed in 0..400 {
        let mut random = Rng::with_seed(seed);
        let text: String = (0..random.usize(..50)).map(|_| PIECES[random.usize(..PIECES.len())]).collect();
        let data = ["", "\u{feff}", "sep=,\n"][seed as usize % 3].to_owned() + &text + ["", "\x1a"][seed as usize % 2];
        match compare(&rules, "data.csv", data.as_bytes(), random.u64(1..20), &options(random.usize(1..40))) {
            Err(Unsplit::LateStart) => assert_eq!(text.trim_matches(['\r', '\n', ',', '"']), ""),
            other => _ = other.unwrap(),
        }
    }
}

#[test]
fn a_wrong_guess_and_a_long_record_are_put_right() {
    let long_cell = format!("\"{}\"", "1,looks like a record\n".repeat(10_000));
    let data = format!("id,note\n1,a\n2,{long_cell}\n3,b\n4,{long_cell}\n{}", "5,c\n".repeat(20_000));
    let rules = csvpath(r#"$[1*][ tally(#id) lt(#id, 5) -> error("line $.csvpath.line_number") ]"#);
    let [merged, _] = compare(&rules, "data.csv", data.as_bytes(), 30_000, &options(4096)).unwrap();
    assert!(merged >= 4);
}

const STOCK: &str =
    "item,qty,day\nnut,4,2024-03-01\ncam,12,2024-03-02\n\nnut,4.0,2024-03-09\n\"a\nb\",x,\nrod,1,2024-01-01\n\n";

#[test]
fn state_that_merges_leaves_only_the_edges_to_run_in_order() {
    for source in [
        "$[1*][ tally(#item, #qty) count.seen(#item) min(#qty) max(#qty) ]",
        r#"$[1*][ counter.c(9223372036854775807) last() -> print("$.variables.c") ]"#,
        "$[1*][ @day = datetime(#day) @d.k = date(#day) @all = headers_stack() put(\"t\", #item, #qty) ]",
        "$[1*][ firstscan.nocontrib() -> @limit = int(#qty) gt(#qty, @limit) ]",
        r#"$[*][ append("n", line_number()) @r = random(1, 1000) ]"#,
        r#"$[1*][ tally(#item) stop(#item == "cam") ]"#,
        "~ validation-mode: raise ~ $[1*][ tally(#item) @n = int(#qty) ]",
    ] {
        let rules = csvpath(source);
        compare_all_sizes(&rules, "data.csv", STOCK);
        let [merged, in_order] = compare(&rules, "data.csv", STOCK.as_bytes(), 1, &options(64)).unwrap();
        assert!(merged >= 4 && in_order <= 3, "{source}: {merged} merged, {in_order} in order");
    }
}

#[test]
fn sums_merge_exactly() {
    let rows = |row: u32| {
        format!("{};{}\n", row % 3, ["0,10", "1.000.000.000.000.000,01", "7.000", "", "-1e15"][row as usize % 5])
    };
    let data = format!("key;eur\n{}", (0..60).map(rows).collect::<String>());
    let rules = r#"$[1*][ sum.all(#eur) subtotal.each(#key, #eur) last() -> print("$.variables.all") ]"#;
    assert!(crate::harness::run(rules, &data).summary().contains("@all = 84001.32\n"));
    for size in [1, 40, 300] {
        let [merged, in_order] = compare_csvpath(rules, data.as_bytes(), size, &ReadOptions::default()).unwrap();
        assert!(merged > 0 && in_order <= 3, "{merged} merged, {in_order} in order");
    }
}

#[test]
fn empty_rows_are_blank_in_every_range() {
    let counts = r#"error("$.csvpath.total_lines") @n = count_lines() last.nocontrib() -> print("$.headers.id")"#;
    let rules = format!("$[1*][ {counts} ]\n---- CSVPATH ----\n$[1*][ {counts} mismatch() ]");
    for rules in [rules.as_str(), "$[1*][ firstscan.nocontrib() -> @id = #id last.nocontrib() -> @last = #id ]"] {
        compare_all_sizes(&csvpath(rules), "data.csv", "id,name\n,\n1,a\n\"\",\"\"\n2,b\n,\n , \n\n,\n,\n\n");
    }
    compare_all_sizes(&csvpath("$[1*][ yes() ]"), "data.csv", "id,name\n,\n,\n");
}

#[test]
fn every_range_of_jsonl_has_the_columns_of_the_first_records() {
    let data = crate::json_tables::with_late_keys();
    let [merged, _] = compare(&csvpath("$[*][ yes() ]"), "data.jsonl", data.as_bytes(), 3000, &options(4096)).unwrap();
    assert_eq!(merged, 4);
}

#[test]
fn blocks_whose_guess_fails_run_in_order() {
    for source in [
        r#"$[1*][ #item == "cam" -> reset_headers() print("$.csvpath.headers") ]"#,
        "$[1*][ firstscan.nocontrib() -> @c = 0.1 counter.c() ]",
        r#"$[1*][ firstscan.nocontrib() -> @tally_item = "text" tally(#item) ]"#,
        r#"$[1-3][ tally(#item) last() -> print("$.variables.tally_item") ]"#,
    ] {
        compare_all_sizes(&csvpath(source), "data.csv", STOCK);
    }
}

#[test]
fn members_of_a_group_end_apart() {
    let members =
        [r#"$[1-2][ last() -> print("early") ]"#, "$[1*][ tally(#item) ]", r#"$[1*][ stop_all(#qty == "x") ]"#];
    compare_all_sizes(
        &csvpath(&[&members[..], &["$[*][ fail_all() ]"]].concat().join("\n---- CSVPATH ----\n")),
        "data.csv",
        STOCK,
    );
}

#[test]
fn other_languages_and_json_lines_split_too() {
    let schema =
        compile("version 1.2\nitem: notEmpty\nqty: range(1, 10)\nwrong: notEmpty", Language::CsvSchema).unwrap();
    compare_all_sizes(&schema, "data.csv", STOCK);
    compare(&schema, "data.csv", b"item,qty,wrong\n\xff,1,a\nb,\xff,c\nd,2,e\n", 5, &options(8)).unwrap();
    let number = r#"{"rules": [{"applicability": "Global", "transformer": {"Number": {}}}]}"#;
    compare_all_sizes(&compile(number, Language::CsvSanity).unwrap(), "data.csv", STOCK);
    let lines = "{}\n{\"a\": 1}\nnot json\n \n{\"a\": \"\\\"\", \"b\": 2}\n[1]\n[]\n";
    let rules = csvpath(r#"$[*][ tally(#a) @n = count_lines() last() -> print("$.csvpath.total_lines") ]"#);
    compare_all_sizes(&rules, "data.jsonl", lines);
}

#[test]
fn a_local_file_is_read_past_its_title() {
    let (folder, data) = (tempfile::tempdir().unwrap(), format!("Stock\n{STOCK}"));
    let (path, rules, mut options) = (folder.path().join("data.csv"), csvpath("$[1*][ int(#qty) ]"), options(16));
    std::fs::write(&path, &data).unwrap();
    options.read.skip_lines = 1;
    let (results, _) = in_ranges(&rules, RangeReader::open("data.csv", &path).unwrap(), 20, &options).unwrap();
    assert_eq!(results, whole(&rules, "data.csv", data.as_bytes(), &options).unwrap());
}

#[test]
fn what_cannot_be_split_says_why() {
    let why = |rules: &Rules, name, data: &[u8]| compare(rules, name, data, 8, &options(64)).unwrap_err().to_string();
    for (source, cause) in [
        (r#"$[1*][ push("s", #qty) ]"#, r#"@s cannot be merged exactly from parts (line 1: push("s", #qty))"#),
        ("$[1*][ gt(counter.c(), 2) ]", "a line uses @c as the lines before it left it (line 1: counter.c())"),
        ("$[1*][ has_dups(#item) ]", "what a function remembers"),
        ("$[1*][ put(#item, 1) ]", "a rule may touch any variable"),
        ("$[1*][ file_fingerprint() ]", "a rule reads the whole file at once"),
    ] {
        let rules = csvpath(source);
        assert!(why(&rules, "data.csv", STOCK.as_bytes()).contains(cause), "{source}");
        let explained = shardpath::explain(&rules, None, RunOptions::default()).unwrap();
        assert!(explained.contains("each file is one task") && explained.contains(cause), "{explained}");
    }
    let rules = csvpath("$[1*][ tally(#item) ]");
    let explained = shardpath::explain(&rules, None, RunOptions::default()).unwrap();
    assert!(
        explained.contains("split into ranges") && explained.contains("@tally_item: for each key, the counts add up")
    );
    assert!(why(&rules, "data.csv", &zstd::encode_all(STOCK.as_bytes(), 1).unwrap()).contains("without compression"));
    assert!(why(&rules, "data.csv", b"\xff\xfea\0\n\0").contains("in UTF-8"));
    assert!(why(&rules, "data.json", b"[1]").contains("only CSV and JSON Lines"));
    assert!(why(&rules, "data.csv", b"item\nnut\ncam\n\xff\n").contains("cannot be read"));
}

#[test]
fn bytes_of_another_version_or_cut_short_are_refused() {
    assert!(decode::<u8>(b"\x030.0\x01").unwrap_err().to_string().contains("one machine has shardpath \"0.0\""));
    let (rules, data) =
        (csvpath("$[*][ error(\"bad\") ]"), Data::Bytes { name: "data.csv".into(), bytes: STOCK.into() });
    let (_, (journal, _)) =
        writing(&rules, |outputs| shardpath::run(&rules, Some(data), options(64), outputs)).unwrap();
    assert!(replay(&journal[..journal.len() - 1], &[true], &[]).unwrap_err().to_string().contains("damaged"));
}

#[test]
fn an_outage_counts_only_in_a_range_that_the_run_reaches() {
    let ask = r#"#a == 7 -> sql_in(#a, "t", "c", "sqlite:///no/such.db")"#;
    let data = "a\n1\n2\n3\n4\n5\n6\n7\n8\n";
    compare_all_sizes(&csvpath(&format!("$[1*][ {ask} #a == 4 -> stop() ]")), "data.csv", data);
    for size in [2, 5, 1000] {
        let ran =
            in_ranges(&csvpath(&format!("$[1*][ {ask} ]")), store("data.csv", data.as_bytes()), size, &options(64));
        assert!(matches!(ran, Err(Unsplit::Unreadable(Error::Outage(_)))), "{ran:?}");
    }
}
