//! One run, from reserving its folder to its transfers.

use std::io;
use std::sync::Arc;

use shardpath_engine::{Compiled, Error, Finding, Output, Piece, Rules, RunContext, Verdict};
use shardpath_scalar::text::redact;
use shardpath_vm::End;

use super::errors::ErrorFormatter;
use super::input::InputVerifier;
use super::lookups::OtherInputs;
use super::passes::{GroupPass, PassPlanner, feeds_next};
use super::records::{self, RunRecorder};
use super::relay::PassRelay;
use super::resolver::EarlierResult;
use super::writer::{PassWriter, ResultFolder, ResultWriter, TemplateOutput};
use super::{GroupJob, RunInput, RunOutcome, transfers};
use crate::archive::{DATA, META, StagedRun, VARIABLES};
use crate::manifest::{ResultManifest, RunManifest};
use crate::other_files::data_at;
use crate::stored::{MANIFEST, StoredFile, StoredFolder, pretty};
use crate::summary::RuleCounter;
use crate::time::UtcTime;
use crate::{Location, fingerprint, template};

pub(super) struct ActiveRun<'r> {
    job: &'r GroupJob,
    input: &'r RunInput,
    staging: StagedRun,
    records: RunRecorder<'r>,
    /// By chosen csvpath.
    verdicts: Vec<Verdict>,
    /// The results of those that have run, by chosen csvpath.
    results: Vec<Option<EndedCsvpath>>,
}

/// What a csvpath has left when its pass is over.
pub(super) struct EndedCsvpath {
    pub(super) folder: ResultFolder,
    /// The csvpath whose lines it read.
    pub(super) source: Option<usize>,
    pub(super) started: UtcTime,
    pub(super) ended: UtcTime,
}

impl<'r> ActiveRun<'r> {
    pub(super) fn begin(job: &'r GroupJob, input: &'r RunInput) -> Result<Self, Error> {
        let (project, now) = (job.project(), UtcTime::now());
        let folders = template::expand(job.template(), template::RUN, &input.source, now)?;
        let group_uuid = project.paths().uuid_of(&job.group)?;
        let staging = project.archive().begin(&job.group.name, &folders, now)?;
        let records = RunRecorder::new(job, input, staging.run.clone(), now, group_uuid);
        staging.folder.join(MANIFEST).put_json(&records.started())?;
        let units = job.rules.units().iter();
        let verdicts: Vec<Verdict> = units.map(|unit| Verdict::new(unit, Some(input.file.to_string()))).collect();
        Ok(Self { job, input, staging, records, results: verdicts.iter().map(|_| None).collect(), verdicts })
    }

    pub(super) fn complete(mut self, outputs: &[&dyn Output]) -> Result<RunOutcome, Error> {
        let (job, input) = (self.job, self.input);
        let rendered = TemplateOutput::new(job.project().root(), &input.file);
        let (verifier, mut context) = (Arc::new(InputVerifier::new(input)), job.context.clone());
        let hasher = verifier.clone();
        context.side_task = Some(Arc::new(move || hasher.hash()));
        let counter = RuleCounter::default();
        let outputs = [outputs, &[&rendered as &dyn Output, &counter]].concat();
        let ran = job.read_other_inputs(input, &context).and_then(|others| {
            context.lookups = Some(others.tables.clone());
            self.run_passes(&context, &outputs).map(|()| others)
        });
        // A changed file explains any other fault.
        let checked = verifier.finish().and_then(|(fingerprint, complaint)| match complaint {
            Some(complaint) if job.project().config.halts_on_changed_files() => {
                Err(input.file.unreadable(io::Error::new(io::ErrorKind::ResourceBusy, complaint)))
            }
            complaint => ran.map(|others| (fingerprint, complaint, others)),
        });
        let (fingerprint, complaint, OtherInputs { lookups, previous, mut notices, .. }) = match checked {
            Ok(checked) => checked,
            Err(error) => return Err(self.fail(error)),
        };
        if self.verdicts.iter().any(|verdict| verdict.fails_group) {
            self.verdicts.iter_mut().for_each(|verdict| verdict.valid &= !verdict.ran);
        }
        let results = self.write_records()?;
        rendered.commit(&self.verdicts)?;
        let digest = Some(counter.into_digest(&self.verdicts, job.rules.secrets()));
        let manifest =
            RunManifest { lookups, previous, digest, ..self.records.completed(&results, Some(&fingerprint)) };
        let run = self.staging.publish(&manifest, &results)?;
        notices.extend(complaint.map(|complaint| format!("{}: {complaint}", input.file)));
        let mut outcome = RunOutcome { run, verdicts: self.verdicts, notices, failed_transfers: Vec::new() };
        let sources: Vec<Option<usize>> = self.results.iter().map(|ended| ended.as_ref()?.source).collect();
        transfers::make(job, &sources, &mut outcome)?;
        Ok(outcome)
    }

    /// Archives the run as one that this error kept from a verdict, so that an earlier pass is not the latest word.
    /// An error that is not about the run's data or surroundings leaves nothing.
    pub(super) fn fail(self, error: Error) -> Error {
        if !matches!(error, Error::Cancelled | Error::Output(_)) {
            // The first error is the one to tell.
            _ = self.publish_failure(&redact(&error.to_string()));
        }
        error
    }

    /// Each csvpath gets a result that is not valid, because the library takes a run without results for a valid one.
    fn publish_failure(mut self, reason: &str) -> Result<(), Error> {
        let (job, file) = (self.job, self.input.file.as_str());
        for (member, unit) in job.rules.units().iter().enumerate().filter(|(_, unit)| unit.runs) {
            self.folder_of(member).delete()?;
            let result = self.writer_of(member, &self.input.file, false)?;
            let writer = PassWriter { results: vec![result], keeps_unmatched: false };
            let findings = [Finding { reported: true, ..Finding::of_file(&unit.reading, "no-verdict", reason) }];
            writer.prepare(&Piece::new(0, file, &findings)).map(|step| step()).transpose()?;
            let mut verdict = Verdict::new(unit, Some(file.to_owned()));
            (verdict.ran, verdict.valid, verdict.error_count, verdict.end) = (true, false, 1, Some(End::Raise));
            for result in writer.results {
                let (folder, now) = (result.finish(&verdict)?, UtcTime::now());
                self.results[member] = Some(EndedCsvpath { folder, source: None, started: now, ended: now });
            }
            self.verdicts[member] = verdict;
        }
        let results = self.write_records()?;
        let manifest = RunManifest { failure: Some(reason.to_owned()), ..self.records.completed(&results, None) };
        self.staging.publish(&manifest, &results).map(drop)
    }

    fn writer_of(&self, member: usize, file: &Location, has_data: bool) -> io::Result<ResultWriter<'r>> {
        let wording =
            ErrorFormatter::new(self.job.project().config.error_pattern(), &self.records.of_errors(member, file));
        ResultWriter::create(self.folder_of(member), &self.job.outlines[member].modes, wording, has_data)
    }

    fn run_passes(&mut self, context: &RunContext, outputs: &[&dyn Output]) -> Result<(), Error> {
        let mut passes = PassPlanner::new(&self.job.group.name, &self.job.outlines, self.job.request.breadth_first);
        while let Some(pass) = passes.next(&self.verdicts) {
            self.run_pass(&pass, context, outputs)?;
        }
        Ok(())
    }

    fn run_pass(&mut self, pass: &GroupPass, context: &RunContext, outputs: &[&dyn Output]) -> Result<(), Error> {
        let (job, members) = (self.job, &pass.members[..]);
        let (started, file) = (UtcTime::now(), self.records.file_read(pass.source));
        let has_data = |member| job.request.collect || feeds_next(&job.outlines, member);
        let results = members.iter().map(|&member| self.writer_of(member, &file, has_data(member)));
        let writer = PassWriter { results: results.collect::<Result<_, _>>()?, keeps_unmatched: job.request.collect };

        let data = pass.source.map_or_else(|| self.input.file.clone(), |source| self.folder_of(source).join(DATA));
        let verdicts = if pass.source.is_some() && data.info().is_ok_and(|data| data.size == 0) {
            // That a csvpath collected nothing is no fault of the file.
            members.iter().map(|&member| Verdict { ran: true, ..self.verdicts[member].clone() }).collect()
        } else {
            let relays = outputs.iter().map(|&output| PassRelay { output, members, file: file.as_str() });
            let relays: Vec<PassRelay> = relays.collect();
            let outputs: Vec<&dyn Output> = relays.iter().map(|relay| relay as _).chain([&writer as _]).collect();
            let own = self.compile(members, pass.source.is_some(), members.iter().copied().any(has_data))?;
            let mut context =
                context.with(|options| *options = self.input.options(&job.request.run, pass.source.is_some()));
            let is_passed_on = members.iter().any(|&member| feeds_next(&job.outlines, member));
            let inherited = pass.source.map(|source| match self.verdicts[source].heritage {
                heritage if job.outlines[source].writes_cells => heritage.after_edits(),
                heritage => heritage,
            });
            context.heritage = inherited.or(is_passed_on.then(Default::default));
            shardpath_engine::run(own.as_ref().unwrap_or(&job.rules), Some(data_at(data)), context, &outputs)?
        };

        for ((&member, verdict), result) in members.iter().zip(verdicts).zip(writer.results) {
            let folder = result.finish(&verdict)?;
            if verdict.ran {
                self.results[member] =
                    Some(EndedCsvpath { folder, source: pass.source, started, ended: UtcTime::now() });
            } else {
                folder.location.delete()?;
            }
            self.verdicts[member] = Verdict { file: file.to_string(), ..verdict };
        }
        Ok(())
    }

    /// The rules for a pass, unless they are those of the whole job.
    fn compile(&self, members: &[usize], reads_result: bool, collect: bool) -> Result<Option<Rules>, Error> {
        let job = self.job;
        if members.len() == self.verdicts.len() {
            return Ok(None);
        }
        let mut named = members.iter().flat_map(|&member| &job.outlines[member].refers_to);
        let refers = named.any(|(group, _)| *group == job.group.name);
        let earlier =
            (0..members[0]).filter(|&member| refers && self.verdicts[member].ran).map(|member| EarlierResult {
                verdict: self.verdicts[member].clone(),
                match_part: job.outlines[member].match_part.clone(),
                data: job.request.collect.then(|| self.folder_of(member).join(DATA)),
            });
        let mut options = job.request.compile.clone();
        options.collect |= collect;
        options.group.reads_archive |= reads_result;
        options.group.resolver = Some(job.other_groups.during(&job.group.name, earlier.collect()));
        options.group.members = options.group.members.map(|all| members.iter().map(|&member| all[member]).collect());
        Ok(Some(job.group.compile(&options)?))
    }

    /// Writes what is known only at the end. Gives the manifests of the results.
    fn write_records(&mut self) -> Result<Vec<ResultManifest>, Error> {
        let Self { job, input, records, staging, .. } = self;
        let ran = self.results.iter_mut().enumerate().filter_map(|(member, ended)| Some((member, ended.as_mut()?)));
        let mut manifests = Vec::new();
        for (index, (member, ended)) in ran.enumerate() {
            let verdict = &*self.verdicts[member].masked(job.rules.secrets());
            let meta = pretty(&records.meta(member, index, verdict, ended));
            let folder = &mut ended.folder;
            if !job.request.collect && folder.closed.remove(DATA).is_some() {
                folder.location.join(DATA).delete()?;
            }
            folder.append(META, &meta)?;
            let written = records::write_variables(verdict, folder.file(VARIABLES)?);
            written.map_err(|cause| folder.location.join(VARIABLES).unwritable(cause))?;
            if folder.closed.contains_key(DATA) && job.outlines[member].collects_original {
                let name = format!("original.{}", input.file.name().split_once('.').unwrap_or_default().1);
                let copied = fingerprint::pour(input.file.reader()?, folder.file(&name)?);
                copied.map_err(|cause| folder.location.join(&name).unwritable(cause))?;
            }
            folder.close()?;
            let manifest = records.result(member, index, verdict, ended);
            ended.folder.location.join(MANIFEST).put_json(&manifest)?;
            manifests.push(manifest);
        }
        if let Some(extra_data) = &job.request.extra_data {
            let folder = staging.folder.join("_extra_data");
            folder.make_folder()?;
            folder.join("extra.json").put_json(&records::masked(extra_data, job.rules.secrets()))?;
        }
        Ok(manifests)
    }

    fn folder_of(&self, member: usize) -> Location {
        self.staging.folder.join(&self.verdicts[member].id)
    }
}
