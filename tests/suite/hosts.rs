//! What a run is handed: its host, and what is bound when it starts.

use std::fs;
use std::net::TcpListener;
use std::path::Path;
use std::sync::{Arc, Barrier};

use shardpath::input::{Data, DataSet};
use shardpath::project::{Project, RunRequest};
use shardpath::report::{JsonReport, LinePaths};
use shardpath::{CompileOptions, Error, Host, Language, LocalHost, Rules, RunContext, RunOptions};
use shardpath_engine::Compiled;
use shardpath_scalar::date::DateTime;
use tempfile::TempDir;

use crate::harness::{Job, folder_with};

fn host(folder: &Path, variables: &[(&str, &str)]) -> LocalHost {
    LocalHost::new(folder, variables.iter().map(|&(name, value)| (name.to_owned(), value.to_owned())))
}

fn csvpath(source: &str) -> Rules {
    Rules::compile("rules", source, Language::CsvPath, &CompileOptions::default()).unwrap()
}

fn data(text: &str) -> Option<Data> {
    Some(Data::Bytes { name: "data.csv".into(), bytes: text.into() })
}

/// The values of the variables after a run on one line.
fn variables(rules: &Rules, context: impl Into<RunContext>) -> Vec<String> {
    let verdicts = shardpath::run(rules, data("a\n1/2/60\n"), context, &[]).unwrap();
    verdicts[0].variables.iter().map(|(_, value)| value.to_string()).collect()
}

/// A project with the file `orders`.
fn project(host: LocalHost) -> Project {
    fs::write(host.folder().join("orders.csv"), "qty\n2\n3\n").unwrap();
    let project = Project::open_on(Arc::new(host)).unwrap();
    project.files().add("orders", "orders.csv", None).unwrap();
    project
}

fn store(project: &Project, group: &str, csvpath: &str) {
    fs::write(project.root().path().join("group.csvpath"), csvpath).unwrap();
    project.paths().add_file(group, "group.csvpath", &Default::default()).unwrap();
}

fn run_group(project: &Project, group: &str) {
    let job = project.prepare(RunRequest::new(group, "orders")).unwrap();
    assert!(job.run(&job.inputs()[0], &[]).unwrap().passed());
}

#[test]
fn two_projects_run_at_once_with_their_own_variables_and_templates() {
    let start = Barrier::new(2);
    let work = |owner: &str, greeting: &str| {
        let template = format!("{greeting} {{{{ local.variables.owner }}}}");
        let folder = folder_with(&[("note.j2", &template), ("config/config.ini", "[results]\narchive = RUNS\n")]);
        let project = project(host(folder.path(), &[("OWNER", owner), ("RUNS", &format!("runs-of-{owner}"))]));
        store(&project, "notes", r#"$[1*][ @owner = env("OWNER") last() -> jinja("note.j2", "note.txt") ]"#);
        start.wait();
        (0..5).for_each(|_| run_group(&project, "notes"));
        assert!(folder.path().join(format!("runs-of-{owner}/notes")).is_dir());
        fs::read_to_string(folder.path().join("note.txt")).unwrap()
    };
    let notes = std::thread::scope(|scope| {
        [scope.spawn(|| work("ann", "Hello")), scope.spawn(|| work("bob", "Goodbye"))].map(|run| run.join().unwrap())
    });
    assert_eq!(notes, ["Hello ann", "Goodbye bob"]);
}

#[test]
fn each_run_of_compiled_rules_has_its_own_clock() {
    let rules = csvpath(r#"$[1][ @a = thisyear() @b = runtime("year") @c = year("1/2/60") @d = year(#a) ]"#);
    let at = |year: i64| {
        let now = DateTime::from_instant(((year - 1970) * 365 + 180) * 86_400_000_000);
        variables(&rules, RunOptions { now, ..RunOptions::default() })
    };
    assert_eq!(at(1999), ["1999", "1999", "1960", "1960"]);
    assert_eq!(at(2040), ["2040", "2040", "2060", "2060"]);
}

#[test]
fn each_run_of_compiled_rules_has_its_own_seed() {
    let rules = csvpath("$[1][ @n = random(0, 1000000000000) ]");
    let drawn = |seed| variables(&rules, RunOptions { seed, ..RunOptions::default() });
    assert_eq!(drawn(Some(1)), drawn(Some(1)));
    assert_ne!(drawn(Some(1)), drawn(Some(2)));
    assert_ne!(drawn(None), drawn(None));

    let bound = rules.bind(RunOptions::default()).unwrap();
    assert_eq!(variables(&bound, RunOptions::default()), variables(&bound, RunOptions::default()));
}

#[test]
fn each_run_of_compiled_rules_has_its_own_variables_and_secrets() {
    let rules = csvpath(r#"$[1][ @token = env("API_TOKEN") print("sent $.variables.token") ]"#);
    for token in ["dummy-one", "dummy-two"] {
        let context = RunContext::default().on(host(Path::new(""), &[("API_TOKEN", token)]));
        assert_eq!(variables(&rules, &context), [token]);
        let report = JsonReport::new(&rules, Vec::new()).unwrap();
        shardpath::run(&rules, data("a\n1\n"), context, &[&report]).unwrap();
        let report = String::from_utf8(report.finish().unwrap()).unwrap();
        assert!(report.contains("sent ***env:API_TOKEN***") && !report.contains(token), "{report}");
    }
}

#[test]
fn a_mistake_that_a_variable_makes_refuses_only_its_own_run() {
    let rules = csvpath(r#"$[1][ @n = jsonpath("{a: 7}", env("FIELD")) ]"#);
    let with = |path| RunContext::default().on(host(Path::new(""), &[("FIELD", path)]));
    assert!(matches!(shardpath::run(&rules, data("a\n1\n"), with("$.["), &[]), Err(Error::Rules(_))));
    assert_eq!(variables(&rules, with("$.a")), ["7"]);
}

#[test]
fn compiled_rules_see_a_newer_run_of_a_group_and_keep_what_they_imported() {
    let folder = folder_with(&[]);
    let project = project(host(folder.path(), &[]));
    store(&project, "common", "$[*][ @imported = 1 ]");
    let source = r#"$[1][ import("common") @limit = $limits.variables.most ]"#;
    let rules = project.compile("rules", source, CompileOptions::default()).unwrap();
    store(&project, "common", "$[*][ @imported = 2 ]");
    for most in ["5", "8"] {
        store(&project, "limits", &format!("$[1][ @most = {most} ]"));
        run_group(&project, "limits");
        assert_eq!(variables(&rules, RunOptions::default()), ["1", most]);
    }
}

#[test]
fn rules_whose_constants_depend_on_no_run_are_compiled_once() {
    let rules = csvpath(r#"$[1*][ gt(#a, 3) date(#b) jsonpath(#c, "$.x") sql_in(#d, "t", "c", "sqlite:///t.db") ]"#);
    let bound = rules.clone().bind(RunOptions::default()).unwrap();
    assert!(Arc::ptr_eq(&rules.units()[0].program, &bound.units()[0].program));
}

const XSD: &str = "<schema xmlns='http://www.w3.org/2001/XMLSchema'><element name='a'/></schema>";
const EMPTY_MD5: &str = "d41d8cd98f00b204e9800998ecf8427e";

/// A folder `home`, and a folder `away` beside it. Each has all that the rules below read, and `home/link` leads away.
fn home_and_away() -> TempDir {
    let parts = "CREATE TABLE t (c TEXT); INSERT INTO t VALUES ('x');";
    let files = [("t.j2", "hi"), ("t.db", parts), ("s.json", "{}"), ("s.xsd", XSD), ("content/empty", "")];
    let names = ["home", "away"].map(|folder| files.map(|(name, _)| format!("{folder}/{name}")));
    let both = names.iter().flat_map(|names| names.iter().zip(files).map(|(name, (_, text))| (name.as_str(), text)));
    let folder = folder_with(&Vec::from_iter(both));
    #[cfg(unix)]
    std::os::unix::fs::symlink("../away", folder.path().join("home/link")).unwrap();
    folder
}

/// Each function that reaches a file in `place`, with whether it got there and else all that was said.
fn reach(place: &str, host: &LocalHost) -> Vec<(String, Result<(), String>)> {
    let csvpaths = [
        (r#"$[1][ jinja("PLACE/t.j2", "note.txt") ]"#, "a.csv", "a\nx"),
        (r#"$[1][ jinja("t.j2", "PLACE/note.txt") ]"#, "a.csv", "a\nx"),
        (r#"$[1][ sql_in(#a, "t", "c", "sqlite:///PLACE/t.db") ]"#, "a.csv", "a\nx"),
        (r#"$[1][ select("c", "t", "", "sqlite:///PLACE/t.db") ]"#, "a.csv", "a\nx"),
        (r#"$[*][ jsonschema("PLACE/s.json") ]"#, "a.json", "{}"),
        (r#"$[*][ xsd("PLACE/s.xsd") ]"#, "a.xml", "<a/>"),
    ];
    let schemas = [
        (r#"a: fileExists("PLACE")"#, "a\nt.j2"),
        (r#"a: checksum(file("PLACE", "content/empty"), "MD5")"#, &format!("a\n{EMPTY_MD5}")),
        (r#"a: checksum(file("PLACE", "content/e*"), "MD5")"#, &format!("a\n{EMPTY_MD5}")),
        (r#"a: fileCount(file("PLACE", "content"))"#, "a\n1"),
        (r#"a: integrityCheck("PLACE", "excludeFolder")"#, "a\ncontent/empty"),
    ];
    let csvpaths = csvpaths.map(|(rules, name, data)| (Language::CsvPath, rules.to_owned(), name, data));
    let schemas = schemas.map(|(rule, data)| (Language::CsvSchema, format!("version 1.1\n{rule}"), "a.csv", data));
    let attempt = |(language, rules, name, data): (Language, String, &str, &str)| {
        let rules = rules.replace("PLACE", place);
        let seen = Job { language, name, host: host.clone(), ..Job::new(&rules, data.as_bytes()) }.run();
        (rules, seen.and_then(|seen| if seen.verdicts[0].error_count == 0 { Ok(()) } else { Err(seen.report) }))
    };
    csvpaths.into_iter().chain(schemas).map(attempt).collect()
}

#[track_caller]
fn all_reach(place: &str, host: &LocalHost) {
    reach(place, host).into_iter().for_each(|(rules, result)| assert_eq!(result, Ok(()), "{rules}"));
}

#[track_caller]
fn none_reach(place: &str, host: &LocalHost, reason: &str) {
    for (rules, result) in reach(place, host) {
        let reason = if rules.contains("integrityCheck") { "no existing folder" } else { reason };
        assert!(result.as_ref().is_err_and(|said| said.contains(reason)), "{rules}: {result:?}");
    }
}

#[test]
fn a_confined_host_refuses_each_way_out_of_its_folder() {
    let folder = home_and_away();
    let free = host(&folder.path().join("home"), &[]);
    let confined = free.clone().confined();
    let [home, away] = ["home", "away"].map(|name| folder.path().join(name).display().to_string());
    for inside in [".", "../home", &home] {
        all_reach(inside, &confined);
    }
    for outside in ["../away", &away].into_iter().chain(cfg!(unix).then_some("link")) {
        all_reach(outside, &free);
        none_reach(outside, &confined, "outside the folder");
    }
}

#[test]
fn a_confined_host_judges_paths_that_do_not_exist_yet() {
    let folder = home_and_away();
    let confined = host(&folder.path().join("home"), &[]).confined();
    let allows = |path: &str| confined.locate(path.as_ref()).is_ok();
    assert_eq!(["new/deep/file", "new/../../away/file", "../new"].map(allows), [true, false, false]);
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink("../away/new", folder.path().join("home/dangling")).unwrap();
        assert_eq!(["link/new", "dangling"].map(allows), [false, false]);
    }
}

#[test]
fn a_confined_host_holds_the_data_too() {
    let folder = folder_with(&[("home/a.csv", "a\n1\n"), ("away/a.csv", "a\n1\n")]);
    let context = RunContext::default().on(host(&folder.path().join("home"), &[]).confined());
    let run = |path: &str| shardpath::run(&csvpath(&format!("${path}[*][ yes() ]")), None, &context, &[]);
    assert_eq!(run("a.csv").unwrap()[0].match_count, 2);
    assert!(run("../away/a.csv").unwrap_err().to_string().contains("outside the folder"));
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink("../away/a.csv", folder.path().join("home/book")).unwrap();
        let refusal = shardpath::run(&csvpath("$[*][ yes() ]"), Some(Data::Path("book#sheet".into())), &context, &[]);
        assert!(refusal.unwrap_err().to_string().contains("outside the folder"));
    }
}

#[test]
fn a_denying_host_gives_no_file_variable_or_server() {
    let folder = home_and_away();
    let host = LocalHost::denying().in_folder(folder.path().join("home"));
    none_reach(".", &host, "may use no file");

    let run = |rules: &str| Job { host: host.clone(), ..Job::new(rules, b"a\n{w: 3}") }.run();
    let seen = run(r#"$[1][ @path = env("PATH") @w = jsonpath(#a, "$.w") no() ]"#).unwrap();
    assert_eq!(seen.summary(), "@path = None\n@w = 3");
    assert!(run("$[1][ parquet.all(string(#a)) ]").unwrap_err().contains("may use no file"));

    let server = TcpListener::bind("127.0.0.1:0").unwrap();
    let rules = format!(r#"$[1][ sql_in(#a, "t", "c", "postgresql://kit@{}/parts") ]"#, server.local_addr().unwrap());
    assert!(run(&rules).unwrap_err().contains("may reach no server"));
    server.set_nonblocking(true).unwrap();
    assert!(server.accept().is_err());
}

#[test]
fn the_settings_of_a_server_come_from_the_host_and_stay_within_it() {
    let (folder, server) = (home_and_away(), TcpListener::bind("127.0.0.1:0").unwrap());
    let rules = format!(r#"$[1][ sql_in(#a, "t", "c", "postgresql://kit@{}/parts") ]"#, server.local_addr().unwrap());
    let host = host(&folder.path().join("home"), &[("PGPASSFILE", "../away/t.j2")]).confined();
    let refusal = Job { host, ..Job::new(&rules, b"a\nx") }.run().unwrap_err();
    assert!(refusal.contains("`passfile`: it is outside the folder"), "{refusal}");
}

#[test]
fn a_job_makes_files_in_the_folder_of_its_host() {
    let folder = folder_with(&[("t.j2", "hi")]);
    let (rules, data) =
        (csvpath(r#"$[1][ jinja("t.j2", "note.txt") ]"#), DataSet::from(Vec::from_iter(data("a\n1\n"))));
    let job = shardpath::Job::new(&rules, &data, LinePaths::default(), &[]).unwrap();
    job.run(data, RunContext::default().on(host(folder.path(), &[])), &[]).unwrap();
    job.commit(Vec::new()).unwrap();
    assert_eq!(fs::read_to_string(folder.path().join("note.txt")).unwrap(), "hi");
}
