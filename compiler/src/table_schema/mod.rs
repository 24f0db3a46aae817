//! The front end for Frictionless Table Schema, and for the data packages that hold such schemas.

mod columns;
mod dialect;
mod field;
mod header;
mod keys;
mod lower;
mod package;
mod references;
mod schema;
mod types;

use std::sync::Arc;

use shardpath_scalar::pattern::PatternLimits;
use shardpath_vm::{Lookup, LookupBuilder};

use self::dialect::Dialect;
use self::references::KeyReader;
use self::schema::Schema;
use crate::descriptor::{self, Node};
use crate::diagnostic::{Diagnostic, Severity, Span, unless_mistaken};
use crate::{HeaderRow, Options, Reading, Remark, Specialize, Unit};

/// A schema, and how its data is found and read.
#[derive(Debug, Default)]
struct Table {
    /// Those of a package's resource.
    name: Option<String>,
    path: Option<String>,
    /// Without one, only the shape of the rows is checked.
    schema: Option<Schema>,
    dialect: Dialect,
    /// Whether the resource gives the hash or the size of its file.
    has_fixity: bool,
    span: Span,
}

/// Reads descriptors, and gathers what it has to say about them.
struct Parser<'o> {
    nesting_limit: usize,
    pattern_limits: PatternLimits,
    /// None if the text alone is to be judged.
    options: Option<&'o Options>,
    /// Whether something has been left open until the bindings are known.
    needs_bindings: bool,
    diagnostics: Vec<Diagnostic>,
}

impl<'o> Parser<'o> {
    fn new(nesting_limit: usize, pattern_limits: PatternLimits, options: Option<&'o Options>) -> Self {
        Self { nesting_limit, pattern_limits, options, needs_bindings: false, diagnostics: Vec::new() }
    }

    /// The value, unless there is a mistake to note.
    fn note<T>(&mut self, result: Result<T, Diagnostic>) -> Option<T> {
        result.map_err(|mistake| self.diagnostics.push(mistake)).ok()
    }

    fn tables(&mut self, source: &str) -> Vec<Table> {
        let root = descriptor::parse(source, self.nesting_limit);
        let tables = root.and_then(|root| match root.get("resources").or(root.get("path")) {
            Some(_) if root.get("fields").is_none() => self.package(&root),
            _ => self.lone_table(&root).map(|table| vec![table]),
        });
        self.note(tables).unwrap_or_default()
    }

    fn lone_table(&mut self, root: &Node) -> Result<Table, Diagnostic> {
        let mut table = Table { schema: Some(self.schema(root)?), ..Table::default() };
        self.link_alone(&mut table, root.get("name").and_then(Node::as_text));
        Ok(table)
    }
}

/// The mistakes and the doubts that the text alone shows.
pub(crate) fn analyze(source: &str, nesting_limit: usize, pattern_limits: PatternLimits) -> Vec<Diagnostic> {
    let mut parser = Parser::new(nesting_limit, pattern_limits, None);
    parser.tables(source);
    parser.diagnostics
}

/// One table of those that a rules file describes.
#[derive(Debug)]
struct TableRules {
    tables: Arc<[Table]>,
    place: usize,
    needs_bindings: bool,
    options: Options,
}

/// Compiles a schema, or each table of a package, for a file that has the header which it asks for.
pub(crate) fn compile(source: &str, options: &Options) -> Result<Vec<Unit>, Vec<Diagnostic>> {
    let mut parser = Parser::new(options.nesting_limit, options.settings.pattern_limits, Some(options));
    let tables: Arc<[Table]> = parser.tables(source).into();
    let Parser { needs_bindings, mut diagnostics, .. } = parser;
    diagnostics.retain(|diagnostic| diagnostic.severity == Severity::Error);
    let tables = unless_mistaken(tables, diagnostics)?;
    let compile = |(place, table): (usize, &Table)| {
        let names = table.schema.iter().flat_map(|schema| &schema.fields).map(|field| field.name.clone());
        let rules = TableRules { tables: tables.clone(), place, needs_bindings, options: options.clone() };
        Ok(Arc::new(rules).specialize(Some(&HeaderRow::assumed(names.collect())))?.0)
    };
    tables.iter().enumerate().map(compile).collect()
}

impl Table {
    fn reading(&self, specializer: Arc<dyn Specialize>) -> Reading {
        let Dialect { delimiter, quote, ref file, .. } = self.dialect;
        let fields = self.schema.iter().flat_map(|schema| &schema.fields);
        Reading {
            quote,
            file: file.clone(),
            lossy: false,
            required_headers: fields.map(|field| field.name.clone()).collect(),
            ..Reading::specialized(specializer, delimiter, &[])
        }
    }
}

impl Specialize for TableRules {
    fn specialize(self: Arc<Self>, header: Option<&HeaderRow>) -> Result<(Unit, Vec<Remark>), Vec<Diagnostic>> {
        let table = &self.tables[self.place];
        let (layout, mut remarks) = header::bind(table, header);
        let unit = lower::lower(&self, &layout, table.reading(self.clone()))?;
        remarks.extend(table.unchecked_keys().chain(table.has_fixity.then(|| Remark {
            fails: false,
            ..Remark::error("unchecked-hash", "the resource's `hash` and `bytes` are not compared with the file")
        })));
        let id = table.name.clone().unwrap_or_else(|| self.place.to_string());
        Ok((Unit { id, place: self.place, root: table.path.clone(), ..unit }, remarks))
    }

    fn key_reader(self: Arc<Self>, lookups: Vec<(Lookup, Arc<LookupBuilder>)>) -> Option<Arc<dyn Specialize>> {
        Some(Arc::new(KeyReader { rules: self, lookups }))
    }
}
