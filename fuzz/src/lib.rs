//! What the fuzz targets share.

use shardpath_compiler::Language;
use shardpath_compiler::diagnostic::Diagnostic;
use shardpath_engine::{CompileOptions, Rules};
use shardpath_scalar::date::Date;

/// The day that the targets take for today.
pub const TODAY: Date = Date::constant(2024, 2, 29);

/// Declares a target. Outside `cargo fuzz` it is a plain program, which runs the files that it is given.
#[macro_export]
macro_rules! target {
    (|$text:ident: &str| $body:expr) => {
        $crate::target!(|bytes: &[u8]| {
            let $text = bytes.utf8_chunks().next().map_or("", |chunk| chunk.valid());
            $body
        });
    };
    (|$bytes:ident: &[u8]| $body:expr) => {
        fn run($bytes: &[u8]) {
            $body
        }

        #[cfg(fuzzing)]
        libfuzzer_sys::fuzz_target!(|bytes: &[u8]| run(bytes));

        #[cfg(not(fuzzing))]
        fn main() -> std::io::Result<()> {
            std::env::args_os().skip(1).try_for_each(|path| std::fs::read(path).map(|bytes| run(&bytes)))
        }
    };
}

/// Options that give a program with all its outputs.
pub fn options() -> CompileOptions {
    CompileOptions { collect: true, unmatched: true, quarantine: true, ..CompileOptions::default() }
}

/// Compiles and lints rules, and renders whatever is said about them.
pub fn compile(source: &str, language: Language) {
    match Rules::compile("rules", source, language, &options()) {
        Ok(rules) => render(&rules.warnings(), source),
        Err(refusal) => {
            assert!(!refusal.mistakes.is_empty(), "a refusal has a reason");
            render(&refusal.mistakes, source);
        }
    }
}

/// Renders each diagnostic, which must be at a place in the text.
pub fn render(diagnostics: &[Diagnostic], source: &str) {
    for diagnostic in diagnostics {
        assert!(source.get(diagnostic.span.clone()).is_some(), "{diagnostic:?} is not at a place in the text");
        diagnostic.render(source, "rules", false);
    }
}
