//! The kinds of errors, by which a caller tells a wrong name from a wrong request and from another's doing.

use std::fs::{self, File};
use std::{io, thread};

use shardpath::project::{Project, RunRequest};
use shardpath::{Error, ErrorKind, Output, OutputEvent};

use super::{ALL, project};

#[track_caller]
fn assert_fails<T>(result: Result<T, Error>, kind: ErrorKind, words: &str) {
    let error = result.err().expect("an error");
    assert!(error.kind() == kind && error.to_string().contains(words), "{:?}: {error}", error.kind());
}

fn run(project: &Project, file: &str, outputs: &[&dyn Output]) -> Result<(), Error> {
    let job = project.prepare(RunRequest::new("g", file))?;
    job.run(&job.inputs()[0], outputs).map(drop)
}

#[test]
fn a_name_that_leads_to_nothing_is_not_found() {
    let folder = project(&[ALL, "~ id: other ~ $[*][ yes() ]"]);
    let (project, not_found) = (folder.project(), ErrorKind::NotFound);
    assert_fails(project.files().get("none"), not_found, "there is no file named");
    assert_fails(project.files().get("$orders.files.:7"), not_found, "no version of orders fits");
    assert_fails(project.files().add("new", "none.csv", None), not_found, "there is no such file");
    assert_fails(project.paths().get("none"), not_found, "there is no group named");
    assert_fails(project.paths().get("g#none"), not_found, "is none of the group's csvpaths");
    assert_fails(project.archive().run("g"), not_found, "holds no complete run");
    run(&project, "orders", &[]).unwrap();
    assert_fails(project.resolve("$g.results.:last.none"), not_found, "has no result");
    assert_fails(run(&project, "$g.results.:last.all:unmatched", &[]), not_found, "kept no such lines");

    assert_fails(project.resolve("$g.results.:last:data"), ErrorKind::BadRequest, "has several results");
    assert_fails(project.resolve("$g.results.:lats"), ErrorKind::BadRequest, ":lats is not");
}

#[test]
fn a_stored_file_that_has_changed_is_a_conflict() {
    let folder = project(&[ALL]);
    folder.write(&folder.stored(), "id\n1\n");
    assert_fails(run(&folder.project(), "orders", &[]), ErrorKind::Conflict, "has changed since it was stored");
}

#[test]
fn a_run_whose_folder_is_taken_is_a_conflict() {
    struct Squatter(Project);

    impl Output for Squatter {
        fn write(&self, _: OutputEvent) -> io::Result<()> {
            let running = self.0.archive().unfinished().unwrap().remove(0);
            self.0.locate(&running.manifest.identity.run_home.unwrap()).create_folders()
        }
    }

    let folder = project(&[ALL]);
    let ran = run(&folder.project(), "orders", &[&Squatter(folder.project())]);
    assert_fails(ran, ErrorKind::Conflict, "another program has made");
}

#[test]
fn a_name_that_is_removed_while_it_is_added_to_is_a_conflict() {
    let folder = project(&[ALL]);
    let lock = File::create(folder.path("inputs/named_files/.lock")).unwrap();
    lock.lock().unwrap();
    thread::scope(|scope| {
        let adding = scope.spawn(|| folder.project().files().add("new", "orders.csv", None));
        let copy = folder.path(&folder.stored().replace("/orders/", "/new/"));
        while fs::remove_file(&copy).is_err() && !adding.is_finished() {
            thread::yield_now();
        }
        lock.unlock().unwrap();
        assert_fails(adding.join().unwrap(), ErrorKind::Conflict, "was removed while");
    });
}
