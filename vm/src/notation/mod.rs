//! How the numbers and dates of each column are written, which decides what `7.000` and `11/03/2026` mean.
//!
//! [`Notations`] settles that from a file's first records, before any shard runs. A [`Notation`] then travels beside
//! each text that may be read as a number or a date, as a column of its own. [`Sightings`] keeps the few cells that
//! show, at the end, whether the file bore the reading out.

mod remarks;
mod settle;
mod sightings;

use shardpath_scalar::date::{self, Date, DateTime, NoDate};
use shardpath_scalar::notation::{Clue, DateOrder, DecimalMark};
use shardpath_scalar::number::Amount;

pub use self::remarks::NotationRemark;
pub(crate) use self::settle::HeaderSection;
pub use self::settle::{Heritage, LaterRecords, Notations, Statements};
pub(crate) use self::sightings::SoughtKinds;
pub use self::sightings::{Sighting, Sightings};
use crate::{Column, Fault, Value};

/// What a kernel may read an argument's text as.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Reads(pub u8);

impl Reads {
    /// Nothing on which a verdict rests, or nothing that has not been read before.
    pub const UNWATCHED: u8 = 0;
    /// A number.
    pub const NUMBER: u8 = 1;
    /// A date, if only to check that it is one.
    pub const CHECKED_DATE: u8 = 2;
    /// A date whose value is used.
    pub const DATE: u8 = Self::CHECKED_DATE | 4;
    /// A number if it is one, and else a date.
    pub const EITHER: u8 = Self::NUMBER | Self::DATE;
    /// The same, where nothing says that it should be a number.
    pub const GUESSED: u8 = Self::EITHER | 8;

    fn has(self, kind: u8) -> bool {
        self.0 & kind == kind
    }
}

/// How a text writes numbers and dates, and which column it is from. It fits into a lane of integers.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Default)]
pub struct Notation(pub i64);

const COMMA: i64 = 1;
/// A cell in the other notation is an error.
const MARK_STATED: i64 = 1 << 1;
/// A two-way cell earns a warning.
const MARK_DOUBTED: i64 = 1 << 2;
/// A two-way text is an error, as it may be from either of two columns.
const MARK_LOST: i64 = 1 << 3;
/// Cells that contradict each other make the file invalid.
const MARK_WATCHED: i64 = 1 << 4;
const MARK_BITS: i64 = (1 << 5) - 1;

const ORDER_SHIFT: u32 = 5;
const ORDER: i64 = 3 << ORDER_SHIFT;
const ORDER_STATED: i64 = 1 << 7;
const ORDER_DOUBTED: i64 = 1 << 8;
const ORDER_LOST: i64 = 1 << 9;
const ORDER_WATCHED: i64 = 1 << 10;
const ORDERS: [Option<DateOrder>; 4] =
    [None, Some(DateOrder::DayFirst), Some(DateOrder::MonthFirst), Some(DateOrder::YearFirst)];

const ONLY_TEXT: i64 = 1 << 11;
/// It is that of text which a function gave, or of a literal date.
const COMPUTED: i64 = 1 << 12;
/// It is that of the items of a stack or a table: of their numbers, and of their dates.
const HOLDS_NUMBERS: i64 = 1 << 13;
const HOLDS_DATES: i64 = 1 << 14;

const COLUMN_SHIFT: u32 = 15;
const COLUMN_BITS: u32 = 22;
const SECTION_SHIFT: u32 = COLUMN_SHIFT + COLUMN_BITS;

impl Notation {
    /// That of a literal, and of anything that is no text.
    pub const LITERAL: Self = Self(0);
    /// That of an argument which is compared as text, whatever it spells.
    pub const TEXT: Self = Self(ONLY_TEXT);

    /// That of a row, in a column of notations.
    #[inline]
    pub(crate) fn at(column: &Column, row: usize) -> Self {
        Self::of_value(&column.get(row))
    }

    /// The one that a value stands for. A variable that has never had one is None.
    #[inline]
    pub(crate) fn of_value(value: &Value) -> Self {
        if let Value::Int(bits) = *value { Self(bits) } else { Self::LITERAL }
    }

    /// The one that all rows of a column of notations have, if they are known to.
    #[inline]
    pub(crate) fn of_all(column: &Column) -> Option<Self> {
        column.is_uniform().then(|| Self::at(column, 0))
    }

    #[inline(always)]
    fn has(self, bits: i64) -> bool {
        self.0 & bits != 0
    }

    fn with(self, bits: i64, is_set: bool) -> Self {
        Self(if is_set { self.0 | bits } else { self.0 & !bits })
    }

    fn with_order(self, order: Option<DateOrder>) -> Self {
        let number = ORDERS.iter().position(|&other| other == order).unwrap_or(0) as i64;
        Self(self.0 & !ORDER | number << ORDER_SHIFT)
    }

    /// The same, as that of a column below the header row on this line.
    fn placed(self, column: usize, section: u64) -> Self {
        let column = column as i64 & ((1 << COLUMN_BITS) - 1);
        Self(self.0 | column << COLUMN_SHIFT | (section << SECTION_SHIFT).cast_signed())
    }

    fn column(self) -> usize {
        (self.0 >> COLUMN_SHIFT) as usize & ((1 << COLUMN_BITS) - 1)
    }

    /// That of a cell which its file holds as a number, and not as text.
    pub(crate) fn of_number(self) -> Self {
        self.with(MARK_BITS, false)
    }

    /// That of a cell of another file, which has been watched there.
    pub(crate) fn unwatched(self) -> Self {
        Self(self.0 & (COMMA | MARK_STATED | ORDER | ORDER_STATED))
    }

    #[inline(always)]
    fn mark(self) -> DecimalMark {
        if self.has(COMMA) { DecimalMark::Comma } else { DecimalMark::Point }
    }

    #[inline(always)]
    fn order(self) -> Option<DateOrder> {
        ORDERS[(self.0 & ORDER) as usize >> ORDER_SHIFT]
    }

    /// Whether a text may be read differently, or watched, in one notation or another.
    pub(crate) fn bears_on(text: &str) -> bool {
        text.contains(['.', ',']) || date::day_and_month(text).is_some()
    }

    /// Whether a literal needs the run's notation, as its value or its warning depends on that.
    pub fn is_needed_by(literal: &str) -> bool {
        sightings::is_two_way_date(literal)
    }

    /// Whether texts are compared as they are spelt.
    #[inline(always)]
    pub(crate) fn is_text(self) -> bool {
        self.has(ONLY_TEXT)
    }

    /// The mark with which digits can be read without more ado, if there is one.
    #[inline(always)]
    pub(crate) fn quick_mark(self) -> Option<DecimalMark> {
        (!self.has(ONLY_TEXT | MARK_LOST)).then(|| self.mark())
    }

    /// The same for the order of a date in a [common form](date::common_form).
    #[inline(always)]
    pub(crate) fn quick_order(self) -> Option<Option<DateOrder>> {
        (!self.has(ONLY_TEXT | ORDER_LOST)).then(|| self.order())
    }

    /// The number that a text spells, if any. It is a fault if the text cannot be read in this notation.
    pub(crate) fn number(self, text: &str) -> Option<Result<Amount, Fault>> {
        let amount = Amount::read(text, self.mark()).filter(|_| !self.is_text())?;
        let problem = match amount.clue {
            Clue::Unmistakable(mark) if mark != self.mark() && self.has(MARK_STATED) => {
                let [own, stated] = [mark, self.mark()].map(remarks::name_of_mark);
                format!("is written for a decimal {own}, but the stated decimal mark is the {stated}")
            }
            Clue::TwoWay if self.has(MARK_LOST) => remarks::lost("decimal marks", "float"),
            _ => return Some(Ok(amount)),
        };
        Some(Err(misread(text, &problem).in_short("in another notation")))
    }

    /// The moment that a text spells, or why it spells none. It is a fault if it cannot be read in this notation.
    #[inline]
    pub(crate) fn date(self, text: &str, today: Date) -> Result<Result<DateTime, Fault>, NoDate> {
        let guessed = date::guess_in(text, self.order(), today)?;
        let problem = match (guessed.clue, self.order()) {
            (Clue::Unmistakable(order), Some(stated)) if order != stated && self.has(ORDER_STATED) => {
                let [own, stated] = [order, stated].map(remarks::name_of_order);
                format!("has the {own}, but the stated order has the {stated}")
            }
            (Clue::TwoWay, _) if self.has(ORDER_LOST) => remarks::lost("orders of dates", "date"),
            _ => return Ok(Ok(guessed.moment)),
        };
        Ok(Err(misread(text, &problem).in_short("in another order")))
    }

    /// That of the items of a collection, once it has gained `value`, which has the notation `own`.
    ///
    /// Only two-way texts depend on it. Their cells have been watched on their way in.
    #[inline]
    pub(crate) fn gaining(self, value: &Value, own: Self) -> Self {
        let (is_number, is_date) = match value {
            Value::Text(text) => {
                let changes = |held, bits| !self.has(held) || (self.0 ^ own.0) & bits != 0;
                let is_number = changes(HOLDS_NUMBERS, COMMA | MARK_LOST) && sightings::is_two_way_number(text);
                (is_number, changes(HOLDS_DATES, ORDER | ORDER_LOST) && sightings::is_two_way_date(text))
            }
            other => (other.is_collection() && own.has(HOLDS_NUMBERS), other.is_collection() && own.has(HOLDS_DATES)),
        };
        let mut items = self;
        for (gains, held, reading, lost) in
            [(is_number, HOLDS_NUMBERS, COMMA, MARK_LOST), (is_date, HOLDS_DATES, ORDER, ORDER_LOST)]
        {
            if gains {
                let differs = self.has(held) && (self.0 ^ own.0) & reading != 0;
                items = Self(items.0 & !reading | own.0 & reading | held)
                    .with(lost, differs || self.has(lost) || own.has(lost));
            }
        }
        items
    }

    /// That of a collection's items, if it is one. A variable may have held a cell before it held a collection.
    pub(crate) fn of_items(self) -> Self {
        if self.has(HOLDS_NUMBERS | HOLDS_DATES) { self } else { Self::LITERAL }
    }
}

#[cold]
fn misread(text: &str, problem: &str) -> Fault {
    Fault::new("notation", format_args!("{} {problem}", Value::from(text).brief()))
}
