//! Runs a named group on a named file, and leaves the record in the archive.

mod errors;
mod input;
mod lookups;
mod passes;
mod records;
mod relay;
mod resolver;
mod running;
mod transfers;
mod writer;

use std::collections::HashSet;
use std::sync::Arc;

use shardpath_engine::input::{DataFile, DataSet};
use shardpath_engine::{Compiled, RunContext, conclude};
use shardpath_vm::SiteKind;

pub use self::input::RunInput;
pub(super) use self::input::find as find_inputs;
use self::resolver::{EarlierResults, OtherGroups};
use self::running::ActiveRun;
use super::definition::GroupDefinition;
use super::names::{check_identities, is_plain};
use super::other_files::{ProjectFiles, data_at};
use super::{Group, Location, Project, Run, Version, refuse, template};
use shardpath_compiler::csvpath::group::{Chosen, GroupOptions, Outline};
use shardpath_engine::{CompileOptions, Error, Output};
use shardpath_engine::{Rules, RunOptions, Verdict, outline};
use shardpath_storage::Claims;

/// What is to be run, and how.
#[derive(Debug, Clone)]
pub struct RunRequest {
    /// A group's name, `GROUP#ID`, or a reference to csvpaths.
    pub group: String,
    /// A named file, or a reference to files or to results.
    pub file: String,
    /// The version of that named file to run on, whichever is current by then.
    pub version: Option<Version>,
    /// Whether the matched lines are kept. If not, the run is a fast-forward.
    pub collect: bool,
    /// Whether each line passes through all csvpaths, with their edits, before the next is read.
    pub breadth_first: bool,
    /// The template for the run's folder, in place of the group's.
    pub template: Option<String>,
    /// What to keep with the run, as `_extra_data/extra.json`.
    pub extra_data: Option<serde_json::Value>,
    /// The limits of the rules. With `collect`, outputs get the lines of a fast-forward too.
    /// Of the group, only `passes_on` and `no_matches` count.
    pub compile: CompileOptions,
    /// How the data is read, with the clock and the seed.
    pub run: RunOptions,
}

impl RunRequest {
    /// A serial run that collects.
    pub fn new(group: impl Into<String>, file: impl Into<String>) -> Self {
        Self {
            group: group.into(),
            file: file.into(),
            version: None,
            collect: true,
            breadth_first: false,
            template: None,
            extra_data: None,
            compile: CompileOptions::default(),
            run: RunOptions::default(),
        }
    }
}

/// A request whose rules have compiled and whose files have been found. Each of those gets a run of its own.
pub struct GroupJob {
    context: RunContext,
    request: RunRequest,
    other_groups: Arc<OtherGroups>,
    files: Arc<ProjectFiles>,
    group: Group,
    definition: GroupDefinition,
    /// By unit of `rules`.
    outlines: Vec<Outline>,
    rules: Arc<Rules>,
    /// The group, as it was asked for.
    title: String,
    inputs: Vec<RunInput>,
}

/// A run that is in the archive.
#[derive(Debug)]
pub struct RunOutcome {
    /// Where it is.
    pub run: Run,
    /// One for each csvpath that was chosen, whether or not it ran.
    pub verdicts: Vec<Verdict>,
    /// What a person should know besides.
    pub notices: Vec<String>,
    /// The transfers that could not be made, and why.
    pub failed_transfers: Vec<String>,
}

impl RunOutcome {
    /// Whether the data is valid for every csvpath.
    pub fn passed(&self) -> bool {
        self.verdicts.iter().all(Verdict::passed)
    }
}

impl Project {
    /// Finds and compiles what a request names. Nothing is written.
    pub fn prepare(&self, request: RunRequest) -> Result<GroupJob, Error> {
        self.prepare_on(request, |request| input::find(self, &request.file, request.version.clone()))
    }

    /// [Registers](super::NamedFiles::add) the file that a request is to run on. If it cannot be read, that leaves a
    /// [failed](Run::failure) run.
    pub fn add_for(&self, request: &RunRequest, path: &str, template: Option<&str>) -> Result<Version, Error> {
        self.files().add(&request.file, path, template).map_err(|error| {
            let Error::Input(_) = error else { return error };
            let unregistered = |_: &RunRequest| Ok(vec![RunInput::unregistered(self.locate(path))]);
            let Ok(job) = self.prepare_on(request.clone(), unregistered) else { return error };
            match ActiveRun::begin(&job, &job.inputs[0]) {
                Ok(running) => running.fail(error),
                Err(_) => error,
            }
        })
    }

    fn prepare_on(
        &self,
        mut request: RunRequest,
        find: impl FnOnce(&RunRequest) -> Result<Vec<RunInput>, Error>,
    ) -> Result<GroupJob, Error> {
        let (group, title) = (self.paths().get(&request.group)?, request.group.clone());
        // The library finds a run by what was asked for, and only in the long form.
        if let Some(selector) = request.group.strip_prefix(&format!("{}#", group.name)) {
            request.group = format!("${}.csvpaths.{selector}", group.name);
        }
        let definition = GroupDefinition::read(&group.file.parent())?;
        request.template = request.template.or_else(|| definition.template.clone());
        template::check(request.template.as_deref().unwrap_or_default(), template::RUN)?;
        let inputs = find(&request)?;
        // The library's records name the result, and not the file of it.
        if inputs[0].is_result {
            request.file = request.file.trim_end_matches(":data").trim_end_matches(":unmatched").to_owned();
        }

        let other_groups = Arc::new(OtherGroups::new(self.clone()));
        let chosen =
            group.members.iter().enumerate().map(|(position, member)| Chosen { place: member.place, position });
        let files = Arc::new(ProjectFiles::new(self.clone(), Some(group.clone())));
        request.compile.files = Some(files.clone());
        request.compile.collect |= request.collect;
        request.compile.group = GroupOptions {
            name: Some(group.name.clone()),
            resolver: Some(other_groups.during(&group.name, EarlierResults::default())),
            members: Some(chosen.collect()),
            on_error: self.error_policy(),
            breadth_first: request.breadth_first,
            archived: true,
            reads_archive: inputs[0].is_result,
            ..request.compile.group
        };
        let rules = group.compile(&request.compile)?;
        let mut context = RunContext::from(&request.run);
        context.host = self.host().clone();
        let rules = rules.bind(&context)?;
        // The rules of single passes are bound later, to the same clock.
        request.run.now = Some(rules.bindings().now());
        let all = outline(group.file.as_str(), &group.text, &request.compile)?;
        let outlines: Vec<Outline> = group.members.iter().map(|member| all[member.place].clone()).collect();
        let job = GroupJob {
            context,
            request,
            other_groups,
            files,
            group,
            definition,
            outlines,
            rules: rules.into(),
            title,
            inputs,
        };
        job.check(&all).map(|()| job)
    }
}

impl GroupJob {
    /// The chosen csvpaths. Outputs know each by its place among these.
    pub fn rules(&self) -> &Arc<Rules> {
        &self.rules
    }

    /// The group, as it was asked for.
    pub fn title(&self) -> &str {
        &self.title
    }

    /// The files to run on, oldest first. There is at least one.
    pub fn inputs(&self) -> &[RunInput] {
        &self.inputs
    }

    /// The bytes of those files.
    pub fn size(&self) -> Option<u64> {
        self.inputs.iter().map(|input| Some(input.file.info().ok()?.size)).sum()
    }

    /// Has its runs use the engine of `context`, and report to its progress. The options stay those of the request, and
    /// the host that of the project.
    pub fn run_in(&mut self, context: RunContext) {
        self.context = context;
        self.context.host = self.project().host().clone();
    }

    /// Fails if a file that the caller is to write would land on the rules, on an input, or on another of these.
    pub fn check_outputs(&self, outputs: impl IntoIterator<Item = impl Into<Location>>) -> Result<(), Error> {
        let mut claims = self.claims()?;
        Ok(outputs.into_iter().try_for_each(|output| claims.claim(output))?)
    }

    /// What keeps outputs off all that its runs read.
    pub fn claims(&self) -> Result<Claims, Error> {
        let (mut claims, foreign) = (Claims::default(), self.group.foreign.as_ref().map(|rules| &rules.file));
        claims.add_inputs(self.inputs.iter().map(|input| &input.file).chain([&self.group.file]).chain(foreign));
        for input in &self.inputs {
            let previous = self.previous_of(input)?;
            claims.add_inputs(self.rules.looked_up(&self.context.with(|options| options.previous = previous)));
        }
        Ok(claims)
    }

    /// Its inputs, as what names the files for their lines. Those keep the names that they came with, unless two have
    /// the same.
    pub fn data_set(&self) -> DataSet {
        let mut names = HashSet::new();
        let are_distinct = self.inputs.iter().all(|input| names.insert(input.source_name()));
        let file = |(place, input): (usize, &RunInput)| DataFile {
            data: Ok(data_at(input.file.clone())),
            relative: if are_distinct {
                input.source_name().into()
            } else {
                format!("{place}-{}", input.source_name()).into()
            },
        };
        DataSet::of(self.inputs.iter().enumerate().map(file).collect(), false)
    }

    /// What the group's definition asks for that will not be done.
    pub fn notices(&self) -> Vec<String> {
        let name = &self.group.name;
        let notice = |kind| format!("the definition of the group {name} has {kind}, which shardpath does not act on");
        self.definition.integrations().map(notice).collect()
    }

    /// Makes one run. The `outputs` get its results as they would from [`run`](shardpath_engine::run), and conclude once it is
    /// in the archive.
    ///
    /// # Errors
    /// Data that cannot be read or has changed since it was stored, which leaves a [failed](Run::failure) run in the
    /// archive. Files that cannot be written, which leave nothing.
    pub fn run(&self, input: &RunInput, outputs: &[&dyn Output]) -> Result<RunOutcome, Error> {
        let outcome = ActiveRun::begin(self, input)?.complete(outputs)?;
        conclude(&outcome.verdicts, outputs)?;
        Ok(outcome)
    }

    fn project(&self) -> &Project {
        &self.other_groups.project
    }

    fn template(&self) -> &str {
        self.request.template.as_deref().unwrap_or_default()
    }

    /// Refuses what could not give a true record. `all` are the csvpaths of the whole group.
    fn check(&self, all: &[Outline]) -> Result<(), Error> {
        let (name, units) = (&self.group.name, self.rules.units());
        check_identities(name, units.iter().map(|unit| unit.id.as_str()))?;
        let Some(first) = units.iter().position(|unit| unit.runs) else {
            return refuse(format!("no csvpath of {} would run: each has run-mode: no-run", self.request.group));
        };
        let left_out = all[..self.group.members[first].place].iter().any(|outline| !outline.modes.no_run);
        if self.outlines[first].modes.preceding && left_out && !self.inputs[0].is_result {
            return refuse(format!(
                "the csvpath {} reads what the one before it collects, and that is not in this run; \
                 run it on a result, such as ${name}.results.:last.ID",
                units[first].id
            ));
        }
        let waits = |(place, outline): (usize, &Outline)| {
            let reads_own_run = outline.refers_to.iter().any(|(group, _)| group == name);
            units[place].runs && place > first && (outline.modes.preceding || reads_own_run)
        };
        let waiting = self.outlines.iter().enumerate().position(waits).filter(|_| !self.request.breadth_first);
        if let Some(waiting) = waiting.filter(|_| self.request.compile.quarantine) {
            let id = &units[waiting].id;
            return refuse(format!(
                "to accept and reject lines, all csvpaths must read the file in one pass, and {id} waits for an earlier one"
            ));
        }
        let separate = units.iter().zip(&self.outlines).filter(|(_, outline)| outline.modes.separate_printouts);
        let mut sites = separate.flat_map(|(unit, _)| &unit.program.sites);
        match sites.find(|site| site.kind == SiteKind::Print && !is_plain(&site.source)) {
            Some(site) => {
                refuse(format!("under print-mode: separate, the stream {:?} cannot name a file", site.source))
            }
            None => Ok(()),
        }
    }
}
