//! The commands as a user meets them: the real binary, in a folder of its own.

mod archives;
#[cfg(target_os = "linux")]
mod arrival;
mod bench;
#[cfg(unix)]
mod changing_files;
mod csv_sanity;
mod csv_validator;
mod data_packages;
mod empty_rows;
mod endings;
#[cfg(unix)]
mod faults;
mod files;
mod groups;
mod help;
mod inputs;
mod inspect;
mod limits;
#[cfg(unix)]
mod manual;
mod many;
#[cfg(target_os = "linux")]
mod memory;
mod names;
mod nightly;
mod outages;
mod page;
mod projects;
mod quarantine;
mod refusals;
mod reports;
#[cfg(unix)]
mod rewritten;
mod runs;
mod secrets;
mod settings;
mod starters;
#[cfg(unix)]
mod terminal;
mod typed_outputs;
mod wording;

use std::fs;
use std::io::{Seek, Write};
use std::path::PathBuf;
use std::process::{Command, Output, Stdio};

use serde_json::Value;
use tempfile::TempDir;

const ORDERS: [(&str, &str); 2] = [
    ("orders.csvpath", include_str!("../../../corpora/orders/orders.csvpath")),
    ("orders.csv", include_str!("../../../corpora/orders/orders.csv")),
];
const STOCK: (&str, &str) = ("stock.csv", "item,qty\nnut,4\ncam,12\nrod,7\n");

/// A working folder.
pub struct Folder(TempDir);

/// How a command ended.
#[derive(Debug)]
pub struct Ended {
    pub status: i32,
    pub out: String,
    pub err: String,
}

impl Folder {
    /// A folder with these files, by name and text.
    pub fn with(files: &[(&str, &str)]) -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        files.iter().for_each(|(name, text)| folder.write(name, text));
        folder
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        let path = self.0.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    #[track_caller]
    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.0.path().join(name)).unwrap()
    }

    #[track_caller]
    pub fn json(&self, name: &str) -> Value {
        serde_json::from_str(&self.read(name)).unwrap()
    }

    /// The names in a subfolder, sorted.
    pub fn list(&self, name: &str) -> Vec<String> {
        let entries = fs::read_dir(self.0.path().join(name)).unwrap();
        let mut names: Vec<String> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    /// Runs `shardpath` with arguments that are separated by spaces.
    pub fn run(&self, arguments: &str) -> Ended {
        self.pipe(arguments, "")
    }

    /// As `run`, with text on standard input.
    pub fn pipe(&self, arguments: &str, input: &str) -> Ended {
        let mut stdin = tempfile::tempfile().unwrap();
        stdin.write_all(input.as_bytes()).and_then(|()| stdin.rewind()).unwrap();
        self.command(arguments).stdin(stdin).output().unwrap().into()
    }

    /// The command that `run` runs, with pipes for all three streams.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_shardpath"));
        command.args(arguments.split(' ')).current_dir(&self.0);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }
}

impl From<Output> for Ended {
    #[track_caller]
    fn from(output: Output) -> Self {
        let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        let Some(status) = output.status.code() else { panic!("it ended with {}:\n{err}", output.status) };
        Self { status, out, err }
    }
}

impl Ended {
    /// Asserts the exit status.
    #[track_caller]
    pub fn exits(self, status: i32) -> Self {
        assert_eq!(self.status, status, "{self:#?}");
        self
    }

    /// Asserts that each of the texts is on standard output.
    #[track_caller]
    pub fn prints(self, texts: &[&str]) -> Self {
        texts.iter().for_each(|text| assert!(self.out.contains(text), "no {text:?} in\n{}", self.out));
        self
    }

    /// Asserts that each of the texts is on standard error.
    #[track_caller]
    pub fn tells(self, texts: &[&str]) -> Self {
        texts.iter().for_each(|text| assert!(self.err.contains(text), "no {text:?} in\n{}", self.err));
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.out).unwrap()
    }
}

/// Runs a command with several numbers of threads and sizes of shards, which must change neither what it says nor the
/// `files` that it writes.
#[track_caller]
fn in_every_way(folder: &Folder, arguments: &str, files: &[&str]) -> Ended {
    let run = |way| {
        let ended = folder.run(&format!("{arguments} {way}"));
        let files =
            Vec::from_iter(files.iter().map(|name| fs::read(folder.path(name)).unwrap().escape_ascii().to_string()));
        ((ended.status, ended.out.clone(), ended.err.clone(), files), ended)
    };
    let (expected, ended) = run("--threads 1");
    for way in ["--threads 3", "--threads 3 --shard-size 1", "--threads 2 --shard-size 40"] {
        assert_eq!(run(way).0, expected, "{arguments} {way}");
    }
    ended
}

/// These members of each object in a list.
fn members(list: &Value, keys: &[&str]) -> Value {
    list.as_array()
        .unwrap()
        .iter()
        .map(|object| keys.iter().map(|key| object[key].clone()).collect::<Value>())
        .collect()
}
