//! Brings what has been added in any order into a variable, as a line-by-line run would have left it.

use shardpath_scalar::number::Scaled;

use super::AggregateKind;
use super::partial::Partial;
use super::table::Additions;
use crate::kernels::counting::step_up;
use crate::keys::{KeyMap, PARTITIONS, find_among};
use crate::lift::VariableView;
use crate::state::Variable;
use crate::{Notation, Table, Value};

pub(super) fn settle(
    Additions { mut partitions, mut other_keys }: Additions,
    kind: AggregateKind,
    variable: &mut Variable,
) {
    if partitions.iter().all(|partials| partials.len() == 0) {
        return;
    }
    let table = Table::open(variable).expect("nothing else writes the variable");
    for place in 0..table.len() {
        if let Some(partial) = find_among(&mut partitions, table.entries.bytes(place)) {
            add(table, place, kind, &std::mem::take(partial));
        }
    }
    partitions.iter_mut().for_each(KeyMap::drop_index);
    let numbers = by_first_line(&partitions);
    table.entries.prepare_to_append(numbers.len());
    for number in numbers {
        let (partials, place) = (&partitions[number as usize % PARTITIONS], number as usize / PARTITIONS);
        let partial = &partials.values()[place];
        let short = match (kind, partial) {
            (AggregateKind::Counts, &Partial::Short { units, .. }) => Some(Value::Int(units)),
            (_, &Partial::Short { units, places, .. }) => {
                Scaled::new(units, places).map(|total| total.to_float().into())
            }
            _ => None,
        };
        let is_done = short.is_some();
        let other_key =
            partial.first_line().filter(|_| !other_keys.is_empty()).and_then(|line| other_keys.remove(&line));
        table.append(partials, place, other_key, short.unwrap_or_default());
        if !is_done {
            add(table, table.len() - 1, kind, partial);
        }
    }
}

fn add(table: &mut Table, place: usize, kind: AggregateKind, partial: &Partial) {
    match (kind, partial) {
        (AggregateKind::Counts, &Partial::Short { units, .. }) => {
            step_up(&mut table.entries.values_mut()[place], units).map(drop)
        }
        _ => table.add_at(place, Notation::LITERAL, &partial.sum()).map(drop),
    }
    .expect("the table holds nothing but numbers");
}

/// The numbers of the keys that have a first line, in the order of those. No two have the same.
fn by_first_line(partitions: &[KeyMap<Partial>; PARTITIONS]) -> Vec<u32> {
    let lines = || partitions.iter().flat_map(|partials| partials.values().iter().filter_map(Partial::first_line));
    let (mut count, mut least, mut most) = (0, u64::MAX, 0);
    lines().for_each(|line| (count, least, most) = (count + 1, least.min(line), most.max(line)));
    let ranks = LineRanks::new(count, least..=most, lines());
    let mut numbers = vec![0; count];
    for (partition, partials) in partitions.iter().enumerate() {
        for (place, line) in
            partials.values().iter().enumerate().filter_map(|(place, partial)| Some((place, partial.first_line()?)))
        {
            numbers[ranks.of(line)] =
                u32::try_from(place * PARTITIONS + partition).expect("a table has at most two billion keys");
        }
    }
    numbers
}

/// How many of some lines come before each of them.
enum LineRanks {
    /// From the least line on, a bit for each, and how many are set before each word. This is far quicker than sorting.
    Dense {
        least: u64,
        words: Vec<(u64, usize)>,
    },
    Sorted(Vec<u64>),
}

impl LineRanks {
    fn new(count: usize, range: std::ops::RangeInclusive<u64>, lines: impl Iterator<Item = u64>) -> Self {
        let (least, words) = (*range.start(), (range.end().saturating_sub(*range.start()) / 64) as usize + 1);
        if words > count {
            let mut sorted = Vec::from_iter(lines);
            sorted.sort_unstable();
            return Self::Sorted(sorted);
        }
        let (mut words, mut before) = (vec![(0u64, 0); words], 0);
        lines.for_each(|line| words[((line - least) / 64) as usize].0 |= 1 << ((line - least) % 64));
        for (bits, rank) in &mut words {
            (*rank, before) = (before, before + bits.count_ones() as usize);
        }
        Self::Dense { least, words }
    }

    #[inline(always)]
    fn of(&self, line: u64) -> usize {
        match self {
            Self::Dense { least, words } => {
                let (bits, rank) = words[((line - least) / 64) as usize];
                rank + (bits & ((1 << ((line - least) % 64)) - 1)).count_ones() as usize
            }
            Self::Sorted(lines) => lines.partition_point(|&other| other < line),
        }
    }
}
