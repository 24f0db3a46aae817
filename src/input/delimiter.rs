//! Detecting the delimiter.

use super::head::Sample;
use crate::index::Index;
use crate::source::Dialect;

/// In order of preference.
const DELIMITERS: [u8; 4] = *b",;\t|";

const RECORDS_COMPARED: usize = 100;

/// Of the delimiters in the first record, the one that makes the most records as wide as that one. `index` is scratch.
///
/// If some are `usual`, it is the first of those that the record has, or else the last.
pub fn detect(sample: Sample, usual: &[u8], quote: u8, index: &mut Index) -> u8 {
    let candidates = outside_quotes(sample.text, quote, index);
    if let [preferred @ .., last] = usual {
        return *preferred.iter().find(|delimiter| candidates.contains(delimiter)).unwrap_or(last);
    }
    if let [only] = candidates[..] {
        return only;
    }
    // Of equals `max_by_key` takes the last.
    let best =
        candidates.into_iter().rev().max_by_key(|&delimiter| agreement(sample, Dialect { delimiter, quote }, index));
    best.unwrap_or(DELIMITERS[0])
}

/// The delimiters that stand outside quotes in the first record.
fn outside_quotes(text: &[u8], quote: u8, index: &mut Index) -> Vec<u8> {
    // Where a quote opens depends on the delimiter, so all four are read as one.
    let stand_in = DELIMITERS[usize::from(quote == DELIMITERS[0])];
    let unify = |&byte: &u8| {
        if DELIMITERS.iter().fold(false, |is, &one| is | (byte == one)) & (byte != quote) { stand_in } else { byte }
    };
    index.build(&text.iter().map(unify).collect::<Vec<_>>(), Dialect { delimiter: stand_in, quote });
    let found = index.record_ends().get(1).map_or(&[][..], |&end| &index.separators()[1..end as usize]);
    DELIMITERS.into_iter().filter(|&delimiter| found.iter().any(|&at| text[at as usize] == delimiter)).collect()
}

/// How many of the first records have as many cells as the very first.
fn agreement(sample: Sample, dialect: Dialect, index: &mut Index) -> usize {
    let records = sample.index(dialect, index).min(RECORDS_COMPARED);
    let ends = index.record_ends();
    ends.windows(2).take(records).filter(|record| record[1] - record[0] == ends[1]).count()
}
