//! What a csvpath asks of the way its data is read.

use std::collections::HashSet;
use std::ptr;

use super::functions::SCHEMAS;
use super::syntax::{CsvPath, Expr, ExprKind, Scope, TemplatePiece, parse_template};
use super::walk::header_index;
use crate::{FileErrors, Options, Reading};

const EXISTENCE_TESTS: &[&str] = &["not", "exists", "empty", "none", "missing", "all", "any", "and", "or"];
const COLUMN_CHOICES: &[&str] = &["collect", "remove"];
const HEADER_EDITS: &[&str] = &["reset_headers", "rename", "append", "insert"];

/// `earlier` are the csvpaths that hand it its lines, with the columns that they add.
pub(super) fn reading(path: &CsvPath, earlier: &[&CsvPath], options: &Options) -> Reading {
    let on_error = path.modes.on_error;
    let mut seen = HashSet::new();
    let named: Vec<&str> = path.expressions().filter_map(header_needed).filter(|name| seen.insert(*name)).collect();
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
        lossy: false,
        checks_records: false,
        specializer: None,
        required_headers: required.map(|&name| name.to_owned()).collect(),
        named_headers: named.iter().map(|&name| name.to_owned()).collect(),
        collected_headers: collected_headers(path, |name| !tested.contains(name) && !added.contains(name)),
        unique_headers: unique_headers(path),
        scans_empty_rows: scans_empty_rows(path, options),
        file_errors: FileErrors {
            missing_header_fails: on_error.fail,
            reported: on_error.collect,
            shown: on_error.print,
        },
        archived: options.group.archived,
    }
}

/// The names in `collect()` that are needed, and that no edit may give to a column.
fn collected_headers(path: &CsvPath, is_needed: impl Fn(&str) -> bool) -> Vec<String> {
    fn new_name(edit: &Expr) -> Option<&str> {
        if let Some((_, [_, new])) = edit.call_of(&["rename"]) { new.literal_text() } else { added_header(edit) }
    }
    let edits = path.expressions().filter(|expr| expr.call_of(HEADER_EDITS).is_some());
    let Some(mut seen) = edits.map(new_name).collect::<Option<HashSet<&str>>>() else { return Vec::new() };
    let names = path.expressions().filter_map(|expr| expr.call_of(&["collect"])).flat_map(|call| call.1);
    names.filter_map(name_in).filter(|name| is_needed(name) && seen.insert(name)).map(str::to_owned).collect()
}

/// The names that must stand for one column, each with whether its cell is read, and not just kept or dropped.
pub(super) fn unique_headers(path: &CsvPath) -> Vec<(String, bool)> {
    // Renaming columns by their places is how rules tell repeated names apart.
    let renames_by_place = |args: &[Expr]| args.len() != 2 || name_in(&args[0]).is_none();
    if path.expressions().filter_map(|expr| expr.call_of(&["rename"])).any(|(_, args)| renames_by_place(args)) {
        return Vec::new();
    }
    let arguments =
        |functions| path.expressions().filter_map(move |expr| expr.call_of(functions)).flat_map(|call| call.1);
    let placed = arguments(SCHEMAS).flat_map(|column| column.descendants().take(2));
    let exempt: HashSet<_> = placed.chain(arguments(COLUMN_CHOICES)).map(ptr::from_ref).collect();
    let read = path.expressions().filter(|&expr| !exempt.contains(&ptr::from_ref(expr))).flat_map(headers_read);
    let chosen = arguments(COLUMN_CHOICES).filter_map(name_in).map(|name| (name.to_owned(), false));
    let mut seen = HashSet::new();
    read.map(|name| (name, true)).chain(chosen).filter(|(name, _)| seen.insert(name.clone())).collect()
}

/// The names of the headers whose cells the expression itself reads or edits.
pub(super) fn headers_read(expr: &Expr) -> Vec<String> {
    if let Some((_, [text, ..])) = expr.call_of(&["print", "error", "warn"]) {
        let names =
            parse_template(text.literal_text().unwrap_or_default()).into_iter().filter_map(|piece| match piece {
                TemplatePiece::Reference { root, scope: Scope::Headers, name, .. } if root.is_empty() => Some(name),
                _ => None,
            });
        return names.filter(|name| header_index(name).is_none()).collect();
    }
    let name = header_needed(expr).or_else(|| header_in_string(expr, &["replace", "rename", "line_before"]));
    name.map(str::to_owned).into_iter().collect()
}

pub(super) fn scans_empty_rows(path: &CsvPath, options: &Options) -> bool {
    options.settings.scans_blank_lines || path.expressions().any(asks_about_whole_lines)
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

/// The header that it is, or that it names by a string as a type.
fn header_needed(expr: &Expr) -> Option<&str> {
    header_name(expr).or_else(|| header_in_string(expr, &["boolean", "none"]))
}

fn header_in_string<'e>(expr: &'e Expr, functions: &[&str]) -> Option<&'e str> {
    name_in(expr.call_of(functions)?.1.first().filter(|first| first.literal_text().is_some())?)
}

/// The name that an argument gives as `#name` or as `"name"`.
fn name_in(arg: &Expr) -> Option<&str> {
    header_name(arg).or_else(|| arg.literal_text().filter(|name| header_index(name).is_none()))
}

fn header_name(expr: &Expr) -> Option<&str> {
    match &expr.kind {
        ExprKind::Header(name) if name.index().is_none() => Some(&name.text),
        _ => None,
    }
}
