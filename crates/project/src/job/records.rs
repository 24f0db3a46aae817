//! The JSON of a run, with the fields that the Python library writes.

use std::io::{self, Write};

use serde_json::{Map, Value};
use shardpath_engine::{Compiled, Verdict};
use shardpath_report::write_member;
use shardpath_scalar::text::redact;
use shardpath_vm::{End, Secrets};

use super::errors::ErrorOrigin;
use super::running::EndedCsvpath;
use super::writer::Fingerprints;
use super::{GroupJob, RunInput};
use crate::archive::printouts::{LENGTHS, PRINTOUTS};
use crate::archive::{DATA, file_named};
use crate::manifest::tolerantly;
use crate::manifest::{ModeSettings, ResultManifest, ResultMeta, RunIdentity, RunManifest, RunStatus, RuntimeData};
use crate::stored::MANIFEST;
use crate::time::UtcTime;
use crate::{Location, Run, author, new_uuid};

/// The version of what shardpath adds to the library's layout.
const FORMAT: u32 = 1;

/// What all records of a run have in common.
pub(super) struct RunRecorder<'r> {
    job: &'r GroupJob,
    input: &'r RunInput,
    run: Run,
    started: UtcTime,
    uuid: String,
    group_uuid: String,
}

impl<'r> RunRecorder<'r> {
    pub(super) fn new(job: &'r GroupJob, input: &'r RunInput, run: Run, started: UtcTime, group_uuid: String) -> Self {
        Self { job, input, run, started, uuid: new_uuid(), group_uuid }
    }

    /// The run's manifest while it is at work.
    pub(super) fn started(&self) -> RunManifest {
        let (request, [username, hostname]) = (&self.job.request, author());
        RunManifest {
            shardpath_format: Some(FORMAT),
            status: RunStatus::Started,
            time: Some(self.started.iso()),
            uuid: self.uuid.clone(),
            method: if request.breadth_first { "next_paths" } else { self.method() }.to_owned(),
            template: Some(self.job.template().to_owned()),
            named_paths_name: Some(request.group.clone()),
            named_paths_fingerprint: self.job.group.fingerprint.clone(),
            named_file_uuid: self.input.uuid.clone(),
            named_file_path: Some(self.input.file.to_string()),
            named_file_fingerprint_on_file: self.input.fingerprint.clone(),
            hostname,
            username,
            manifest_path: self.run.home.join(MANIFEST).to_string(),
            identity: self.identity(),
            ..RunManifest::default()
        }
    }

    /// The run's manifest at the end, given those of its results.
    pub(super) fn completed(&self, results: &[ResultManifest], fingerprint: Option<&str>) -> RunManifest {
        RunManifest {
            status: RunStatus::Complete,
            time_completed: Some(UtcTime::now().iso()),
            named_file_fingerprint: Some(fingerprint.map(str::to_owned)),
            all_valid: Some(results.iter().all(|result| result.valid)),
            all_completed: Some(results.iter().all(|result| result.completed)),
            all_expected_files: Some(results.iter().all(|result| result.files_expected)),
            error_count: Some(results.iter().map(|result| result.error_count).sum()),
            tolerated: results.iter().filter_map(|result| result.tolerated).reduce(u64::saturating_add),
            ..self.started()
        }
    }

    /// A result's manifest. `index` counts only the csvpaths that ran, or the library could not read the run.
    pub(super) fn result(
        &self,
        member: usize,
        index: usize,
        verdict: &Verdict,
        ended: &EndedCsvpath,
    ) -> ResultManifest {
        let (home, files) = (self.run.home.join(&verdict.id), &ended.folder.closed);
        let (expected_count, are_as_expected) = expectations(&self.job.outlines[member].modes.files, files);
        let scan_end = self.job.rules.units()[member].program.scan.highest(None);
        let is_past_scan = scan_end.is_none_or(|last| verdict.line_count > last);
        ResultManifest {
            time: ended.started.iso(),
            uuid: Some(new_uuid()),
            instance_identity: Some(verdict.id.clone()),
            instance_index: index.to_string(),
            instance_home: home.to_string(),
            valid: verdict.passed(),
            completed: verdict.ended_early.is_none() && verdict.end.is_none_or(|end| end == End::Stop && is_past_scan),
            error_count: verdict.error_count,
            tolerated: verdict.tolerated().map(|tolerated| tolerated.errors),
            file_fingerprints: Some(files.iter().map(|(name, hash)| (name.clone(), hash.as_str().into())).collect()),
            files_expected: are_as_expected,
            number_of_files_expected: expected_count,
            number_of_files_generated: files.keys().filter(|name| *name != LENGTHS).count(),
            method: self.method().to_owned(),
            source_mode_preceding: ended.source.is_some(),
            actual_data_file: self.file_kept(ended.source).map(|file| file.to_string()),
            origin_data_file: self.input.file.to_string(),
            run: self.run.home.name().to_owned(),
            archive_name: self.archive().name().to_owned(),
            manifest_path: home.join(MANIFEST).to_string(),
            preceding_instance_identity: ended.source.map(|source| self.id(source).to_owned()),
            of_run: self.identity(),
            ..ResultManifest::default()
        }
    }

    /// A result's meta.json.
    pub(super) fn meta(&self, member: usize, index: usize, verdict: &Verdict, ended: &EndedCsvpath) -> ResultMeta {
        let mut metadata = Map::from_iter([("NAME".to_owned(), member.to_string().into())]);
        metadata.extend(verdict.metadata.iter().map(|(key, value)| (key.clone(), value.as_str().into())));
        metadata.entry("print-mode").or_insert("default".into());
        let modes: ModeSettings = tolerantly(metadata.clone().into());
        ResultMeta {
            paths_name: self.job.request.group.clone(),
            file_name: self.job.request.file.clone(),
            run_time: self.started.spaced(),
            run_index: index.to_string(),
            identity: verdict.id.clone(),
            metadata,
            runtime_data: RuntimeData { modes, ..self.of_reading(member, index, verdict, ended) },
        }
    }

    /// What all errors of a csvpath say.
    pub(super) fn of_errors<'e>(&'e self, member: usize, file: &'e Location) -> ErrorOrigin<'e> {
        ErrorOrigin {
            match_count: (),
            scan_count: (),
            identity: self.id(member),
            named_paths_name: &self.job.request.group,
            named_file_name: &self.job.request.file,
            filename: file,
            run_dir: &self.run.home,
        }
    }

    /// The run's input, or what `source` collected.
    pub(super) fn file_read(&self, source: Option<usize>) -> Location {
        source.map_or_else(|| self.input.file.clone(), |source| self.run.home.join(self.id(source)).join(DATA))
    }

    /// That file, unless it is gone by the end of the run.
    fn file_kept(&self, source: Option<usize>) -> Option<Location> {
        (source.is_none() || self.job.request.collect).then(|| self.file_read(source))
    }

    fn identity(&self) -> RunIdentity {
        RunIdentity {
            run_uuid: Some(self.uuid.clone()),
            run_home: Some(self.run.home.to_string()),
            serial: !self.job.request.breadth_first,
            named_results_name: Some(self.run.group.clone()),
            named_paths_uuid: self.group_uuid.clone(),
            named_file_name: Some(self.job.request.file.clone()),
        }
    }

    fn of_reading(&self, member: usize, index: usize, verdict: &Verdict, ended: &EndedCsvpath) -> RuntimeData {
        let (outline, read) = (&self.job.outlines[member], &self.job.request.run.read);
        let reads_result = self.input.is_result || ended.source.is_some();
        let given = |own: Option<u8>, asked| own.or(asked).filter(|_| !reads_result).map(char::from);
        // The library opens the file that the scan part names.
        let file = self.file_kept(ended.source).unwrap_or_else(|| self.input.file.clone());
        RuntimeData {
            identity: verdict.id.clone(),
            file_name: file.to_string(),
            scan_part: format!("${file}{}", outline.scan_part),
            match_part: redact(&outline.match_part).into(),
            delimiter: given(outline.modes.delimiter, read.delimiter).or(verdict.detected_delimiter).unwrap_or(','),
            quotechar: given(outline.modes.quote, read.quote).unwrap_or('"'),
            headers: verdict.headers.clone(),
            valid: verdict.passed(),
            stopped: verdict.end.is_some(),
            total_lines: verdict.end.is_none().then_some(verdict.line_count),
            count_lines: verdict.line_count,
            line_number: verdict.line_count.checked_sub(1),
            count_scans: Some(verdict.scan_count),
            count_matches: Some(verdict.match_count),
            lines_collected: if self.job.request.collect { collected(verdict, outline.modes.no_matches) } else { -1 },
            errors_count: verdict.error_count,
            lines_time: ended.ended.0.duration_since(ended.started.0).as_micros() as f64 / 1000.0,
            ..self.of_start(index, ended.started)
        }
    }

    fn of_start(&self, index: usize, started: UtcTime) -> RuntimeData {
        RuntimeData {
            named_paths_name: self.job.request.group.clone(),
            named_file_name: self.job.request.file.clone(),
            run_index: index.to_string(),
            run_dir: self.run.home.to_string(),
            run_dir_name: self.run.home.name().to_owned(),
            run_reference: self.run.reference(),
            run_started_at: started.spaced(),
            year: started.0.year(),
            month: started.0.month(),
            month_of_year: started.format("%B"),
            day: started.0.day(),
            day_of_week: started.format("%A"),
            hour: started.0.hour(),
            hour_of_day: started.format("%H"),
            minute: started.0.minute(),
            second: started.0.second(),
            ..RuntimeData::default()
        }
    }

    fn method(&self) -> &'static str {
        match (self.job.request.collect, self.job.request.breadth_first) {
            (true, false) => "collect_paths",
            (false, false) => "fast_forward_paths",
            (true, true) => "collect_by_line",
            (false, true) => "fast_forward_by_line",
        }
    }

    fn id(&self, member: usize) -> &str {
        &self.job.rules.units()[member].id
    }

    fn archive(&self) -> Location {
        self.job.project().locate(&self.job.project().config.archive)
    }
}

/// JSON with no secret in its texts.
pub(super) fn masked(value: &Value, secrets: &Secrets) -> Value {
    match value {
        Value::String(text) => redact(&secrets.mask(text)).into(),
        Value::Array(items) => items.iter().map(|item| masked(item, secrets)).collect(),
        Value::Object(members) => members.iter().map(|(key, value)| (key.clone(), masked(value, secrets))).collect(),
        other => other.clone(),
    }
}

fn collected(verdict: &Verdict, no_matches: bool) -> i64 {
    (if no_matches { verdict.scan_count.saturating_sub(verdict.match_count) } else { verdict.match_count }) as i64
}

/// How many files the words of `files-mode` speak of, and whether these files are as they say.
fn expectations(words: &[String], files: &Fingerprints) -> (usize, bool) {
    let words: Vec<&str> = match words {
        [] => vec!["vars", "errors", "meta"],
        [all] if all == "all" => vec!["data", "unmatched", "printouts", "vars", "errors", "meta"],
        _ => words.iter().map(String::as_str).collect(),
    };
    let is_met = |word: &&str| match file_named(word) {
        _ if *word == "no-data" => !files.contains_key(DATA),
        PRINTOUTS => files.keys().any(|name| name.ends_with(".txt") && !name.starts_with("original.")),
        name => files.contains_key(name),
    };
    (words.len(), words.iter().all(is_met))
}

/// Writes vars.json, a variable to a line.
pub(super) fn write_variables(verdict: &Verdict, out: &mut impl Write) -> io::Result<()> {
    // Many small writes would each be hashed alone.
    let mut out = io::BufWriter::new(out);
    out.write_all(b"{")?;
    for (place, (name, value)) in verdict.variables.iter().enumerate() {
        out.write_all(if place > 0 { b",\n  " } else { b"\n  " })?;
        write_member(name, value, &mut out)?;
    }
    out.write_all(if verdict.variables.is_empty() { b"}" } else { b"\n}" })?;
    out.flush()
}
