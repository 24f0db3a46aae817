//! `runs`.

use std::time::Duration;

use clap::{ArgGroup, Subcommand};
use serde_json::{Value, json};
use shardpath::Error;
use shardpath::project::{Retention, Run, RunResult, Unfinished, parse_age};

use super::answer::{AnswerOptions, columns};
use super::{notify, open, tell};

const OF_RUNS: [&str; 7] = ["reference", "time", "file", "valid", "errors", "tolerated", "failure"];
const OF_RESULTS: [&str; 6] = ["id", "valid", "errors", "scanned", "matched", "folder"];

#[derive(Subcommand)]
pub(in crate::cli) enum RunsCommand {
    /// List the complete runs, oldest first
    List {
        /// A group's name, or a reference to some of its runs [default: all groups]
        group: Option<String>,
        /// List instead the runs that are in progress, or were killed
        #[arg(long, conflicts_with = "group")]
        unfinished: bool,
        #[command(flatten)]
        answer: AnswerOptions,
    },
    /// Show a run with the result of each csvpath
    Show {
        /// A reference to a run, or a group's name for its latest
        run: String,
        #[command(flatten)]
        answer: AnswerOptions,
    },
    /// Show the rows, the verdict and the errors by rule of each run, and the trend of each rule
    Summary {
        /// A group's name
        group: String,
        /// Only runs that started within this time, such as 36h, 7d or 8w
        #[arg(long, value_name = "AGE", value_parser = parse_age)]
        since: Option<Duration>,
        #[command(flatten)]
        answer: AnswerOptions,
    },
    /// Show which runs are past their time and, with --yes, delete them and what killed runs have left
    #[command(group = ArgGroup::new("limit").required(true).multiple(true))]
    Prune {
        /// A group's name [default: all groups]
        group: Option<String>,
        /// Only runs that started longer ago than this, such as 36h, 90d or 8w
        #[arg(long, value_name = "AGE", value_parser = parse_age, group = "limit")]
        older_than: Option<Duration>,
        /// Spare so many of each group's latest runs
        #[arg(long, value_name = "N", group = "limit")]
        keep: Option<usize>,
        /// Delete them
        #[arg(long)]
        yes: bool,
        #[command(flatten)]
        answer: AnswerOptions,
    },
    /// Make the archive's list of runs agree with the runs' folders
    Rebuild,
}

impl RunsCommand {
    pub(super) fn run(self) -> Result<(), Error> {
        let project = open()?;
        let archive = project.archive();
        match self {
            Self::List { unfinished: true, answer, .. } => {
                let runs: Vec<Value> = archive.unfinished()?.iter().map(of_unfinished).collect();
                answer.list("runs", &runs, &["status", "time", "group", "file", "folder"])
            }
            Self::List { group, answer, .. } => {
                let runs = match group {
                    Some(reference) if reference.starts_with('$') => archive.find(&reference)?,
                    group => archive.runs(group.as_deref())?,
                };
                let runs = summaries(&runs)?;
                answer.list("runs", &runs, &telling(&OF_RUNS, &runs))
            }
            Self::Show { run, answer } => {
                let run = [with_results(&archive.run(&run)?)?];
                let results = run[0]["results"].as_array().map_or(&[][..], Vec::as_slice);
                answer.either("run", run[0].clone(), || {
                    columns(&run, &telling(&OF_RUNS, &run)) + "\n" + &columns(results, &OF_RESULTS)
                })
            }
            Self::Summary { group, since, answer } => super::summary::show(&project.summary(&group, since)?, &answer),
            Self::Prune { group, older_than, keep, yes, answer } => {
                let runs = archive.expired(group.as_deref(), Retention { age: older_than, count: keep })?;
                let killed = archive.unfinished()?.iter().filter(|run| !run.is_running).count();
                let (summaries, counts) = (summaries(&runs)?, format!("{} complete and {killed} killed", runs.len()));
                // The answer may be going to the disk that is full.
                if yes {
                    notify(archive.delete(&runs)?);
                }
                answer.list("runs", &summaries, &telling(&OF_RUNS, &summaries))?;
                tell(&format!("runs {}: {counts}", if yes { "deleted" } else { "that --yes would delete" }));
                Ok(())
            }
            Self::Rebuild => archive.rebuild().map(|count| tell(&format!("runs listed: {count}"))),
        }
    }
}

/// Those of the fields that are shown: `tolerated` and `failure` only if a run has any.
pub(super) fn telling<'f>(fields: &[&'f str], runs: &[Value]) -> Vec<&'f str> {
    let is_telling = |field: &&str| {
        !matches!(*field, "tolerated" | "failure") || runs.iter().any(|run| !run[*field].is_null() && run[*field] != 0)
    };
    fields.iter().copied().filter(is_telling).collect()
}

pub(super) fn summaries(runs: &[Run]) -> Result<Vec<Value>, Error> {
    runs.iter().map(summary).collect()
}

fn summary(run: &Run) -> Result<Value, Error> {
    let manifest = run.manifest()?;
    Ok(json!({
        "reference": run.reference(),
        "group": run.group,
        "time": manifest.time,
        "time_completed": manifest.time_completed,
        "valid": manifest.all_valid,
        "errors": manifest.error_count,
        "tolerated": manifest.tolerated.unwrap_or_default(),
        "failure": manifest.failure,
        "file": manifest.identity.named_file_name,
        "file_path": manifest.named_file_path,
        "fingerprint": manifest.named_file_fingerprint,
        "lookups": manifest.lookups,
        "previous": manifest.previous,
        "uuid": manifest.identity.run_uuid,
        "folder": run.home,
    }))
}

pub(super) fn with_results(run: &Run) -> Result<Value, Error> {
    let mut described = summary(run)?;
    described["results"] = run.results()?.iter().map(of_result).collect::<Result<_, _>>()?;
    Ok(described)
}

pub(super) fn of_result(result: &RunResult) -> Result<Value, Error> {
    let runtime = result.meta()?.runtime_data;
    Ok(json!({
        "reference": result.reference(),
        "id": result.id,
        "valid": result.is_valid(),
        "errors": result.error_count(),
        "tolerated": result.manifest.tolerated.unwrap_or_default(),
        "scanned": runtime.count_scans,
        "matched": runtime.count_matches,
        "folder": result.home,
        "data": Some(result.data_file()).filter(|data| data.exists()),
        "files": result.manifest.file_fingerprints,
    }))
}

fn of_unfinished(Unfinished { folder, manifest, is_running }: &Unfinished) -> Value {
    json!({
        "status": if *is_running { "running" } else { "killed" },
        "time": manifest.time,
        "group": manifest.identity.named_results_name,
        "file": manifest.identity.named_file_name,
        "folder": folder,
    })
}
