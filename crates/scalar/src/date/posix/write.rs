//! Writing a date.

use super::{Moment, PosixFormat, PosixItem};
use crate::date::names::{MONTHS, SHORT, WEEKDAYS};
use crate::date::{SECONDS_PER_DAY, days_since_1970, write_date, write_digits, write_offset, write_pairs};
use crate::number::write_int;

impl PosixFormat {
    /// Appends the moment.
    #[inline]
    pub fn write(&self, moment: &Moment, out: &mut String) {
        for &item in &self.0 {
            match item {
                PosixItem::Literal(character) => out.push(character),
                PosixItem::Directive(letter) => moment.write(letter, out),
            }
        }
    }
}

impl Moment {
    #[inline(always)]
    fn write(&self, letter: u8, out: &mut String) {
        let Self { date, hour, .. } = *self;
        let year = date.year() as u32;
        let pair = match letter {
            b'Y' => return write_digits::<4>(year, out),
            b'C' => year / 100,
            b'y' => year % 100,
            b'm' => date.month() as u32,
            b'd' | b'e' => date.day() as u32,
            b'H' | b'k' => hour,
            b'I' | b'l' => (hour + 11) % 12 + 1,
            b'M' => self.minute,
            b'S' => self.second,
            _ => return self.write_derived(letter, out),
        };
        out.push(if pair < 10 && matches!(letter, b'e' | b'k' | b'l') {
            ' '
        } else {
            char::from(b'0' + (pair / 10 % 10) as u8)
        });
        write_digits::<1>(pair, out);
    }

    #[inline(never)]
    fn write_derived(&self, letter: u8, out: &mut String) {
        let Self { date, hour, minute, second, offset, .. } = *self;
        let (month, weekday) = (MONTHS[date.month() as usize - 1], date.weekday().to_monday_zero_offset() as u32);
        let week = |weekday: u32| (date.day_of_year() as u32 + 6 - weekday) / 7;
        match letter {
            b'B' => out.push_str(month),
            b'b' => out.push_str(&month[..SHORT]),
            b'A' => out.push_str(WEEKDAYS[weekday as usize]),
            b'a' => out.push_str(&WEEKDAYS[weekday as usize][..SHORT]),
            b'u' => write_digits::<1>(weekday + 1, out),
            b'w' => write_digits::<1>((weekday + 1) % 7, out),
            b'j' => write_digits::<3>(date.day_of_year() as u32, out),
            b'U' => write_digits::<2>(week((weekday + 1) % 7), out),
            b'W' => write_digits::<2>(week(weekday), out),
            b'V' => write_digits::<2>(date.iso_week_date().week() as u32, out),
            b'G' => write_digits::<4>(date.iso_week_date().year().unsigned_abs().into(), out),
            b'g' => write_digits::<2>(date.iso_week_date().year().unsigned_abs().into(), out),
            b'p' => out.push_str(if hour < 12 { "AM" } else { "PM" }),
            b'P' => out.push_str(if hour < 12 { "am" } else { "pm" }),
            b'f' => write_digits::<9>(self.nanosecond, out),
            b's' => {
                let clock = i64::from(hour * 3600 + minute * 60 + second) - i64::from(offset);
                write_int(days_since_1970(date) * i64::from(SECONDS_PER_DAY) + clock, out);
            }
            b'z' => write_offset(offset, "", out),
            b'Z' => out.push_str(if offset == 0 { "UTC" } else { "" }),
            _ => {
                write_date(date, out);
                write_pairs("T", &[hour as i8], out);
                write_pairs(":", &[minute as i8, second as i8], out);
                if offset == 0 { out.push('Z') } else { write_offset(offset, ":", out) }
            }
        }
    }
}
