//! Keeps the files that rules make in memory.

use std::collections::BTreeMap;
use std::io::{self, Cursor};
use std::sync::Mutex;

use shardpath::{Content, FilePart, Output, OutputEvent};
use shardpath_formats::parquet_as_csv;

/// The first program's files, by path.
#[derive(Default)]
pub struct Made(Mutex<BTreeMap<String, Content>>);

impl Output for Made {
    fn write(&self, event: OutputEvent) -> io::Result<()> {
        match event {
            OutputEvent::File { unit, part: FilePart { path, content } } => {
                let mut files = self.0.lock().unwrap();
                match (files.get_mut(path), content) {
                    _ if unit > 0 => {}
                    (Some(Content::Table(bytes)), Content::Table(more)) => bytes.extend(more),
                    _ => _ = files.insert(path.clone(), content.clone()),
                }
                Ok(())
            }
            _ => Ok(()),
        }
    }
}

/// A Parquet file as CSV.
pub fn parquet_text(file: Vec<u8>) -> String {
    io::read_to_string(parquet_as_csv(Box::new(Cursor::new(file)), 1).unwrap().0).unwrap()
}

impl Made {
    /// Each file under a line with its name. A table comes back as CSV.
    pub fn shown(self) -> Vec<String> {
        let text = |content| match content {
            Content::Whole { text, .. } => text,
            Content::Table(bytes) => parquet_text(bytes),
        };
        let files = self.0.into_inner().unwrap().into_iter();
        files.map(|(path, content)| format!("==> {path} <==\n{}", text(content).trim_end())).collect()
    }
}
