//! Compiled rules.

mod binding;
mod other_files;

use std::borrow::Cow;
use std::io::Read;
use std::path::Path;
use std::sync::Arc;
use std::{fmt, io};

use shardpath_compiler::csv_schema::SchemaOptions;
use shardpath_compiler::csvpath::group::{GroupOptions, Outline};
use shardpath_compiler::csvpath::syntax::DEFAULT_NESTING_LIMIT;
use shardpath_compiler::diagnostic::Diagnostic;
use shardpath_compiler::{Language, Options, Unit};
use shardpath_scalar::notation::Conventions;
use shardpath_scalar::pattern;
use shardpath_scalar::text::printable;
use shardpath_scalar::tolerance::Tolerance;
use shardpath_storage::{InputError, Location, past_limit};
use shardpath_vm::{Bindings, ProgramSettings, Secrets};

use self::binding::KeptImports;
pub(crate) use self::binding::pending;
pub use self::other_files::FileResolver;
use crate::Error;
use crate::input::Format;

/// Deeper rules could overflow the compiler's stack.
pub const MAX_NESTING: usize = 500;

/// The most bytes of a rules file. A larger one is most likely data.
const MAX_BYTES: usize = 8 << 20;

/// How rules are compiled.
#[derive(Debug, Clone)]
pub struct CompileOptions {
    /// Whether runs give the lines that the rules return.
    pub collect: bool,
    /// Whether runs give the lines that the rules do not return.
    pub unmatched: bool,
    /// Whether runs give every data line as [accepted or rejected](crate::OutputEvent::Quarantine).
    pub quarantine: bool,
    /// Whether the rules see blank lines too, as lines of no cells. A final one stays unseen.
    pub scans_blank_lines: bool,
    /// How deep the rules, and JSON and XML data, may nest.
    pub nesting_limit: usize,
    /// What a regular expression may cost.
    pub pattern_limits: pattern::PatternLimits,
    /// If false, the rules run a row at a time, as they are written. That is slow, and gives the same results.
    pub planned: bool,
    /// The decimal mark, the order of dates and the words for missing. A csvpath's own fields come first.
    pub conventions: Conventions,
    /// Whether it is an error for a line that a csvpath evaluates not to match.
    pub require_match: bool,
    /// How many lines may have errors in a valid file. A csvpath's own field comes first.
    pub tolerance: Option<Tolerance>,
    /// What finds the files of lookups, where they are not just paths from the rules file.
    pub files: Option<Arc<dyn FileResolver>>,
    /// How a CSV Schema is applied.
    pub schema: SchemaOptions,
    /// How csvpaths are compiled as a group. A standalone file's group is named as the file, less its extension.
    pub group: GroupOptions,
}

impl Default for CompileOptions {
    fn default() -> Self {
        Self {
            collect: false,
            unmatched: false,
            quarantine: false,
            scans_blank_lines: false,
            nesting_limit: DEFAULT_NESTING_LIMIT,
            pattern_limits: pattern::PatternLimits::default(),
            planned: true,
            conventions: Conventions::default(),
            require_match: false,
            tolerance: None,
            files: None,
            schema: SchemaOptions::default(),
            group: GroupOptions::default(),
        }
    }
}

impl CompileOptions {
    /// The compiler's options for the rules file of this name.
    fn resolve(&self, name: &str) -> Options {
        let Self {
            collect,
            unmatched,
            quarantine,
            scans_blank_lines,
            nesting_limit,
            pattern_limits,
            planned,
            conventions,
            require_match,
            tolerance,
            files: _,
            schema,
            mut group,
        } = self.clone();
        let settings = ProgramSettings { pattern_limits, nesting_limit, scans_blank_lines, has_none_words: true };
        if group.resolver.is_none() {
            group.name = group.name.or_else(|| Some(Path::new(name).file_stem()?.to_str()?.to_owned()));
        }
        group.resolver = group.resolver.map(KeptImports::around);
        Options {
            settings,
            bindings: pending(),
            folder: Path::new(name).with_file_name(""),
            nesting_limit,
            collect,
            unmatched,
            quarantine,
            planned,
            conventions,
            require_match,
            tolerance,
            schema,
            group,
        }
    }
}

/// What is known of each csvpath of a rules file without compiling it. `name` serves in messages.
///
/// # Errors
/// Mistakes of syntax, imports that fail, and identities that repeat.
pub fn outline(name: &str, source: &str, options: &CompileOptions) -> Result<Vec<Outline>, RulesError> {
    shardpath_compiler::csvpath::outline(source, &options.resolve(name))
        .map_err(|mistakes| RulesError::new(name, source, mistakes))
}

/// A compiled rules file. It can be run any number of times, from any thread.
///
/// Each run [binds](Self::bind) it anew to a clock, a seed, an environment and the latest results of other groups.
#[derive(Debug, Clone)]
pub struct Rules {
    name: String,
    source: Arc<str>,
    units: Vec<Unit>,
    language: Language,
    options: Options,
    files: Option<Arc<dyn FileResolver>>,
}

impl Rules {
    /// Compiles the text of a rules file. `name` serves in messages.
    pub fn compile(name: &str, source: &str, language: Language, options: &CompileOptions) -> Result<Self, RulesError> {
        let (files, options) = (options.files.clone(), options.resolve(name));
        let units = shardpath_compiler::compile(source, language, &options)
            .map_err(|mistakes| RulesError::new(name, source, mistakes))?;
        Ok(Self { name: name.to_owned(), source: source.into(), units, language, options, files })
    }

    /// Reads and compiles a rules file. Unless the language is given, the extension tells it or, for JSON and
    /// YAML, the content.
    ///
    /// The text is UTF-8, or UTF-16 with a byte order mark.
    pub fn from_file(path: &Path, language: Option<Language>, options: &CompileOptions) -> Result<Self, Error> {
        Self::from_bytes(path, &Self::read(path)?, language, options)
    }

    /// The bytes of a rules file. One of more than 8 MiB is refused, and not read to its end.
    pub fn read(file: impl Into<Location>) -> Result<Vec<u8>, Error> {
        let file = file.into();
        let (name, mut bytes) = (file.full_name(), Vec::new());
        let read = file.read(0).and_then(|file| file.take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes));
        read.and_then(|_| check_size(&bytes)).map_err(|cause| InputError { name, cause })?;
        Ok(bytes)
    }

    /// As [`from_file`](Self::from_file), for a file that has been read.
    pub fn from_bytes(
        path: &Path,
        bytes: &[u8],
        language: Option<Language>,
        options: &CompileOptions,
    ) -> Result<Self, Error> {
        let name = path.display().to_string();
        check_size(bytes).map_err(|cause| InputError { name: name.clone(), cause })?;
        let source = decode(bytes, &name)?;
        let language = language.map_or_else(|| language_of(path, &source, options.nesting_limit), Ok)?;
        Ok(Self::compile(&name, &source, language, options)?)
    }

    /// The name of the rules file.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The text of the rules file.
    pub fn source(&self) -> &str {
        &self.source
    }

    /// Whether any of its programs writes a Parquet file.
    pub fn writes_tables(&self) -> bool {
        self.units.iter().any(|unit| !unit.tables.is_empty())
    }

    /// The identity of each program, or else its place in the file. There is one program for each csvpath.
    pub fn ids(&self) -> impl ExactSizeIterator<Item = &str> {
        self.units.iter().map(|unit| unit.id.as_str())
    }

    /// What in the rules probably does not mean what it says, in the order of the text, if the data is a table.
    pub fn warnings(&self) -> Vec<Diagnostic> {
        self.warnings_for(&[Format::Csv])
    }

    /// The same for data of these formats.
    pub fn warnings_for(&self, formats: &[Format]) -> Vec<Diagnostic> {
        let mut warnings =
            shardpath_compiler::lint(&self.source, self.language, self.options.nesting_limit, &self.units);
        warnings.retain(|warning| match warning.code {
            "header-row" => formats.iter().any(|format| format.is_table()),
            "first-record" => formats.contains(&Format::Jsonl),
            _ => true,
        });
        warnings
    }
}

/// What [`Rules`] were compiled to. It is for shardpath's own crates, and changes freely.
pub trait Compiled {
    /// The programs: one for each csvpath.
    fn units(&self) -> &[Unit];

    /// What they are bound to, which is pending unless they come from [`Rules::bind`].
    fn bindings(&self) -> &Bindings;

    /// What no report on these rules may show. Rules that are not bound know of nothing.
    fn secrets(&self) -> &Secrets;

    /// Has a csvpath that names this data file read another.
    fn redirect(&mut self, named: &str, path: &str);
}

impl Compiled for Rules {
    fn units(&self) -> &[Unit] {
        &self.units
    }

    fn bindings(&self) -> &Bindings {
        &self.options.bindings
    }

    fn secrets(&self) -> &Secrets {
        &self.units[0].secrets
    }

    fn redirect(&mut self, named: &str, path: &str) {
        self.units
            .iter_mut()
            .flat_map(|unit| &mut unit.root)
            .filter(|root| *root == named)
            .for_each(|root| *root = path.to_owned());
    }
}

/// The language of the rules file at `path`, which has this text.
///
/// # Errors
/// JSON or YAML that is broken, or that is in none of the languages.
pub fn language_of(path: &Path, source: &str, nesting_limit: usize) -> Result<Language, RulesError> {
    Language::of_file(&path.extension().unwrap_or_default().to_string_lossy(), source, nesting_limit)
        .map_err(|mistake| RulesError::new(&path.display().to_string(), source, vec![mistake]))
}

fn check_size(rules: &[u8]) -> io::Result<()> {
    let reason = || format!("rules may have at most {} MiB; is it data? The rules come first", MAX_BYTES >> 20);
    if rules.len() > MAX_BYTES { Err(past_limit(reason())) } else { Ok(()) }
}

/// The text of a file that a person wrote: UTF-8, or UTF-16 with a byte order mark.
pub fn decode(bytes: &[u8], name: &str) -> Result<String, Error> {
    let (text, encoding, is_garbled) = encoding_rs::UTF_8.decode(bytes);
    if is_garbled {
        let line = text.split(char::REPLACEMENT_CHARACTER).next().unwrap_or_default().split('\n').count();
        return Err(Error::refusal(name, format!("line {line} is not valid {}; save it as UTF-8", encoding.name())));
    }
    Ok(text.into_owned())
}

/// The mistakes in a rules file. It displays each with a snippet of the text.
#[derive(Debug, thiserror::Error)]
pub struct RulesError {
    /// The name of the rules file, or of the one that it imports and that has the mistakes.
    pub name: String,
    /// Its text.
    pub text: String,
    /// What is wrong, in the order of the text.
    pub mistakes: Vec<Diagnostic>,
}

impl RulesError {
    /// Keeps the mistakes of the first file that has any.
    fn new(name: &str, source: &str, mut mistakes: Vec<Diagnostic>) -> Self {
        let file = mistakes.first().and_then(|first| first.file.clone());
        mistakes.retain(|mistake| mistake.file == file);
        let (name, text) = file.as_ref().map_or((name, source), |file| (&file.name, &file.text));
        Self { name: name.to_owned(), text: text.to_owned(), mistakes }
    }

    /// The mistakes, each with a snippet of the text.
    pub fn render(&self, colour: bool) -> String {
        let rendered = self.mistakes.iter().map(|mistake| render(mistake, &self.text, &self.name, colour));
        rendered.collect::<Vec<_>>().join("\n\n")
    }
}

/// A diagnostic that is safe to show. One with control characters has no colours, which could not be told from them.
pub fn render(diagnostic: &Diagnostic, text: &str, name: &str, colour: bool) -> String {
    match printable(&diagnostic.render(text, name, false)) {
        Cow::Borrowed(_) if colour => diagnostic.render(text, name, true),
        plain => plain.into_owned(),
    }
}

impl fmt::Display for RulesError {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.render(false))
    }
}
