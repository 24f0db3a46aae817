//! What the fuzz targets share.

use shardpath_compiler::csv_schema::SchemaOptions;
use shardpath_compiler::csvpath::group::GroupOptions;
use shardpath_compiler::csvpath::syntax::DEFAULT_NESTING_LIMIT;
use shardpath_compiler::{Language, Diagnostics, Options};
use shardpath_scalar::date::Date;
use shardpath_scalar::pattern::Limits;
use shardpath_vm::Settings;

/// The day that the targets take for today.
pub const TODAY: Date = Date::constant(2024, 2, 29);

/// Compiles and lints rules, and renders whatever is said about them.
pub fn compile(source: &str, language: Language) {
    let nesting_limit = DEFAULT_NESTING_LIMIT;
    let settings = Settings { now: TODAY.into(), seed: 1, pattern_limits: Limits::default(), nesting_limit, scans_blank_lines: false };
    let (schema, group) = (SchemaOptions::default(), GroupOptions::default());
    let options = Options {
        settings,
        nesting_limit,
        collect: true,
        unmatched: true,
        quarantine: true,
        planned: true,
        schema,
        group,
    };
    let diagnostics = match shardpath_compiler::compile(source, language, &options) {
        Ok(units) => shardpath_compiler::lint(source, language, nesting_limit, &units),
        Err(Diagnostics { diagnostics: mistakes, .. }) => {
            assert!(!mistakes.is_empty(), "a refusal has a reason");
            mistakes
        }
    };
    for diagnostic in diagnostics {
        assert!(source.get(diagnostic.span.clone()).is_some(), "{diagnostic:?} is not at a place in the text");
        diagnostic.render(source, "rules", false);
    }
}
