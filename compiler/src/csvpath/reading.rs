//! What a csvpath asks of the way its data is read.

use std::collections::HashSet;

use super::syntax::{CsvPath, Expr, ExprKind};
use crate::{FileErrors, Options, Reading};

const EXISTENCE_TESTS: &[&str] = &["not", "exists", "empty", "none", "missing", "all", "any", "and", "or"];
const HEADER_EDITS: &[&str] = &["reset_headers", "rename", "append", "insert"];

/// `earlier` are the csvpaths that hand it its lines, with the columns that they add.
pub(super) fn reading(path: &CsvPath, earlier: &[&CsvPath], options: &Options) -> Reading {
    let on_error = path.modes.on_error;
    let mut seen = HashSet::new();
    let named: Vec<&str> = path.expressions().filter_map(header_name).filter(|name| seen.insert(*name)).collect();
    let votes = path.components.iter().flat_map(|component| component.roots());
    let tests = path.expressions().filter_map(|expr| expr.call_of(EXISTENCE_TESTS)).flat_map(|(_, args)| args);
    let tested: HashSet<&str> = votes.chain(tests).filter_map(header_name).collect();
    let headers_are_fixed = !path.calls(HEADER_EDITS);
    let added: HashSet<&str> = earlier.iter().flat_map(|path| path.expressions()).filter_map(added_header).collect();
    let required = named.iter().filter(|name| headers_are_fixed && !tested.contains(*name) && !added.contains(*name));
    Reading {
        delimiter: path.modes.delimiter,
        quote: path.modes.quote,
        file: path.modes.file.clone(),
        usual_delimiters: &[],
        mends_text: false,
        fit: None,
        required_headers: required.map(|&name| name.to_owned()).collect(),
        named_headers: named.iter().map(|&name| name.to_owned()).collect(),
        unique_headers: Vec::new(),
        scans_empty_rows: path.expressions().any(asks_about_whole_lines),
        file_errors: FileErrors {
            missing_header_fails: on_error.fail,
            reported: on_error.collect,
            shown: on_error.print,
        },
        archived: options.group.archived,
    }
}

fn asks_about_whole_lines(expr: &Expr) -> bool {
    let tests_every_cell = |args: &[Expr]| args.first().is_none_or(|first| first.call_of(&["headers"]).is_some());
    expr.call_of(&["after_blank", "mismatch", "count_headers_in_line"]).is_some()
        || expr.call_of(&["all", "any", "missing", "empty"]).is_some_and(|(_, args)| tests_every_cell(args))
}

fn added_header(expr: &Expr) -> Option<&str> {
    let (function, args) = expr.call_of(&["append", "insert"])?;
    args.get(usize::from(function.text == "insert"))?.literal_text()
}

fn header_name(expr: &Expr) -> Option<&str> {
    match &expr.kind {
        ExprKind::Header(name) if name.index().is_none() => Some(&name.text),
        _ => None,
    }
}
