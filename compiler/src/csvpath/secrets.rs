//! Finds the secrets that csvpaths can read. That is settled before a run, so that no mask depends on timing.

use std::env;

use shardpath_vm::Secrets;

use super::syntax::CsvPath;

/// A computed name may be that of any variable.
pub(super) fn read_by<'p>(paths: impl Iterator<Item = &'p CsvPath>) -> Secrets {
    let calls = paths.flat_map(CsvPath::expressions).filter_map(|expr| expr.call_of(&["env"]));
    let names: Vec<Option<&str>> =
        calls.filter_map(|(_, args)| Some(args.first()?.literal_text().map(str::trim))).collect();
    let variables = env::vars_os().filter_map(|(name, value)| name.into_string().ok().zip(value.into_string().ok()));
    Secrets::among(
        variables.filter(|(name, _)| names.iter().any(|read| read.is_none_or(|read| read.eq_ignore_ascii_case(name)))),
    )
}
