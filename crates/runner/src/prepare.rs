//! From what a caller asks for to a run whose rules have compiled and whose data has been found.

use std::path;
use std::sync::Arc;

use shardpath_engine::input::{Data, DataSet};
use shardpath_engine::{CompileOptions, Compiled, Error, Rules, RunContext};
use shardpath_project::{GroupJob, Project, RunRequest};
use shardpath_report::Aliases;
use shardpath_storage::is_standard;

use crate::{FileRun, LineTargets, ProjectRun, ReportFiles, RunSpec, RunTarget, Settings};

/// A run that only has to be [executed](Self::execute). No output has been made.
pub struct PreparedRun {
    pub(crate) work: RunWork,
    pub(crate) reports: ReportFiles,
    pub(crate) shown_columns: Vec<String>,
    /// What it runs on, and who watches it.
    pub context: RunContext,
}

pub(crate) enum RunWork {
    Files { rules: Arc<Rules>, data: DataSet, lines: LineTargets },
    Group { job: Box<GroupJob>, lines: LineTargets },
}

impl RunSpec {
    /// Compiles the rules and finds the data. The options of `context` give way to the spec's. `notify` is told what a
    /// person should know about the project, or the lack of an earlier file.
    ///
    /// # Errors
    /// Rules that cannot be read or do not compile, and names that the project does not know.
    pub fn prepare(mut self, mut context: RunContext, notify: impl Fn(Vec<String>)) -> Result<PreparedRun, Error> {
        if !context.host.folder().as_os_str().is_empty() {
            self.locate_in(&path::absolute(context.host.folder())?);
        }
        let Self { target, settings, reports } = self;
        context.options = settings.run_options();
        let work = match target {
            RunTarget::Files(run) => prepare_files(run, &settings, &mut context, notify)?,
            RunTarget::Project(run) => prepare_group(run, &settings, &context, notify)?,
        };
        Ok(PreparedRun { work, reports, shown_columns: settings.show_columns, context })
    }
}

fn prepare_files(
    run: FileRun,
    settings: &Settings,
    context: &mut RunContext,
    notify: impl Fn(Vec<String>),
) -> Result<RunWork, Error> {
    let FileRun { rules: path, contents, data, lines, header, fail_fast, max_errors } = run;
    let options = &mut context.options;
    (options.header, options.fail_fast, options.max_errors) = (header, fail_fast, max_errors);
    let compile = CompileOptions {
        collect: lines.collected.is_some(),
        unmatched: lines.unmatched.is_some(),
        quarantine: lines.accepted.is_some() || lines.rejects.is_some(),
        ..Project::options_near(&path, &context.host, settings.compile_options())
    };
    let bytes = contents.map_or_else(|| Rules::read(&path), Ok)?;
    let rules = Arc::new(Rules::from_bytes(&path, &bytes, settings.language, &compile)?.bind(&*context)?);
    notify(rules.notices(&context.options));
    Ok(RunWork::Files { rules, data: DataSet::find(&data, Some(&path)), lines })
}

fn prepare_group(
    run: ProjectRun,
    settings: &Settings,
    context: &RunContext,
    notify: impl Fn(Vec<String>),
) -> Result<RunWork, Error> {
    let ProjectRun {
        group,
        file,
        fast_forward,
        breadth_first,
        template,
        add,
        file_template,
        accepted,
        rejects,
        output_format,
    } = run;
    let project = Project::open_on(context.host.clone())?;
    notify(project.config().notices());
    let mut request = RunRequest {
        collect: !fast_forward,
        breadth_first,
        template,
        compile: CompileOptions { quarantine: accepted.is_some() || rejects.is_some(), ..settings.compile_options() },
        run: settings.run_options(),
        ..RunRequest::new(group, file)
    };
    request.version = add.map(|path| project.add_for(&request, &path, file_template.as_deref())).transpose()?;
    notify(project.files().notices(request.version.as_slice())?);
    let job = project.prepare(request)?;
    notify(job.notices());
    Ok(RunWork::Group { job: job.into(), lines: LineTargets::quarantine(accepted, rejects, output_format) })
}

impl PreparedRun {
    /// Rules that the caller keeps compiled, on this data or else on the files that they name. It writes only the
    /// files that the rules make.
    pub fn of_rules(rules: Arc<Rules>, data: Option<Data>, context: RunContext) -> Self {
        let data = Vec::from_iter(data).into();
        Self::of_work(RunWork::Files { rules, data, lines: LineTargets::default() }, context)
    }

    /// Has it write files of lines, which its rules must have been compiled to give.
    #[must_use]
    pub fn with_lines(mut self, targets: LineTargets) -> Self {
        let (RunWork::Files { lines, .. } | RunWork::Group { lines, .. }) = &mut self.work;
        *lines = targets;
        self
    }

    fn of_work(work: RunWork, context: RunContext) -> Self {
        Self { work, reports: ReportFiles::default(), shown_columns: Vec::new(), context }
    }

    /// A job of a project that the caller keeps open.
    pub fn of_group(job: GroupJob, context: RunContext) -> Self {
        Self::of_work(RunWork::Group { job: job.into(), lines: LineTargets::default() }, context)
    }

    /// The rules, which the caller's own outputs may need after the run has begun.
    pub fn rules(&self) -> Arc<Rules> {
        match &self.work {
            RunWork::Files { rules, .. } => rules.clone(),
            RunWork::Group { job, .. } => job.rules().clone(),
        }
    }

    /// The data of a run on files. The caller may put streams and frames in its place, which no spec can hold.
    pub fn data_mut(&mut self) -> Option<&mut DataSet> {
        match &mut self.work {
            RunWork::Files { data, .. } => Some(data),
            RunWork::Group { .. } => None,
        }
    }

    /// The name of each input.
    pub fn names(&self) -> Vec<String> {
        match &self.work {
            RunWork::Files { data, .. } => data.names().map(|(name, _)| name).collect(),
            RunWork::Group { job, .. } => job.inputs().iter().map(|input| input.file.full_name()).collect(),
        }
    }

    /// What people know its inputs and rules by, where their paths are those of a store.
    pub fn aliases(&self) -> Aliases {
        let RunWork::Group { job, .. } = &self.work else { return Aliases::default() };
        let titles = job.inputs().iter().map(|input| input.title(job.inputs().len() > 1));
        self.names().into_iter().zip(titles).chain([(job.rules().name().to_owned(), job.title().to_owned())]).collect()
    }

    /// The bytes of its inputs as they are stored. None if one is a stream.
    pub fn size(&self) -> Option<u64> {
        match &self.work {
            RunWork::Files { rules, data, .. } => {
                let root = rules.units().first().and_then(|unit| unit.root.as_ref()).filter(|_| data.files.is_empty());
                root.map_or_else(|| data.size(), |root| DataSet::from(vec![Data::Path(root.into())]).size())
            }
            RunWork::Group { job, .. } => job.size(),
        }
    }

    /// Whether it writes lines or a report to standard output.
    pub fn takes_standard_output(&self) -> bool {
        let (RunWork::Files { lines, .. } | RunWork::Group { lines, .. }) = &self.work;
        lines.paths().iter().chain(self.reports.iter()).any(is_standard)
    }
}
