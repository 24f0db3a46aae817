//! Binding a schema's fields to the columns of a file.

use std::collections::{HashMap, HashSet};

use shardpath_scalar::text::{nearest, strip};

use super::Table;
use super::schema::{FieldsMatch, Schema};
use crate::{HeaderRow, Remark};

/// Where a file keeps its data.
#[derive(Debug, Default)]
pub(super) struct Layout {
    pub(super) first_line: u64,
    /// The name of each column that a row must have.
    pub(super) columns: Vec<String>,
    /// For each field, the index of its cell.
    pub(super) places: Vec<Option<usize>>,
    /// Whether the rows are records, which name their own cells.
    pub(super) is_keyed: bool,
    /// Whether the file stores numbers, dates and truths as such.
    pub(super) is_typed: bool,
}

/// The layout, and what is amiss with the header. Rows are checked as far as their columns can be told.
pub(super) fn bind(Table { schema, dialect, .. }: &Table, header: Option<&HeaderRow>) -> (Layout, Vec<Remark>) {
    let fields = schema.as_ref().map_or(&[][..], |schema| &schema.fields);
    let mut layout = Layout { first_line: u64::MAX, places: vec![None; fields.len()], ..Layout::default() };
    let Some(header) = header else { return (layout, vec![Remark::error("no-data", "the file has no data")]) };
    (layout.is_keyed, layout.is_typed) = (header.line.is_none(), header.is_typed);
    if dialect.lacks_header && !layout.is_keyed {
        let numbered = || (1..=header.cells.len()).map(|number| format!("field{number}")).collect();
        let columns =
            if schema.is_some() { fields.iter().map(|field| field.name.clone()).collect() } else { numbered() };
        return (
            Layout { first_line: 0, columns, places: (0..fields.len()).map(Some).collect(), ..layout },
            Vec::new(),
        );
    }
    if header.cells.first().zip(dialect.comment.as_ref()).is_some_and(|(first, start)| first.starts_with(start)) {
        let message = "a comment stands above the header; list such rows in the dialect's `commentRows`";
        return (layout, vec![Remark::error("header", message)]);
    }
    layout.first_line = header.first_data_line();
    layout.columns = header.cells.iter().map(|label| strip(label).to_owned()).collect();
    let key =
        |name: &str| if dialect.ignores_header_case { strip(name).to_lowercase() } else { strip(name).to_owned() };
    let mut binder = Binder { layout, key: &key, remarks: Vec::new() };
    match schema {
        Some(schema) if schema.matching == FieldsMatch::Exact && !binder.layout.is_keyed => binder.by_position(schema),
        Some(schema) => binder.by_name(schema),
        None => _ = binder.labels(),
    }
    (binder.layout, binder.remarks)
}

struct Binder<'k> {
    layout: Layout,
    /// What names are compared by.
    key: &'k dyn Fn(&str) -> String,
    remarks: Vec<Remark>,
}

impl Binder<'_> {
    fn by_position(&mut self, schema: &Schema) {
        let labels = self.layout.columns.clone();
        let keys: HashSet<String> = labels.iter().map(|label| (self.key)(label)).collect();
        for (index, field) in schema.fields.iter().enumerate() {
            let (name, Some(label)) = (&field.name, labels.get(index)) else {
                self.lacks(&field.name, &[]);
                continue;
            };
            self.layout.places[index] = Some(index);
            if (self.key)(label) != (self.key)(name) {
                let advice = if keys.contains(&(self.key)(name)) {
                    r#"; "fieldsMatch": "equal" binds columns by name"#
                } else {
                    ""
                };
                let message = format!("column {} is {label:?}, where the schema has {name:?}{advice}", index + 1);
                self.remarks.push(Remark::of_header("header", name, message));
            }
        }
        (schema.fields.len()..labels.len()).for_each(|index| self.has_extra(index));
    }

    fn by_name(&mut self, schema: &Schema) {
        let (mut unclaimed, is_keyed) = (self.labels(), self.layout.is_keyed);
        self.layout.places = schema.fields.iter().map(|field| unclaimed.remove(&(self.key)(&field.name))).collect();
        let mut extra = Vec::from_iter(unclaimed.into_values());
        extra.sort_unstable();
        let needs_all = !matches!(schema.matching, FieldsMatch::Superset | FieldsMatch::Partial) && !is_keyed;
        for (field, place) in schema.fields.iter().zip(self.layout.places.clone()) {
            if place.is_none() && (needs_all || field.is_required) {
                self.lacks(&field.name, &extra);
            }
        }
        if !matches!(schema.matching, FieldsMatch::Subset | FieldsMatch::Partial) {
            extra.into_iter().for_each(|index| self.has_extra(index));
        } else if schema.matching == FieldsMatch::Partial && self.layout.places.iter().all(Option::is_none) {
            self.remarks.push(Remark::error("header", "the file has none of the schema's fields"));
        }
    }

    /// The column of each label. One that is blank or repeats is an error.
    fn labels(&mut self) -> HashMap<String, usize> {
        let mut columns = HashMap::new();
        for (index, label) in self.layout.columns.iter().enumerate() {
            if label.is_empty() {
                self.remarks.push(Remark::error("header", format!("column {} has no name", index + 1)));
            } else if let first = *columns.entry((self.key)(label)).or_insert(index)
                && first != index
            {
                let message = format!("columns {} and {} are both named {label:?}", first + 1, index + 1);
                self.remarks.push(Remark::of_header("repeated-header", label, message));
            }
        }
        columns
    }

    /// `extra` are the columns that no field has.
    fn lacks(&mut self, name: &str, extra: &[usize]) {
        let near = nearest(name, extra.iter().map(|&index| &*self.layout.columns[index]));
        let hint = near.map(|near| format!("; the nearest is {near:?}")).unwrap_or_default();
        self.remarks.push(Remark::of_header("missing-header", name, format!("the file has no header {name:?}{hint}")));
    }

    fn has_extra(&mut self, index: usize) {
        let label = &self.layout.columns[index];
        let message = format!("the schema has no field for column {}, {label:?}", index + 1);
        self.remarks.push(Remark::of_header("header", label, message));
    }
}
