//! Any text is analysed in each language, and what has an error does not compile.
#![cfg_attr(fuzzing, no_main)]

use shardpath_compiler::Language;
use shardpath_compiler::analysis::analyze;
use shardpath_compiler::diagnostic::Severity;
use shardpath_engine::Rules;

shardpath_fuzz::target!(|source: &str| {
    let options = shardpath_fuzz::options();
    for language in
        [Language::CsvPath, Language::CsvSchema, Language::CsvSanity, Language::TableSchema, Language::JsonSchema]
    {
        let found = analyze("rules", source, language, options.nesting_limit, options.pattern_limits).diagnostics;
        shardpath_fuzz::render(&found, source);
        if found.iter().any(|diagnostic| diagnostic.severity == Severity::Error) {
            assert!(Rules::compile("rules", source, language, &options).is_err(), "{found:?}");
        }
    }
});
