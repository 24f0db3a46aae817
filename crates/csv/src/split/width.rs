//! Finds a record of too many cells. The index takes four bytes for each cell, so a long text is searched without one.

use std::ops::Range;

use memchr::{memchr, memchr_iter};

use super::boundary::{ScanOrigin, record_starts};
use crate::Dialect;
use crate::index::Index;

/// The delimiters outside quotes in the first record of `text`, where any of `delimiters` ends a cell.
pub fn delimiters_of_record<'t>(text: &'t [u8], delimiters: &'t [u8], quote: u8) -> impl Iterator<Item = u8> {
    // A quote opens at the start of a cell and, as the second of a doubled one, right after a closing quote.
    let (mut rest, mut may_open) = (text, true);
    std::iter::from_fn(move || {
        loop {
            let byte = *rest.split_off_first().filter(|byte| !matches!(byte, b'\n' | b'\r'))?;
            if byte == quote && may_open {
                rest = &rest[memchr(quote, rest)? + 1..];
                continue;
            }
            may_open = byte != quote && delimiters.contains(&byte);
            if may_open {
                return Some(byte);
            }
        }
    })
    .fuse()
}

/// Whether the first record of `text` has more than `limit` cells.
pub fn is_too_wide(text: &[u8], Dialect { delimiter, quote }: Dialect, limit: usize) -> bool {
    let last_allowed = limit.saturating_sub(1);
    text.len() > last_allowed
        && memchr_iter(delimiter, text).count() > last_allowed
        && delimiters_of_record(text, &[delimiter], quote).nth(last_allowed).is_some()
}

/// The first record of more than `limit` cells, with its line end.
pub(super) fn first_too_wide(text: &[u8], dialect: Dialect, limit: usize) -> Option<Range<usize>> {
    let mut start = 0;
    let ends = record_starts(text, ScanOrigin::RecordStart, 0, dialect).chain([text.len()]);
    ends.map(|end| std::mem::replace(&mut start, end)..end)
        .find(|record| is_too_wide(&text[record.clone()], dialect, limit))
}

/// Whether an indexed text has a record of more than `limit` cells.
pub(super) fn has_too_wide(index: &Index, limit: usize) -> bool {
    let ends = index.record_ends();
    ends[index.records()] as usize >= limit.saturating_add(index.records())
        && ends.windows(2).any(|record| (record[1] - record[0]) as usize > limit)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::index::reference::read;
    use crate::index::strategies::{awkward_text, seeded};

    proptest! {
        #![proptest_config(seeded(300))]

        #[test]
        fn counts_cells_as_the_definition_does(text in awkward_text(40), limit in 1..6usize) {
            let (text, dialect, mut index) = (text.as_bytes(), Dialect::default(), Index::default());
            let expected = read(text, dialect).records.into_iter().find(|record| record.cells.len() > limit);
            index.build(text, dialect);
            prop_assert_eq!(has_too_wide(&index, limit), expected.is_some());
            let start = first_too_wide(text, dialect, limit).map(|record| record.start);
            prop_assert_eq!(start, expected.map(|record| record.start));
        }
    }
}
