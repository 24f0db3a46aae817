//! `files`.

use clap::Subcommand;
use serde_json::{Value, json};
use shardpath::Error;
use shardpath::project::{FolderOptions, Version};

use super::answer::AnswerOptions;
use super::{notify, open, open_to_add, unless_unknown};

#[derive(Subcommand)]
pub(in crate::cli) enum FilesCommand {
    /// Store a copy of a file, or of each data file in a folder, and print its reference
    #[command(allow_missing_positional = true)]
    Add {
        /// The name that it is a version of [default: each file's own, less the extension]
        name: Option<String>,
        /// A file, `BOOK#SHEET`, or a folder
        path: String,
        /// The folders to keep it in, such as invoices/:year/:filename
        #[arg(long, value_name = "T")]
        template: Option<String>,
        #[command(flatten)]
        answer: AnswerOptions,
    },
    /// List the names, each with its current version
    List(AnswerOptions),
    /// List the versions of a name, oldest first
    Show {
        /// A name, or a reference to some of its versions
        name: String,
        #[command(flatten)]
        answer: AnswerOptions,
    },
    /// Delete a name with all its versions
    Remove {
        /// The name
        name: String,
    },
}

impl FilesCommand {
    pub(super) fn run(self) -> Result<(), Error> {
        match self {
            Self::Add { name, path, template, answer } => {
                let options =
                    FolderOptions { name: name.as_deref(), template: template.as_deref(), ..Default::default() };
                let project = open_to_add()?;
                let versions = project.files().add_any(&path, &options)?;
                notify(project.files().notices(&versions)?);
                answer.list("versions", &described(&versions), &["reference"])
            }
            Self::List(answer) => {
                let project = open()?;
                let mut files = Vec::new();
                for name in project.files().names()? {
                    let versions = project.files().versions(&name)?;
                    let Some(Version { time, from, file, reference, .. }) = versions.last() else { continue };
                    let versions = versions.len();
                    files.push(json!({
                        "name": name, "versions": versions, "time": time, "from": from, "file": file, "reference": reference,
                    }));
                }
                answer.list("files", &files, &["name", "versions", "time", "from"])
            }
            Self::Show { name, answer } => {
                let wanted = if name.starts_with('$') { name } else { format!("${name}.files.:all") };
                answer.list("versions", &described(&open()?.files().get(&wanted)?), &["time", "from", "file"])
            }
            Self::Remove { name } => unless_unknown(open()?.files().remove(&name)?, "file", &name),
        }
    }
}

pub(super) fn described(versions: &[Version]) -> Vec<Value> {
    versions.iter().map(|version| json!(version)).collect()
}
