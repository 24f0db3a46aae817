//! The commands that work in a project, which is the working folder.

pub(super) mod answer;
mod files;
mod paths;
mod resolve;
mod run;
mod runs;
mod summary;

use std::io::{self, Write};
use std::path::Path;

use clap::Subcommand;
use shardpath::Error;
use shardpath::project::Project;
use shardpath_scalar::text::printable;

use super::ExitStatus;

#[derive(Subcommand)]
pub(super) enum ProjectCommand {
    /// Make this folder a project: config/config.ini, the two stores and the archive
    Init,
    /// Register data files under a name, and look at their versions
    #[command(subcommand)]
    Files(files::FilesCommand),
    /// Load rules as a named group, and look at the groups
    #[command(subcommand)]
    Paths(paths::PathsCommand),
    /// Run a named group on a named file, and keep the results in the archive
    Run(Box<run::RunCommand>),
    /// Look at the runs in the archive, or delete old ones
    #[command(subcommand)]
    Runs(runs::RunsCommand),
    /// Show what a reference to files, csvpaths or results leads to
    Resolve(resolve::Resolve),
}

impl ProjectCommand {
    pub(super) fn run(self) -> Result<ExitStatus, Error> {
        match self {
            Self::Init => {
                let was_there = open()?.config().file.exists();
                let project = Project::init(Path::new(""))?;
                tell(&format!("{} {}", if was_there { "kept" } else { "made" }, project.config().file));
                notify(project.config().notices());
                Ok(ExitStatus::Valid)
            }
            Self::Files(command) => command.run().map(|()| ExitStatus::Valid),
            Self::Paths(command) => command.run().map(|()| ExitStatus::Valid),
            Self::Run(command) => command.run(),
            Self::Runs(command) => command.run().map(|()| ExitStatus::Valid),
            Self::Resolve(command) => command.run(),
        }
    }
}

fn open() -> Result<Project, Error> {
    Project::open(Path::new(""))
}

/// The project, for a command that adds to it and so would set off its integrations.
fn open_to_add() -> Result<Project, Error> {
    open().inspect(|project| notify(project.config().notices()))
}

pub(super) fn notify(notices: Vec<String>) {
    notices.iter().for_each(|notice| tell(&format!("notice: {notice}")));
}

fn tell(message: &str) {
    // The work is done, whether or not anyone listens.
    _ = writeln!(io::stderr(), "{}", printable(message));
}

fn unless_unknown(was_there: bool, kind: &str, name: &str) -> Result<(), Error> {
    if was_there { Ok(()) } else { Err(Error::NotFound(format!("there is no {kind} named {name:?}"))) }
}
