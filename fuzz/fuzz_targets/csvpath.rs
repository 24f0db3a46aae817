//! Any text compiles or is refused with a reason.
#![no_main]

use shardpath_compiler::Language;

libfuzzer_sys::fuzz_target!(|source: &str| shardpath_fuzz::compile(source, Language::CsvPath));
