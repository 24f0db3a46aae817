//! Telling the language of a rules file.

use crate::Language;
use crate::descriptor::{self, Node};
use crate::diagnostic::Diagnostic;

const LANGUAGES: &str = "rules are a csvpath, a CSV Schema in a .csvs file, or JSON or YAML with the key `fields` for a \
    Table Schema, `resources` for a data package, `properties` for a JSON Schema, or `rules` for a csv-sanity ruleset; \
    --language names the language of any other file";

impl Language {
    /// The language of a rules file with this extension. That of JSON and YAML is told by their keys.
    ///
    /// # Errors
    /// JSON or YAML that is broken, or that is in none of the languages.
    pub fn of_file(extension: &str, source: &str, nesting_limit: usize) -> Result<Self, Diagnostic> {
        match Self::of_extension(extension) {
            Some(language) => Ok(language),
            None => of_keys(&descriptor::parse(source, nesting_limit)?).ok_or_else(|| {
                Diagnostic::error("language", "this file is in none of the languages of rules", 0..0).help(LANGUAGES)
            }),
        }
    }

    /// The language that an extension tells. JSON and YAML tell none.
    pub fn of_extension(extension: &str) -> Option<Self> {
        match extension.to_ascii_lowercase().as_str() {
            "csvs" => Some(Self::CsvSchema),
            "json" | "yaml" | "yml" => None,
            _ => Some(Self::CsvPath),
        }
    }
}

fn of_keys(root: &Node) -> Option<Language> {
    let has = |key| root.get(key).is_some();
    let names_draft = root.get("$schema").and_then(Node::as_text).is_some_and(|uri| uri.contains("//json-schema.org/"));
    Some(match () {
        () if names_draft && has("properties") => Language::JsonSchema,
        () if has("rules") => Language::CsvSanity,
        () if has("fields") || has("resources") || has("schema") && has("path") => Language::TableSchema,
        () if names_draft || ["properties", "$ref", "allOf", "anyOf", "oneOf"].into_iter().any(has) => {
            Language::JsonSchema
        }
        () => return None,
    })
}
