//! What a run reads: a version of a named file, or the lines of an earlier result.

use std::sync::Mutex;

use shardpath_engine::input::ReadOptions;
use shardpath_engine::{Error, RunOptions, lock};
use shardpath_storage::segments;

use crate::reference::{self, FILES, RESULTS, Reference};
use crate::{Location, Project, Resolved, RunResult, Version, fingerprint, refuse};

/// A file to run on.
#[derive(Debug, Clone)]
pub struct RunInput {
    /// Where it is stored.
    pub file: Location,
    /// Its SHA-256 when it was stored, if that was noted.
    pub(super) fingerprint: Option<String>,
    /// The registration that it goes back to.
    pub(super) uuid: Option<String>,
    /// The path that a run's template takes segments of.
    pub(super) source: String,
    pub(super) is_result: bool,
    /// The registration that it is, if it is one.
    pub(super) version: Option<Version>,
    sheet: Option<String>,
}

/// The files that a name or a reference picks. It is an error if there are none.
pub(crate) fn find(project: &Project, name: &str, version: Option<Version>) -> Result<Vec<RunInput>, Error> {
    let inputs: Vec<RunInput> = if reference::kind(name) == Some(RESULTS) {
        let results = match project.archive().resolve(name)? {
            Resolved::Results(results) => results,
            Resolved::Runs(runs) => {
                runs.iter().map(|run| Ok((run.one_result(None)?, None))).collect::<Result<_, Error>>()?
            }
            Resolved::Versions(_) | Resolved::Csvpaths(_) => Vec::new(),
        };
        if results.is_empty() {
            return Err(project.archive().no_run(name));
        }
        results.into_iter().map(|(result, file)| RunInput::of_result(&result, file)).collect::<Result<_, _>>()?
    } else {
        if project.locate(name).is_file() && Reference::parse(name, FILES).is_err() {
            return refuse(format!("{name} is a path, and a run takes a named file; give a name, and --add {name}"));
        }
        let versions = version.map_or_else(|| project.files().get(name), |version| Ok(vec![version]))?;
        versions.into_iter().map(|version| RunInput::of_version(project, version)).collect()
    };
    Ok(inputs)
}

impl RunInput {
    pub(crate) fn of_version(project: &Project, version: Version) -> Self {
        let Version { file, fingerprint, uuid, from, mark, .. } = version.clone();
        let (fingerprint, uuid, version) = (Some(fingerprint), Some(uuid), Some(version));
        Self { file: project.locate(&file), fingerprint, uuid, source: from, is_result: false, version, sheet: mark }
    }

    /// A file that could not be registered.
    pub(super) fn unregistered(file: Location) -> Self {
        Self {
            source: file.to_string(),
            file,
            fingerprint: None,
            uuid: None,
            is_result: false,
            version: None,
            sheet: None,
        }
    }

    fn of_result(result: &RunResult, file: Option<Location>) -> Result<Self, Error> {
        let file = file.unwrap_or_else(|| result.data_file());
        if !file.exists() {
            let reason = format!("{} has no {}: it kept no such lines", result.reference(), file.name());
            return Err(Error::NotFound(reason));
        }
        Ok(Self {
            fingerprint: result.manifest.fingerprint_of(file.name()).map(str::to_owned),
            uuid: result.run.manifest()?.named_file_uuid,
            source: file.to_string(),
            is_result: true,
            version: None,
            sheet: None,
            file,
        })
    }

    /// The path that it came from. Among several versions, the start of its fingerprint tells it from the others.
    pub fn title(&self, is_among_others: bool) -> String {
        match self.fingerprint.as_ref().and_then(|fingerprint| fingerprint.get(..8)).filter(|_| is_among_others) {
            Some(start) => format!("{} ({start})", self.source),
            None => self.source.clone(),
        }
    }

    /// The last part of the path that it came from.
    pub(super) fn source_name(&self) -> &str {
        segments(&self.source).next_back().unwrap_or_default()
    }

    /// Where it is stored, with the sheet that was registered.
    pub(crate) fn with_sheet(&self) -> Location {
        match &self.sheet {
            Some(sheet) => self.file.parent().join(format!("{}#{sheet}", self.file.name())),
            None => self.file.clone(),
        }
    }

    /// The options for reading this file, or the lines that an `earlier` csvpath collected from it.
    pub(super) fn options(&self, asked: &RunOptions, earlier: bool) -> RunOptions {
        let ReadOptions { max_record_size, max_columns, .. } = asked.read;
        let read = match self.is_result || earlier {
            true => ReadOptions { max_record_size, max_columns, ..ReadOptions::default() },
            false => ReadOptions { sheet: asked.read.sheet.clone().or(self.sheet.clone()), ..asked.read.clone() },
        };
        RunOptions { read, ..asked.clone() }
    }
}

/// Hashes an input beside its scan. One worker does so before it takes any shard.
pub(super) struct InputVerifier {
    input: RunInput,
    fingerprint: Mutex<Option<Result<String, Error>>>,
}

impl InputVerifier {
    pub(super) fn new(input: &RunInput) -> Self {
        Self { input: input.clone(), fingerprint: Mutex::default() }
    }

    pub(super) fn hash(&self) {
        lock(&self.fingerprint).get_or_insert_with(|| fingerprint::of_file(&self.input.file));
    }

    /// The fingerprint that the file has now, and what is wrong if it had another.
    pub(super) fn finish(&self) -> Result<(String, Option<String>), Error> {
        let now = lock(&self.fingerprint).take().unwrap_or_else(|| fingerprint::of_file(&self.input.file))?;
        let changed = self.input.fingerprint.as_ref().is_some_and(|stored| *stored != now);
        let complaint = changed.then(|| format!("it has changed since it was stored: its fingerprint is now {now}"));
        Ok((now, complaint))
    }
}
