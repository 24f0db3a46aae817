//! Gathering the values of a column's rows, however their pages encode them.

use parquet::basic::Type as PhysicalType;
use parquet::schema::types::ColumnDescriptor;

use super::value::{Embedding, Meaning, Physical};
use crate::decoded::{DecodedColumn, NULL_KEY, TextFault, Texts, Values};

/// What a column's values are kept as.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Keeping {
    /// Their [bits](Physical::bits).
    Wholes,
    Floats,
    /// Their bits are the keys of the two words.
    Truths,
    Texts,
}

impl Keeping {
    pub fn of(column: &ColumnDescriptor, meaning: Meaning) -> Self {
        match (column.physical_type(), meaning) {
            (PhysicalType::INT32 | PhysicalType::INT64, _) => Self::Wholes,
            (PhysicalType::FIXED_LEN_BYTE_ARRAY, Meaning::Decimal { .. }) if column.type_length() > 0 => Self::Wholes,
            (PhysicalType::FLOAT | PhysicalType::DOUBLE, _) => Self::Floats,
            (PhysicalType::BOOLEAN, _) => Self::Truths,
            _ => Self::Texts,
        }
    }
}

/// Why rows were not decoded.
pub enum Setback {
    /// They need a more general way.
    Unusual,
    Failure(std::io::Error),
}

impl From<std::io::Error> for Setback {
    fn from(error: std::io::Error) -> Self {
        Self::Failure(error)
    }
}

impl From<TextFault> for Setback {
    fn from(fault: TextFault) -> Self {
        match fault {
            TextFault::CutShort => super::corrupt("a page ends within a value").into(),
            TextFault::NotText => Self::Unusual,
            TextFault::TooLong => crate::refusal("a few rows of a Parquet column have more than 4 GiB".into()).into(),
        }
    }
}

/// The values so far, in one of its two lists.
#[derive(Default)]
pub struct ColumnBuilder {
    pub numbers: Vec<i64>,
    pub texts: Texts,
    /// As [`DecodedColumn::keys`], but empty in place of None.
    pub keys: Vec<u32>,
}

impl ColumnBuilder {
    pub fn count(&self) -> usize {
        self.numbers.len() + self.texts.count()
    }

    /// Takes the last so many values for as many `rows` that follow the `earlier` ones.
    pub fn add_rows(&mut self, earlier: usize, rows: usize) {
        let end = self.count();
        if !self.keys.is_empty() || end != earlier + rows {
            self.give_keys(earlier);
            self.keys.extend((end - rows) as u32..end as u32);
        }
    }

    /// Makes sure that the rows so far have keys.
    pub fn give_keys(&mut self, rows: usize) {
        self.keys.extend(self.keys.len() as u32..rows as u32);
    }

    /// Spreads the keys after the `earlier` rows over further rows, of which those at level 0 are null.
    pub fn add_nulls(&mut self, earlier: usize, levels: &[u32]) {
        let present = self.keys.split_off(earlier);
        let mut next = 0;
        self.keys.extend(levels.iter().map(|&level| {
            let key = present.get(next).copied().unwrap_or(NULL_KEY);
            next += usize::from(level != 0);
            std::hint::select_unpredictable(level == 0, NULL_KEY, key)
        }));
    }

    pub fn finish(self, keeping: Keeping, meaning: Meaning) -> Result<DecodedColumn, Setback> {
        let Self { numbers, mut texts, keys } = self;
        let print = move |stored: i64, out: &mut Vec<u8>| _ = stored.push(meaning, Embedding::Bare, out);
        let has_no_sign = || numbers.iter().fold(0, |any, number| any | number) >= 0;
        let values = match (keeping, meaning) {
            (Keeping::Texts, _) => Values::Texts(texts),
            (Keeping::Truths, _) => {
                [&b"false"[..], b"true"].into_iter().try_for_each(|word| texts.push(word))?;
                let truth = |key: u32| numbers.get(key as usize).map_or(NULL_KEY, |&truth| truth as u32);
                let keys = if keys.is_empty() { (0..numbers.len() as u32).collect() } else { keys };
                return Ok(DecodedColumn {
                    values: Values::Texts(texts),
                    keys: Some(keys.into_iter().map(truth).collect()),
                });
            }
            (Keeping::Floats, _) => Values::Floats(numbers),
            (_, Meaning::Plain) => Values::Ints(numbers),
            (_, Meaning::Unsigned) if has_no_sign() => Values::Ints(numbers),
            (_, Meaning::Time { .. }) if !has_no_sign() => return Err(Setback::Unusual),
            (_, Meaning::Decimal { scale }) => {
                Values::Printed { stored: numbers, places: scale.try_into().ok(), print: Box::new(print) }
            }
            // Dates that repeat are printed once.
            _ if numbers.len() < keys.len() / 4 => {
                let mut text = Vec::new();
                for stored in numbers {
                    text.clear();
                    print(stored, &mut text);
                    texts.push(&text)?;
                }
                Values::Texts(texts)
            }
            _ => Values::Printed { stored: numbers, places: None, print: Box::new(print) },
        };
        Ok(DecodedColumn { values, keys: (!keys.is_empty()).then_some(keys) })
    }
}
