//! The CSV Schema front end.

mod columns;
mod header;
mod lower;
pub mod syntax;

use std::sync::Arc;

pub use shardpath_vm::host::DiskOptions;

use self::syntax::Schema;
use crate::diagnostic::Diagnostic;
use crate::{HeaderRow, Options, Reading, Remark, Specialize, Unit};

/// How a schema is applied.
#[derive(Debug, Clone, Default)]
pub struct SchemaOptions {
    /// Whether columns bind by name, and not by position.
    pub any_order: bool,
    /// Whether the run ends with the first row that has an error.
    pub fail_fast: bool,
    /// Whether bytes that are not UTF-8 pass, as U+FFFD.
    pub allow_invalid_utf8: bool,
    /// Whether `fileExists`, `checksum` and `integrityCheck` always hold.
    pub skip_file_checks: bool,
    /// How the files that cells name are reached.
    pub disk: DiskOptions,
}

/// A schema that has been parsed.
#[derive(Debug)]
struct ParsedSchema {
    schema: Schema,
    source: String,
    options: Options,
}

/// Compiles a schema, for a file that has the header which it asks for.
pub(crate) fn compile(source: &str, options: &Options) -> Result<Unit, Vec<Diagnostic>> {
    let schema = syntax::parse(source, options.nesting_limit).into_result()?;
    let header = HeaderRow::assumed(schema.columns.iter().map(|column| column.name.text.clone()).collect());
    let parsed = Arc::new(ParsedSchema { schema, source: source.to_owned(), options: options.clone() });
    Ok(parsed.specialize(Some(&header))?.0)
}

impl Specialize for ParsedSchema {
    fn specialize(self: Arc<Self>, header: Option<&HeaderRow>) -> Result<(Unit, Vec<Remark>), Vec<Diagnostic>> {
        let Self { schema, options, .. } = &*self;
        let delimiter = schema.separator.clone().map(|(separator, span)| {
            let beyond_ascii = || vec![Diagnostic::error("limit", "a separator must be an ASCII character", span)];
            u8::try_from(separator).ok().filter(u8::is_ascii).ok_or_else(beyond_ascii)
        });
        let mut reading = Reading::specialized(self.clone(), delimiter.transpose()?, b",");
        reading.required_headers.extend(schema.columns.iter().map(|column| column.name.text.clone()));
        let (layout, remark) = match header::bind(schema, header, options.schema.any_order) {
            Ok(layout) => (Some(layout), None),
            Err(remark) => (None, Some(remark)),
        };
        Ok((lower::lower(&self, layout, reading)?, Vec::from_iter(remark)))
    }
}
