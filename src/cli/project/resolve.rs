//! `resolve`.

use clap::Args;
use serde_json::json;
use shardpath::Error;
use shardpath::project::Resolved;

use super::answer::AnswerOptions;
use super::{ExitStatus, files, open, paths, runs, tell};

#[derive(Args)]
#[command(after_help = "Exit status: 0 if it leads to anything, 1 if not, 2 if it is malformed.")]
pub(in crate::cli) struct Resolve {
    /// Such as '$acme.files.:last', '$checks.csvpaths.totals' or '$checks.results.:today:last.totals:data'
    reference: String,
    #[command(flatten)]
    answer: AnswerOptions,
}

impl Resolve {
    pub(super) fn run(self) -> Result<ExitStatus, Error> {
        let resolved = open()?.resolve(&self.reference)?;
        let (kind, items, field) = match &resolved {
            Resolved::Versions(versions) => ("versions", files::described(versions), "file"),
            Resolved::Csvpaths(members) => ("csvpaths", members.iter().map(|member| json!(member)).collect(), "text"),
            Resolved::Runs(found) => ("runs", runs::summaries(found)?, "folder"),
            Resolved::Results(results) => {
                let there = results.iter().filter(|(_, file)| file.as_ref().is_none_or(|file| file.exists()));
                let described = there.map(|(result, file)| {
                    let mut described = runs::of_result(result)?;
                    described["path"] = json!(file.as_ref().unwrap_or(&result.home));
                    Ok(described)
                });
                ("results", described.collect::<Result<_, Error>>()?, "path")
            }
        };
        match &resolved {
            Resolved::Csvpaths(members) => self.answer.either(kind, json!(items), || paths::as_text(members))?,
            _ => self.answer.list(kind, &items, &[field])?,
        }
        if items.is_empty() {
            tell(&format!("nothing fits {}", self.reference));
        }
        Ok(if items.is_empty() { ExitStatus::Invalid } else { ExitStatus::Valid })
    }
}
