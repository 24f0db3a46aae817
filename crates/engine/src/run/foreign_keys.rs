//! Reads the keys that foreign keys refer to. They are in the data, so each input has its own.

use std::collections::BTreeMap;
use std::sync::Arc;

use shardpath_vm::{Lookup, LookupBuilder, LookupFile};

use super::{LookupTables, RunContext, read_again, run_programs};
use crate::input::Data;
use crate::{Compiled, Error, Rules};

/// The context with the tables of the rules' foreign keys, if they have any. Each table is read once for all its keys.
pub(super) fn with_keys(rules: &Rules, data: Option<&Data>, context: &RunContext) -> Result<Option<RunContext>, Error> {
    let mut by_table: BTreeMap<usize, Vec<(Lookup, Arc<LookupBuilder>)>> = BTreeMap::new();
    for (_, lookup) in rules.all_lookups() {
        let LookupFile::DataOf(place) = lookup.file else { continue };
        let builders = by_table.entry(place).or_default();
        if builders.iter().all(|(known, _)| known != lookup) {
            // The front end joins the parts of a key.
            let builder = LookupBuilder::new(&Lookup { keys: lookup.keys[..1].to_vec(), ..lookup.clone() });
            builders.push((lookup.clone(), builder.into()));
        }
    }
    if by_table.is_empty() || context.options.headers_only {
        return Ok(None);
    }
    let tables = LookupTables::default();
    for (place, builders) in by_table {
        let again = |data: &Data| {
            let reason = "a foreign key into the same data has it read twice, so it must be a file and not a stream";
            read_again(data, &*context.host, "").map_err(|_| Error::refusal(&data.name(), reason))
        };
        let named = || rules.units()[place].root.as_ref().map(|path| Data::Path(path.into()));
        let (data, reader) = (data.map(again).transpose()?.or_else(named), rules.key_reader(place, builders.clone())?);
        let verdict = run_programs(&reader, data, &context.for_filling(context.options.read.clone()), &[])?.remove(0);
        for (lookup, builder) in builders {
            let table = Arc::new(builder.finish(verdict.scan_count, &verdict.headers, Vec::new()));
            let askers = rules.all_lookups().filter(|&(_, asked)| *asked == lookup);
            askers.for_each(|(unit, lookup)| tables.insert(unit, lookup, table.clone()));
        }
    }
    Ok(Some(RunContext { lookups: Some(tables.into()), ..context.clone() }))
}
