//! All that can be told of rules from their text alone, even if it is broken. Nothing is planned, imported or read.

#[cfg(test)]
mod tests;

use std::sync::Arc;

use shardpath_scalar::pattern;

use crate::csv_schema::syntax::Schema;
use crate::csvpath::syntax::CsvPath;
use crate::csvpath::{check, lint};
use crate::diagnostic::{Diagnostic, Parse, SourceFile};
use crate::{Language, csv_sanity, csv_schema, csvpath, json_schema, table_schema};

/// What the text of a rules file shows.
#[derive(Debug, Clone)]
pub struct Analysis {
    /// The file that all spans are in.
    pub file: Arc<SourceFile>,
    /// As much of its structure as can be told.
    pub tree: SyntaxTree,
    /// The errors and the warnings, in the order of the text. The warnings take the data for a table.
    pub diagnostics: Vec<Diagnostic>,
}

/// The structure of a rules file.
#[derive(Debug, Clone)]
pub enum SyntaxTree {
    /// Each csvpath, in order.
    CsvPath(Vec<CsvPath>),
    /// A schema.
    CsvSchema(Schema),
    /// The other languages are plain JSON or YAML, and have no tree of their own.
    Descriptor,
}

/// Finds the mistakes of syntax, the calls that fit no function, and the traps that show without a plan.
///
/// [`compile`](crate::compile) refuses whatever has an error here, and also finds what takes lowering: imports that
/// fail, and the patterns, formats and dates of a csvpath or a schema that mean nothing.
pub fn analyze(
    name: &str,
    source: &str,
    language: Language,
    nesting_limit: usize,
    pattern_limits: pattern::PatternLimits,
) -> Analysis {
    let (tree, mut diagnostics) = match language {
        Language::CsvPath => {
            let Parse { tree, mut errors } = csvpath::syntax::parse(source, nesting_limit);
            errors.extend(check::repeated_identities(
                tree.iter().enumerate().map(|(place, path)| (path.id(place), path)),
            ));
            errors.extend(tree.iter().flat_map(|path| [check::check(path), lint::of_text(path, source)].concat()));
            (SyntaxTree::CsvPath(tree), errors)
        }
        Language::CsvSchema => {
            let Parse { tree, errors } = csv_schema::syntax::parse(source, nesting_limit);
            (SyntaxTree::CsvSchema(tree), errors)
        }
        Language::CsvSanity => (
            SyntaxTree::Descriptor,
            csv_sanity::ruleset::parse(source, nesting_limit, pattern_limits).err().unwrap_or_default(),
        ),
        Language::TableSchema => (SyntaxTree::Descriptor, table_schema::analyze(source, nesting_limit, pattern_limits)),
        Language::JsonSchema => (SyntaxTree::Descriptor, json_schema::analyze(source, nesting_limit)),
    };
    let file = Arc::new(SourceFile { name: name.to_owned(), text: source.to_owned() });
    diagnostics.sort_by_key(|diagnostic| diagnostic.span.start);
    diagnostics.iter_mut().for_each(|diagnostic| diagnostic.file = Some(file.clone()));
    Analysis { file, tree, diagnostics }
}
