//! The edits of a line so far, as operands. A read names the few that matter to it, or else one list of them all, so
//! that a program grows no faster than its rules.

use std::collections::HashMap;

use shardpath_vm::kernels::cells::EDITS;

use crate::ir::{Builder, Id};

/// The most edits that one read names.
const MAX_NAMED: usize = 16;

/// An edit's rows, whether it inserts, its index and its value.
pub(super) type Edit = [Id; 4];

/// The headers that a column is looked up in, and its name in lower case. Among the same, two names are two columns.
pub(super) type NamedColumn = (Id, String);

#[derive(Default)]
pub(super) struct Edits {
    all: Vec<Edit>,
    /// For each, the place in the rules of its call.
    pub(super) sites: Vec<usize>,
    /// The places in `all` of those that insert.
    inserts: Vec<usize>,
    /// Of those that replace a column which is given by name.
    by_column: HashMap<NamedColumn, Vec<usize>>,
    /// Of all, by the headers of that name, if they have one.
    by_headers: HashMap<Option<Id>, Vec<usize>>,
    /// The list of the first so many.
    list: Option<(Id, usize)>,
}

impl Edits {
    pub(super) fn add(&mut self, edit: Edit, site: usize, column: Option<NamedColumn>) {
        let ([rows, inserts, ..], place) = (edit, self.all.len());
        if rows != Id::NO {
            self.all.push(edit);
            self.sites.push(site);
            self.inserts.extend((inserts == Id::YES).then_some(place));
            self.by_headers.entry(column.as_ref().map(|column| column.0)).or_default().push(place);
            column.into_iter().for_each(|column| self.by_column.entry(column).or_default().push(place));
        }
    }

    pub(super) fn of_line(&mut self, ir: &mut Builder) -> Vec<Id> {
        self.operands(few(0..self.all.len()), ir)
    }

    pub(super) fn of_width(&mut self, ir: &mut Builder) -> Vec<Id> {
        self.operands(few(self.inserts.iter().copied()), ir)
    }

    /// Leaves out the edits that are known to be of other columns.
    pub(super) fn of_column(&mut self, column: &NamedColumn, ir: &mut Builder) -> Vec<Id> {
        let others =
            self.by_headers.iter().filter(|(headers, _)| **headers != Some(column.0)).map(|(_, places)| places);
        self.operands(few(others.chain(self.by_column.get(column)).flatten().copied()), ir)
    }

    fn operands(&mut self, places: Option<Vec<usize>>, ir: &mut Builder) -> Vec<Id> {
        if let Some(places) = places {
            return [ir.constant(places.len())].into_iter().chain(places.iter().flat_map(|&at| self.all[at])).collect();
        }
        let (list, length) = self.list.unwrap_or((Id::NONE, 0));
        let longer = |list, edit: &Edit| ir.call(&EDITS, Id::YES, &[&[list], &edit[..]].concat());
        vec![self.list.insert((self.all[length..].iter().fold(list, longer), self.all.len())).0]
    }
}

/// The places in order, unless they are many.
fn few(places: impl Iterator<Item = usize>) -> Option<Vec<usize>> {
    let mut places: Vec<usize> = places.take(MAX_NAMED + 1).collect();
    places.sort_unstable();
    (places.len() <= MAX_NAMED).then_some(places)
}
