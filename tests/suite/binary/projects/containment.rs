//! Nothing leads outside its root. Every path here that tries stays within the test's own folder.

use super::{ALL, Folder, project};

#[test]
fn a_name_cannot_climb_out_of_its_store() {
    let folder = project(&[ALL]);
    folder.write("a.csvpath", ALL);
    folder.write("groups.json", r#"{"fine": ["a.csvpath"], "../../x": ["a.csvpath"]}"#);
    let before = folder.snapshot();
    for name in ["../../x", "..", "a/b", "a\\b", folder.path("x").to_str().unwrap()] {
        for command in [
            "files add NAME orders.csv",
            "files remove NAME",
            "paths add NAME a.csvpath",
            "paths remove NAME",
            "run NAME orders",
        ] {
            folder.run(&command.replace("NAME", name)).exits(2).tells(&["cannot name a"]);
        }
    }
    folder.run("paths add groups.json").exits(2).tells(&["cannot name a"]);
    assert!(before == folder.snapshot());
}

#[test]
fn a_template_token_cannot_climb_out_of_the_store_or_the_archive() {
    let folder = project(&[ALL]);
    folder.write("in/note", "");
    folder.run("files add orders in/../orders.csv --template :1/:1/:filename").exits(2).tells(&["takes \"..\""]);
    folder.run("files add dotted in/../orders.csv").exits(0);
    folder.run("run g dotted --template :1/:1/:run_dir").exits(2).tells(&["takes \"..\""]);
    assert_eq!(folder.list(""), ["config", "in", "inputs", "orders.csv"]);
}

#[test]
fn an_identity_or_a_stream_cannot_climb_out_of_its_run() {
    let folder = project(&[ALL]);
    for rules in [
        "~ id: ../x ~ $[*][ yes() ]",
        "~ id: manifest.json ~ $[*][ yes() ]",
        "~ print-mode: separate ~ $[*][ print(\"a\", \"../x\") ]",
    ] {
        folder.write("inputs/named_paths/g/group.csvpaths", rules);
        folder.run("run g orders").exits(2).tells(&["cannot name a"]);
    }
    assert!(!folder.path("archive").exists());
}

#[test]
fn a_transfer_path_from_the_data_cannot_leave_the_transfers() {
    let folder = project(&["~ transfer-mode: data > v ~ $[1][ @v = #to ]"]);
    folder.write("outside/kept", "kept");
    folder.write("transfers/note", "");
    let mut targets = vec![
        "../outside/kept".to_owned(),
        "a/../../outside/kept".into(),
        folder.path("outside/kept").display().to_string(),
    ];
    #[cfg(unix)]
    for (link, to, target) in
        [("folder", "outside", "folder/new/x"), ("file", "outside/kept", "file"), ("loose", "outside/x", "loose")]
    {
        std::os::unix::fs::symlink(folder.path(to), folder.path("transfers").join(link)).unwrap();
        targets.push(target.into());
    }
    for target in targets {
        folder.write("to.csv", format!("to\n{target}\n"));
        folder.run("run g orders --add to.csv").exits(2).tells(&["does not lead to a place within transfers"]);
    }
    assert_eq!((folder.list("outside"), folder.read("outside/kept")), (vec!["kept".to_owned()], "kept".to_owned()));
}

#[test]
fn pruning_deletes_nothing_outside_the_archive() {
    let folder = Folder::with(&[("archive/g/note", "")]);
    folder.plant_run("../../outside/2020-01-01_00-00-00", "complete");
    folder.run("runs prune --keep 0 --yes").exits(0);
    assert_eq!(folder.list("outside"), ["2020-01-01_00-00-00"]);
}
