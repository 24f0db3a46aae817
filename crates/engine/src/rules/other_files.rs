//! The files that rules look into: where they are, and the rules that read them.

use std::fmt::Debug;
use std::path::Path;
use std::sync::Arc;

use shardpath_compiler::{Unit, lookups};
use shardpath_storage::Location;
use shardpath_vm::{Lookup, LookupBuilder, LookupFile, Statements};

use super::{Rules, RulesError};
use crate::input::Data;
use crate::{Error, RunContext, RunOptions};

/// Finds the files of lookups, and the earlier file, where their names need not be paths.
pub trait FileResolver: Debug + Send + Sync {
    /// The file that a store keeps under this name or reference. None if it is a path.
    fn stored(&self, name: &str) -> Result<Option<Data>, Error>;

    /// The file at a path that the rules name, unless that simply starts from the folder of the rules file.
    fn at_path(&self, _path: &str) -> Option<Data> {
        None
    }

    /// What answers for one run that starts now, if that is not this resolver itself.
    fn for_run(&self) -> Option<Arc<dyn FileResolver>> {
        None
    }
}

impl Rules {
    /// Each lookup into another file, of each program that runs.
    pub(crate) fn lookups(&self) -> impl Iterator<Item = (&Unit, &Lookup)> {
        self.all_lookups().filter(|(_, lookup)| !matches!(lookup.file, LookupFile::DataOf(_)))
    }

    /// With those into the data.
    pub(crate) fn all_lookups(&self) -> impl Iterator<Item = (&Unit, &Lookup)> {
        let running = self.units.iter().filter(|unit| unit.runs);
        running.flat_map(|unit| unit.program.lookups.iter().map(move |lookup| (unit, lookup)))
    }

    /// Whether they ask about the [earlier file](crate::RunOptions::previous).
    pub fn reads_previous(&self) -> bool {
        self.lookups().any(|(_, lookup)| lookup.file == LookupFile::Previous)
    }

    /// What a person should know about a run with these options.
    pub fn notices(&self, options: &RunOptions) -> Vec<String> {
        const NO_PREVIOUS: &str = "there is no previous file, so nothing is compared with it; --previous names one";
        let lacks_previous = self.reads_previous() && options.previous.as_deref().is_none_or(str::is_empty);
        Vec::from_iter(lacks_previous.then(|| NO_PREVIOUS.to_owned()))
    }

    /// The files that a run in this context would look into, as far as they can be found.
    pub fn looked_up(&self, context: &RunContext) -> Vec<Location> {
        let found = self.lookups().filter_map(|(_, lookup)| self.find(&lookup.file, context).ok()?);
        found.filter_map(|data| Some(data.location_on(&*context.host)?.split_sheet().0)).collect()
    }

    /// None if there is no earlier file.
    pub(crate) fn find(&self, file: &LookupFile, context: &RunContext) -> Result<Option<Data>, Error> {
        let stored = |name: &str| self.files.as_ref().map_or(Ok(None), |files| files.stored(name));
        Ok(match (file, context.options.previous.as_deref()) {
            (LookupFile::Previous, None | Some("")) | (LookupFile::DataOf(_), _) => None,
            (LookupFile::Previous, Some(name)) => stored(name)?.or_else(|| Some(Data::Path(name.into()))),
            (LookupFile::Named(name), _) => {
                let beside = || Data::Path(Path::new(&self.name).parent().unwrap_or(Path::new("")).join(name));
                Some(stored(name)?.or_else(|| self.files.as_ref()?.at_path(name)).unwrap_or_else(beside))
            }
        })
    }

    /// The rules that fill the tables of these lookups from their one file. See [`lookups::compile`].
    pub(crate) fn filling(
        &self,
        builders: &[(&Lookup, Arc<LookupBuilder>)],
        statements: Statements,
    ) -> Result<Self, RulesError> {
        let unit = lookups::compile(builders, statements, &self.options)
            .map_err(|mistakes| RulesError::new(&self.name, &self.source, mistakes))?;
        Ok(Self { units: vec![unit], ..self.clone() })
    }

    /// The same for lookups into the data of the program at `place`.
    pub(crate) fn key_reader(
        &self,
        place: usize,
        builders: Vec<(Lookup, Arc<LookupBuilder>)>,
    ) -> Result<Self, RulesError> {
        let reader = self.units[place].reading.specializer.clone().and_then(|rules| rules.key_reader(builders));
        let (unit, _) = (reader.expect("its front end has made the lookups").specialize(None))
            .map_err(|mistakes| RulesError::new(&self.name, &self.source, mistakes))?;
        Ok(Self { units: vec![unit], ..self.clone() })
    }
}
