//! Applies the steps of rules to the headers of an input, which gives the columns of a table.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use shardpath_scalar::typed::{ColumnType, Field};

use super::read::CellReader;
use super::{ColumnRef, ColumnStep, Declaration, EditValue, LineKind, TablePlan, unique_names};
use crate::Headers;

/// Stands for one column of a line, wherever edits move it. That of a column of the input is its index there.
pub(super) type ColumnId = usize;

/// The columns of a table under one header row.
#[derive(Debug)]
pub(super) struct TableLayout {
    /// The names that it is for, if the rules may change them.
    pub(super) header_row: Option<Vec<String>>,
    pub(super) fields: Arc<[Field]>,
    /// One for each field.
    pub(super) columns: Vec<TableColumn>,
    /// How many columns the input has, and how many ids there are.
    pub(super) width: usize,
    pub(super) ids: usize,
    /// Where lines name their cells, the column of each key.
    pub(super) keys: HashMap<String, ColumnId>,
    /// By the site of an edit: the column that it adds, and the one whose cells it copies.
    pub(super) added: HashMap<usize, ColumnId>,
    pub(super) copied: HashMap<usize, ColumnId>,
    /// Whether the rules name all columns, so that no other cell is missed.
    pub(super) is_chosen: bool,
}

#[derive(Debug)]
pub(super) struct TableColumn {
    pub(super) id: ColumnId,
    /// What errors call it.
    pub(super) header: String,
    pub(super) reader: CellReader,
    /// Whether the rules give it its type, so that their words for missing hold.
    pub(super) is_typed: bool,
    /// The place among the plan's rules of those that read it.
    pub(super) rules: usize,
}

/// Where a column's type comes from.
#[derive(Debug, Clone, Copy, PartialEq)]
enum Basis {
    Input,
    Declared,
    Computed,
}

/// What a column holds.
#[derive(Clone)]
struct Content {
    declaration: Declaration,
    basis: Basis,
    /// The column of the input whose first cells tell more.
    sample: Option<ColumnId>,
    rules: usize,
}

struct DraftColumn {
    /// The last is its name now.
    names: Vec<String>,
    /// None for a new column that has had only blanks.
    content: Option<Content>,
    is_edited: bool,
}

struct Draft<'p> {
    plan: &'p TablePlan,
    /// By id.
    columns: Vec<DraftColumn>,
    /// The columns of the line.
    order: Vec<ColumnId>,
    /// The columns that have had a name, by its lower case.
    by_name: HashMap<String, Vec<ColumnId>>,
    /// The place of the rules whose steps are being taken.
    rules: usize,
    layout: TableLayout,
}

impl TableLayout {
    pub(super) fn new(plan: &TablePlan, header_row: Option<Vec<String>>) -> Self {
        let mut draft = Draft::new(plan, header_row);
        let mut choices = Vec::new();
        for (place, (rules, _)) in plan.rules.iter().enumerate() {
            draft.rules = place;
            rules.steps.iter().for_each(|step| draft.take(step, &mut choices));
            if plan.kind == LineKind::Accepted {
                draft.undo_edits();
            }
        }
        let written = match choices.is_empty() || plan.kind == LineKind::Accepted {
            true => draft.order.clone(),
            false => draft.chosen(&choices),
        };
        draft.finish(&written)
    }
}

fn key_of(name: &str) -> String {
    Headers::clean(name).to_lowercase()
}

impl<'p> Draft<'p> {
    fn new(plan: &'p TablePlan, header_row: Option<Vec<String>>) -> Self {
        let (input, names) = (&plan.input, header_row.clone().unwrap_or_else(|| plan.input.names.clone()));
        let layout = TableLayout {
            header_row,
            fields: Arc::default(),
            columns: Vec::new(),
            width: names.len(),
            ids: 0,
            keys: HashMap::new(),
            added: HashMap::new(),
            copied: HashMap::new(),
            is_chosen: false,
        };
        let order = (0..names.len()).collect();
        let mut draft = Self { plan, columns: Vec::new(), order, by_name: HashMap::new(), rules: 0, layout };
        for (index, name) in names.iter().enumerate() {
            let own = input.names.get(index).filter(|own| !plan.resets_headers() || Headers::clean(own) == *name);
            let kind = input.types.get(index).filter(|_| own.is_some()).copied().unwrap_or(ColumnType::Text);
            let content = Content {
                declaration: Declaration::standard(kind),
                basis: Basis::Input,
                sample: Some(index),
                rules: 0,
            };
            draft.add_column(own.unwrap_or(name), Some(content));
            if own.is_some_and(|own| own != name && Headers::clean(own) != *name) {
                draft.name(index, name);
            }
            draft.layout.keys.extend((input.has_keys && !name.is_empty()).then(|| (name.clone(), index)));
        }
        draft
    }

    fn add_column(&mut self, name: &str, content: Option<Content>) -> ColumnId {
        self.columns.push(DraftColumn { names: Vec::new(), content, is_edited: false });
        self.name(self.columns.len() - 1, name);
        self.columns.len() - 1
    }

    fn name(&mut self, id: ColumnId, name: &str) {
        self.columns[id].names.push(name.to_owned());
        let namesakes = self.by_name.entry(key_of(name)).or_default();
        namesakes.extend((!namesakes.contains(&id)).then_some(id));
    }

    fn name_of(&self, id: ColumnId) -> &str {
        self.columns[id].names.last().expect("every column has a name")
    }

    fn find(&self, column: &ColumnRef) -> Option<ColumnId> {
        match *column {
            ColumnRef::Index(index) => {
                let index = if index < 0 { index + self.order.len() as i64 } else { index };
                self.order.get(usize::try_from(index).ok()?).copied()
            }
            ColumnRef::Digits(ref digits) => {
                let by_index = || self.find(&ColumnRef::Index(digits.parse().ok()?));
                self.find(&ColumnRef::Name(digits.clone(), 0)).or_else(by_index)
            }
            ColumnRef::Name(ref name, namesakes) => {
                let (key, all) = (key_of(name), self.by_name.get(&key_of(name))?);
                let among =
                    |is_it: &dyn Fn(&str) -> bool| all.iter().filter(|&&id| is_it(self.name_of(id))).nth(namesakes);
                among(&|own| own == name).or_else(|| among(&|own| key_of(own) == key)).or(all.get(namesakes)).copied()
            }
        }
    }

    fn take(&mut self, step: &'p ColumnStep, choices: &mut Vec<(&'p [ColumnRef], bool)>) {
        match step {
            ColumnStep::Declare(column, declaration) => {
                self.find(column).into_iter().for_each(|id| self.declare(id, declaration));
            }
            &ColumnStep::Replace { site, ref column, ref value, always } => {
                self.find(column).into_iter().for_each(|id| self.edit(id, site, value, always));
            }
            &ColumnStep::Add { site, ref name, index, ref value } => {
                let is_added = |id: &ColumnId| *id >= self.layout.width && self.columns[*id].names[0] == *name;
                let earlier = self.by_name.get(&key_of(name)).and_then(|all| all.iter().copied().find(is_added));
                let filled_in = self.layout.keys.get(name).copied().filter(|_| index.is_none());
                // Its value may be that of a column which it moves.
                let content = self.content_of(site, value);
                let id = earlier.or(filled_in).unwrap_or_else(|| {
                    let id = self.add_column(name, None);
                    self.order.insert(index.map_or(self.order.len(), |index| index.min(self.order.len())), id);
                    id
                });
                self.layout.added.insert(site, id);
                self.put(id, content, false);
            }
            ColumnStep::Rename { column, name, .. } => self.find(column).into_iter().for_each(|id| self.name(id, name)),
            &ColumnStep::Choose { ref columns, drops, always } => {
                choices.retain(|_| !always);
                choices.push((columns, drops));
            }
        }
    }

    fn declare(&mut self, id: ColumnId, declaration: &Declaration) {
        let DraftColumn { content, is_edited, .. } = &mut self.columns[id];
        // Of two types that a cell passes, text keeps the most of it, and a whole number says the most.
        let rank = |kind| [ColumnType::INTEGER, ColumnType::Text].iter().position(|&other| other == kind);
        let is_settled = content.as_ref().is_some_and(|content| {
            content.basis == Basis::Declared && rank(content.declaration.kind) >= rank(declaration.kind)
        });
        if !is_settled && self.plan.kind != LineKind::Unmatched && !(self.plan.kind == LineKind::Accepted && *is_edited)
        {
            let sample = content.as_ref().and_then(|content| content.sample);
            *content =
                Some(Content { declaration: declaration.clone(), basis: Basis::Declared, sample, rules: self.rules });
        }
    }

    fn edit(&mut self, id: ColumnId, site: usize, value: &EditValue, always: bool) {
        let content = self.content_of(site, value);
        self.put(id, content, always);
    }

    fn content_of(&mut self, site: usize, value: &EditValue) -> Option<Content> {
        match value {
            EditValue::Blank => None,
            EditValue::Cell(column) => {
                let content = self.columns[self.find(column)?].content.clone()?;
                self.layout.copied.extend(content.sample.map(|id| (site, id)));
                Some(content)
            }
            EditValue::Computed(declaration, source) => {
                let source = source.as_ref().and_then(|source| self.columns[self.find(source)?].content.as_ref());
                let sample = source.and_then(|source| source.sample);
                Some(Content { declaration: declaration.clone(), basis: Basis::Computed, sample, rules: self.rules })
            }
        }
    }

    /// Has a column hold `new` values, on all lines or beside its old ones.
    fn put(&mut self, id: ColumnId, new: Option<Content>, always: bool) {
        let DraftColumn { content, is_edited, .. } = &mut self.columns[id];
        *is_edited = true;
        let Some(mut new) = new.filter(|_| self.plan.kind != LineKind::Accepted) else { return };
        if self.plan.kind == LineKind::Unmatched {
            (new.declaration, new.basis) = (Declaration::TEXT, Basis::Input);
        }
        *content = Some(match content.take() {
            None => new,
            Some(old) if always => Content { sample: new.sample.or(old.sample), ..new },
            Some(old) if old.basis == Basis::Declared || old.declaration.kind == new.declaration.kind => old,
            Some(old) => {
                let kind = common_type(old.declaration.kind, new.declaration.kind);
                let basis = if kind == ColumnType::DECIMAL { Basis::Computed } else { old.basis };
                Content { declaration: Declaration { kind, ..old.declaration }, basis, ..old }
            }
        });
    }

    /// Leaves the columns of the input, with their types.
    fn undo_edits(&mut self) {
        let width = self.layout.width;
        self.columns.truncate(width);
        self.order.retain(|&id| id < width);
        self.by_name.values_mut().for_each(|all| all.retain(|&id| id < width));
        for column in &mut self.columns {
            column.names.truncate(1);
            column.is_edited = false;
        }
    }

    /// The columns that any of these choices keeps.
    fn chosen(&mut self, choices: &[(&[ColumnRef], bool)]) -> Vec<ColumnId> {
        let mut written = Vec::new();
        for &(columns, drops) in choices {
            let kept = match drops {
                true => {
                    let dropped = HashSet::<ColumnId>::from_iter(columns.iter().filter_map(|column| self.find(column)));
                    Vec::from_iter(self.order.iter().copied().filter(|id| !dropped.contains(id)))
                }
                false => Vec::from_iter(
                    columns.iter().map(|column| self.find(column).unwrap_or_else(|| self.add_late(column))),
                ),
            };
            let earlier = HashSet::<ColumnId>::from_iter(written.iter().copied());
            written.extend(kept.into_iter().filter(|id| !earlier.contains(id)));
        }
        self.layout.is_chosen = choices.iter().all(|&(_, drops)| !drops);
        written
    }

    /// A chosen column that the input lacks so far. A later line may have such a key.
    fn add_late(&mut self, column: &ColumnRef) -> ColumnId {
        let name = if let ColumnRef::Name(name, _) = column { name } else { "" };
        let id = self.add_column(name, None);
        self.layout.keys.extend((self.plan.input.has_keys && !name.is_empty()).then(|| (name.to_owned(), id)));
        id
    }

    fn finish(self, written: &[ColumnId]) -> TableLayout {
        let TablePlan { input, rules, has_fixed_types, .. } = self.plan;
        let columns = written.iter().map(|&id| {
            let DraftColumn { names, content, .. } = &self.columns[id];
            let blank = Content { declaration: Declaration::TEXT, basis: Basis::Input, sample: None, rules: 0 };
            let Content { declaration, basis, sample, rules: place } = content.clone().unwrap_or(blank);
            let mut reader = CellReader::new(&declaration, *has_fixed_types);
            if basis != Basis::Input {
                reader.kind = input.samples.settle(&reader, sample, rules[place].1.today());
            }
            TableColumn { id, header: names[0].clone(), reader, is_typed: basis != Basis::Input, rules: place }
        });
        let columns = Vec::from_iter(columns);
        let names = unique_names(written.iter().map(|&id| self.name_of(id)));
        let fields = names.into_iter().zip(&columns).map(|(name, column)| Field { name, kind: column.reader.kind });
        TableLayout { fields: fields.collect(), columns, ids: self.columns.len(), ..self.layout }
    }
}

/// The type that holds the values of two others.
fn common_type(old: ColumnType, new: ColumnType) -> ColumnType {
    match (old, new) {
        (ColumnType::Json, _) => ColumnType::Json,
        (ColumnType::Integer { .. }, ColumnType::Integer { .. }) => ColumnType::INTEGER,
        (ColumnType::Decimal { .. }, other) | (other, ColumnType::Decimal { .. }) if other.is_numeric() => {
            ColumnType::DECIMAL
        }
        _ if old.is_numeric() && new.is_numeric() => ColumnType::FLOAT,
        (ColumnType::Timestamp { .. }, ColumnType::Timestamp { .. }) => old,
        _ => ColumnType::Text,
    }
}
