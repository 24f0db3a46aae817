//! Copies a run's files to where its csvpaths and the group's definition say, once the run is in the archive.

use shardpath_compiler::csvpath::syntax::Transfer;
use shardpath_engine::{Error, Verdict};
use shardpath_report::check_name_for_copy;
use shardpath_storage::Precondition;

use super::{GroupJob, RunOutcome};
use crate::archive::printouts::PRINTOUTS;
use crate::archive::{DATA, UNMATCHED, file_named};
use crate::manifest::ResultManifest;
use crate::names::is_plain;
use crate::stored::{MANIFEST, StoredFile, StoredFolder, pretty, retry};
use crate::{Location, refuse};

/// Makes every transfer that it can. Each result's manifest then says which were made, and which not.
/// `sources` has for each csvpath the one whose lines it read.
pub(super) fn make(job: &GroupJob, sources: &[Option<usize>], outcome: &mut RunOutcome) -> Result<(), Error> {
    let fragments = fragments(job, sources, &outcome.verdicts);
    for (member, verdict) in outcome.verdicts.iter().enumerate().filter(|(_, verdict)| verdict.ran) {
        let (home, due) = (outcome.run.home.join(&verdict.id), due(job, member, verdict));
        if due.is_empty() {
            continue;
        }
        let mut manifest: ResultManifest = home.join(MANIFEST).expect_manifest()?;
        let (mut made, mut failed) = (Vec::new(), Vec::new());
        for transfer in due {
            let subject = format!("the transfer `{} > {}` of {}", transfer.source, transfer.variable, verdict.id);
            let owner_of_lines = match file_named(&transfer.source) {
                "source" => sources[member],
                name if name == DATA || name == UNMATCHED || name.ends_with(".parquet") => Some(member),
                _ => None,
            };
            if owner_of_lines.is_some_and(|owner| fragments[owner]) {
                outcome
                    .notices
                    .push(format!("{subject} is not made, because an error ended the run before its last line"));
                continue;
            }
            let copied = source(job, &transfer, &home, &manifest).and_then(|from| {
                let to = target(job, &transfer, verdict)?;
                check_name_for_copy(&to, &from)?;
                let may_be_empty = match from.name() {
                    UNMATCHED => job.request.collect && job.outlines[member].modes.keep_unmatched,
                    name => name == PRINTOUTS,
                };
                if may_be_empty && !from.exists() {
                    return Ok(None);
                }
                copy(job, &from, &to, transfer.append)?;
                let mode = if transfer.append { "a" } else { "w" };
                Ok(Some([from.name(), &transfer.variable, from.as_str(), to.as_str(), mode].map(str::to_owned)))
            });
            match copied {
                Ok(Some(record)) => made.push(record),
                Ok(None) => outcome.notices.push(format!("{subject} is not made, because there are no such lines")),
                Err(error) => failed.push(format!("{subject} failed: {error}")),
            }
        }
        (manifest.transfers, manifest.failed_transfers) = (Some(made), Some(failed.clone()));
        home.join(MANIFEST).write(&pretty(&manifest))?;
        outcome.failed_transfers.extend(failed);
    }
    Ok(())
}

/// For each csvpath, whether an error has cut its lines short: its own, or that of one whose lines or edits it got.
fn fragments(job: &GroupJob, sources: &[Option<usize>], verdicts: &[Verdict]) -> Vec<bool> {
    let mut fragments: Vec<bool> = Vec::new();
    for ((verdict, outline), source) in verdicts.iter().zip(&job.outlines).zip(sources) {
        let stopped = outline.modes.on_error.stop && verdict.error_count > 0 && verdict.stopped();
        let inherited =
            source.map_or(job.request.breadth_first && fragments.contains(&true), |source| fragments[source]);
        fragments.push(verdict.raised || verdict.ended_early.is_some() || stopped || inherited);
    }
    fragments
}

/// Those of the csvpath's `transfer-mode`, and then those that the definition has for its outcome.
fn due(job: &GroupJob, member: usize, verdict: &Verdict) -> Vec<Transfer> {
    let outcomes = [
        ("on_complete_all", true),
        ("on_complete_valid", verdict.passed()),
        ("on_complete_invalid", !verdict.passed()),
        ("on_complete_error", verdict.error_count > 0),
    ];
    let holding = outcomes.into_iter().filter(|(_, holds)| *holds);
    let defined =
        holding.flat_map(|(outcome, _)| job.definition.transfers(&verdict.id, outcome)).map(|listed| Transfer {
            source: listed.file.clone(),
            variable: listed.transfer_to.trim_end_matches('+').to_owned(),
            append: listed.transfer_to.ends_with('+'),
        });
    job.outlines[member].modes.transfers.iter().cloned().chain(defined).collect()
}

fn source(job: &GroupJob, transfer: &Transfer, home: &Location, manifest: &ResultManifest) -> Result<Location, Error> {
    match (transfer.source.as_str(), &manifest.actual_data_file) {
        ("source", Some(file)) => Ok(job.project().locate(file)),
        (word, _) if is_plain(word) => Ok(home.join(file_named(word))),
        (word, _) => refuse(format!("{word:?} is not the name of a result's file")),
    }
}

fn target(job: &GroupJob, Transfer { variable, .. }: &Transfer, verdict: &Verdict) -> Result<Location, Error> {
    let value = verdict.variables.iter().find(|(name, _)| name == variable).map(|(_, value)| value);
    let path = match value {
        None | Some(shardpath_vm::Value::None) => return refuse(format!("the variable {variable} is not set")),
        Some(path) => path.to_string(),
    };
    if path.contains("://") || path.ends_with('/') {
        return refuse(format!("the variable {variable} holds a URL or a folder, and not the path of a file"));
    }
    let project = job.project();
    project.locate(&project.config.transfers).within(path.trim_start_matches("./"))
}

/// Byte for byte, and whole or not at all, also when appending.
fn copy(job: &GroupJob, from: &Location, to: &Location, append: bool) -> Result<(), Error> {
    // A source that cannot be read is no fault of the target.
    from.reader()?;
    let archive = job.project().locate(&job.project().config.archive);
    // The lock is not among the transfers, where another program may collect every file.
    let _lock = append.then(|| archive.lock_with(".transfers.lock")).transpose()?;
    to.parent().make_folder()?;
    retry(to, || {
        let mut draft = to.draft()?;
        let precondition = if append { to.unchanged()? } else { Precondition::None };
        let old = matches!(precondition, Precondition::Unchanged(_)).then_some(to);
        let copied = old.into_iter().chain([from]).try_for_each(|part| draft.copy_from(part, u64::MAX));
        copied.map_err(|cause| to.unwritable(cause))?;
        to.commit(draft, &precondition)
    })
}
