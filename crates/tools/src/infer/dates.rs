//! Whether a column of dates, which no one format reads, mixes their orders.

use shardpath_scalar::date::{self, Date};

use super::profile::{ExampleCell, RowSource, earliest};

/// Anything shorter than `1/2/2026` is as likely to be a version or a code.
const SHORTEST: usize = 8;

/// The first dates that are surely day first, surely month first, year first, and either of the former two.
#[derive(Clone, Default)]
pub(super) struct Orders([Option<ExampleCell>; 4]);

impl Orders {
    /// Takes in cells with their lines for as long as they look like dates, and says whether all did.
    pub(super) fn read(&mut self, cells: &[(&str, usize)], source: &RowSource) -> bool {
        cells.iter().all(|&(text, line)| {
            let is_iso = matches!(text.as_bytes(), [_, _, _, _, b'-', _, _, b'-', _, _, ..]);
            let first = &mut self.0[match (!is_iso).then(|| date::day_and_month(text)) {
                Some(Some(([(13..), _], _))) => 0,
                Some(Some(([_, (13..)], _))) => 1,
                None => 2,
                Some(Some(_)) => 3,
                Some(None) => return false,
            }];
            source.note(first, text, line);
            true
        })
    }

    pub(super) fn merge(self, other: Self) -> Self {
        Self(std::array::from_fn(|order| earliest(self.0[order].clone(), other.0[order].clone())))
    }

    /// Two dates that are not in one order.
    pub(super) fn clash(&self) -> Option<[&ExampleCell; 2]> {
        let is_date =
            |first: &&ExampleCell| first.text.len() >= SHORTEST && date::guess(&first.text, Date::ZERO).is_some();
        let [day, month, year, either] = self.0.each_ref().map(|first| first.as_ref().filter(is_date));
        day.zip(month).or(day.or(month).or(either).zip(year)).map(<[_; 2]>::from)
    }
}
