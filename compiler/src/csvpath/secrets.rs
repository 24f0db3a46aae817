//! Finds the secrets that csvpaths can read. That is settled as a run starts, so that no mask depends on timing.

use shardpath_vm::{Bindings, Secrets};

use super::syntax::CsvPath;

/// A computed name may be that of any variable. None if that takes bindings, and they are pending.
pub(super) fn read_by<'p>(paths: impl Iterator<Item = &'p CsvPath>, bindings: &Bindings) -> Option<Secrets> {
    let calls = paths.flat_map(CsvPath::expressions).filter_map(|expr| expr.call_of(&["env"]));
    let names: Vec<Option<&str>> =
        calls.filter_map(|(_, args)| Some(args.first()?.literal_text().map(str::trim))).collect();
    if bindings.is_pending() {
        return names.is_empty().then(Secrets::default);
    }
    let variables = bindings.host().variables().into_iter();
    Some(Secrets::among(
        variables.filter(|(name, _)| names.iter().any(|read| read.is_none_or(|read| read.eq_ignore_ascii_case(name)))),
    ))
}
