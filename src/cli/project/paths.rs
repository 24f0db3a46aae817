//! `paths`.

use clap::Subcommand;
use serde_json::{Value, json};
use shardpath::project::{Group, GroupMember, LoadOptions, Project};
use shardpath::{Error, Language};
use shardpath_compiler::csvpath::syntax::SEPARATOR;

use super::answer::AnswerOptions;
use super::{open, open_to_add, unless_unknown};
use crate::cli::options::named;

#[derive(Subcommand)]
pub(in crate::cli) enum PathsCommand {
    /// Load rules as a group, in place of any that it has, and print its reference
    #[command(allow_missing_positional = true)]
    Add {
        /// The group's name [default: each file's own, less the extension, or the names in the JSON]
        name: Option<String>,
        /// A rules file in any language, a folder of csvpath files, or a .json file that lists those by group
        path: String,
        /// The language of the rules file, whatever its extension
        #[arg(long, value_name = "NAME", value_parser = named::<Language>(), requires = "name")]
        language: Option<Language>,
        /// Keep the group's csvpaths, and add these after them
        #[arg(long)]
        append: bool,
        /// The folders to keep the group's runs in, such as :year/:month/:run_dir
        #[arg(long, value_name = "T")]
        template: Option<String>,
        #[command(flatten)]
        answer: AnswerOptions,
    },
    /// List the groups, each with its csvpaths
    List(AnswerOptions),
    /// Print the rules of a group
    Show {
        /// A group's name, GROUP#ID, or a reference to csvpaths
        name: String,
        #[command(flatten)]
        answer: AnswerOptions,
    },
    /// Delete a group; its runs stay
    Remove {
        /// The group's name
        name: String,
    },
}

impl PathsCommand {
    pub(super) fn run(self) -> Result<(), Error> {
        match self {
            Self::Add { name, path, language, append, template, answer } => {
                let (project, options) = (open_to_add()?, LoadOptions { append, template: template.as_deref() });
                let groups = match language.zip(name.as_deref()) {
                    Some((language, name)) => vec![project.paths().add_file_in(language, name, &path, &options)?],
                    None => project.paths().add(name.as_deref(), &path, &options)?,
                };
                let groups = groups.iter().map(|group| described(&project, group));
                answer.list("groups", &groups.collect::<Result<Vec<_>, _>>()?, &["reference"])
            }
            Self::List(answer) => {
                let project = open()?;
                let names = project.paths().names()?;
                let groups = names.iter().map(|name| described(&project, &project.paths().get(name)?));
                answer.list("groups", &groups.collect::<Result<Vec<_>, _>>()?, &["name", "ids", "template"])
            }
            Self::Show { name, answer } => {
                let project = open()?;
                let group = project.paths().get(&name)?;
                let text = || {
                    group
                        .foreign
                        .as_ref()
                        .map_or_else(|| as_text(&group.members), |rules| rules.text.replace("\r\n", "\n"))
                };
                answer.either("group", described(&project, &group)?, text)
            }
            Self::Remove { name } => unless_unknown(open()?.paths().remove(&name)?, "group", &name),
        }
    }
}

fn described(project: &Project, group: &Group) -> Result<Value, Error> {
    let mut described = json!(group);
    described["ids"] = group.members.iter().map(GroupMember::id).collect();
    described["reference"] = group.reference().into();
    described["template"] = project.paths().template(&group.name)?.into();
    Ok(described)
}

/// The csvpaths as a rules file.
pub(super) fn as_text(members: &[GroupMember]) -> String {
    let texts = members.iter().map(|member| format!("{}\n", member.text.replace("\r\n", "\n")));
    texts.collect::<Vec<_>>().join(&format!("\n{SEPARATOR}\n\n"))
}
