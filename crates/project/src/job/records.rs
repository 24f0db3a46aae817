//! The JSON of a run, with the fields that the Python library writes.

use std::io::{self, Write};

use serde_json::{Map, Value, json};
use shardpath_engine::{Compiled, Verdict};
use shardpath_report::write_member;
use shardpath_scalar::text::redact;
use shardpath_vm::{End, Secrets};

use super::running::Ended;
use super::writer::Fingerprints;
use super::{Job, RunInput};
use crate::archive::printouts::{LENGTHS, PRINTOUTS};
use crate::archive::{DATA, file_named};
use crate::moment::Moment;
use crate::stored::MANIFEST;
use crate::{Location, Run, author, new_uuid};

/// The version of what shardpath adds to the library's layout.
const FORMAT: u32 = 1;
const MODES: [&str; 8] = ["unmatched", "validation", "source", "print", "run", "logic", "explain", "return"];

/// What all records of a run have in common.
pub(super) struct Records<'r> {
    job: &'r Job,
    input: &'r RunInput,
    run: Run,
    started: Moment,
    uuid: String,
    group_uuid: String,
}

/// The members of several objects, as one.
fn joined<const N: usize>(objects: [Value; N]) -> Value {
    let members =
        objects.into_iter().filter_map(|object| if let Value::Object(members) = object { Some(members) } else { None });
    Value::Object(members.flatten().collect())
}

impl<'r> Records<'r> {
    pub(super) fn new(job: &'r Job, input: &'r RunInput, run: Run, started: Moment, group_uuid: String) -> Self {
        Self { job, input, run, started, uuid: new_uuid(), group_uuid }
    }

    /// The run's manifest while it is at work.
    pub(super) fn started(&self) -> Value {
        let (request, [username, hostname]) = (&self.job.request, author());
        let own = json!({
            "shardpath_format": FORMAT,
            "status": "started",
            "time": self.started.iso(),
            "uuid": self.uuid,
            "method": if request.breadth_first { "next_paths" } else { self.method() },
            "template": self.job.template(),
            "named_paths_name": request.group,
            "named_paths_fingerprint": self.job.group.fingerprint,
            "named_file_uuid": self.input.uuid,
            "named_file_path": self.input.file,
            "named_file_fingerprint_on_file": self.input.fingerprint,
            "named_file_size": null,
            "named_file_last_change": null,
            "hostname": hostname,
            "username": username,
            "ip_address": null,
            "manifest_path": self.run.home.join(MANIFEST),
        });
        joined([own, self.of_manifests()])
    }

    /// The run's manifest at the end, given those of its results.
    pub(super) fn completed(&self, results: &[Value], fingerprint: Option<&str>) -> Value {
        let all = |key: &str| results.iter().all(|result| result[key] == true);
        let end = json!({
            "status": "complete",
            "time_completed": Moment::now().iso(),
            "named_file_fingerprint": fingerprint,
            "all_valid": all("valid"),
            "all_completed": all("completed"),
            "all_expected_files": all("files_expected"),
            "error_count": results.iter().filter_map(|result| result["error_count"].as_u64()).sum::<u64>(),
        });
        joined([self.started(), end])
    }

    /// A result's manifest. `index` counts only the csvpaths that ran, or the library could not read the run.
    pub(super) fn result(&self, member: usize, index: usize, verdict: &Verdict, ended: &Ended) -> Value {
        let (home, files) = (self.run.home.join(&verdict.id), &ended.folder.closed);
        let (expected_count, are_as_expected) = expectations(&self.job.outlines[member].modes.files, files);
        let scan_end = self.job.rules.units()[member].program.scan.highest(None);
        let is_past_scan = scan_end.is_none_or(|last| verdict.line_count > last);
        let own = json!({
            "time": ended.started.iso(),
            "uuid": new_uuid(),
            "instance_identity": verdict.id,
            "instance_index": index.to_string(),
            "instance_home": home,
            "valid": verdict.passed(),
            "completed": verdict.ended_early.is_none() && verdict.end.is_none_or(|end| end == End::Stop && is_past_scan),
            "error_count": verdict.error_count,
            "file_fingerprints": files,
            "files_expected": are_as_expected,
            "number_of_files_expected": expected_count,
            "number_of_files_generated": files.keys().filter(|name| *name != LENGTHS).count(),
            "method": self.method(),
            "source_mode_preceding": ended.source.is_some(),
            "actual_data_file": self.file_kept(ended.source),
            "origin_data_file": self.input.file,
            "run": self.run.home.name(),
            "archive_name": self.archive().name(),
            "manifest_path": home.join(MANIFEST),
        });
        let preceding = ended.source.map(|source| json!({"preceding_instance_identity": self.id(source)}));
        joined([own, preceding.into(), self.of_manifests()])
    }

    /// A result's meta.json.
    pub(super) fn meta(&self, member: usize, index: usize, verdict: &Verdict, ended: &Ended) -> Value {
        let mut metadata = Map::from_iter([("NAME".to_owned(), member.to_string().into())]);
        metadata.extend(verdict.metadata.iter().map(|(key, value)| (key.clone(), value.as_str().into())));
        metadata.entry("print-mode").or_insert("default".into());
        let modes = MODES.map(|mode| format!("{mode}-mode")).map(|key| (key.clone(), metadata.get(&key).cloned()));
        let runtime = [self.of_reading(member, verdict, ended), self.of_start(index, ended), Value::from_iter(modes)];
        json!({
            "paths_name": self.job.request.group,
            "file_name": self.job.request.file,
            "run_time": self.started.spaced(),
            "run_index": index.to_string(),
            "identity": verdict.id,
            "metadata": metadata,
            "runtime_data": joined(runtime),
        })
    }

    /// What all errors of a csvpath say.
    pub(super) fn of_errors(&self, member: usize, file: &Location) -> Value {
        json!({
            "match_count": null,
            "scan_count": null,
            "identity": self.id(member),
            "named_paths_name": self.job.request.group,
            "named_file_name": self.job.request.file,
            "filename": file,
            "run_dir": self.run.home,
        })
    }

    /// The run's input, or what `source` collected.
    pub(super) fn file_read(&self, source: Option<usize>) -> Location {
        source.map_or_else(|| self.input.file.clone(), |source| self.run.home.join(self.id(source)).join(DATA))
    }

    /// That file, unless it is gone by the end of the run.
    fn file_kept(&self, source: Option<usize>) -> Option<Location> {
        (source.is_none() || self.job.request.collect).then(|| self.file_read(source))
    }

    fn of_manifests(&self) -> Value {
        json!({
            "run_uuid": self.uuid,
            "run_home": self.run.home,
            "serial": !self.job.request.breadth_first,
            "named_results_name": self.run.group,
            "named_paths_uuid": self.group_uuid,
            "named_file_name": self.job.request.file,
        })
    }

    fn of_reading(&self, member: usize, verdict: &Verdict, ended: &Ended) -> Value {
        let (outline, read) = (&self.job.outlines[member], &self.job.request.run.read);
        let reads_result = self.input.is_result || ended.source.is_some();
        let given = |own: Option<u8>, asked| own.or(asked).filter(|_| !reads_result).map(char::from);
        // The library opens the file that the scan part names.
        let file = self.file_kept(ended.source).unwrap_or_else(|| self.input.file.clone());
        let milliseconds = ended.ended.0.duration_since(ended.started.0).as_micros() as f64 / 1000.0;
        json!({
            "identity": verdict.id,
            "file_name": file,
            "scan_part": format!("${file}{}", outline.scan_part),
            "match_part": redact(&outline.match_part),
            "delimiter": given(outline.modes.delimiter, read.delimiter).or(verdict.detected_delimiter).unwrap_or(','),
            "quotechar": given(outline.modes.quote, read.quote).unwrap_or('"'),
            "headers": verdict.headers,
            "valid": verdict.passed(),
            "stopped": verdict.end.is_some(),
            "total_lines": verdict.end.is_none().then_some(verdict.line_count),
            "count_lines": verdict.line_count,
            "line_number": verdict.line_count.checked_sub(1),
            "count_scans": verdict.scan_count,
            "count_matches": verdict.match_count,
            "lines_collected": if self.job.request.collect { collected(verdict, outline.modes.no_matches) } else { -1 },
            "errors_count": verdict.error_count,
            "lines_time": milliseconds,
            "last_line_time": null,
        })
    }

    fn of_start(&self, index: usize, &Ended { started, .. }: &Ended) -> Value {
        json!({
            "named_paths_name": self.job.request.group,
            "named_file_name": self.job.request.file,
            "run_index": index.to_string(),
            "run_dir": self.run.home,
            "run_dir_name": self.run.home.name(),
            "run_reference": self.run.reference(),
            "run_started_at": started.spaced(),
            "year": started.0.year(),
            "month": started.0.month(),
            "month_of_year": started.format("%B"),
            "day": started.0.day(),
            "day_of_week": started.format("%A"),
            "hour": started.0.hour(),
            "hour_of_day": started.format("%H"),
            "minute": started.0.minute(),
            "second": started.0.second(),
        })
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
