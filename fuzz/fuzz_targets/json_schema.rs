//! Any text compiles or is refused with a reason.
#![cfg_attr(fuzzing, no_main)]

use shardpath_compiler::Language;

shardpath_fuzz::target!(|source: &str| shardpath_fuzz::compile(source, Language::JsonSchema));
