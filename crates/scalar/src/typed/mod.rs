//! Typed values on their way from the rules to the writer of a table.

mod batch;
mod digits;
pub mod row;

pub use batch::{RowBatch, TypedCell, TypedColumn};
pub use digits::PlainDecimal;

/// The type of a column of a table that is read or written.
///
/// Each variant says what the number of a [`TypedCell`] means. A value that no such number holds is spelt as text.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ColumnType {
    /// Text.
    Text,
    /// The text of a JSON value.
    Json,
    /// 1 or 0.
    Boolean,
    /// A whole number.
    Integer {
        /// 8, 16, 32 or 64.
        bits: u8,
        /// Whether it may be negative.
        signed: bool,
    },
    /// The bits of an `f64`.
    Float {
        /// 32 or 64.
        bits: u8,
    },
    /// An exact number, as units of its last place.
    Decimal {
        /// The most digits.
        precision: u8,
        /// How many of them follow the point.
        scale: u8,
    },
    /// Days since 1970.
    Date,
    /// Ticks since midnight.
    Time(Tick),
    /// Ticks since 1970.
    Timestamp {
        /// Their length.
        tick: Tick,
        /// Whether it is an instant, and not a local time.
        utc: bool,
    },
}

impl ColumnType {
    /// The most digits of a decimal.
    pub const MAX_PRECISION: u8 = 38;

    /// What rules mean by a whole number.
    pub const INTEGER: Self = Self::Integer { bits: 64, signed: true };
    /// What rules compute.
    pub const FLOAT: Self = Self::Float { bits: 64 };
    /// What rules mean by a decimal. The first records may raise its scale.
    pub const DECIMAL: Self = Self::Decimal { precision: Self::MAX_PRECISION, scale: 9 };
    /// What rules mean by a time of day.
    pub const TIME: Self = Self::Time(Tick::Microsecond);
    /// What rules mean by a date with a time. The first records say whether it is in UTC.
    pub const TIMESTAMP: Self = Self::Timestamp { tick: Tick::Microsecond, utc: false };

    /// The type of a decimal of a typed input, which is text if it is too wide.
    pub fn decimal(precision: impl TryInto<u8>, scale: impl TryInto<u8>) -> Self {
        match (precision.try_into(), scale.try_into()) {
            (Ok(precision @ 1..=Self::MAX_PRECISION), Ok(scale)) if scale <= precision => {
                Self::Decimal { precision, scale }
            }
            _ => Self::Text,
        }
    }

    /// Whether it is a type of numbers.
    pub fn is_numeric(self) -> bool {
        matches!(self, Self::Integer { .. } | Self::Float { .. } | Self::Decimal { .. })
    }
}

/// The unit of a time.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[expect(missing_docs, reason = "the names say it")]
pub enum Tick {
    Millisecond,
    Microsecond,
    Nanosecond,
}

impl Tick {
    /// How many make a second.
    #[inline]
    pub fn per_second(self) -> i64 {
        match self {
            Self::Millisecond => 1_000,
            Self::Microsecond => 1_000_000,
            Self::Nanosecond => 1_000_000_000,
        }
    }

    /// How many make a day.
    #[inline]
    pub fn per_day(self) -> i64 {
        self.per_second() * 86_400
    }
}

/// The name and the type of a column.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Field {
    /// No other column of its table has it.
    pub name: String,
    /// Its type.
    pub kind: ColumnType,
}
