//! Detecting the delimiter.

use shardpath_csv::Dialect;
use shardpath_csv::index::{Index, RecordContent};
use shardpath_csv::split::delimiters_of_record;

use super::head::HeadSample;

/// In order of preference.
const DELIMITERS: [u8; 4] = *b",;\t|";

const RECORDS_COMPARED: usize = 100;

/// Of the delimiters in the first record that is no empty row, the one that makes the most records as wide as that
/// one. `index` is scratch.
///
/// If some are `usual`, it is the first of those that the record has, or else the last.
pub fn detect(sample: HeadSample, usual: &[u8], quote: u8, index: &mut Index) -> u8 {
    let of_first = outside_quotes(sample.text, quote);
    if let [preferred @ .., last] = usual {
        return *preferred.iter().find(|delimiter| of_first.contains(delimiter)).unwrap_or(last);
    }
    let above =
        DELIMITERS.map(|delimiter| Dialect { delimiter, quote }.length_before(RecordContent::Data, sample.text));
    let above = above.into_iter().fold(0, usize::max);
    let sample = HeadSample { text: &sample.text[above..], ..sample };
    // Above a title of one cell, an empty row still shows its delimiters.
    let of_filled = (above > 0).then(|| outside_quotes(sample.text, quote)).filter(|found| !found.is_empty());
    let candidates = of_filled.unwrap_or(of_first);
    if let [only] = candidates[..] {
        return only;
    }
    // Of equals `max_by_key` takes the last.
    let best =
        candidates.into_iter().rev().max_by_key(|&delimiter| agreement(sample, Dialect { delimiter, quote }, index));
    best.unwrap_or(DELIMITERS[0])
}

/// The delimiters that stand outside quotes in the first record.
fn outside_quotes(text: &[u8], quote: u8) -> Vec<u8> {
    // Where a quote opens depends on the delimiter, so all four are read as one.
    let mut found = [false; 256];
    delimiters_of_record(text, &DELIMITERS, quote).for_each(|delimiter| found[usize::from(delimiter)] = true);
    DELIMITERS.into_iter().filter(|&delimiter| found[usize::from(delimiter)]).collect()
}

/// How many of the first records have as many cells as the very first.
fn agreement(sample: HeadSample, dialect: Dialect, index: &mut Index) -> usize {
    let records = sample.index(dialect, index).min(RECORDS_COMPARED);
    let ends = index.record_ends();
    ends.windows(2).take(records).filter(|record| record[1] - record[0] == ends[1]).count()
}
