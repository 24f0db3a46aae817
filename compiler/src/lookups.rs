//! The program that reads the file of some lookups, and fills their tables.
//!
//! It runs like any other, so that file has the formats, the blanks and the notations that data has.

use std::sync::Arc;

use shardpath_vm::kernels::cells::{CELL, find_header};
use shardpath_vm::kernels::lookups::ADD_ROWS;
use shardpath_vm::kernels::notation::ON_HEADER_ROW;
use shardpath_vm::{EmptyRows, Lookup, LookupBuilder, Notation, Scan, Site, SiteKind, Statements, Value};

use crate::csvpath::header_index;
use crate::diagnostic::Diagnostic;
use crate::ir::{Id, Op};
use crate::specialize::ProgramDraft;
use crate::{FileErrors, FileSettings, Options, Reading, Unit};

/// The program for these lookups, all of one file. It scans the data rows.
///
/// # Errors
/// So many lookups that the program would be too large.
pub fn compile(
    lookups: &[(&Lookup, Arc<LookupBuilder>)],
    statements: Statements,
    options: &Options,
) -> Result<Unit, Vec<Diagnostic>> {
    let options = &Options { quarantine: false, tolerance: None, ..options.clone() };
    let mut draft = ProgramDraft::new(Scan(vec![0..=u64::MAX], EmptyRows::Blank), statements, options);
    let header = draft.ir.call(&ON_HEADER_ROW, Id::YES, &[]);
    draft.data = draft.ir.and_not(draft.data, header);
    for (lookup, builder) in lookups.iter().filter(|(lookup, _)| !lookup.keys.is_empty()) {
        let value = lookup.value.as_ref().map_or(Id::NONE, |name| cell(&mut draft, name));
        let notation = match lookup.reads {
            Some(reads) => draft.ir.notation_of(value, draft.data, reads),
            None => draft.ir.notation(Notation::LITERAL),
        };
        let mut operands = vec![draft.ir.constant(Value::Object(builder.clone())), draft.data, value, notation];
        operands.extend(lookup.keys.iter().map(|name| cell(&mut draft, name)));
        let added = draft.ir.call(&ADD_ROWS, draft.data, &operands);
        draft.log(Site::new(SiteKind::Warning, "lookup".into()), draft.data, added);
    }
    let columns = lookups.iter().flat_map(|(lookup, _)| lookup.columns());
    let mut names: Vec<String> = columns.filter(|name| header_index(name).is_none()).cloned().collect();
    names.sort();
    names.dedup();
    draft.finish(Id::NO, Vec::new(), reading(names), options)
}

fn cell(draft: &mut ProgramDraft, header: &str) -> Id {
    let index = match header_index(header) {
        Some(index) => draft.ir.constant(index),
        None => {
            let operands = [draft.ir.add(Op::Headers, Id::YES, &[]), draft.ir.text(header)];
            draft.ir.call(&find_header::KERNEL, draft.data, &operands)
        }
    };
    let no_edits = draft.ir.constant(0usize);
    draft.ir.call(&CELL, draft.data, &[no_edits, index])
}

fn reading(names: Vec<String>) -> Reading {
    Reading {
        delimiter: None,
        quote: None,
        file: FileSettings::default(),
        usual_delimiters: &[],
        lossy: false,
        checks_records: false,
        specializer: None,
        unique_headers: names.iter().map(|name| (name.clone(), true)).collect(),
        required_headers: names.clone(),
        collected_headers: Vec::new(),
        named_headers: names,
        scans_empty_rows: false,
        file_errors: FileErrors { missing_header_fails: true, reported: true, shown: true },
        archived: false,
    }
}
