//! The commands of a project, and what they leave in its folders.

mod config;
mod containment;
#[cfg(unix)]
mod crashes;
mod files;
mod housekeeping;
mod kinds;
mod modes;
mod nightly;
mod paths;
mod recovery;
mod references;
mod runs;
#[cfg(unix)]
mod scarcity;
mod transfers;

use std::collections::BTreeMap;

use serde_json::{Value, json};
use shardpath::project::{LoadOptions, Project};

use super::{Folder, members};

const ORDERS: &str = "id,name,qty\n1,ann,5\n2,bob,0\n3,\"c,y\",7\n4,dee,x\n";
const ALL: &str = "~ id: all ~ $[*][ yes() ]";
const SEPARATOR: &str = "\n---- CSVPATH ----\n";

/// A project with the named file `orders`, and these csvpaths as the group `g`.
fn project(csvpaths: &[&str]) -> Folder {
    let folder = Folder::with(&[("orders.csv", ORDERS)]);
    folder.project().files().add("orders", "orders.csv", None).unwrap();
    folder.load("g", csvpaths);
    folder
}

impl Folder {
    fn project(&self) -> Project {
        Project::open(self.path("")).unwrap()
    }

    #[track_caller]
    fn load(&self, group: &str, csvpaths: &[&str]) {
        self.project().paths().add_texts(group, csvpaths, &LoadOptions::default()).unwrap();
    }

    /// The path of something in the latest run of `g`.
    #[track_caller]
    fn latest(&self, name: &str) -> String {
        format!("{}/{name}", self.project().archive().run("g").unwrap().home)
    }

    /// A file of the latest run of `g`.
    #[track_caller]
    fn result(&self, name: &str) -> String {
        self.read(&self.latest(name))
    }

    #[track_caller]
    fn result_json(&self, name: &str) -> Value {
        self.json(&self.latest(name))
    }

    /// These fields of each run that `runs list` gives.
    #[track_caller]
    fn listed(&self, arguments: &str, fields: &[&str]) -> Value {
        members(&self.run(&format!("runs list {arguments} --format json")).exits(0).json()["runs"], fields)
    }

    /// The path of the current version of `orders`.
    fn stored(&self) -> String {
        self.project().files().get("orders").unwrap().remove(0).file
    }

    /// Puts a complete run of `g` in the archive, as the Python library would have on another day.
    fn plant_run(&self, place: &str, status: &str) {
        let home = format!("archive/g/{place}");
        self.write(&format!("{home}/manifest.json"), json!({"status": status, "all_valid": true}).to_string());
        let list = self.path("archive/manifest.json").exists().then(|| self.json("archive/manifest.json"));
        let mut entries = list.and_then(|list| list.as_array().cloned()).unwrap_or_default();
        entries.push(json!({"run_home": home, "named_paths_name": "g"}));
        self.write("archive/manifest.json", format!("{:#}", json!(entries)));
    }

    /// Every path in the folder, with the content of each file.
    fn snapshot(&self) -> BTreeMap<String, Option<Vec<u8>>> {
        let root = self.path("");
        let paths = walkdir::WalkDir::new(&root).into_iter().map(|entry| entry.unwrap().into_path());
        paths.map(|path| (path.strip_prefix(&root).unwrap().display().to_string(), std::fs::read(&path).ok())).collect()
    }
}
