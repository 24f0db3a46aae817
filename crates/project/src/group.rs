//! A group of csvpaths, and the parts of it that references pick.

use serde::Serialize;
use shardpath_compiler::Language;
use shardpath_compiler::csvpath::syntax;
use shardpath_engine::{CompileOptions, Error, MAX_NESTING, Rules, RulesError};

use super::selector::Ordinal;
use super::{ForeignRules, Location, fingerprint};

pub(super) const GROUP_FILE: &str = "group.csvpaths";

/// A group as it is stored, or the part of it that a reference picks.
#[derive(Debug, Clone, Serialize)]
pub struct Group {
    /// Its name.
    pub name: String,
    /// Its group.csvpaths.
    pub file: Location,
    /// The whole text of that file.
    #[serde(skip)]
    pub text: String,
    /// The SHA-256 of that text.
    pub fingerprint: String,
    /// Its rules, if they are no csvpaths. The one csvpath that it then has stands in for them.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub foreign: Option<ForeignRules>,
    /// The csvpaths that are picked, in order.
    #[serde(rename = "csvpaths")]
    pub members: Vec<GroupMember>,
}

/// One csvpath of a group.
#[derive(Debug, Clone, Serialize)]
pub struct GroupMember {
    /// Its place in the group, from 0.
    pub place: usize,
    /// The `id` or `name` in its comment.
    pub identity: Option<String>,
    /// Its text, with its comments.
    pub text: String,
}

impl GroupMember {
    /// Its identity, or else its place.
    pub fn id(&self) -> String {
        self.identity.clone().unwrap_or_else(|| self.place.to_string())
    }
}

impl Group {
    pub(super) fn new(home: &Location, text: String) -> Result<Self, Error> {
        let (file, fingerprint) = (home.join(GROUP_FILE), fingerprint::of_bytes(text.as_bytes()));
        let (members, foreign) = (split(file.as_str(), &text)?, ForeignRules::named_in(&text, home)?);
        Ok(Self { name: home.name().to_owned(), members, foreign, file, text, fingerprint })
    }

    /// Compiles its rules, in whichever language they are.
    pub(super) fn compile(&self, options: &CompileOptions) -> Result<Rules, RulesError> {
        match &self.foreign {
            Some(ForeignRules { language, file, text }) => Rules::compile(file.as_str(), text, *language, options),
            None => Rules::compile(self.file.as_str(), &self.text, Language::CsvPath, options),
        }
    }

    /// The reference that picks all of the group.
    pub fn reference(&self) -> String {
        format!("${}.csvpaths.{}:from", self.name, self.members.first().map(GroupMember::id).unwrap_or_default())
    }

    /// Keeps the members that `ID`, `2`, `:2` or `:last` picks, perhaps with `:from` or `:to`.
    pub(super) fn narrow(&mut self, selector: &str) -> Result<(), String> {
        let (word, side) = match selector.rsplit_once(':') {
            Some((word, side @ ("from" | "to"))) => (word, side),
            _ => (selector, ""),
        };
        let named = self.members.iter().position(|member| member.identity.as_deref() == Some(word));
        let place = match named.map(Ordinal::Nth).or_else(|| Ordinal::parse(word.strip_prefix(':').unwrap_or(word))) {
            Some(Ordinal::Nth(place)) if place < self.members.len() => place,
            Some(Ordinal::Last) if word.starts_with(':') => self.members.len() - 1,
            Some(Ordinal::All) if word.starts_with(':') => return Ok(()),
            _ => {
                let known: Vec<String> = self.members.iter().map(GroupMember::id).collect();
                return Err(format!("{word:?} is none of the group's csvpaths, which are: {}", known.join(", ")));
            }
        };
        self.members.retain(|member| match side {
            "from" => member.place >= place,
            "to" => member.place <= place,
            _ => member.place == place,
        });
        Ok(())
    }
}

/// The csvpaths of a text. What they import or call is not looked at until they run.
pub(super) fn split(name: &str, text: &str) -> Result<Vec<GroupMember>, RulesError> {
    let refusal = |mistakes| RulesError { name: name.to_owned(), text: text.to_owned(), mistakes };
    let csvpaths = syntax::parse(text, MAX_NESTING).into_result().map_err(refusal)?.into_iter().enumerate();
    Ok(csvpaths
        .map(|(place, path)| GroupMember { place, identity: path.identity, text: text[path.span].into() })
        .collect())
}
