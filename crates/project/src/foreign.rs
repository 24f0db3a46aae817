//! Groups whose rules are not CsvPath.
//!
//! The rules lie beside group.csvpaths under their SHA-256, and the one csvpath there names them. So that file still
//! publishes the group and changes with it, and a program that knows only CsvPath finds no data valid by it.

use serde::{Serialize, Serializer};
use shardpath_compiler::Language;
use shardpath_compiler::csvpath::syntax;
use shardpath_engine::{Error, MAX_NESTING};

use super::names::is_plain;
use super::stored::StoredFile;
use super::{Location, fingerprint};

const LANGUAGE: &str = "shardpath-language";
const RULES: &str = "shardpath-rules";

/// The rules of a group in another language, such as a CSV Schema.
#[derive(Debug, Clone, Serialize)]
pub struct ForeignRules {
    /// Their language.
    #[serde(serialize_with = "by_name")]
    pub language: Language,
    /// Where they are stored.
    pub file: Location,
    /// Their text.
    pub text: String,
}

impl ForeignRules {
    /// The rules of a `source` file, as the group in the folder `home` is to keep them.
    pub(super) fn new(language: Language, text: String, source: &Location, home: &Location) -> Self {
        let extension: String = source.extension().chars().filter(char::is_ascii_alphanumeric).collect();
        let name = format!("{}.{extension}", fingerprint::of_bytes(text.as_bytes()));
        Self { language, file: home.join(name.trim_end_matches('.')), text }
    }

    /// The csvpath that stands for them.
    pub(super) fn stand_in(&self) -> String {
        let (language, file) = (name_of(self.language), self.file.name());
        format!(
            "~ {LANGUAGE}: {language} {RULES}: {file} validation-mode: fail, print ~\n\
             $[*][ error(\"The rules of this group are {language}, which takes shardpath to run\") fail_and_stop() ]"
        )
    }

    /// The rules that the text of the group in `home` stands for, if it does.
    pub(super) fn named_in(text: &str, home: &Location) -> Result<Option<Self>, Error> {
        let csvpaths = if text.contains(LANGUAGE) { syntax::parse(text, MAX_NESTING).tree } else { Vec::new() };
        let field = |key: &str| csvpaths.iter().flat_map(|path| &path.metadata).find(|(own, _)| own == key);
        let Some(((_, name), (_, file))) = field(LANGUAGE).zip(field(RULES)) else { return Ok(None) };
        let known = Language::NAMES.into_iter().find(|(known, _)| known == name);
        let Some((_, language)) = known.filter(|_| csvpaths.len() == 1 && is_plain(file)) else {
            return Err(home.fault(format!("its {name} rules cannot be run as they are stored; load them again")));
        };
        let file = home.join(file);
        Ok(Some(Self { language, text: file.read_text()?, file }))
    }
}

fn name_of(language: Language) -> &'static str {
    Language::NAMES.into_iter().find(|&(_, named)| named == language).map_or("", |(name, _)| name)
}

fn by_name<S: Serializer>(language: &Language, out: S) -> Result<S::Ok, S::Error> {
    name_of(*language).serialize(out)
}
