//! Keeps the files that rules make in memory.

use std::collections::BTreeMap;
use std::io;
use std::sync::Mutex;

use shardpath::input::Data;
use shardpath::report::Collected;
use shardpath::{CompileOptions, Content, FilePart, Language, Output, OutputEvent, Rules, RunOptions};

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

impl Made {
    /// Each file under a line with its name. A table comes back as CSV.
    pub fn shown(self) -> Vec<String> {
        let text = |content| match content {
            Content::Whole { text, .. } => text,
            Content::Table(bytes) => as_csv(bytes),
        };
        let files = self.0.into_inner().unwrap().into_iter();
        files.map(|(path, content)| format!("==> {path} <==\n{}", text(content).trim_end())).collect()
    }
}

/// All lines of a Parquet file.
pub fn as_csv(bytes: Vec<u8>) -> String {
    let options = CompileOptions { collect: true, ..CompileOptions::default() };
    let rules = Rules::compile("rules", "$[*][ yes() ]", Language::CsvPath, &options).unwrap();
    let collected = Collected::new(vec![[Some(Vec::new()), None]]);
    let data = Data::Bytes { name: "table.parquet".into(), bytes };
    shardpath::run(&rules, Some(data), RunOptions::default(), &[&collected]).unwrap();
    String::from_utf8(collected.into_writers().remove(0)[0].take().unwrap()).unwrap()
}
