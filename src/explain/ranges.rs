//! Whether ranges of a file can run on different machines, and why.

use std::fmt::{self, Formatter};

use shardpath_compiler::Unit;
use shardpath_vm::{Cause, Merge, Obstacle, VariableId};

use crate::places::Places;

pub(super) fn write(unit: &Unit, places: &Places, out: &mut Formatter) -> fmt::Result {
    let merges = match &unit.program.merges {
        Ok(merges) => merges,
        Err(cause) => {
            return writeln!(out, "\nOn a cluster each file is one task, because {}", obstacle(cause, unit, places));
        }
    };
    let named = merges.iter().filter_map(|&(variable, merge)| Some((name(variable, unit)?, merge)));
    let named: Vec<_> = named.collect();
    let cause = if named.is_empty() { "no line needs those before it" } else { "its state merges exactly" };
    writeln!(out, "\nOn a cluster a large file is split into ranges, because {cause}")?;
    named.into_iter().try_for_each(|(name, merge)| writeln!(out, "  @{name}: {}", way(merge)))
}

/// Why the program cannot be split, and where.
pub(crate) fn obstacle(Obstacle { cause, origin }: &Obstacle, unit: &Unit, places: &Places) -> String {
    let kept = |variable| name(variable, unit).map_or("what a function remembers".into(), |name| format!("@{name}"));
    let cause = match *cause {
        Cause::Reads(variable) => format!("a line uses {} as the lines before it left it", kept(variable)),
        Cause::DoesNotMerge(variable) => format!("{} cannot be merged exactly from parts", kept(variable)),
        Cause::AnyVariable => "a rule may touch any variable".into(),
        Cause::WholeFile => "a rule reads the whole file at once".into(),
        Cause::WritesFile => "a rule writes a file".into(),
    };
    match places.excerpt(origin) {
        excerpt if excerpt.is_empty() => cause,
        excerpt => format!("{cause} (line {}: {excerpt})", places.line(origin)),
    }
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
