//! Projects, searches and outputs in a storage that is not the local disk.

mod bucket;
mod one_file;

use std::io::Write;
use std::path::Path;

use serde_json::Value;
use shardpath::input::DataSet;
use shardpath::project::{FolderOptions, LoadOptions, Project, Resolved, Retention, Run, RunRequest};
use shardpath::report::OutputFile;
use shardpath::{CompileOptions, Language, Rules, RunOptions};
use shardpath_storage::{Claims, NewFolders};

use self::bucket::Bucket;
pub use self::one_file::one_file;

const STOCK: &str = "item,qty\nnut,4\ncam,12\npin,9\n";
const CHECKS: &str = r#"
~ id: low transfer-mode: data > log+ ~ $[*][ @log = "low.csv" or(firstline(), lt(#qty, 10)) ]
---- CSVPATH ----
~ id: total source-mode: preceding ~ $[1*][ sum.total(#qty) print("$.headers.item") ]"#;

fn project() -> (Bucket, Project) {
    let bucket = Bucket::with(&[("p/in/stock.csv", STOCK), ("p/in/.hidden.csv", ""), ("p/checks.csvpath", CHECKS)]);
    let project = Project::init(bucket.at("p")).unwrap();
    project.files().add_any("in", &FolderOptions::default()).unwrap();
    project.paths().add(None, "checks.csvpath", &LoadOptions::default()).unwrap();
    (bucket, project)
}

fn run(project: &Project, file: &str) -> Run {
    let job = project.prepare(RunRequest::new("checks", file)).unwrap();
    let outcome = job.run(&job.inputs()[0], &[]).unwrap();
    assert!(outcome.passed() && outcome.failed_transfers.is_empty(), "{outcome:?}");
    outcome.run
}

#[test]
fn a_project_needs_no_disk() {
    let (bucket, project) = project();
    let (files, paths, archive) = (project.files(), project.paths(), project.archive());
    assert_eq!([files.names().unwrap(), paths.names().unwrap()], [["stock"], ["checks"]]);
    let first = run(&project, "stock");
    let second = run(&project, "$checks.results.:last.low");

    let Resolved::Results(results) = project.resolve("$checks.results.:first.total").unwrap() else { panic!() };
    let total = &results[0].0;
    assert_eq!(total.run.home, first.home);
    assert_eq!(total.variables().unwrap(), [("total".to_owned(), 13.0.into())]);
    assert_eq!(total.printouts().unwrap(), [("default".to_owned(), vec!["nut".to_owned(), "pin".to_owned()])]);
    assert_eq!(bucket.text("p/transfers/low.csv"), "item,qty\r\nnut,4\r\npin,9\r\n".repeat(2));
    assert!(bucket.keys("p/archive/.running").is_empty());

    let expired = archive.expired(None, Retention { age: None, count: Some(1) }).unwrap();
    assert!(archive.delete(&expired).unwrap().is_empty());
    assert!(bucket.keys(first.home.path()).is_empty());
    bucket.at("p/archive/manifest.json").remove().unwrap();
    assert_eq!(archive.rebuild().unwrap(), 1);
    assert_eq!(archive.run("checks").unwrap().home, second.home);

    assert!(files.remove("stock").unwrap() && paths.remove("checks").unwrap());
    assert!(files.names().unwrap().is_empty() && paths.names().unwrap().is_empty());
}

#[test]
fn without_renames_the_manifest_of_a_run_is_written_last() {
    let (bucket, project) = project();
    let home = run(&project, "stock").home;
    let commits = bucket.commits();
    let before_listing = commits.iter().take_while(|key| *key != Path::new("p/archive/manifest.json"));
    let of_run: Vec<_> = before_listing.filter(|key| key.starts_with(home.path())).collect();
    assert_eq!(of_run.len(), bucket.keys(home.path()).len());
    assert_eq!(*of_run[of_run.len() - 1], home.path().join("manifest.json"));
}

#[test]
fn without_locks_writers_at_once_lose_nothing() {
    let (bucket, project) = project();
    let append = LoadOptions { append: true, template: None };
    std::thread::scope(|scope| {
        for n in 0..8 {
            let (bucket, project, append) = (&bucket, &project, &append);
            scope.spawn(move || {
                bucket.put(&format!("p/{n}.csv"), &n.to_string());
                project.files().add("numbers", &format!("{n}.csv"), None).unwrap();
                project.paths().add_texts("more", &[format!("~ id: n{n} ~ $[*][ yes() ]")], append).unwrap();
                run(project, "stock");
            });
        }
    });
    assert_eq!(project.files().versions("numbers").unwrap().len(), 8);
    assert_eq!(project.paths().get("more").unwrap().members.len(), 8);
    assert_eq!(project.archive().runs(None).unwrap().len(), 8);
    assert_eq!(bucket.text("p/transfers/low.csv").lines().count(), 8 * 3);
    let listed: Vec<Value> = serde_json::from_str(&bucket.text("p/inputs/named_files/manifest.json")).unwrap();
    assert_eq!(listed.len(), 1 + 8);
}

#[test]
fn folders_and_patterns_stand_for_the_same_files() {
    let keys = ["d/a.csv", "d/b.txt", "d/.c.csv", "d/_SUCCESS", "d/_k=1/e.csv", "d/sub/f.csv", "d/rules"];
    let bucket = Bucket::with(&keys.map(|key| (key, STOCK)));
    let found = |name| {
        let set = DataSet::find_at([bucket.at(name)], Some(&bucket.at("d/rules")));
        Vec::from_iter(set.names().map(|(name, refusal)| refusal.unwrap_or(name.replace("bucket://d/", "")))).join(" ")
    };
    assert_eq!(found("d"), "_k=1/e.csv a.csv b.txt sub/f.csv");
    assert_eq!(found("d/*.csv"), "a.csv");
    assert_eq!(found("d/**/*.csv"), "_k=1/e.csv a.csv sub/f.csv");
    assert_eq!(found("d/s*"), "sub/f.csv");
    assert_eq!(found("d/*.json"), "no file matches this pattern");
}

#[test]
fn small_and_large_files_are_run_where_they_lie() {
    let large = format!("{STOCK}{}cam,many\n", "nut,4\n".repeat(50_000));
    let bucket = Bucket::with(&[("d/large.csv", &large), ("d/small.csv", STOCK)]);
    let rules = Rules::compile("r", "$[1*][ int(#qty) ]", Language::CsvPath, &CompileOptions::default()).unwrap();
    let data = DataSet::find_at([bucket.at("d"), bucket.at("absent.csv")], None);
    assert_eq!(data.size(), Some((large.len() + STOCK.len()) as u64));
    let options = RunOptions { shard_size: 16 << 10, ..RunOptions::default() };
    let totals = shardpath::run_all(&rules, data, &options, &[]).unwrap();
    assert_eq!((totals.valid, totals.invalid, totals.refused), (1, 1, 1));
}

#[test]
fn outputs_appear_whole_and_keep_off_other_files() {
    let bucket = Bucket::with(&[("in.csv", STOCK)]);
    let (mut claims, mut folders, output) = (Claims::default(), NewFolders::default(), bucket.at("out/a.csv"));
    claims.add_inputs([bucket.at("in.csv")]);
    folders.create(output.parent()).and_then(|()| claims.claim(&output)).unwrap();
    let mut refusal = |key| claims.claim(bucket.at(key)).unwrap_err().to_string();
    assert!(refusal("in.csv").ends_with("it is the same file as the input bucket://in.csv"));
    assert!(refusal("out/a.csv").ends_with("it is the same file as the output bucket://out/a.csv"));

    let mut file = OutputFile::create(&output, &[]).unwrap();
    file.write_all(b"a,b\n").unwrap();
    let finished = file.finish().unwrap();
    assert!(!output.exists());
    finished.commit().unwrap();
    assert_eq!(bucket.text("out/a.csv"), "a,b\n");
}
