//! The text of a cell, as the Python CsvPath library gives it.

use calamine::{DataRef, Style};

use crate::csv::{self, SECONDS_A_DAY};

/// Day 0 as days after 1970-01-01. It is 1899-12-30, since Excel counts a 29th of February in 1900.
const EPOCH_1900: i64 = -25_569;
const EPOCH_1904: i64 = -24_107;

/// Excel's dates end with the year 9999.
const MAX_DAYS: f64 = 2_958_466.0;

/// What a number format shows of a count of days.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Shown {
    Number,
    Date,
    Time,
    DateAndTime,
    /// Hours that may be more than a day's.
    Elapsed,
}

impl Shown {
    fn by_style(style: &Style) -> Self {
        let Some(format) = &style.number_format else { return Self::Number };
        match format.format_id {
            // Built-in formats whose code depends on the locale: East Asian times and dates.
            Some(32 | 33) => Self::Time,
            Some(27..=36 | 50..=58) => Self::Date,
            // The built-in stopwatch formats.
            Some(45..=47) => Self::Number,
            _ => Self::by_code(&format.format_code),
        }
    }

    /// Goes by the letters of the code's first section that are not literal text. `m` is a month or a minute.
    fn by_code(code: &str) -> Self {
        let (mut date, mut time) = (false, false);
        let mut letters = code.chars().map(|letter| letter.to_ascii_lowercase());
        while let Some(letter) = letters.next() {
            match letter {
                ';' => break,
                'y' | 'd' => date = true,
                'h' | 's' => time = true,
                '\\' | '_' | '*' => _ = letters.next(),
                '"' => _ = letters.find(|&letter| letter == '"'),
                '[' => {
                    let inside: String = letters.by_ref().take_while(|&letter| letter != ']').collect();
                    if matches!(inside.as_str(), "h" | "hh" | "m" | "mm" | "s" | "ss") {
                        return Self::Elapsed;
                    }
                }
                _ => {}
            }
        }
        match (date, time) {
            (true, true) => Self::DateAndTime,
            (true, false) => Self::Date,
            (false, true) => Self::Time,
            (false, false) => Self::Number,
        }
    }
}

/// Writes the cells of one workbook.
pub struct CellWriter {
    by_style: Vec<Shown>,
    epoch: i64,
}

impl CellWriter {
    pub fn new(styles: &[Style], from_1904: bool) -> Self {
        let epoch = if from_1904 { EPOCH_1904 } else { EPOCH_1900 };
        Self { by_style: styles.iter().map(Shown::by_style).collect(), epoch }
    }

    pub fn push(&self, out: &mut Vec<u8>, value: &DataRef, style: usize) {
        match value {
            DataRef::Empty => {}
            DataRef::Int(number) => csv::push_integer(out, *number),
            DataRef::Float(number) => push_number(out, *number),
            DataRef::Bool(truth) => out.extend_from_slice(if *truth { b"True" } else { b"False" }),
            DataRef::SharedString(text) => csv::push_text(out, text.as_bytes()),
            DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => {
                csv::push_text(out, text.as_bytes());
            }
            DataRef::Error(error) => csv::push_text(out, error.to_string().as_bytes()),
            DataRef::DateTime(days) => {
                let shown = self.by_style.get(style).copied().unwrap_or(Shown::Number);
                if self.push_days(out, days.as_f64(), shown).is_none() {
                    push_number(out, days.as_f64());
                }
            }
        }
    }

    /// None, with nothing written, if the days are to stay a number.
    fn push_days(&self, out: &mut Vec<u8>, days: f64, shown: Shown) -> Option<()> {
        let seconds = (days.abs() < MAX_DAYS).then(|| (days * SECONDS_A_DAY as f64).round() as i64)?;
        let time_of_day = seconds.rem_euclid(SECONDS_A_DAY).unsigned_abs();
        match shown {
            Shown::Number => return None,
            Shown::Date => csv::push_date(out, self.epoch + days.floor() as i64, b'/'),
            Shown::Time => csv::push_clock(out, time_of_day),
            Shown::Elapsed => csv::push_clock(out, seconds.try_into().ok()?),
            Shown::DateAndTime => {
                csv::push_date(out, self.epoch + seconds.div_euclid(SECONDS_A_DAY), b'/');
                out.push(b' ');
                csv::push_clock(out, time_of_day);
            }
        }
        Some(())
    }
}

/// A workbook has only floats; whole ones are integers for as long as a float would have no exponent.
fn push_number(out: &mut Vec<u8>, number: f64) {
    if number.fract() == 0.0 && number.abs() < 1e16 {
        csv::push_integer(out, number as i64);
    } else {
        csv::push_float(out, number);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn literal_text_in_a_format_shows_nothing() {
        for (code, shown) in [
            ("DD.MM.YYYY", Shown::Date),
            ("[$-F800]dddd", Shown::Date),
            (r#"yyyy "hours" \s_h;hh"#, Shown::Date),
            ("[Red]h:mm AM/PM", Shown::Time),
            ("d mmm h:mm", Shown::DateAndTime),
            ("[h]:mm", Shown::Elapsed),
            (r#"0.0 "days""#, Shown::Number),
        ] {
            assert_eq!(Shown::by_code(code), shown, "{code}");
        }
    }
}
