//! The command's options, for callers that pass them on by name.

use std::ffi::OsString;

use clap::Parser;
use shardpath::{CompileOptions, Error, Language, RunOptions};

use super::options::{DataOptions, RuleOptions};

#[derive(Parser)]
#[command(no_binary_name = true, disable_help_flag = true)]
struct Words {
    #[command(flatten)]
    rules: RuleOptions,
    #[command(flatten)]
    data: DataOptions,
}

/// What the options of `validate` say about compiling rules and reading data.
#[derive(Debug, Clone)]
pub struct Settings {
    /// The language of the rules, if it is given.
    pub language: Option<Language>,
    /// How the rules are compiled.
    pub compile: CompileOptions,
    /// How they are run.
    pub run: RunOptions,
}

impl Settings {
    /// Reads words such as `--delimiter=;` and `--allow-missing-headers`.
    pub fn parse(words: impl IntoIterator<Item = OsString>) -> Result<Self, Error> {
        let Words { rules, data } = Words::try_parse_from(words).map_err(|error| {
            let message = error.to_string();
            let cause = message.split("\nUsage:").next().unwrap_or_default().trim_start_matches("error: ");
            Error::Usage(cause.split_whitespace().collect::<Vec<_>>().join(" "))
        })?;
        Ok(Self {
            language: rules.language(),
            compile: rules.resolve(CompileOptions::default()),
            run: rules.with_clock_and_seed(data.resolve()),
        })
    }
}
