//! What the numbers of a column show: their decimal mark, whether they are whole, and whether they are codes.

use shardpath_scalar::notation::{Clue, DecimalMark};
use shardpath_scalar::number::{self, Amount};

use super::profile::{ExampleCell, RowSource, earliest};

const MARKS: [DecimalMark; 2] = [DecimalMark::Point, DecimalMark::Comma];
/// Sums are kept in whole units, so that they merge in any order.
const UNITS_IN_ONE: f64 = 10_000.0;
/// A total that was rounded apart from its terms may be a cent off.
const TOLERANCE: u64 = 100;

/// Each pair has a place for the point and one for the comma.
#[derive(Clone)]
pub(super) struct Numbers {
    /// The first cell that can only be read with this mark.
    unmistakable: [Option<ExampleCell>; 2],
    /// The first cell that has a different value for each mark.
    pub(super) two_way: Option<ExampleCell>,
    has_fraction: [bool; 2],
    sums: [i64; 2],
    are_digits: bool,
    has_leading_zero: bool,
    shortest: usize,
    longest: usize,
}

impl Default for Numbers {
    fn default() -> Self {
        Self {
            unmistakable: [None, None],
            two_way: None,
            has_fraction: [false; 2],
            sums: [0; 2],
            are_digits: true,
            has_leading_zero: false,
            shortest: usize::MAX,
            longest: 0,
        }
    }
}

impl Numbers {
    /// Takes in cells with their lines for as long as they are numbers, and says whether all were.
    pub(super) fn read(&mut self, cells: &[(&str, usize)], source: &RowSource) -> bool {
        cells.iter().all(|&(text, line)| {
            if self.are_digits {
                self.are_digits = number::is_digits(text);
                self.has_leading_zero |= text.len() > 1 && text.starts_with('0');
                (self.shortest, self.longest) = (self.shortest.min(text.len()), self.longest.max(text.len()));
            }
            let quick =
                number::quick_int(text).map(|whole| [whole as f64; 2]).or_else(|| self.nothing_new(text, line, source));
            quick.map(|values| self.add(values)).or_else(|| self.read_amount(text, line, source)).is_some()
        })
    }

    /// The values of a short fraction, if it shows nothing that the column has not shown.
    #[inline]
    fn nothing_new(&self, text: &str, line: usize, source: &RowSource) -> Option<[f64; 2]> {
        let (mark, value) = MARKS.into_iter().find_map(|mark| Some((mark, number::quick_float_with(text, mark)?)))?;
        let digits = text.trim_start_matches('-').as_bytes();
        let is_two_way = digits.len() <= 7 && digits.iter().nth_back(3) == Some(&mark.byte()) && digits[0] != b'0';
        if source.holds_number(line) {
            (self.has_fraction == [true; 2]).then_some([value; 2])
        } else if is_two_way {
            let values = MARKS.map(|reading| if reading == mark { value } else { value * 1000.0 });
            (self.two_way.is_some() && !self.are_whole(mark)).then_some(values)
        } else {
            (self.first_with(mark).is_some() && self.has_fraction == [true; 2]).then_some([value; 2])
        }
    }

    fn read_amount(&mut self, text: &str, line: usize, source: &RowSource) -> Option<()> {
        if source.holds_number(line)
            && let Some(value) = number::plain_float(text).filter(|value| value.is_finite())
        {
            self.has_fraction = self.has_fraction.map(|has| has || !number::is_digits(text.trim_start_matches('-')));
            self.add([value; 2]);
            return Some(());
        }
        let amount = evident(text)?;
        let other = (amount.clue == Clue::TwoWay).then(|| Amount::read(text, DecimalMark::Comma)).flatten();
        let readings = [&amount, other.as_ref().unwrap_or(&amount)];
        self.add(readings.map(Amount::to_float));
        for (has_fraction, reading) in self.has_fraction.iter_mut().zip(readings) {
            *has_fraction |= reading.has_mark() || reading.has_exponent();
        }
        match amount.clue {
            Clue::Plain => {}
            Clue::TwoWay => source.note(&mut self.two_way, text, line),
            Clue::Unmistakable(mark) => source.note(&mut self.unmistakable[mark as usize], text, line),
        }
        Some(())
    }

    #[inline]
    fn add(&mut self, values: [f64; 2]) {
        self.sums = [0, 1].map(|mark| self.sums[mark].wrapping_add(units(values[mark])));
    }

    pub(super) fn merge(self, other: Self) -> Self {
        Self {
            unmistakable: [0, 1]
                .map(|mark| earliest(self.unmistakable[mark].clone(), other.unmistakable[mark].clone())),
            two_way: earliest(self.two_way, other.two_way),
            has_fraction: [0, 1].map(|mark| self.has_fraction[mark] || other.has_fraction[mark]),
            sums: [0, 1].map(|mark| self.sums[mark].wrapping_add(other.sums[mark])),
            are_digits: self.are_digits && other.are_digits,
            has_leading_zero: self.has_leading_zero || other.has_leading_zero,
            shortest: self.shortest.min(other.shortest),
            longest: self.longest.max(other.longest),
        }
    }

    pub(super) fn first_with(&self, mark: DecimalMark) -> Option<&ExampleCell> {
        self.unmistakable[mark as usize].as_ref()
    }

    /// A mark that its cells show.
    pub(super) fn own_mark(&self) -> Option<DecimalMark> {
        MARKS.into_iter().find(|&mark| self.first_with(mark).is_some())
    }

    pub(super) fn are_whole(&self, mark: DecimalMark) -> bool {
        !self.has_fraction[mark as usize]
    }

    /// What they all match, if they are digits that would lose a leading zero as numbers.
    pub(super) fn code_pattern(&self) -> Option<String> {
        let count = if self.shortest == self.longest { format!("{{{}}}", self.longest) } else { "+".into() };
        (self.are_digits && self.has_leading_zero).then(|| format!("[0-9]{count}"))
    }

    /// Whether this text is their sum.
    pub(super) fn add_up_to(&self, total: &str) -> bool {
        let is_sum = |mark: DecimalMark| {
            Amount::read(total, mark)
                .is_some_and(|total| units(total.to_float()).abs_diff(self.sums[mark as usize]) <= TOLERANCE)
        };
        MARKS.into_iter().any(is_sum)
    }
}

pub(super) fn is_number(text: &str) -> bool {
    number::quick_float(text).is_some() || evident(text).is_some()
}

fn evident(text: &str) -> Option<Amount> {
    Amount::read(text, DecimalMark::Point).filter(|amount| amount.is_evident() && amount.to_float().is_finite())
}

#[inline]
fn units(value: f64) -> i64 {
    (value * UNITS_IN_ONE + 0.5f64.copysign(value)) as i64
}
