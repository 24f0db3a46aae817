//! What outputs and other threads can learn of a run.

use std::io::Write;
use std::num::NonZeroUsize;
use std::sync::{Arc, Mutex};

use shardpath::input::Data;
use shardpath::{CompileOptions, Error, Language, Output, Piece, Progress, Rules, RunContext, RunOptions, Step};

fn compile(source: &str, language: Language) -> Rules {
    Rules::compile("rules", source, language, &CompileOptions::default()).unwrap()
}

/// Each finding as `header@column=value in headers/cells`.
#[derive(Default)]
struct Blamed(Mutex<Vec<String>>);

impl Output for Blamed {
    fn prepare(&self, piece: &Piece) -> Option<Step<'_>> {
        let entries = piece.findings.iter().map(|finding| {
            let cell = finding.header.zip(finding.column).zip(finding.value);
            let cell = cell.map_or("none".into(), |((header, column), value)| format!("{header}@{column}={value}"));
            format!("{cell} in {}/{}", piece.headers(finding).join("|"), piece.cells(finding).join("|"))
        });
        let entries: Vec<String> = entries.collect();
        Some(Box::new(move || {
            self.0.lock().unwrap().extend(entries);
            Ok(())
        }))
    }
}

#[track_caller]
fn blamed(source: &str, language: Language, name: &str, data: &str) -> Vec<String> {
    let [whole, sharded] = [1 << 20, 1].map(|shard_size| {
        let (blamed, data) = (Blamed::default(), Data::Bytes { name: name.into(), bytes: data.into() });
        let options = RunOptions { shard_size, ..RunOptions::default() };
        shardpath::run(&compile(source, language), Some(data), &options, &[&blamed]).unwrap();
        blamed.0.into_inner().unwrap()
    });
    assert_eq!(whole, sharded);
    whole
}

#[test]
fn an_error_about_one_column_has_its_cell() {
    let of = |rule: &str| blamed(&format!("$[1*][ {rule} ]"), Language::CsvPath, "d.csv", "a,b\n1,\"x\"\"y\"\n");
    for rule in
        ["int(#b)", "int(upper(#b))", r#"#b -> error("e")"#, r#"@long = gt(length(#b), 1) @long.asbool -> error("e")"#]
    {
        assert_eq!(of(rule), [r#"b@1=x"y in a|b/1|x"y"#], "{rule}");
    }
    for rule in [r#"and(#a, #b) -> error("e")"#, r#"@n = 1 and(@n, #b) -> error("e")"#, r#"error("e")"#] {
        assert_eq!(of(rule), [r#"none in a|b/1|x"y"#], "{rule}");
    }
}

#[test]
fn cells_are_found_under_the_headers_of_their_line() {
    let resets = r#"$[1*][ #0.nocontrib == "b" -> reset_headers() #b == "x" -> error("e") ]"#;
    assert_eq!(
        blamed(resets, Language::CsvPath, "d.csv", "a,b\n1,x\nb,a\nx,2\n"),
        ["b@1=x in a|b/1|x", "b@0=x in b|a/x|2"]
    );
    let inserts = r#"$[1*][ insert(0, "n", line_number()) int(#b) ]"#;
    assert_eq!(
        blamed(inserts, Language::CsvPath, "d.csv", "a,b\n1,x\n2,y\n"),
        ["b@1=x in a|b/1|x", "b@1=y in a|b/2|y"]
    );
    let objects = "{\"a\": 1, \"b\": \"x\"}\n{\"b\": \"y\"}\n";
    assert_eq!(blamed("$[*][ int(#b) ]", Language::CsvPath, "d.jsonl", objects), ["b@1=x in a|b/1|x", "b@0=y in b/y"]);
    for (directive, header) in [("", "a,b\n"), ("@noHeader", "")] {
        let schema = format!("version 1.2\n{directive}\na:\nb: is(\"y\")");
        assert_eq!(blamed(&schema, Language::CsvSchema, "d.csv", &format!("{header}1,x\n")), ["b@1=x in a|b/1|x"]);
    }
}

#[test]
fn progress_ends_at_the_size_of_each_file() {
    let folder = tempfile::tempdir().unwrap();
    let text = format!("\u{feff}a\n{}", "12345\n".repeat(50_000));
    let mut packed = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::none());
    packed.write_all(text.as_bytes()).unwrap();
    for bytes in [b"a\n1\n".to_vec(), text.into_bytes(), packed.finish().unwrap()] {
        let (path, progress) = (folder.path().join("data"), Arc::new(Progress::default()));
        std::fs::write(&path, &bytes).unwrap();
        let mut options = RunContext::default();
        options.progress = Some(progress.clone());
        shardpath::run(&compile("$[*][ yes() ]", Language::CsvPath), Some(Data::Path(path)), &options, &[]).unwrap();
        assert_eq!(progress.bytes_done(), bytes.len() as u64);
    }
}

#[test]
fn another_thread_cancels_an_endless_run() {
    let progress = Arc::new(Progress::default());
    let mut options = RunContext::from(RunOptions { threads: NonZeroUsize::new(3), ..Default::default() });
    options.progress = Some(progress.clone());
    let (reader, mut writer) = std::io::pipe().unwrap();
    std::thread::spawn(move || {
        while writer.write_all("1\n".repeat(1000).as_bytes()).is_ok() {
            if progress.bytes_done() > 0 {
                progress.cancel();
            }
        }
    });
    let data = Data::Reader { name: "endless".into(), reader: Box::new(reader) };
    let ended = shardpath::run(&compile("$[*][ sum(#0) ]", Language::CsvPath), Some(data), &options, &[]);
    assert!(matches!(ended, Err(Error::Cancelled)), "{ended:?}");
}
