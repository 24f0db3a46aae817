//! Reads what a run's rules look into, once for all its passes, and notes which versions those were.

use std::collections::BTreeSet;
use std::io;
use std::sync::Arc;

use shardpath_engine::{Compiled, Error, LookupTables, RunContext};
use shardpath_vm::LookupFile;

use super::input::InputVerifier;
use super::{GroupJob, RunInput};
use crate::Location;
use crate::manifest::FileRead;
use crate::stored::StoredFile;

/// What one run has read besides its input.
#[derive(Default)]
pub(super) struct OtherInputs {
    pub(super) tables: Arc<LookupTables>,
    pub(super) lookups: Vec<FileRead>,
    pub(super) previous: Option<FileRead>,
    pub(super) notices: Vec<String>,
}

impl GroupJob {
    /// The name of the earlier file for a run on `input`, if there is one and the rules ask about it.
    pub(super) fn previous_of(&self, input: &RunInput) -> Result<Option<String>, Error> {
        Ok(match (&self.request.run.previous, &input.version) {
            _ if !self.rules.reads_previous() => None,
            (Some(given), _) => Some(given.clone()).filter(|given| !given.is_empty()),
            (None, Some(current)) => {
                self.project().previous(current, &self.group, &self.request.group)?.map(|found| self.files.pin(found))
            }
            (None, None) => None,
        })
    }

    pub(super) fn read_other_inputs(&self, input: &RunInput, context: &RunContext) -> Result<OtherInputs, Error> {
        let (previous, mut read) = (self.previous_of(input)?, OtherInputs::default());
        let running = self.rules.units().iter().filter(|unit| unit.runs);
        let names = running.flat_map(|unit| &unit.program.lookups).filter_map(|lookup| match &lookup.file {
            LookupFile::Named(name) => Some(name),
            LookupFile::Previous | LookupFile::DataOf(_) => None,
        });
        let names: BTreeSet<&String> = names.collect();
        if previous.is_none() && self.rules.reads_previous() {
            let (group, file) = (&self.group.name, input.version.as_ref().map_or("this file", |it| it.name()));
            read.notices.push(match self.request.run.previous {
                Some(_) => "there is no previous file, so nothing is compared with it".to_owned(),
                None => format!(
                    "there is no previous file to compare with: {group} has found no earlier version of {file} valid"
                ),
            });
        }
        let context = context.with(|options| {
            *options = input.options(&self.request.run, false);
            options.previous.clone_from(&previous);
        });
        let stamps = self
            .rules
            .looked_up(&context)
            .into_iter()
            .filter_map(|file| Some((file.info_before_reading().ok()?, file)));
        let stamps = Vec::from_iter(stamps);
        read.tables.load(&self.rules, &context)?;
        for name in names {
            read.lookups.push(self.describe(name, || self.files.locate(name), &mut read.notices)?);
        }
        if let Some(name) = &previous {
            read.previous = Some(self.describe(name, || None, &mut read.notices)?);
        }
        // Otherwise a fingerprint would not be that of what was read.
        stamps
            .iter()
            .try_for_each(|(before, file)| file.check_unchanged(before).map_err(|cause| file.unreadable(cause)))?;
        Ok(read)
    }

    fn describe(
        &self,
        name: &str,
        at_path: impl FnOnce() -> Option<Location>,
        notices: &mut Vec<String>,
    ) -> Result<FileRead, Error> {
        let input = self.files.input(name)?.unwrap_or_else(|| {
            RunInput::unregistered(at_path().unwrap_or_else(|| self.project().locate(name)).split_sheet().0)
        });
        let (fingerprint, complaint) = InputVerifier::new(&input).finish()?;
        if let Some(complaint) = complaint {
            if self.project().config.halts_on_changed_files() {
                return Err(input.file.unreadable(io::Error::new(io::ErrorKind::ResourceBusy, complaint)));
            }
            notices.push(format!("{}: {complaint}", input.file));
        }
        let [name, file] = [name, input.file.as_str()].map(|text| self.rules.secrets().mask(text).into_owned());
        Ok(FileRead { name, file, fingerprint, reference: input.version.map(|version| version.reference) })
    }
}
