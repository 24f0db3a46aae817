//! Whether ranges of a file can run on different machines, and why.

use std::fmt::{self, Formatter};

use shardpath_compiler::Unit;
use shardpath_engine::places::Places;
use shardpath_engine::ranges::describe_obstacle;
use shardpath_vm::{Merge, VariableId};

pub(super) fn write(unit: &Unit, places: &Places, out: &mut Formatter) -> fmt::Result {
    let merges = match &unit.program.merges {
        Ok(merges) => merges,
        Err(cause) => {
            return writeln!(
                out,
                "\nOn a cluster each file is one task, because {}",
                describe_obstacle(cause, unit, places)
            );
        }
    };
    let named = merges.iter().filter_map(|&(variable, merge)| Some((name(variable, unit)?, merge)));
    let named: Vec<_> = named.collect();
    let cause = if named.is_empty() { "no line needs those before it" } else { "its state merges exactly" };
    writeln!(out, "\nOn a cluster a large file is split into ranges, because {cause}")?;
    named.into_iter().try_for_each(|(name, merge)| writeln!(out, "  @{name}: {}", way(merge)))
}

fn name(variable: VariableId, unit: &Unit) -> Option<&str> {
    unit.program.variables[usize::from(variable.0)].as_deref()
}

fn way(merge: Merge) -> String {
    match merge {
        Merge::Sum => "the counts add up".into(),
        Merge::Total => "the totals add up".into(),
        Merge::Least => "the least value stands".into(),
        Merge::Greatest => "the greatest value stands".into(),
        Merge::Latest => "the latest value stands".into(),
        Merge::ByKey(&each) => format!("for each key, {}", way(each)),
    }
}
