//! The table that one kind of lines of one input makes.

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, Mutex, PoisonError};

use shardpath_scalar::typed::{ColumnType, Field};

use super::layout::TableLayout;
use super::{ColumnRules, ColumnStep, Samples};
use crate::{Context, Headers, Mask, Notations};

/// Which lines a table holds.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum LineKind {
    /// Those that have passed the types, with the edits.
    Matched,
    /// Those that may not have, with the edits. One with a misfit is still written, as it has nowhere else to go.
    Unmatched,
    /// Those that have passed the types, as they came.
    Accepted,
}

/// What an input says of its columns.
#[derive(Debug, Default)]
pub struct InputColumns {
    /// Their names, as its header row spells them.
    pub names: Vec<String>,
    /// Their types, as far as it has any.
    pub types: Vec<ColumnType>,
    /// The number of its header row.
    pub header_line: Option<u64>,
    /// Whether each line names its own cells.
    pub has_keys: bool,
    /// Its first records.
    pub samples: Samples,
}

/// The columns of a table, and where their cells come from.
#[derive(Debug)]
pub struct TablePlan {
    pub(super) kind: LineKind,
    pub(super) input: InputColumns,
    /// The rules that the lines have passed, each with how it reads cells.
    pub(super) rules: Vec<(Arc<ColumnRules>, Arc<Notations>)>,
    /// As [`Program::edit_sites`](crate::Program::edit_sites).
    pub(super) edit_sites: Vec<usize>,
    /// Whether a column holds nothing beyond the range and the precision of its type.
    pub(super) has_fixed_types: bool,
    /// The layout for the headers that were last asked for.
    latest: Mutex<Option<Arc<TableLayout>>>,
}

impl TablePlan {
    /// Only accepted lines may have passed several sets of `rules`, or none.
    pub fn new(
        kind: LineKind,
        input: InputColumns,
        rules: Vec<(Arc<ColumnRules>, Arc<Notations>)>,
        edit_sites: Vec<usize>,
        has_fixed_types: bool,
    ) -> Self {
        Self { kind, input, rules, edit_sites, has_fixed_types, latest: Mutex::default() }
    }

    /// The columns for lines that have these headers.
    pub fn fields(&self, headers: Option<&Headers>) -> Arc<[Field]> {
        self.layout(headers).fields.clone()
    }

    /// The rules, if they give the lines headers that no step tells.
    fn changing_rules(&self) -> Option<&ColumnRules> {
        let rules = &self.rules.first().filter(|_| self.kind != LineKind::Accepted && !self.input.has_keys)?.0;
        (rules.resets_headers || rules.computes_names).then_some(rules)
    }

    pub(super) fn resets_headers(&self) -> bool {
        self.changing_rules().is_some_and(|rules| rules.resets_headers)
    }

    pub(super) fn layout(&self, headers: Option<&Headers>) -> Arc<TableLayout> {
        let names = self.changing_rules().zip(headers).map(|(rules, headers)| {
            let site =
                |step: &ColumnStep| if let ColumnStep::Rename { site, .. } = step { Some(*site as i64) } else { None };
            headers.before_steps(&Vec::from_iter(rules.steps.iter().filter_map(site)))
        });
        let mut latest = self.latest.lock().unwrap_or_else(PoisonError::into_inner);
        latest.take_if(|layout| layout.header_row != names);
        latest.get_or_insert_with(|| TableLayout::new(self, names).into()).clone()
    }

    /// A table has names in place of header rows.
    pub(super) fn without_header_rows(&self, rows: &Mask, layout: &TableLayout, context: &Context) -> Mask {
        let end = self.input.header_line.map_or(0, |line| (line + 1).saturating_sub(context.line_number(0)));
        let rows = *rows & !Mask::below((end as usize).min(crate::BATCH_ROWS));
        let Some(names) = layout.header_row.as_ref().filter(|_| self.resets_headers()) else { return rows };
        let Context { lines, first, scratch, .. } = *context;
        rows.filter(|row| {
            let is_named = |(index, name): (usize, &String)| {
                lines.text(first + row, index, scratch).is_some_and(|cell| Headers::clean(cell) == *name)
            };
            lines.width(first + row) != names.len() || !names.iter().enumerate().all(is_named)
        })
    }
}

/// The names, of which an empty one becomes `column_3` after its place, and a repeated one `name_2`.
pub fn unique_names<'n>(names: impl Iterator<Item = &'n str> + Clone) -> Vec<String> {
    let (given, mut taken): (HashSet<&str>, _) = (names.clone().collect(), HashSet::new());
    let mut repeats = HashMap::<String, usize>::new();
    let unique = names.zip(1..).map(|(own, place)| {
        let stem = if own.is_empty() { format!("column_{place}") } else { own.to_owned() };
        let (mut name, count) = (stem.clone(), repeats.entry(stem.clone()).or_insert(1));
        while name != own && given.contains(&*name) || !taken.insert(name.clone()) {
            *count += 1;
            name = format!("{stem}_{count}");
        }
        name
    });
    unique.collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn no_name_is_taken_from_a_later_column() {
        let names = super::unique_names(["a", "", "a", "a_2", "a", "column_2"].into_iter());
        assert_eq!(names, ["a", "column_2_2", "a_3", "a_2", "a_4", "column_2"]);
    }
}
