//! Runs rules in-process in several ways, all of which must give the same bytes.

use std::io;
use std::num::NonZeroUsize;
use std::sync::Mutex;

use shardpath::input::Data;
use shardpath::report::{Collected, JsonReport};
use shardpath::{
    CompileOptions, Conventions, Error, GroupOptions, Kind, Language, LocalHost, Output, OutputFormat, Piece, Review,
    Rules, RunContext, RunOptions, SchemaOptions, Step, Verdict,
};
use shardpath_engine::Compiled;
use shardpath_scalar::date::DateTime;
use shardpath_storage::Location;
use tempfile::TempDir;

use crate::made::{Made, as_csv};
use crate::storage::one_file;

/// One way of running that must not change any result.
#[derive(Debug, Clone, Copy)]
struct Way {
    planned: bool,
    threads: usize,
    shard_size: usize,
    batch_rows: usize,
    feed: Feed,
}

/// How the data reaches the engine.
#[derive(Debug, Clone, Copy)]
enum Feed {
    Bytes,
    Stream,
    /// From the disk, of which each worker reads its own shards.
    File,
}

/// The first is the definition: unplanned, a row at a time.
const WAYS: [Way; 5] = [
    Way { planned: false, threads: 1, shard_size: 1 << 20, batch_rows: 1, feed: Feed::Bytes },
    Way { planned: true, threads: 1, shard_size: 1 << 20, batch_rows: 1024, feed: Feed::Bytes },
    Way { planned: true, threads: 2, shard_size: 200, batch_rows: 3, feed: Feed::Stream },
    Way { planned: true, threads: 1, shard_size: 1, batch_rows: 1, feed: Feed::Bytes },
    Way { planned: true, threads: 3, shard_size: 16, batch_rows: 1024, feed: Feed::File },
];

/// Rules and data.
pub struct Job<'j> {
    pub rules: &'j str,
    pub language: Language,
    pub name: &'j str,
    pub data: &'j [u8],
    pub options: RunOptions,
    pub conventions: Conventions,
    pub require_match: bool,
    pub schema: SchemaOptions,
    pub group: GroupOptions,
    pub host: LocalHost,
    /// That of the lines. Parquet is shown as CSV.
    pub format: Option<OutputFormat>,
}

/// All that a run gives.
#[derive(Debug)]
pub struct Seen {
    pub verdicts: Vec<Verdict>,
    pub report: String,
    /// The warnings about the rules themselves.
    pub warnings: Vec<String>,
    /// For each program, its collected and its unmatched lines.
    pub lines: Vec<[String; 2]>,
    /// The first program's printouts as `> text`, and its errors as `! line N`.
    pub log: Vec<String>,
    /// The files that the first program makes, each under a line `==> name <==`. A table is shown as CSV.
    pub files: Vec<String>,
}

impl Seen {
    pub fn result(&self, unit: usize) -> serde_json::Value {
        serde_json::from_str::<serde_json::Value>(&self.report).expect("the report is JSON")["results"][unit].take()
    }

    /// The first program's results, as the examples of the functions give them.
    pub fn summary(&self) -> String {
        let variables = self.verdicts[0].variables.iter().map(|(name, value)| {
            let mut line = format!("@{name} = ");
            value.write_repr(&mut line);
            line
        });
        let lines = self.lines[0][0].lines().map(str::to_owned);
        lines.chain(self.log.iter().cloned()).chain(variables).chain(self.files.clone()).collect::<Vec<_>>().join("\n")
    }
}

/// The results of a csvpath on CSV text. It must compile and run.
#[track_caller]
pub fn run(rules: &str, data: &str) -> Seen {
    Job::new(rules, data.as_bytes()).run().unwrap_or_else(|refusal| panic!("{refusal}"))
}

/// A new folder with these files. The text of a `.db` file is the SQL that makes it.
pub fn folder_with(files: &[(&str, &str)]) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in files {
        let path = folder.path().join(name);
        path.parent().into_iter().try_for_each(std::fs::create_dir_all).unwrap();
        match name.ends_with(".db") {
            true => rusqlite::Connection::open(path).unwrap().execute_batch(text).unwrap(),
            false => std::fs::write(path, text).unwrap(),
        }
    }
    folder
}

/// The results of a csvpath in a [folder with](folder_with) these files, of which the first is the data.
#[track_caller]
pub fn run_among(rules: &str, files: &[(&str, &str)]) -> Result<Seen, String> {
    let folder = folder_with(files);
    let host = LocalHost::of_process().in_folder(folder.path());
    Job { name: files[0].0, host, ..Job::new(rules, files[0].1.as_bytes()) }.run()
}

impl<'j> Job<'j> {
    pub fn new(rules: &'j str, data: &'j [u8]) -> Self {
        Self {
            rules,
            language: Language::CsvPath,
            name: "data.csv",
            data,
            options: RunOptions::default(),
            conventions: Conventions::default(),
            require_match: false,
            schema: SchemaOptions::default(),
            group: GroupOptions::default(),
            host: LocalHost::of_process(),
            format: None,
        }
    }

    /// The results, or the message with which the job is refused. Panics if two ways differ.
    #[track_caller]
    pub fn run(&self) -> Result<Seen, String> {
        // A file that has only just been written is waited for, so it is made first and read last.
        let file = one_file(self.name, self.data);
        let [definition, others @ ..] =
            WAYS.map(|way| (way, self.run_in(way, &file, true).map_err(|error| error.to_string())));
        let bytes = |seen: &Result<Seen, String>| {
            seen.as_ref()
                .map(|seen| (seen.report.clone(), seen.lines.clone(), seen.files.clone()))
                .map_err(String::clone)
        };
        let context =
            || format!("on\n{}\n{}", self.rules, String::from_utf8_lossy(&self.data[..self.data.len().min(2000)]));
        for (way, seen) in others {
            assert_eq!(bytes(&seen), bytes(&definition.1), "{way:?} differs {}", context());
        }
        // A value that a table cannot hold is an error only where it is written.
        if self.format.is_some() {
            return definition.1;
        }
        let validated = self.run_in(WAYS[1], &file, false).map(|seen| seen.report).ok();
        assert_eq!(
            validated.as_ref(),
            definition.1.as_ref().ok().map(|seen| &seen.report),
            "validating differs {}",
            context()
        );
        definition.1
    }

    fn run_in(&self, way: Way, file: &Location, collect: bool) -> Result<Seen, Error> {
        let now = DateTime::from_instant(1_741_000_000_000_000);
        let compile = CompileOptions {
            collect,
            unmatched: collect && !self.group.archived,
            planned: way.planned,
            conventions: self.conventions.clone(),
            require_match: self.require_match,
            schema: self.schema.clone(),
            group: self.group.clone(),
            ..Default::default()
        };
        let rules = Rules::compile("rules", self.rules, self.language, &compile)?;
        let Way { threads, shard_size, batch_rows, .. } = way;
        // Tiny shards of a large input would only be slow.
        let shard_size = shard_size.max(self.data.len() / 200);
        let options = RunOptions {
            threads: NonZeroUsize::new(threads),
            shard_size,
            batch_rows,
            now,
            seed: Some(1),
            ..self.options.clone()
        };
        let (name, bytes) = (self.name.to_owned(), self.data.to_vec());
        let data = match way.feed {
            Feed::Stream if rules.units().len() == 1 => Data::Reader { name, reader: Box::new(io::Cursor::new(bytes)) },
            Feed::File => Data::Stored(file.clone()),
            _ => Data::Bytes { name, bytes },
        };
        let collected = Collected::new(rules.units().iter().map(|_| [Some(Vec::new()), Some(Vec::new())]).collect());
        let collected = collected.with_formats([self.format; 2]);
        let (report, log) = (JsonReport::new(&rules, Vec::new())?, Log::default());
        let made = Made::default();
        let context = RunContext::from(&options).on(self.host.clone());
        let verdicts = shardpath::run(&rules, Some(data), context, &[&collected, &report, &log, &made])?;
        let text = |bytes: Vec<u8>| String::from_utf8(bytes).expect("outputs are UTF-8");
        let shown = |bytes: Vec<u8>| if bytes.starts_with(b"PAR1") { as_csv(bytes) } else { text(bytes) };
        let lines = collected.into_writers().into_iter().map(|pair| pair.map(|lines| shown(lines.unwrap_or_default())));
        Ok(Seen {
            verdicts,
            warnings: (Review::before_run(&rules, [self.name.to_owned()], &options).diagnostics.iter())
                .map(|warning| warning.render(self.rules, "rules", false))
                .collect(),
            report: text(report.finish()?),
            lines: lines.collect(),
            log: log.0.into_inner().unwrap(),
            files: made.shown(),
        })
    }
}

#[derive(Default)]
struct Log(Mutex<Vec<String>>);

impl Output for Log {
    fn prepare(&self, piece: &Piece) -> Option<Step<'_>> {
        let entries = piece.findings.iter().filter(|_| piece.unit == 0).map(|finding| match finding.kind {
            Kind::Printout => format!("> {}", finding.text.replace('\n', "\n> ")),
            Kind::Error | Kind::Warning => format!("! line {}", finding.line),
        });
        let entries: Vec<String> = entries.collect();
        Some(Box::new(move || {
            self.0.lock().unwrap().extend(entries);
            Ok(())
        }))
    }
}
