//! `test`.

use std::io::{self, Write};
use std::path::PathBuf;

use clap::Args;
use serde_json::json;
use shardpath::{Error, RunContext, TestOutcome, run_tests};
use shardpath_scalar::text::counted;

use super::ExitStatus;
use super::options::{DataOptions, RuleOptions};
use super::project::answer::AnswerOptions;

#[derive(Args)]
#[command(
    after_help = "Exit status: 0 if all tests pass, 1 if one differs from what it expects, 2 if one has no verdict."
)]
#[command(mut_args = |option| if option.get_id() == "language" { option.hide(true) } else { option })]
pub(super) struct TestCommand {
    /// Files of csvpaths, and folders of such files
    #[arg(required = true)]
    rules: Vec<PathBuf>,
    #[command(flatten)]
    answer: AnswerOptions,
    #[command(flatten)]
    rule_options: RuleOptions,
    #[command(flatten)]
    data_options: DataOptions,
}

impl TestCommand {
    pub(super) fn run(self) -> Result<ExitStatus, Error> {
        let settings = self.rule_options.settings(&self.data_options);
        let show =
            |outcome: &TestOutcome| if self.answer.is_json() { Ok(()) } else { Ok(write!(io::stdout(), "{outcome}")?) };
        let outcomes = run_tests(&self.rules, &settings, RunContext::default(), show)?;
        let failed = outcomes.iter().filter(|outcome| !outcome.failures.is_empty()).count();
        self.answer.members(&json!({ "tests": outcomes, "failed": failed }), || {
            format!("{}, {failed} failed\n", counted(outcomes.len() as u64, "test"))
        })?;
        Ok(match failed {
            0 => ExitStatus::Valid,
            _ if outcomes.iter().all(|outcome| outcome.valid.is_some()) => ExitStatus::Invalid,
            _ => ExitStatus::NoVerdict,
        })
    }
}
