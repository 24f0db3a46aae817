//! Many processes at once, and processes that are killed.

use std::collections::HashSet;
use std::process::Child;
use std::thread::sleep;
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use super::{ALL, Folder, ORDERS, project};
use crate::binary::Ended;

const COUNTER: &str = "~ id: count transfer-mode: vars > log+ ~ $[*][ @n = count_lines() @log = \"log\" ]";

fn start(folder: &Folder, arguments: &str) -> Child {
    folder.command(arguments).spawn().unwrap()
}

fn wait(child: Child) -> Ended {
    child.wait_with_output().unwrap().into()
}

fn distinct(list: &Value, key: &str) -> usize {
    list.as_array().unwrap().iter().map(|entry| entry[key].as_str().unwrap()).collect::<HashSet<_>>().len()
}

#[test]
fn sixteen_runs_at_once_lose_nothing() {
    let folder = project(&[ALL, COUNTER]);
    let content = |n: usize| format!("{ORDERS}{n},new,1\n");
    (0..16).for_each(|n| folder.write(&format!("{n}.csv"), content(n)));
    let children: Vec<Child> =
        (0..16).map(|n| start(&folder, &format!("run g orders --add {n}.csv --format json"))).collect();
    for (n, child) in children.into_iter().enumerate() {
        let ran = wait(child).exits(0).json();
        let data = folder.read(ran["runs"][0]["results"][0]["data"].as_str().unwrap());
        assert_eq!(data, content(n).replace('\n', "\r\n"));
    }
    let entries = folder.json("archive/manifest.json");
    assert_eq!(
        [distinct(&entries, "run_home"), distinct(&entries, "uuid"), folder.list("archive/g").len()],
        [16, 32, 16]
    );
    for manifest in ["inputs/named_files/manifest.json", "inputs/named_files/orders/manifest.json"] {
        assert_eq!(distinct(&folder.json(manifest), "fingerprint"), 17);
    }
    assert_eq!(folder.read("transfers/log"), folder.result("count/vars.json").repeat(16));
}

#[test]
fn threads_that_register_and_append_at_once_lose_nothing() {
    let folder = project(&[ALL]);
    std::thread::scope(|scope| {
        for n in 0..8 {
            let (folder, project) = (&folder, folder.project());
            scope.spawn(move || {
                folder.write(&format!("{n}.csv"), n.to_string());
                project.files().add("orders", &format!("{n}.csv"), None).unwrap();
                let append = shardpath::project::LoadOptions { append: true, template: None };
                project.paths().add_texts("g", &[format!("~ id: n{n} ~ $[*][ yes() ]")], &append).unwrap();
            });
        }
    });
    assert_eq!(folder.project().files().versions("orders").unwrap().len(), 9);
    assert_eq!(folder.project().paths().get("g").unwrap().members.len(), 9);
}

#[test]
fn kills_at_random_moments_lose_nothing() {
    let folder = project(&[ALL, COUNTER]);
    let content = |n: usize| format!("{ORDERS}{}", format!("{n},new,1\n").repeat(2000));
    let (mut random, mut span, mut finished) = (fastrand::Rng::with_seed(7), Duration::ZERO, Vec::new());
    for n in 0..40 {
        folder.write("next.csv", content(n));
        let (started, mut child) = (Instant::now(), start(&folder, "run g orders --add next.csv --format json"));
        // Every tenth is left to finish, and shows how long a run takes.
        if n % 10 != 0 {
            sleep(span.mul_f64(random.f64()));
            child.kill().unwrap();
        }
        let output = child.wait_with_output().unwrap();
        if output.status.code().is_some() {
            finished.push(Ended::from(output).exits(0).json()["runs"][0]["uuid"].clone());
            span = started.elapsed();
        }
    }
    folder.run("run g orders").exits(0);

    for (path, content) in folder.snapshot().into_iter().filter(|(path, _)| path.ends_with("manifest.json")) {
        assert!(serde_json::from_slice::<Value>(&content.unwrap()).is_ok(), "{path}");
    }
    let project = folder.project();
    let runs = project.archive().runs(None).unwrap();
    assert_eq!(runs.len(), folder.list("archive/g").len());
    assert_eq!(runs.len() * 2, folder.json("archive/manifest.json").as_array().unwrap().len());
    for run in &runs {
        let manifest = run.manifest().unwrap();
        let input = folder.read(&manifest.named_file_path.unwrap());
        assert!(folder.read(run.result("all").unwrap().data_file().as_str()) == input.replace('\n', "\r\n"));
        finished.retain(|uuid| *uuid != manifest.uuid);
    }
    assert_eq!(finished, [Value::Null; 0]);
    let whole: HashSet<String> = (0..40).map(content).chain([ORDERS.into()]).collect();
    assert!(
        project.files().versions("orders").unwrap().iter().all(|version| whole.contains(&folder.read(&version.file)))
    );
    assert_eq!(folder.read("transfers/log").replace(&folder.result("count/vars.json"), ""), "");
}

#[test]
fn a_killed_run_is_not_the_latest_and_is_pruned() {
    let folder = project(&["$[*][ print(\"a line of print, of which there are more than a pipe holds\") ]"]);
    folder.run("run g orders").exits(0);
    let latest = folder.latest("");
    folder.write("long.csv", "a\n".repeat(50_000));
    // Nobody reads what it prints, so it cannot end.
    let mut child = start(&folder, "run g orders --add long.csv");
    let status = || folder.listed("--unfinished", &["status", "group"]);
    let deadline = Instant::now() + Duration::from_secs(60);
    while status() != json!([["running", "g"]]) {
        assert!(Instant::now() < deadline, "the run did not start");
    }
    folder.run("runs prune --keep 1 --yes").exits(0).tells(&["0 killed"]);
    child.kill().and_then(|()| child.wait()).unwrap();

    assert_eq!((status(), folder.latest(""), folder.list("archive/g").len()), (json!([["killed", "g"]]), latest, 1));
    folder.run("runs prune --keep 1 --yes").exits(0).tells(&["1 killed"]);
    assert!(folder.list("archive/.running").is_empty());
}

#[test]
fn a_run_that_was_killed_just_before_it_was_listed_is_listed_by_the_next() {
    let folder = project(&[ALL]);
    folder.run("run g orders").exits(0);
    folder.write("archive/manifest.json", "[]");
    for runs in [2, 3] {
        folder.write("archive/.running/0123/lock", "");
        folder.run("run g orders").exits(0);
        assert_eq!(folder.json("archive/manifest.json").as_array().unwrap().len(), runs);
    }
}
