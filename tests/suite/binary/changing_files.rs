//! A file that is written while it is read is refused. One that is only renamed, linked or replaced is not.

use std::fs::{self, File, Permissions};
use std::io::{self, Read, Write};
use std::os::unix::fs::{FileExt, PermissionsExt};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use shardpath::input::Data;
use shardpath::{CompileOptions, Error, Language, Rules, RunContext};

use super::Folder;

type Change = fn(&Path);

fn writable(path: &Path) -> File {
    File::options().write(true).open(path).unwrap()
}

const APPEND: Change = |path| File::options().append(true).open(path).unwrap().write_all(b"\n").unwrap();
const OVERWRITE: Change = |path| writable(path).write_all_at(b"7", 4).unwrap();
const OVERWRITE_AND_SET_BACK: Change = |path| {
    let modified = path.metadata().unwrap().modified().unwrap();
    OVERWRITE(path);
    writable(path).set_modified(modified).unwrap();
};

/// Gives the number of lines that were scanned.
fn run_during(change: Change, rules: &str, name: &str, content: &[u8]) -> Result<u64, Error> {
    let folder = Folder::with(&[]);
    folder.write(name, content);
    let rules = Rules::compile("rules", rules, Language::CsvPath, &CompileOptions::default())?;
    let path = folder.path(name);
    let (data, mut context) = (Data::Path(path.clone()), RunContext::default());
    context.side_task = Some(Arc::new(move || change(&path)));
    let verdicts = shardpath::run(&rules, Some(data), context, &[])?;
    Ok(verdicts[0].scan_count)
}

/// Of 101 bytes a line, so that 3,000 are not read at once.
fn table(lines: usize) -> Vec<u8> {
    format!("{:0100}\n", 1).repeat(lines).into()
}

#[test]
fn a_write_during_the_run_is_refused_in_every_format() {
    let parquet = Folder::with(&[("rules", "$[*][ parquet.t(string.a(#0)) ]"), ("a.csv", "a\nb\n")]);
    parquet.run("validate rules a.csv").exits(0);
    let made = walkdir::WalkDir::new(parquet.path("")).into_iter().flatten().find(|it| it.file_name() == "t.parquet");
    let files = [
        ("small.csv", table(3)),
        ("large.csv", table(3000)),
        ("packed.csv.zst", zstd::encode_all(&table(3000)[..], 1).unwrap()),
        ("lines.jsonl", b"[11111]\n".repeat(50_000)),
        ("document.json", b"[11111]".to_vec()),
        ("table.parquet", fs::read(made.unwrap().path()).unwrap()),
    ];
    for (name, content) in files {
        for change in [APPEND, OVERWRITE, OVERWRITE_AND_SET_BACK] {
            for rules in ["$[*][ yes() ]", "$[*][ stop() ]"] {
                let error = run_during(change, rules, name, &content).unwrap_err();
                assert_eq!(error.kind(), shardpath::ErrorKind::Conflict);
                let refusal = error.to_string();
                assert!(refusal.ends_with(&format!("{name}: the file changed while it was being read")), "{refusal}");
            }
        }
    }
}

#[test]
fn what_leaves_the_content_alone_is_no_change() {
    let harmless: [Change; 5] = [
        |path| fs::rename(path, path.with_extension("done")).unwrap(),
        |path| fs::set_permissions(path, Permissions::from_mode(0o400)).unwrap(),
        |path| fs::hard_link(path, path.with_extension("backup")).unwrap(),
        |path| fs::remove_file(path).unwrap(),
        |path| {
            fs::write(path.with_extension("new"), "another\n").unwrap();
            fs::rename(path.with_extension("new"), path).unwrap();
        },
    ];
    for change in harmless {
        for lines in [3, 3000] {
            assert_eq!(run_during(change, "$[*][ yes() ]", "data.csv", &table(lines)).unwrap(), lines as u64);
        }
    }
}

#[test]
fn a_file_that_is_replaced_between_two_passes_is_refused() {
    let replace: Change = |path| {
        fs::write(path.with_extension("new"), "a\nb\n").unwrap();
        fs::rename(path.with_extension("new"), path).unwrap();
    };
    let rules = "$[*][ yes() ]\n---- CSVPATH ----\n~ use-skip-lines: 1 ~ $[*][ yes() ]";
    assert_eq!(run_during(|_| {}, rules, "data.csv", &table(3)).unwrap(), 3);
    let error = run_during(replace, rules, "data.csv", &table(3)).unwrap_err();
    assert!(error.kind() == shardpath::ErrorKind::Conflict && error.to_string().contains("while it was being read"));
}

#[test]
fn no_output_is_committed() {
    let folder = Folder::with(&[("prints", r#"$[*][ print("$.headers.0") ]"#), ("out.csv", "earlier")]);
    folder.write("data.csv", table(30_000));
    let mut child = folder.command("collect prints data.csv -o out.csv --threads 2 --shard-size 8K").spawn().unwrap();
    // It cannot end before the rest is read.
    child.stdout.as_mut().unwrap().read_exact(&mut [0]).unwrap();
    APPEND(&folder.path("data.csv"));
    super::Ended::from(child.wait_with_output().unwrap()).exits(2).tells(&["data.csv: the file changed"]);
    assert_eq!(folder.read("out.csv"), "earlier");
}

#[test]
fn a_file_that_is_still_arriving_is_not_sampled_inferred_or_registered() {
    let folder = Folder::with(&[("g.csvpath", "$[*][ yes() ]")]);
    folder.write("data.csv", table(30_000));
    folder.run("paths add g g.csvpath").exits(0);
    let is_done = AtomicBool::new(false);
    let commands = ["sample data.csv", "infer data.csv", "files add f data.csv", "run g f --add data.csv"];
    let ended = std::thread::scope(|scope| {
        scope.spawn(|| {
            while !is_done.load(Ordering::Relaxed) {
                OVERWRITE(&folder.path("data.csv"));
            }
        });
        // A busy machine may hold the writer still for a whole command, which then rightly succeeds.
        let refused = |command| {
            let attempt = || {
                _ = fs::remove_dir_all(folder.path("inputs/named_files/f"));
                folder.run(command)
            };
            let ended = std::iter::repeat_with(attempt).take(20).find(|ended| ended.status != 0);
            (ended, folder.path("inputs/named_files/f").exists())
        };
        let ended = commands.map(refused);
        is_done.store(true, Ordering::Relaxed);
        ended
    });
    for (ended, is_registered) in ended {
        ended.unwrap().exits(2).tells(&["data.csv: the file changed"]);
        assert!(!is_registered);
    }
    folder.run("runs show g").prints(&["data.csv: the file changed"]);
}

#[test]
fn a_pipe_is_registered() -> io::Result<()> {
    let folder = Folder::with(&[]);
    let mut child = folder.command("files add f /dev/stdin").spawn()?;
    child.stdin.take().unwrap().write_all(&table(3000))?;
    super::Ended::from(child.wait_with_output()?).exits(0).prints(&["$f.files."]);
    Ok(())
}
