//! Parses the command line, calls the library, and maps the outcome to an exit status.

mod bench;
mod cluster;
mod csv_sanity;
mod csv_validator;
mod help;
mod inspect;
mod options;
mod panics;
mod project;
mod reports;
mod run;
mod starters;
mod test;

use std::ffi::OsString;
use std::io::{self, ErrorKind, IsTerminal, Write};

use clap::{FromArgMatches, Parser, Subcommand};
use shardpath::{Error, RunReport};
use shardpath_scalar::text::{printable, redact};

pub use self::cluster::ClusterCommand;

/// Validates and cleans tabular files of many gigabytes.
#[derive(Parser)]
#[command(version, after_help = "Exit status: 0 if the data is valid, 1 if it is not, 2 if there is no verdict.")]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Check data against rules
    #[command(visible_alias = "fast-forward")]
    Validate(run::Validate),
    /// Check data against rules, and write the lines that match
    Collect(run::Collect),
    /// Write the header and the first lines of a file, or random ones, to develop rules on
    Sample(starters::SampleCommand),
    /// Write starter rules that a file passes: types, date formats, required columns and sets of values
    Infer(starters::Infer),
    /// Find the mistakes in rules, and warn of their traps
    Check(inspect::CheckCommand),
    /// Run each csvpath on the file in its test-data field, and compare with what it expects
    Test(test::TestCommand),
    #[command(flatten)]
    Project(project::ProjectCommand),
    /// Check data against a CSV Schema, with the options and exit statuses of the National Archives' CSV Validator
    CsvValidator(csv_validator::CsvValidator),
    /// Clean data with a ruleset, with the options, files and exit statuses of csv-sanity
    CsvSanity(csv_sanity::CsvSanity),
    /// Show the bytecode of rules, and what runs in parallel, what in order, and why
    Explain(inspect::Explain),
    /// Measure what each rules file, and each rule in it, costs
    Bench(bench::Bench),
    /// List the functions of CsvPath, or describe one
    Functions(inspect::Functions),
    /// Write the script with which a shell completes commands and options
    Completions(help::Completions),
    /// Write the man page
    Man,
}

/// How a command ends, as its exit status.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum ExitStatus {
    Valid = 0,
    Invalid = 1,
    NoVerdict = 2,
    /// As if SIGPIPE had ended the process.
    ClosedPipe = 141,
}

impl ExitStatus {
    fn of(report: &RunReport) -> Self {
        report.verdict().map_or(Self::NoVerdict, |is_valid| if is_valid { Self::Valid } else { Self::Invalid })
    }
}

/// Runs a command line, whose first word names the program, and gives its exit status.
///
/// It acts as a program's `main` does: it sets the panic hook, and `--help`, a misspelt option or the lack of memory
/// ends the process.
pub fn main(words: Vec<OsString>) -> u8 {
    shardpath_memory::last_resort(|message| shardpath_platform::end_with(ExitStatus::NoVerdict as u8, message));
    panics::quietly(|| run(words)).unwrap_or_else(|error| complain(&error) as u8)
}

fn run(words: Vec<OsString>) -> u8 {
    let outcome = match parse(words).command {
        Command::CsvValidator(command) => return command.run(),
        Command::CsvSanity(command) => return command.run(),
        Command::Validate(command) => command.run(),
        Command::Collect(command) => command.run(),
        Command::Sample(command) => command.run(),
        Command::Infer(command) => command.run(),
        Command::Check(command) => command.run(),
        Command::Test(command) => command.run(),
        Command::Project(command) => command.run(),
        Command::Explain(command) => command.run(),
        Command::Bench(command) => command.run(),
        Command::Functions(command) => command.run(),
        Command::Completions(command) => command.run(),
        Command::Man => help::man(),
    };
    outcome.unwrap_or_else(|error| complain(&error)) as u8
}

/// A command that stands in for another tool takes that tool's spellings, and its status for bad arguments.
fn parse(words: Vec<OsString>) -> Arguments {
    let (words, misused) = match words.get(1).and_then(|command| command.to_str()) {
        Some("csv-validator") => (words.into_iter().map(csv_validator::respell).collect(), 1),
        Some("csv-sanity") => (words, 1),
        _ => (words, ExitStatus::NoVerdict as i32),
    };
    let parsed = help::command().try_get_matches_from(&words);
    parsed.and_then(|matches| Arguments::from_arg_matches(&matches)).unwrap_or_else(|error| {
        // The message repeats arguments, which a shell may have made of file names.
        let is_hidden = |character: char| printable(&character.to_string()).len() > character.len_utf8();
        let shown = words.iter().map(|word| redact(&word.to_string_lossy()).replace(is_hidden, "?"));
        _ = help::command().try_get_matches_from(shown).err().as_ref().unwrap_or(&error).print();
        std::process::exit(if error.use_stderr() { misused } else { 0 })
    })
}

fn complain(error: &Error) -> ExitStatus {
    let message = match error {
        Error::Output(cause) if cause.kind() == ErrorKind::BrokenPipe => return ExitStatus::ClosedPipe,
        Error::Rules(mistakes) => mistakes.render(uses_colour()),
        Error::Internal(_) => printable(&format!("error: {error} (at {})", panics::place())).into_owned(),
        other => printable(&redact(&format!("error: {other}"))).into_owned(),
    };
    // With standard error gone too, the status is all that can be said.
    _ = writeln!(io::stderr(), "{message}");
    ExitStatus::NoVerdict
}

fn uses_colour() -> bool {
    io::stderr().is_terminal() && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty())
}
